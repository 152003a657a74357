"""A table, apart from the format that it is written in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from raquel2_assets.evaluation.report.display import Unit, interval, number
from raquel2_assets.evaluation.scoring.result import Estimate

Cell = str | float | Estimate | None


class Column(NamedTuple):
    heading: str
    unit: Unit
    of: Callable[[Any], Cell]
    """From the thing that a row is about."""
    hint: str = ""
    """Which way is good."""
    shows_interval: bool = False
    """The CSV has every interval."""

    def shown(self, cell: Cell) -> tuple[str, str]:
        """The value and its interval, either of which may be empty."""
        if cell is None or isinstance(cell, str):
            return cell or "", ""
        if isinstance(cell, Estimate):
            return number(cell.value, self.unit), interval(cell, self.unit) if self.shows_interval else ""
        return number(cell, self.unit), ""


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[Column]
    rows: list[list[Cell]]


def tabulate(caption: str, things: Iterable[Any], columns: Sequence[Column]) -> Table:
    """A column with nothing in it is left out."""
    rows = [[column.of(thing) for column in columns] for thing in things]
    filled = [at for at in range(len(columns)) if any(row[at] is not None for row in rows)]
    return Table(caption, [columns[at] for at in filled], [[row[at] for at in filled] for row in rows])
