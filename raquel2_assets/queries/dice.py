"""Random choices that depend only on the seed and the thing chosen, so that one changed fact moves few of them."""

from collections.abc import Sequence
from typing import TypeVar

from raquel2_assets.hashing import stable_hash

T = TypeVar("T")


class Dice:
    def __init__(self, sort_key: int) -> None:
        self._sort_key = sort_key

    def roll(self) -> int:
        self._sort_key = stable_hash(self._sort_key)
        return self._sort_key

    def pick(self, options: Sequence[T]) -> T:
        return options[self.roll() % len(options)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.roll())
