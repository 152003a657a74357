"""The name, date, amount or identifier in a sentence that best answers its question."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from raquel2_assets.english.dates import SEASON, TIME
from raquel2_assets.english.identifiers import CODE, CONTACT
from raquel2_assets.english.lexicon import ARTICLES, FUNCTION_WORDS, PREPOSITIONS, listed
from raquel2_assets.english.morphology import in_dictionary, is_plural, singular
from raquel2_assets.english.names import find_names, is_capitalized
from raquel2_assets.english.numbers import QUANTITY, read_amount
from raquel2_assets.facts.questions.asked import Asked, Want
from raquel2_assets.facts.questions.forms import is_unit_noun, looks_like_person
from raquel2_assets.facts.questions.meaning import concept
from raquel2_assets.facts.relations.clauses import Sentence

_LIST_LINK = re.compile(r"[\"”’']?(?:,? (?:and|&) |[,;][\"”]? )(?:the )?[\"“‘']?")


class Found(NamedTuple):
    start: int
    end: int


def best_span(sentence: Sentence, asked: Asked, want: Want) -> Found | None:
    candidates = list(candidate_spans(sentence, asked, want))
    if not candidates:
        return None
    best = max(candidates, key=lambda found: _fit(sentence, found, asked, want))
    if want in ("person", "name", "place"):
        return _with_neighbours(sentence.text, best, candidates, asked, want)
    return best


def candidate_spans(sentence: Sentence, asked: Asked, want: Want) -> Iterator[Found]:
    """The spans of the wanted sort that the question does not already have."""
    text, start, end = sentence.text, sentence.tokens[0].start, sentence.tokens[-1].end
    spans: list[tuple[int, int]] = []
    if want in ("identifier", "explanation"):
        spans = [found.span() for found in CONTACT.finditer(text, start, end)]
        if want == "identifier" and not spans:
            spans = _code_spans(sentence, asked)
    elif want in ("year", "time"):
        spans = [found.span() for found in TIME.finditer(text, start, end)]
        spans = spans or [found.span() for found in SEASON.finditer(text, start, end) if found.start() > start]
        if want == "year":
            years = ((re.search(r"\b\d{4}\b(?![-–/]\d)", text[a:b]), a, b) for a, b in spans)
            spans = [
                (a + year.start(), a + year.end()) if year and year.start() > 4 else (a, b) for year, a, b in years
            ]
    elif want == "number":
        times = [found.span() for found in TIME.finditer(text, start, end) if found.lastgroup not in ("year", "period")]
        spans = [found.span("value") for found in QUANTITY.finditer(text, start, end)]
        spans = [(a, b) for a, b in spans if not any(low <= a < high for low, high in times)]
        spans = [(a, b if asked.counting else _with_unit(sentence, a, b)) for a, b in spans]
    elif want != "anything":
        spans = list(_name_spans(sentence, want))
    for low, high in spans:
        inside = sentence.touched_by(low, high)
        if any(sentence.is_new[at] for at in inside[: 1 if want == "number" and text[low].isdigit() else None]):
            yield Found(low, high)


def _code_spans(sentence: Sentence, asked: Asked) -> list[tuple[int, int]]:
    """A code may come in groups: "GMC 7712045". "ISBN", where that was asked for, is no part of it."""
    text, spans = sentence.text, list[tuple[int, int]]()
    for found in CODE.finditer(text, sentence.tokens[0].start, sentence.tokens[-1].end):
        start, end = found.span()
        letters = re.search(r"(?:\b[A-Z]{2,5} )+$", text[max(start - 12, 0) : start])
        if letters and concept(letters[0].strip().lower()) not in asked.concepts | {"id"}:
            start -= len(letters[0])
        end += len(group[0]) if (group := re.match(r"(?: [A-Z]{1,5}\b(?![\w'’-]))*", text[end:])) else 0
        if spans and start <= spans[-1][1] + 1:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _with_unit(sentence: Sentence, start: int, end: int) -> int:
    for at, token in enumerate(sentence.tokens):
        if token.start == end + 1 and sentence.is_new[at] and token.text.islower() and at != sentence.verb:
            amount = read_amount(sentence.text[start:end])
            if amount and not amount.unit and (is_unit_noun(token.text) or token.text == "fold"):
                return token.end
    return end


def _name_spans(sentence: Sentence, want: Want) -> Iterator[tuple[int, int]]:
    tokens = sentence.masked
    for first, stop, quoted in find_names(tokens, lambda a, b: want != "person" and _is_linked_title(sentence, a, b)):
        if first == 1 and not quoted and sentence.verb == stop and tokens[0].low not in FUNCTION_WORDS:
            first = 0
        counts = stop < len(tokens) and is_plural(tokens[stop].text) and stop != sentence.verb
        # "beat Dunmore 3-1", "visited Lima 12 times"
        stop -= stop - first > 1 and bool(re.fullmatch(r"\d+" if counts else r"\d+[-–]\d+", tokens[stop - 1].text))
        if want == "person" and not quoted:
            # "Oscar-winning director Ana Ruiz of Lima"
            stop = next((at for at in range(first + 2, stop) if tokens[at].low == "of"), stop)
        if tokens[first].low not in listed("months", "weekdays") or (want == "person" and stop - first > 1):
            # "the Veldorian crown"
            noun = want == "name" and first and tokens[first - 1].low == "the" and stop + 1 == len(tokens)
            stop += bool(
                noun and sentence.is_new[stop] and tokens[stop].text not in listed("kind_nouns", "organisation_nouns")
            )
            yield tokens[first].start, tokens[stop - 1].end
    if sentence.verb == 1 and sentence.is_new[0] and is_capitalized(tokens[0]):
        yield tokens[0].start, tokens[0].end


def _is_linked_title(sentence: Sentence, first: int, stop: int) -> bool:
    """Whether small words lie within one name: "Orme Prize for Fiction", "St. Ann's Church", "Rain on the Pier"."""
    words = {token.low for token in sentence.tokens[first:stop]}
    if words & {"'s", "on"}:
        return words.isdisjoint(listed("months", "weekdays")) and bool(words & {"'s", "the", "committee", "commission"})
    return bool(words & {"for", "and"} and words & {"award", "prize", "institute", "centre", "center"})


def _fit(sentence: Sentence, found: Found, asked: Asked, want: Want) -> float:
    """Higher for a span near the question's own words, in the main clause, and not a mere modifier."""
    tokens = sentence.tokens
    inside = sentence.touched_by(*found)
    first, last = inside[0], inside[-1]
    before = tokens[first - 1].low if first else ""
    link = tokens[first - 2].low if before == "the" and first > 1 else before
    after = tokens[last + 1].low if last + 1 < len(tokens) else ""
    anchors = [at for at, token in enumerate(tokens) if token.is_content and concept(token.low) in asked.concepts]
    score = -0.02 * first - 0.4 * min((_distance(sentence, at, first, last) for at in anchors), default=0)
    score -= 1.5 * (first not in sentence.main_clause)
    score -= 4 * bool(
        {"not", "than", "unlike", "formerly", "previously"} & {t.low for t in tokens[max(first - 2, 0) : first]}
    )
    score -= 3 * (before == "(")
    value = sentence.text[slice(*found)]
    if want == "number":
        score -= 3 * bool(TIME.fullmatch(value) and (before in PREPOSITIONS - {"of"} or before in ARTICLES))
        score -= 3 * (value.lower() == "one" and after == "of") + 2 * (first > 0 and is_capitalized(tokens[first - 1]))
        score -= value.lower().split()[0] == "one"
        score += 2 * (value[0] in "$£€¥₹" and not asked.concepts.isdisjoint(listed("money_nouns")))
        return score + 2 * (bool(asked.head) and singular(after) == asked.head) + 0.3 * (not value.isalnum())
    if want in ("person", "name", "place"):
        modifies = after.isalpha() and after not in FUNCTION_WORDS and last + 1 != sentence.verb
        score -= 2 * (after == "'s") + 2 * (modifies and before in ARTICLES and concept(after) not in asked.concepts)
        score -= 3 * (last == 0 and in_dictionary(tokens[0].low))
        score -= 3 * any(part.islower() for part in value.split("-")[-1:] if "-" in value)
        score += 1.5 * (last + 1 == sentence.verb)
        if want == "person":
            score += (last > first) + (before == "by") - 2 * (before in ("in", "at", "from", "on"))
        elif want == "place":
            score += link in ("in", "at", "from", "near")
    return score


