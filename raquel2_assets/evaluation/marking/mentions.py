"""The things that a text names, and how to tell one that is not known by its shape."""

from dataclasses import dataclass
from enum import Enum, auto

from raquel2_assets.evaluation.marking.boundaries import is_name_word
from raquel2_assets.evaluation.marking.entities import Kinds
from raquel2_assets.evaluation.marking.literals import MONTHS
from raquel2_assets.evaluation.marking.passage import LINE, Passage
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.words import COMMON, NOT_NAMES, PARTICLES, is_number, is_year


class Role(Enum):
    SOUGHT = auto()
    GIVEN = auto()  # A name from the question.
    KNOWN = auto()  # An entity of the facts, a country or an occupation.
    TITLE = auto()
    NAME = auto()
    NUMBER = auto()
    DATE = auto()
    WORDS = auto()  # Lower-case words, which matter only where a value looks like that.

    @property
    def is_new(self) -> bool:
        return self is not Role.SOUGHT and self is not Role.GIVEN


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    role: Role
    index: int = -1  # Among the values sought.
    kinds: Kinds = frozenset()


def unknown_mentions(
    passage: Passage, span: range, titles: dict[int, int], question: Question, wants_words: bool, wants_dates: bool
) -> list[Mention]:
    words, mentions = passage.words, list[Mention]()
    start, stop = span.start, span.stop
    while start < stop:
        word, end, role = words[start], start + 1, None
        if start in titles and titles[start] <= stop:
            role, end = Role.TITLE, titles[start]
        elif wants_dates and (size := _size_of_date(words[start : min(start + 3, stop)])):
            role, end = Role.DATE, start + size
        elif word in COMMON:
            pass
        elif is_number(word):
            role = Role.NUMBER
        elif is_name_word(passage, start, NOT_NAMES):
            role, end = Role.NAME, _end_of_name(passage, start, stop)
        elif wants_words and not word[0].isdigit():
            role = Role.WORDS
            while end < stop and passage.after(end).isalpha() and words[end] not in COMMON:
                end += 1
        if role:
            # The capital of a sentence's first word says nothing.
            first = start + (role is Role.NAME and passage.breaks[start] >= LINE and end - start > 2)
            is_given = role is not Role.NUMBER and role is not Role.DATE and question.words.issuperset(words[first:end])
            mentions.append(Mention(start, end, Role.GIVEN if is_given else role))
        start = end
    return mentions


def _end_of_name(passage: Passage, start: int, stop: int) -> int:
    end = at = start + 1
    while at < stop and not passage.breaks[at] and at - end <= 2:
        if passage.is_capital(at) or passage.gaps[at] == "-":
            end = at + 1
        elif passage.words[at] not in PARTICLES:
            break
        at += 1
    return end


def _size_of_date(words: list[str]) -> int:
    """In words, of the date that these begin with."""
    if len(words) < 2 or not (words[0][0].isdigit() and words[0].endswith("th")):
        return 0
    has_year = len(words) == 3 and is_year(words[2])
    return 2 + has_year if words[1] in MONTHS or (has_year and words[1].endswith("th")) else 0
