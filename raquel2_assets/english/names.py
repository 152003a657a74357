"""Proper names: runs of capitalized words, what kind of thing one can name, and finding known ones in a text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from raquel2_assets.english import lexicon
from raquel2_assets.english.lexicon import ARTICLES, FUNCTION_WORDS, PREPOSITIONS, listed, word_list, word_set
from raquel2_assets.english.morphology import in_dictionary, is_only_verb
from raquel2_assets.english.sentences import Sentence
from raquel2_assets.english.text import WRITTEN_WORD, fold, match_key, words
from raquel2_assets.english.tokens import Token

MAX_NAME_WORDS = 6
_ALSO_SURNAMES = frozenset({"west", "east", "street", "church", "town", "bank"})


def name_runs(sentence: Sentence) -> list[tuple[int, int]]:
    """The names outside a sentence's titles, dates and subjects."""
    if sentence.runs is None:
        tokens = [
            Token(word if word[0] == "{" else sentence.source[start:end], word, start, end)
            for word, (start, end) in zip(sentence.words, sentence.spans, strict=True)
        ]
        runs = ((first + (tokens[first].low == "the"), stop) for first, stop, _ in _runs(tokens, quotes=False))
        sentence.runs = [(first, stop) for first, stop in runs if first < stop]
    return sentence.runs


def without_honorific(sentence: Sentence, start: int, end: int) -> int:
    """Where the name itself starts."""
    # "Mrs. Vesk" is seldom the Vesk that other rows name in full.
    while start < end - 1 - sentence.words[start].startswith("mrs") and sentence.words[start] in lexicon.HONORIFICS:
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
        or not (
            lexicon.IMPERSONAL - _ALSO_SURNAMES if words[1:] and not in_dictionary(words[0]) else lexicon.IMPERSONAL
        ).isdisjoint(words[1:] or words)
        or words[0].startswith("lgbt")
        or (words[-1] in word_set("nationalities") and (len(words) == 1 or words[-1].endswith(("an", "ese"))))
        or lexicon.CALENDAR.issuperset(words)
    )


_CLOSERS = {'"': '"', "“": "”", "‘": "’", "'": "'", "«": "»", "*": "*", "`": "`"}
_MAX_QUOTED_TOKENS = 16
_LINKS = PREPOSITIONS | ARTICLES | {"and", ":", ",", "'s", "we", "my"}
_ALWAYS_JOINED = (["of"], ["of", "the"], ["the"], ["upon"])


class Name(NamedTuple):
    first: int
    stop: int
    """Token positions; quotation marks lie outside them."""
    quoted: bool = False


def find_names(tokens: list[Token], joins: Callable[[int, int], bool] | None = None) -> list[Name]:
    """`joins` says whether two runs of capitals with small words between them are one name: "Night in Lisbon"."""
    names: list[Name] = []
    for run in _runs(tokens):
        last = names[-1] if names else None
        if last and not (last.quoted or run.quoted) and _may_join(tokens, last, run):
            link = [token.low for token in tokens[last.stop : run.first]]
            if link in _ALWAYS_JOINED or (joins and joins(last.first, run.stop)):
                names[-1] = Name(last.first, run.stop)
                continue
        names.append(run)
    return names


def _may_join(tokens: list[Token], left: Name, right: Name) -> bool:
    link = [token.low for token in tokens[left.stop : right.first]]
    if not 0 < len(link) <= 3 or not _LINKS.issuperset(link):
        return False
    before = [token.low for token in tokens[max(left.first - 3, 0) : left.first]]
    if link[0] in ("of", "for", "at", "in"):
        # "the CEO of Acme" and "Who is the Mayor of Lima?" ask about Acme and Lima.
        asked_for = before[:1] in (["who"], ["what"]) and before[1:2] in (["is"], ["was"]) and before[-1] == "the"
        owns = right.stop < len(tokens) and tokens[right.stop].low == "'s"
        if (tokens[left.stop - 1].text.isupper() or asked_for) and not owns:
            return False
    return (before[-1:], link[0]) not in ((["between"], "and"), (["from"], "to"))


def _runs(tokens: list[Token], quotes: bool = True) -> list[Name]:
    runs, at = [], 0
    while at < len(tokens):
        if quotes and tokens[at].text in _CLOSERS and (close := _closing_quote(tokens, at)):
            stop = close - (tokens[close - 1].text in ",." and close - 1 > at + 1)
            runs.append(Name(at + 1, stop, quoted=True))
            at = close + 1
        elif not tokens[at].text.islower() and _opens_name(tokens, at):
            stop = at + 1
            while step := _continues(tokens, stop):
                stop += step
            runs.append(Name(at, stop))
            at = stop
        else:
            at += 1
    return runs


def _closing_quote(tokens: list[Token], at: int) -> int | None:
    if at and tokens[at - 1].end == tokens[at].start and tokens[at - 1].is_word:
        return None
    closer = _CLOSERS[tokens[at].text]
    for close in range(at + 2, min(at + _MAX_QUOTED_TOKENS, len(tokens))):
        if tokens[close].text == closer and tokens[close - 1].end == tokens[close].start:
            return close if tokens[at + 1].text != tokens[at].text else None
    return None


def is_capitalized(token: Token) -> bool:
    return token.text[0].isalnum() and token.text != token.text.lower()


def _opens_name(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    if not is_capitalized(token) or token.text in ("I", "I'm"):
        return False
    if at and tokens[at - 1].text not in ".!?":
        return True
    # Any word takes a capital at the start of a sentence.
    if token.text[1:] != token.text[1:].lower() or not in_dictionary(token.low):
        return token.low not in FUNCTION_WORDS or token.text.isupper()
    if token.low in FUNCTION_WORDS:
        return False
    alone = [after.text for after in tokens[at + 1 : at + 2]] in ([], ["."])
    return (alone and not at) or (_continues(tokens, at + 1) > 0 and not is_only_verb(token.low))


def _continues(tokens: list[Token], at: int) -> int:
    """How many tokens from here on belong to the name before them."""
    if at >= len(tokens):
        return 0
    if (is_capitalized(tokens[at]) and tokens[at].text != "I'm") or tokens[at].text[0].isdigit():
        return 1
    if [token.text[0].isupper() or token.text for token in tokens[at : at + 4]] == ["(", True, ")", True]:
        return 4  # Robert (Bob) Stone
    for step in (1, 2):
        if at + step >= len(tokens) or tokens[at + step - 1].low not in listed("name_particles"):
            break
        if is_capitalized(tokens[at + step]):
            return step + 1
    return 0


_MONARCHS_AND_KIN = frozenset({"king", "queen", "emperor", "father", "mother", "brother", "sister"})
ROLES = listed("person_nouns", "ranks", "honorifics") - _MONARCHS_AND_KIN


def without_role(text: str, start: int, end: int, roles: frozenset[str] = ROLES - {"dr", "dr.", "sir", "dame"}) -> int:
    """Where the name starts in "Judge Ana Ruiz". A lone surname keeps its role."""
    words = text[start:end].split(" ")
    at = max((at + 1 for at, word in enumerate(words[:-2]) if word.lower() in roles), default=0)
    return start if not words[at][:1].isupper() or "and" in words else start + sum(len(word) + 1 for word in words[:at])


def initials(name: str) -> str:
    """ "MIT", of "Massachusetts Institute of Technology"."""
    capitals = "".join(word[0] for word in name.split() if word[0].isupper() and word.lower() != "the")
    return capitals if len(capitals) > 1 else ""


class Mention(NamedTuple):
    start: int
    end: int
    name: str


class NameIndex:
    """Finds any of many names in a text, in time that does not grow with their number."""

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
