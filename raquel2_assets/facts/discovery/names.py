"""Proper names in a sentence, by their capitals and quotation marks."""

from collections.abc import Callable
from typing import NamedTuple

from raquel2_assets.facts.discovery.grammar import (
    ARTICLES,
    FUNCTION_WORDS,
    PREPOSITIONS,
    Token,
    in_dictionary,
    is_only_verb,
    listed,
)

_CLOSERS = {'"': '"', "“": "”", "‘": "’", "'": "'", "«": "»", "*": "*", "`": "`"}
_MAX_QUOTED_TOKENS = 16
_LINKS = PREPOSITIONS | ARTICLES | {"and", ":", "'s", "we", "my"}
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


def _runs(tokens: list[Token]) -> list[Name]:
    runs, at = [], 0
    while at < len(tokens):
        if tokens[at].text in _CLOSERS and (close := _closing_quote(tokens, at)):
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


def is_capitalised(token: Token) -> bool:
    return token.text[0].isalnum() and token.text != token.text.lower()


def _opens_name(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    if not is_capitalised(token) or token.text in ("I", "I'm"):
        return False
    if at and tokens[at - 1].text not in ".!?":
        return True
    # Any word takes a capital at the start of a sentence.
    if token.text[1:] != token.text[1:].lower() or not in_dictionary(token.low):
        return token.low not in FUNCTION_WORDS or token.text.isupper()
    return _continues(tokens, at + 1) > 0 and token.low not in FUNCTION_WORDS and not is_only_verb(token.low)


def _continues(tokens: list[Token], at: int) -> int:
    """How many tokens from here on belong to the name before them."""
    if at >= len(tokens):
        return 0
    if (is_capitalised(tokens[at]) and tokens[at].text != "I'm") or tokens[at].text[0].isdigit():
        return 1
    for step in (1, 2):
        if at + step >= len(tokens) or tokens[at + step - 1].low not in listed("name_particles"):
            break
        if is_capitalised(tokens[at + step]):
            return step + 1
    return 0
