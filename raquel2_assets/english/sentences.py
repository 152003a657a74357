"""Text as sentences of tokens. A quoted title, a date and a subject's name are one token each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from raquel2_assets.english.dates import DATE, YEAR
from raquel2_assets.english.tokens import TOKEN

Field = Literal["question", "answer"]

SUBJECT, TITLE, DATE_TOKEN, YEAR_TOKEN = "{subject}", "{title}", "{date}", "{year}"

MAX_SENTENCE_TOKENS = 200
"""Longer ones are cut, which bounds the work on each."""

_QUOTED = re.compile(
    r'["“](?=\S)([^"“”\n]{1,250})["”]'
    # An apostrophe after a plural does not close the title: 'The Bakers' Dozen'.
    r"|(?<![\w.,!?])['‘](?=\w)((?:[^'’\n]|['’](?=\w)|(?<=s)['’](?= [A-Z])){1,250}+)['’]"
    r"|\*{1,2}(?=\w)([^*\n]{1,250})\*{1,2}"
)
_INNER_CAPITAL = re.compile(r"(?:[ae][lnrs]-|[dl]['’])[A-Z]")  # al-Rashid, d'Arcy
_OPENS_QUOTE = re.compile(r"[\"“‘*]|'(?!s\b)")
_FOUR_DIGITS = re.compile(r"\d{4}")
_CONTRACTING = frozenset({"what", "who", "where", "when", "how", "he", "she", "it", "that", "there"})
_ENDS = frozenset(".?!")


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
    if _FOUR_DIGITS.search(text):
        words = [YEAR_TOKEN if len(w) == 4 and YEAR.match(text, s[0]) else w for w, s in zip(words, spans, strict=True)]

    if "'s" in words:  # "What's" and "she's"
        words = ["is" if word == "'s" and last in _CONTRACTING else word for last, word in pairwise(["", *words])]

    sentences, first = [], 0
    for end in [*(at + 1 for at, word in enumerate(words) if word in _ENDS), len(words)]:
        for start in range(first, end, MAX_SENTENCE_TOKENS):
            cut = slice(start, min(end, start + MAX_SENTENCE_TOKENS))
            sentences.append(Sentence(field, text, words[cut], spans[cut], {}))
        first = end
    return sentences


def _single_tokens(text: str) -> Iterator[tuple[int, int, str, int, int]]:
    """Titles and dates in order, each as its outer span, its slot and the span of its value."""
    done, dated = 0, _FOUR_DIGITS.search(text)
    for quoted in (*(_QUOTED.finditer(text) if _OPENS_QUOTE.search(text) else ()), None):
        for date in DATE.finditer(text, done, quoted.start() if quoted else len(text)) if dated else ():
            yield date.start(), date.end(), DATE_TOKEN, date.start(), date.end()
        if quoted:
            group = quoted.lastindex or 0
            start = quoted.start(group)
            yield quoted.start(), quoted.end(), TITLE, start, start + max(1, len(quoted[group].rstrip(",.; ")))
            done = quoted.end()
