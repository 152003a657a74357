"""Sentences with slots. Patterns are put into patterns first; users' text goes in last, and is never read as one."""

import re
from functools import lru_cache

from raquel2_assets.benchmarks.english import SLOT, escape
from raquel2_assets.phrasing.grammar import capitalised, with_article, with_in, with_the
from raquel2_assets.phrasing.styles import quoted

_DRESSINGS = {"a": with_article, "the": with_the, "in": with_in, "quoted": quoted, "capital": capitalised}
_SENTENCE_START = re.compile(r"(?:[.?!] |\(\w\) |“)$")
_TRAILING_THE = re.compile(r"\b[Tt]he $")
_DOUBLE_STOP = re.compile(r"(?<!\.)\.\.$")


def compose(pattern: str, **parts: str) -> str:
    """Put patterns in the place of slots. Other slots stay."""

    def replace(slot: re.Match[str]) -> str:
        part = parts.get(slot[2] or "")
        if part is None:
            return slot[0]
        return f"{{a {part[1:]}" if slot[1] and SLOT.fullmatch(part) else part

    return SLOT.sub(replace, pattern)


def slots_of(pattern: str) -> list[str]:
    return [name for _, name in SLOT.findall(pattern) if name]


class Fillers(dict[str, str]):
    """The text of each slot. Its forms with an article or in quotes are made when a pattern asks for them."""

    def __missing__(self, key: str) -> str:
        dressing, _, name = key.partition(" ")
        self[key] = _DRESSINGS[dressing](self[name])
        return self[key]


def render(pattern: str, fillers: Fillers) -> str:
    text = capitalised(_format_string(pattern).format_map(fillers))
    return _DOUBLE_STOP.sub(".", text) if text.endswith("..") else text


@lru_cache(maxsize=50_000)
def _format_string(pattern: str) -> str:
    """The article, "in" or quotes around a slot move into it, since their form depends on the value."""
    pieces, done = [], 0
    for slot in SLOT.finditer(pattern):
        before, done, name = pattern[done : slot.start()], slot.end(), slot[2]
        if not name:
            pieces.append(escape(before) + slot[0])
            continue
        if slot[1]:
            name = f"a {name}"
        elif before.endswith('"') and pattern.startswith('"', done):
            before, done, name = before[:-1], done + 1, f"quoted {name}"
        elif _TRAILING_THE.search(before):
            before, name = before[:-4], f"the {name}"
        elif before.endswith(" in "):
            before, name = before[:-3], f"in {name}"
        if _SENTENCE_START.search(before) and "subject" in name:
            name = f"capital {name}"
        pieces.append(f"{escape(before)}{{{name}}}")
    return "".join(pieces) + escape(pattern[done:])
