"""Other spellings of a value, which its source listed as right answers."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from raquel2_assets.evaluation.marking.gazetteer import Triple

if TYPE_CHECKING:
    import polars as pl


class Aliases:
    def __init__(self, facts: "pl.DataFrame | None") -> None:
        self._of_fact: dict[str, tuple[str, list[str]]] = {}
        if facts is not None and "aliases" in facts.columns:
            rows = facts["fact_id", "value", "aliases"].iter_rows()
            self._of_fact = {fact_id: (value, names) for fact_id, value, names in rows if names}

    def respelled(self, reply: str, question: str, facts: Iterable[Triple]) -> str:
        """The reply with each alias of these facts written as the value, unless the question supplied it."""
        for value, aliases in (self._of_fact[fact.fact_id] for fact in facts if fact.fact_id in self._of_fact):
            new = [alias for alias in aliases if not _any_of([alias]).search(question)]
            reply = _any_of([value, *new]).sub(value.replace("\\", r"\\"), reply)
        return reply


def _any_of(names: list[str]) -> re.Pattern[str]:
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)", re.IGNORECASE)
