"""The new information in an answer, bare."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from raquel2_assets.facts.discovery.asked import Asked, Want
from raquel2_assets.facts.discovery.clauses import BRIEF, Sentence, read_sentences
from raquel2_assets.facts.discovery.complements import complement
from raquel2_assets.facts.discovery.grammar import (
    ARTICLES,
    FUNCTION_WORDS,
    PREPOSITIONS,
    in_dictionary,
    listed,
    singular,
)
from raquel2_assets.facts.discovery.meaning import concept
from raquel2_assets.facts.discovery.names import find_names, is_capitalised
from raquel2_assets.facts.discovery.quantities import CODE, CONTACT, QUANTITY, TIME
from raquel2_assets.facts.discovery.questions import PATTERNS, NoFactError

MAX_ANSWER_WORDS = 80
MAX_VALUE_WORDS = 16
_ESSAY_WORDS = 18

_LIST_LINK = re.compile(r"[\"”’']?(?:,? (?:and|&) |[,;][\"”]? )(?:the )?[\"“‘']?")
_ASIDE = re.compile(
    r", (?:which|who|where|though|although|but|so|as|according|with|from|after|since|making|including)\b"
    r"|\s[-–—]\s(?=[a-z]|I\b)|—| \((?=[^()]*\)$)"
)
_APPOSITION = re.compile(r"[,;] (?:an?|the|its?|one|in|on|at|near|just|not|[a-z]+ed)\b")
_LEADING = re.compile(
    r"(?:(?:mostly|mainly|usually|probably|definitely|currently|back|way back) )?"
    r"(?:(?:in|on|at|by|from|to|for|with|under|since|aged?) )?(?=\S)",
    re.IGNORECASE,
)
_MARKED = re.compile(r"\*\*([^*]+?)\.?\*\*|`([^`]+)`|https?://\S*[\w/]|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_LITERAL = ("number", "year", "time")
_WRAPPED = re.compile(r"[\"“‘'*`]+([^\"“”*`]+?)[.,]?[\"”’'*`]+")


class Found(NamedTuple):
    start: int
    end: int


def screen_answer(answer: str) -> None:
    text = answer.strip()
    if not any(letter.isalnum() for letter in text):
        raise NoFactError("the answer is empty")
    if len(text.split(maxsplit=MAX_ANSWER_WORDS)) > MAX_ANSWER_WORDS:
        raise NoFactError("the answer is a long explanation")
    if PATTERNS["yes_or_no"].fullmatch(text):
        raise NoFactError("the answer is Yes or No")
    if PATTERNS["unknown"].search(text):
        raise NoFactError("the answer says that it is unknown")
    if PATTERNS["points_at_options"].search(text):
        raise NoFactError("the answer points at options that are gone")


def find_value(answer: str, subject: str, asked: Asked, want: Want) -> Found:
    """`want` may be narrower than the question's own, where other rows show what its answers are like."""
    sentences = read_sentences(answer, subject, asked)
    if not sentences:
        raise NoFactError("the answer has no value")
    found = None
    if marked := _marked(sentences[0], asked, want):
        sentences = read_sentences(answer[: marked.end], subject, asked, marked.start) if want in _LITERAL else []
        found = marked
    for sentence in sentences[:3]:
        if sentence.verb is None and (sentence is sentences[0] or found is None):
            found = _in_phrase(sentence, asked, want)
            if len(sentences) > 1 and want != "anything" and not _typed(sentence, asked, want):
                continue
        elif typed := _typed(sentence, asked, want):
            found = typed
        if found:
            break
    if found is None:
        spans = (complement(sentence, asked, want) for sentence in sentences[:2] if sentence.verb is not None)
        found = next((Found(*span) for span in spans if span), None)
    if found is None:
        raise NoFactError("the answer adds nothing to the question")
    found = _unwrapped(answer, found)
    if _is_essay(answer, found, asked, want):
        raise NoFactError("the answer is a long explanation")
    if len(answer[slice(*found)].split()) > MAX_VALUE_WORDS * (1 + (answer.count(",", *found) > 2)):
        raise NoFactError("the answer is a long explanation")
    return found


