"""Whether some words are a value in their own right, or only part of something longer."""

from collections.abc import Container

from raquel2_assets.evaluation.marking.passage import ASIDE, LINE, Passage
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.words import ARTICLES, GENERIC_ENDS, GRAMMAR, is_number, is_year

Span = tuple[int, int]


def is_name_word(passage: Passage, at: int, others: Container[str]) -> bool:
    word = passage.words[at]
    if not passage.is_capital(at) or word in others or word[0].isdigit():
        return False
    return passage.breaks[at] < LINE or len(word) < 7 or not word.endswith(("ly", "ed", "ing"))


def neighbours(passage: Passage, start: int, end: int, question: Question) -> list[int]:
    """The places of the words that could make a longer name of this one: "New Lima", "the University of Lima"."""
    places = [end] if passage.after(end) and passage.gaps[end] in (" ", "-") else []
    if not passage.before(start) or passage.gaps[start] not in (" ", "-", ". "):
        return places
    if passage.words[start - 1] == "of" and (head := passage.before(start - 1)):
        return places if passage.breaks[start - 2] or head in question.words else [*places, start - 2]
    owner = passage.words[start - 1]
    is_possessive = owner in question.words and f"{passage.written[start - 1]}'s" in passage.text[:2000]
    return places if is_possessive else [*places, start - 1]


def fills_title(passage: Passage, start: int, end: int, title: Span, question: Question) -> bool:
    """Whether the words are the whole title, or a part that punctuation sets off."""
    opens = passage.breaks[start] >= ASIDE or ARTICLES.issuperset(passage.words[title[0] : start])
    closes = all(word in GENERIC_ENDS or word in question.prose_words for word in passage.words[end : title[1]])
    return opens and (closes or bool(passage.breaks[end]))


def is_copied(passage: Passage, start: int, end: int, question: Question) -> bool:
    """Whether the words stand here as they do in the question, in a title or as its "before 1970"."""
    words, asked = passage.words, question.passage
    if words[start] not in question.words:
        return False
    for at in asked.find(tuple(words[start:end])):
        stop = at + end - start
        before = passage.before(start) and passage.before(start) == asked.before(at)
        after = passage.after(end) and passage.after(end) == asked.after(stop)
        if before and (after or words[start - 1] not in GRAMMAR or passage.before(start - 1) == asked.before(at - 1)):
            return True
        if after and (words[end] not in GRAMMAR or passage.after(end + 1) == asked.after(stop + 1)):
            return True
    return False


def is_in_compound(passage: Passage, at: int) -> bool:
    """Whether a number is the 3 of "3-1", "15:03" or "B-3"."""
    if "(" in passage.gaps[at] and is_year(passage.words[at]):  # The years of a life.
        return False
    if at and passage.gaps[at] in ("-", "–", ":", "/", "") and passage.written[at - 1].isascii():
        return True
    return passage.gaps[at + 1] in ("-", "–", ":") and is_number(passage.after(at + 1))
