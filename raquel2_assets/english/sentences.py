"""Text as sentences of tokens. A quoted title, a date and a subject's name are one token each."""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from raquel2_assets.english.dates import DATE, YEAR, YEAR_WITH_ERA
from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.tokens import SENTENCE_OPENER, TOKEN

Field = Literal["question", "answer"]

SUBJECT, TITLE, DATE_TOKEN, YEAR_TOKEN = "{subject}", "{title}", "{date}", "{year}"

MAX_SENTENCE_TOKENS = 200
"""Longer ones are cut, which bounds the work on each."""

_QUOTED = re.compile(
    r'["“](?=\S)([^"“”\n]{1,250})["”]'
    # An apostrophe after a plural does not close the title: 'The Bakers' Dozen'.
    r"|(?<![\w.,!?])['‘](?=\w)((?:[^'’\n]|['’](?=\w)|(?<=s)['’](?= [A-Z])){1,250}+)['’]"
    # Emphasis before a colon is a heading.
    r"|(?<![\w*])\*{1,2}(?=\w)([^*\n]{0,250}[^*\n:])\*{1,2}+(?!:)"
)
_INNER_CAPITAL = re.compile(r"(?:[ae][lnrs]-|[dl]['’])[A-Z]")  # al-Rashid, d'Arcy
_OPENS_QUOTE = re.compile(r"[\"“‘*]|'(?!s\b)")
_DIGITS = re.compile(r"\d\d")
_TIME = re.compile(rf"{DATE.pattern}|(?P<year>(?-i:{YEAR_WITH_ERA.pattern}))", re.IGNORECASE)
_CONTRACTING = frozenset({"what", "who", "where", "when", "how", "he", "she", "it", "that", "there"})
LIST_MARKER = re.compile(r"(?:\d{1,3}[.)]|[-*•+]) +")
_BREAK = re.compile(
    rf"(?P<stop>[.?!]+[\"”’')*]*)(?:\s+(?P<opener>{SENTENCE_OPENER})?(?![a-z])|\s*$)"
    rf"|\n\s*\n|\n\s*(?={LIST_MARKER.pattern})"
)
_SHORT = r"(?<!\S)(?![aeio][^\W\d]|[a-z][eo]|u[ps]|[bm]y)[^\W\d][^\W\dA-Z]"
"""Two letters that are no English word: "Av", "ul"."""
_ABBREVIATED = re.compile(
    rf"(?:\b(?:{'|'.join(sorted(listed('abbreviations')))}|Op|Vol)|(?<![\w'’])[A-Z]|\.[A-Za-z]|^\s*\d+|{_SHORT})$"
)


class Span(NamedTuple):
    field: Field
    start: int
    end: int


@dataclass(slots=True)
class Sentence:
    field: Field
    source: str
    """The whole question or answer."""
    words: list[str]
    """Each token in lower case, or its slot."""
    spans: list[tuple[int, int]]
    subjects: dict[int, str]
    """The subject that each SUBJECT token names."""
    runs: list[tuple[int, int]] | None = None
    """Its capitalised runs, once found."""

    def word(self, at: int) -> str:
        """Empty beyond either end."""
        return self.words[at] if 0 <= at < len(self.words) else ""

    def text(self, start: int, end: int) -> str:
        return self.source[self.spans[start][0] : self.spans[end - 1][1]]

    def span(self, start: int, end: int) -> Span:
        return Span(self.field, self.spans[start][0], self.spans[end - 1][1])

    def is_capitalized(self, at: int) -> bool:
        if not 0 <= at < len(self.words) or self.words[at][0] == "{":
            return False
        start, end = self.spans[at]
        return self.source[start].isupper() or bool(_INNER_CAPITAL.match(self.source, start, end))

    def join(self, start: int, end: int, word: str) -> None:
        """Make one token of several. Tokens after them must not have subjects yet."""
        self.runs = None
        self.words[start:end] = [word]
        self.spans[start:end] = [(self.spans[start][0], self.spans[end - 1][1])]


