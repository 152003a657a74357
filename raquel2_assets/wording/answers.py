"""A query's result, as the answer that is scored and as part of a sentence."""

from collections.abc import Sequence

from raquel2_assets.phrasing.grammar import enumerated
from raquel2_assets.phrasing.styles import bare, in_sentence

Rows = Sequence[Sequence[object]]

SURFACE_STYLES = {
    "value": "bare_value",
    "choice": "bare_value",
    "count": "number",
    "boolean": "yes_no",
    "list": "comma_separated",
    "row": "comma_separated",
}


def concise_answer(rows: Rows, styles: Sequence[str]) -> str:
    """The values alone. Semicolons part them where one has a comma of its own."""
    items = [bare(str(cell), style) for row in rows for cell, style in zip(row, styles, strict=True)]
    return ("; " if any("," in item for item in items) else ", ").join(items)


def answer_slots(rows: Rows, styles: Sequence[str]) -> dict[str, str]:
    columns = [enumerated([in_sentence(str(row[at]), style) for row in rows]) for at, style in enumerate(styles)]
    return {"answer": columns[0]} | {f"answer{place}": column for place, column in enumerate(columns, 1)}