def _distance(sentence: Sentence, anchor: int, first: int, last: int) -> float:
    between = range(anchor + 1, first) if anchor < first else range(last + 1, anchor)
    steps = sum(sentence.is_new[at] + 2 * (sentence.tokens[at].low in (",", ";", "and", "but")) for at in between)
    return min(steps + 0.5 * (anchor > last), 6)


def _with_neighbours(text: str, best: Found, candidates: list[Found], asked: Asked, want: Want) -> Found:
    """The whole list that the name is in, or the whole of "Lima, Peru"."""
    ordered = sorted(set(candidates))
    low = high = ordered.index(best)
    while low and _LIST_LINK.fullmatch(text, ordered[low - 1].end, ordered[low].start):
        low -= 1
    while high + 1 < len(ordered) and _LIST_LINK.fullmatch(text, ordered[high].end, ordered[high + 1].start):
        high += 1
    whole = Found(ordered[low].start, ordered[high].end)
    people = want == "person" and all(looks_like_person(text[slice(*name)]) for name in ordered[low : high + 1])
    if " and " in text[slice(*whole)] or asked.plural or people:
        return whole
    if want == "place" and asked.head == "country":
        return ordered[high]
    if want == "place" and asked.head in ("city", "town", "village", "capital"):
        return ordered[low]
    return whole if want == "place" and asked.head in ("", "place", "location", "birthplace", "headquarters") else best
