"""Runs of capitalised words, and what kind of thing one can name."""

from functools import lru_cache

from raquel2_assets.facts import grammar
from raquel2_assets.facts.lexicon import word_list, word_set
from raquel2_assets.facts.rules.sentences import Sentence
from raquel2_assets.text import match_key

MAX_NAME_WORDS = 6

# Capitalised, these are names as often as not.
_ALSO_NAMES = frozenset({"will", "may", "an", "do", "so", "us", "can", "per"})
_NEVER_FIRST = grammar.FUNCTION_WORDS - {"best", "first", "last", "most", "one", "two", "three", "other", "today"}


def name_runs(sentence: Sentence) -> list[tuple[int, int]]:
    """Each run of capitalised words, without a first word that only opens the sentence."""
    if sentence.runs is None:
        sentence.runs = _find_runs(sentence)
    return sentence.runs


def _find_runs(sentence: Sentence) -> list[tuple[int, int]]:
    source, words = sentence.source, sentence.words
    capitals = [
        at
        for at, (start, _) in enumerate(sentence.spans)
        if (source[start].isupper() and words[at][0] != "{")
        or (len(words[at]) > 3 and not words[at].isalpha() and sentence.is_capitalised(at))
    ]
    runs: list[tuple[int, int]] = []
    for at in capitals:
        if at == 0 and _only_opens(sentence):
            continue
        if runs and (runs[-1][1] == at or _are_particles(words[runs[-1][1] : at])):
            runs[-1] = (runs[-1][0], at + 1)
        elif len(runs) > 1 and runs[-2][1] == at - 3 and (words[at - 3], words[at - 1]) == ("(", ")"):
            runs[-2:] = [(runs[-2][0], at + 1)]  # Robert (Bob) Stone
        elif words[at] not in _NEVER_FIRST or words[at] in _ALSO_NAMES:
            runs.append((at, at + 1))
    return runs


def _are_particles(words: list[str]) -> bool:
    return len(words) <= 2 and grammar.NAME_PARTICLES.issuperset(words)


def _only_opens(sentence: Sentence) -> bool:
    word = sentence.words[0]
    if word in grammar.FUNCTION_WORDS:
        return word not in _ALSO_NAMES or sentence.field == "question" or not sentence.is_capitalised(1)
    # "Alfred Reed" and "Emily Ward" open with names; "Winning" and "Currently" alone are none.
    alone = not sentence.is_capitalised(1) and sentence.word(1) not in (".", "", "'s")
    return alone and (grammar.is_verb(word) or (grammar.is_adverb(word) and len(word) > 6))


def without_honorific(sentence: Sentence, start: int, end: int) -> int:
    """Where the name itself starts."""
    while start < end - 1 and sentence.words[start] in grammar.HONORIFICS:
        start += 1
    return start


@lru_cache(1 << 16)
def name_key(name: str) -> str:
    return match_key(name)


def is_country(name: str) -> bool:
    return name_key(name) in word_list("countries")


def is_region(name: str) -> bool:
    return name_key(name) in word_list("regions")


@lru_cache(1 << 16)
def may_name_person(name: str) -> bool:
    words = name.lower().split()
    return not (
        len(words) > MAX_NAME_WORDS
        or is_country(name)
        or is_region(name)
        or (name.isupper() and len(words) == 1)
        or any(character.isdigit() for character in name)
        or not grammar.IMPERSONAL.isdisjoint(words[1:] or words)
        or words[0].startswith("lgbt")
        or (words[-1] in word_set("nationalities") and (len(words) == 1 or words[-1].endswith(("an", "ese"))))
        or grammar.CALENDAR.issuperset(words)
    )