def _is_essay(answer: str, found: Found, asked: Asked, want: Want) -> bool:
    """Whether a few plain words would be an arbitrary cut from a longer account."""
    value = answer[slice(*found)]
    if len(answer.split()) <= max(_ESSAY_WORDS, 2 * len(value.split())) or CONTACT.fullmatch(value):
        return False
    if asked.open_ended or asked.head in listed("essay_nouns"):
        return True
    pointed = bool(asked.head) and len(asked.concepts) <= BRIEF
    return value.islower() and not pointed and want in ("anything", "explanation") and len(asked.concepts) > 2


def _marked(sentence: Sentence, asked: Asked, want: Want) -> Found | None:
    """The one new thing that the answer sets off, in bold, as code or as a web address."""
    start, end = sentence.tokens[0].start, sentence.tokens[-1].end
    spans = [found.span(found.lastindex or 0) for found in _MARKED.finditer(sentence.text, start, end)]
    if not spans and want == "anything" and sentence.verb is not None:
        quoted = (name for name in find_names(sentence.masked) if name.quoted and name.first in sentence.main_clause)
        spans = [(sentence.tokens[name.first].start, sentence.tokens[name.stop - 1].end) for name in quoted]
    new = [(token.start, is_new) for token, is_new in zip(sentence.tokens, sentence.is_new, strict=True)]
    spans = [(low, high) for low, high in spans if any(is_new and low <= at < high for at, is_new in new)]
    if len(spans) != 1 or asked.completion or (asked.open_ended and not CONTACT.fullmatch(sentence.text, *spans[0])):
        return None
    return Found(*spans[0])


def _unwrapped(answer: str, found: Found) -> Found:
    start, end = found
    if wrapped := _WRAPPED.fullmatch(answer, start, end):
        return Found(*wrapped.span(1))
    return Found(
        start, end + (answer.count("(", start, end) > answer.count(")", start, end) and answer[end:][:1] == ")")
    )


def _in_phrase(sentence: Sentence, asked: Asked, want: Want) -> Found:
    text, tokens = sentence.text, sentence.tokens
    start, end = tokens[0].start, tokens[-1].end
    if asked.completion:
        return Found(start, end)
    if sentence.mentions_subject and (span := complement(sentence, asked, want)):
        start, end = span
    if (aside := _ASIDE.search(text, start, end)) and not asked.open_ended and not CONTACT.search(text, start, end):
        end = aside.start()
    brief = len(asked.concepts) <= BRIEF and not (asked.plural or asked.open_ended)
    if brief and (aside := _APPOSITION.search(text, start, end)) and " and " not in text[aside.start() : end]:
        end = aside.start()
    if want in ("number", "year", "time", "identifier"):
        inside = list(_candidates(sentence, want))
        whole = inside and not re.search(r"\b(?:and|or|not)\b|[×*^=]", text[inside[0].end : end])
        if whole and (len(inside) == 1 or inside[0].end == end):
            return inside[0]
        if whole and len(tokens) > 6 and brief:
            return _typed(sentence, asked, want) or inside[0]
    if want == "person" and _is_wordy(sentence, start, end) and (name := _typed(sentence, asked, want)):
        return name
    leading = _LEADING.match(text, start, end)
    if leading and want != "explanation" and not _is_title(text[start:end], want):
        start = leading.end()
    return Found(_after_article(text, start, end, want), end)


def _is_wordy(sentence: Sentence, start: int, end: int) -> bool:
    """Whether a phrase describes the one whom it names: "the Swedish chemist Anna Lind"."""
    tokens = [token for token in sentence.tokens if start <= token.start < end]
    names = find_names(tokens)
    described = any(token.is_content and token.text.islower() for token in tokens)
    return described and sum(name.stop - name.first > 1 for name in names) == 1 and tokens[-1].text.istitle()


def _is_title(value: str, want: Want) -> bool:
    return want not in ("place", "person", "time", "year") and value.istitle() and value.count(" ") > 1


