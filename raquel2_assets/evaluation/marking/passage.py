"""A text as its words and what stands between them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from raquel2_assets.evaluation.marking.literals import standardised
from raquel2_assets.evaluation.marking.words import GRAMMAR, cue, plain

# How strongly a gap parts two words.
JOINED, COLON, ASIDE, COMMA, SEMICOLON, LINE, SENTENCE = range(7)
_BREAKS = [
    (SENTENCE, re.compile(r"[?!。]|\.\S{0,4}\s")),
    (LINE, re.compile(r"[\n•]")),
    (SEMICOLON, re.compile(";")),
    (COMMA, re.compile("[,/、]")),
    (ASIDE, re.compile(r"[()\[\]—]|\s[-–]+\s")),
    (COLON, re.compile(r":\S{0,4}\s|[=|]")),
]

# These scripts put no space between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD_PATTERN = (
    r"({letter}+(?:(?<=[nN])'[tT]\b|\+\+|#(?!\w))?"
    r"|(?=[-\d])(?:(?<![\w)%-])(?<!\d )-)?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)"
    r"(?:\.\d+|(?:st|nd|rd|th|ST|ND|RD|TH|s)\b)?"
    r"|[&%{unspaced}])(?:'(?:[sSmd]|re|ve|ll)\b)?"
)
_WORD = re.compile(_WORD_PATTERN.format(letter=rf"[^\W\d_{_UNSPACED}]", unspaced=_UNSPACED))
_ASCII_WORD = re.compile(_WORD_PATTERN.format(letter="[A-Za-z]", unspaced=""), re.ASCII)  # The same, but faster.
_TYPOGRAPHY = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "−": "-", "‐": "-", "ð": "d", "þ": "th", "Þ": "Th"}
    | dict.fromkeys("“”„«»「」《》", '"')
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\ufeff", "")
)
_ABBREVIATIONS = cue("abbreviations")
_MAX_TITLE_WORDS = 30


@lru_cache(maxsize=2**12)
def _strength(gap: str) -> int:
    return next((strength for strength, pattern in _BREAKS if pattern.search(gap)), JOINED)


class Passage:
    """`gaps[i]` and `breaks[i]` stand before word i. Both have one more entry, for the end."""

    __slots__ = ("breaks", "gaps", "has_case", "text", "words", "written")

    def __init__(self, text: str) -> None:
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
        word = _ASCII_WORD if text.isascii() else _WORD
        parts = word.split(text)
        if (standard := standardised(text, parts[1::2])) != text:
            parts = word.split(standard)
        self.text = text
        self.has_case = not (text.islower() or text.isupper())
        self.written: list[str] = parts[1::2]
        self.gaps: list[str] = parts[::2]
        self.words = list(map(plain, self.written))
        self.breaks = [JOINED if gap == " " else _strength(gap) for gap in self.gaps]
        if SENTENCE in self.breaks[1:-1]:
            self._mend_abbreviations()
        self.breaks[0] = self.breaks[-1] = SENTENCE

    def _mend_abbreviations(self) -> None:
        for at in range(1, len(self.words)):
            if self.gaps[at] == ". " and self.words[at] not in GRAMMAR:
                last = self.written[at - 1]
                if self.words[at - 1] in _ABBREVIATIONS or (len(last) == 1 and last.isupper()):
                    self.breaks[at] = JOINED

    def is_capital(self, at: int) -> bool:
        return self.has_case and self.written[at][0].isupper()

    def before(self, at: int) -> str:
        """The word before this place, unless punctuation parts them."""
        return "" if self.breaks[at] else self.words[at - 1]

    def after(self, end: int) -> str:
        return "" if self.breaks[end] else self.words[end]

    def quote(self, start: int, end: int) -> str:
        return self.written[start] + "".join(self.gaps[at] + self.written[at] for at in range(start + 1, end))

    def sentences(self) -> Iterator[range]:
        start = 0
        for end in range(1, len(self.breaks)):
            if self.breaks[end] >= LINE:
                yield range(start, end)
                start = end

    def find(self, phrase: tuple[str, ...]) -> list[int]:
        if not phrase or phrase[0] not in self.words:
            return []
        size, wanted = len(phrase), list(phrase)
        return [at for at, word in enumerate(self.words) if word == phrase[0] and self.words[at : at + size] == wanted]

    def titles(self) -> dict[int, int]:
        """From start to end, each run of capitalised words in quotation marks or italics."""
        spans: dict[int, int] = {}
        if '"' not in self.text and "*" not in self.text and " '" not in self.text:
            return spans
        start = 0
        while start < len(self.words):
            gap, end = self.gaps[start], start + 1
            if gap[-1:] in ('"', "'", "*") and not gap.endswith("**") and (len(gap) > 1 or not start):
                limit = min(start + _MAX_TITLE_WORDS, len(self.words))
                closing = next((at for at in range(end, limit + 1) if self._closes(at, gap[-1])), None)
                if closing and all(self._suits_title(at) for at in range(start, closing)):
                    spans[start] = end = closing
            start = end
        return spans

    def _closes(self, at: int, mark: str) -> bool:
        return mark in self.gaps[at] and (self.gaps[at] != "'" or at == len(self.words))

    def _suits_title(self, at: int) -> bool:
        return not self.written[at][0].islower() or self.words[at] in GRAMMAR or self.gaps[at] == "-"


@lru_cache(maxsize=2**16)
def phrase_of(text: str) -> tuple[str, ...]:
    return tuple(Passage(text).words)
