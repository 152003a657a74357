"""Finding any of many names in a text, in time that does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from raquel2_assets.english.text import WRITTEN_WORD, fold, words


class Mention(NamedTuple):
    start: int
    end: int
    name: str


class NameIndex:
    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[tuple[str, ...], str] = {}
        lengths = defaultdict(set)
        for name in sorted(names):
            if key := tuple(words(name)):
                self._names.setdefault(key, name)
                lengths[key[0]].add(len(key))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def mentions(self, text: str) -> Iterator[Mention]:
        """Left to right, and the longest at each place: "Mai Lan Vo" is no mention of "Lan Vo"."""
        tokens = (
            WRITTEN_WORD.findall(text.lower())
            if text.isascii()
            else [fold(word) for word in WRITTEN_WORD.findall(text)]
        )
        spans: list[tuple[int, int]] = []
        free_from = 0
        for at in [at for at, token in enumerate(tokens) if token in self._lengths]:
            for length in self._lengths[tokens[at]] if at >= free_from else ():
                if at + length <= len(tokens) and (name := self._names.get(tuple(tokens[at : at + length]))):
                    spans = spans or [word.span() for word in WRITTEN_WORD.finditer(text)]
                    start, end = spans[at][0], spans[at + length - 1][1]
                    # A book called "Hope" is not named by every hope.
                    if name.islower() or not text[start:end].islower():
                        yield Mention(start, end, name)
                        free_from = at + length
                        break