def split_sentences(text: str, field: Field) -> list[Sentence]:
    words: list[str] = []
    spans: list[tuple[int, int]] = []
    plain = text.replace("’", "'")
    done = 0
    for outer_start, outer_end, slot, start, end in (*_single_tokens(text), (len(text), 0, "", 0, 0)):
        found = list(TOKEN.finditer(plain, done, outer_start))
        words += [token[0].lower() for token in found]
        spans += [token.span() for token in found]
        if slot:
            words.append(slot)
            spans.append((start, end))
            # American style puts the sentence's own punctuation inside the quotes.
            if (
                slot == TITLE
                and (mark := text[end]) in ",.;"
                and (mark != "." or not text[outer_end : outer_end + 2].islower())
            ):
                words.append(mark)
                spans.append((end, end + 1))
        done = outer_end
    if _DIGITS.search(text):
        words = [YEAR_TOKEN if len(w) == 4 and YEAR.match(text, s[0]) else w for w, s in zip(words, spans, strict=True)]

    if "'s" in words:  # "What's" and "she's"
        words = ["is" if word == "'s" and last in _CONTRACTING else word for last, word in pairwise(["", *words])]

    sentences, first, starts = [], 0, [start for start, _ in spans]
    for end in (*(bisect_left(starts, stop) for _, stop in sentence_spans(text)), len(words)):
        for start in range(first, end, MAX_SENTENCE_TOKENS):
            cut = slice(start, min(end, start + MAX_SENTENCE_TOKENS))
            sentences.append(Sentence(field, text, words[cut], spans[cut], {}))
        first = max(first, end)
    return sentences


def sentence_spans(text: str, start: int = 0) -> list[tuple[int, int]]:
    """A sentence ends at a stop that is no abbreviation's and in no title, at a blank line, or before a list item."""
    spans, titles = [], None
    for found in _BREAK.finditer(text, start):
        end = found.end("stop") if found["stop"] else found.start()
        if found["stop"] and found.end() < len(text) and "\n" not in found[0]:
            titles = [outer for outer, _ in quoted_spans(text)] if titles is None else titles
            before = text[max(start, found.start() - 12) : found.start()]
            abbreviated = found["stop"] == "." and not found["opener"] and _ABBREVIATED.search(before)
            if abbreviated or any(low < end < high for low, high in titles):
                continue
        spans.append((start, end))
        start = found.start("opener") if found["opener"] else found.end()
    return [(low, high) for low, high in (*spans, (start, len(text.rstrip()))) if low < high]


def quoted_spans(
    text: str, start: int = 0, end: int = sys.maxsize
) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Each title, with and without its quotation marks or emphasis."""
    for quoted in _QUOTED.finditer(text, start, end) if _OPENS_QUOTE.search(text, start, end) else ():
        group = quoted.lastindex or 0
        inner = quoted.start(group)
        yield quoted.span(), (inner, inner + max(1, len(quoted[group].rstrip(",.; "))))


def tokens_at(sentences: list[Sentence], span: Span) -> tuple[Sentence, int, int]:
    """The sentence in which the span starts, and the tokens that it covers there."""
    sentence = next((s for s in sentences if s.spans[-1][1] > span.start), sentences[-1])
    covered = [at for at, (start, end) in enumerate(sentence.spans) if start < span.end and end > span.start] or [0]
    return sentence, covered[0], covered[-1] + 1


def _single_tokens(text: str) -> Iterator[tuple[int, int, str, int, int]]:
    """Titles, dates and years with an era in order, each as its outer span, its slot and the span of its value."""
    done, dated = 0, _DIGITS.search(text)
    for outer, inner in (*quoted_spans(text), ((len(text), 0), None)):
        for time in _TIME.finditer(text, done, outer[0]) if dated else ():
            yield *time.span(), YEAR_TOKEN if time["year"] else DATE_TOKEN, *time.span()
        if inner:
            yield *outer, TITLE, *inner
            done = outer[1]