def _after_article(text: str, start: int, end: int, want: Want) -> int:
    article, _, rest = text[start:end].partition(" ")
    if article.lower() not in ARTICLES or not rest or rest.count(" ") > 4 or want == "explanation":
        return start
    # "The Hague" and "A Quiet Year" keep theirs.
    if article != article.lower() and rest[0].isupper() and want not in ("place", "name"):
        return start
    return start + len(article) + 1


def _typed(sentence: Sentence, asked: Asked, want: Want) -> Found | None:
    candidates = list(_candidates(sentence, want))
    if not candidates:
        return None
    best = max(candidates, key=lambda found: _fit(sentence, found, asked, want))
    if want in ("person", "name", "place"):
        return _with_neighbours(sentence.text, best, candidates, asked, want)
    return best


def _candidates(sentence: Sentence, want: Want) -> Iterator[Found]:
    """The spans of the wanted sort that the question does not already have."""
    text, start, end = sentence.text, sentence.tokens[0].start, sentence.tokens[-1].end
    spans: list[tuple[int, int]] = []
    if want in ("identifier", "explanation"):
        spans = [found.span() for found in CONTACT.finditer(text, start, end)]
        if want == "identifier" and not spans:
            spans = [found.span() for found in CODE.finditer(text, start, end)]
    elif want in ("year", "time"):
        spans = [found.span() for found in TIME.finditer(text, start, end)]
        if want == "year":
            years = ((re.search(r"\b\d{4}\b(?![-–/]\d)", text[a:b]), a, b) for a, b in spans)
            spans = [
                (a + year.start(), a + year.end()) if year and year.start() > 4 else (a, b) for year, a, b in years
            ]
    elif want == "number":
        times = [found.span() for found in TIME.finditer(text, start, end) if found.lastgroup not in ("year", "period")]
        spans = [found.span("value") for found in QUANTITY.finditer(text, start, end)]
        spans = [(a, b) for a, b in spans if not any(low <= a < high for low, high in times)]
    elif want != "anything":
        spans = list(_name_spans(sentence, want))
    for low, high in spans:
        inside = [at for at, token in enumerate(sentence.tokens) if token.end > low and token.start < high]
        if any(sentence.is_new[at] for at in inside[: 1 if want == "number" and text[low].isdigit() else None]):
            yield Found(low, high)


def _name_spans(sentence: Sentence, want: Want) -> Iterator[tuple[int, int]]:
    tokens = sentence.masked
    for first, stop, quoted in find_names(tokens, lambda a, b: want != "person" and _is_linked_title(sentence, a, b)):
        if first == 1 and not quoted and sentence.verb == stop and tokens[0].low not in FUNCTION_WORDS:
            first = 0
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
    if sentence.verb == 1 and sentence.is_new[0] and is_capitalised(tokens[0]):
        yield tokens[0].start, tokens[0].end


def _is_linked_title(sentence: Sentence, first: int, stop: int) -> bool:
    """Whether small words lie within one name: "Orme Prize for Fiction", "St. Ann's Church", "Rain on the Pier"."""
    words = {token.low for token in sentence.tokens[first:stop]}
    if words & {"'s", "on"}:
        return words.isdisjoint(listed("months", "weekdays")) and ("'s" in words or "the" in words)
    return bool(words & {"for", "and"} and words & {"award", "prize", "institute", "centre", "center"})


def _fit(sentence: Sentence, found: Found, asked: Asked, want: Want) -> float:
    """Higher for a span near the question's own words, in the main clause, and not a mere modifier."""
    tokens = sentence.tokens
    inside = [at for at, token in enumerate(tokens) if token.end > found.start and token.start < found.end]
    first, last = inside[0], inside[-1]
    before = tokens[first - 1].low if first else ""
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
        score -= 3 * (value.lower() == "one" and after == "of") + 2 * (first > 0 and is_capitalised(tokens[first - 1]))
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
            score += before in ("in", "at", "from", "near")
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
    if " and " in text[slice(*whole)] or asked.plural:
        return whole
    if want == "place" and asked.head == "country":
        return ordered[high]
    if want == "place" and asked.head in ("city", "town", "village", "capital"):
        return ordered[low]
    return whole if want == "place" and asked.head in ("", "place", "location", "birthplace", "headquarters") else best
