"""Random choices that depend only on the seed and the thing chosen, so that one changed fact moves few of them."""

from collections.abc import Sequence
from typing import TypeVar

from raquel2_assets.hashing import lottery

T = TypeVar("T")


class Dice:
    def __init__(self, ticket: int) -> None:
        self._ticket = ticket

    def roll(self) -> int:
        self._ticket = lottery(self._ticket)
        return self._ticket

    def pick(self, options: Sequence[T]) -> T:
        return options[self.roll() % len(options)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.roll())
