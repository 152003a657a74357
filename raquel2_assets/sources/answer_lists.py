"""An answer cell that holds a list: several true values, or several spellings of one."""

import re
from collections import Counter

import polars as pl

from raquel2_assets.english.text import content_words

_ALIAS_COLUMN = re.compile(r"answers\.text|alias|possible|accept|alternat|gold")


def answers_from_lists(cells: pl.Series) -> tuple[pl.Series, pl.Series, str]:
    """The answers as text, their aliases, and a note. Values are joined with "; ", where extraction splits them."""
    rows = [list(dict.fromkeys(filter(None, cell or ()))) for cell in cells.to_list()]
    several = [items for items in rows if len(items) > 1]
    # Decided for the whole column: one row's "English" and "Old English" may well be two values.
    if _ALIAS_COLUMN.search(cells.name) or sum(map(_overlap, several)) > len(several) / 2:
        answers = [_commonest(list(filter(None, cell or ()))) for cell in cells.to_list()]
        aliases = [[item for item in items if item != answer] for items, answer in zip(rows, answers, strict=True)]
        note = f"'{cells.name}' lists spellings of one answer. The commonest is taken, and the others count too."
    else:
        answers = ["; ".join(items) or None for items in rows]
        aliases = [[] for _ in rows]
        note = f"Where '{cells.name}' holds a list, the answer is all of its items."
    return pl.Series(answers, dtype=pl.String), pl.Series(aliases, dtype=pl.List(pl.String)), note


def _overlap(items: list[str]) -> bool:
    first, *others = map(content_words, items)
    return any(first <= other or other <= first for other in others)


def _commonest(items: list[str]) -> str | None:
    if not items:
        return None
    key = Counter(map(content_words, items)).most_common(1)[0][0]
    return min((item for item in items if content_words(item) == key), key=len)
