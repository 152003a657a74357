"""A text as its normalized words, and the punctuation between them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise, starmap

from raquel2_assets.english.numbers import NUMBER, ORDINALS
from raquel2_assets.english.sentences import quoted_spans
from raquel2_assets.english.tokens import TOKEN
from raquel2_assets.evaluation.marking.literals import in_one_notation
from raquel2_assets.evaluation.marking.words import GRAMMAR, is_number, normalize

Phrase = tuple[str, ...]

# How strongly a gap separates two words.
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
# "Spider-Man", "88m" and "snake_case" are one token each, but must match their spelling with a space.
_TOKEN_PART = re.compile(
    rf"[A-Za-z]{{1,2}}(?:\+\+?|#|-)$|[^\W\d_{_UNSPACED}]+(?:(?<=[nN])'[tT]$)?|[&%{_UNSPACED}]"
    r"|(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+|(?i:st|nd|rd|th|s)\b)?"
)
_CLITIC = re.compile(r"(?<=[\w.])'(?=(?:[sSmd]|re|ve|ll)\b)\w+")
_MINUS_SIGN = re.compile(r"[(\[{=$*\"]*[-–]")
_TYPOGRAPHY = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "−": "-", "‐": "-", "ð": "d", "þ": "th", "Þ": "Th"}
    | dict.fromkeys("“”„«»「」《》", '"')
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\ufeff", "")
)
_MAX_TITLES, _MAX_SENTENCE_WORDS = 50, 80


@lru_cache(maxsize=2**12)
def _strength(gap: str) -> int:
    return next((strength for strength, pattern in _BREAKS if pattern.search(gap)), JOINED)


@lru_cache(maxsize=2**17)
def _read_chunk(chunk: str) -> tuple[str, list[str], list[str], list[str], bool]:
    """Of what stands between two spaces: its gaps, written words and normal forms, and whether it is abbreviated."""
    if chunk.isascii() and (chunk.isalpha() or chunk.isdigit()):
        return "", [" "], [chunk], [normalize(chunk)], False
    # A possessive stays in the gap, as a mark that is no quotation mark.
    chunk = _CLITIC.sub("’", chunk)
    spans, last, padded = list[tuple[int, int]](), "", f"{chunk} x"
    # The tokenizer takes a full stop for an abbreviation's only where a word follows.
    for token in list(TOKEN.finditer(padded))[:-1]:
        last = token[0]
        is_whole = last.lower() in ORDINALS or (last[0].isalpha() and NUMBER.fullmatch(last))  # twenty-one
        spans += [token.span()] if is_whole else [part.span() for part in _TOKEN_PART.finditer(chunk, *token.span())]
    written = [chunk[start:end] for start, end in spans]
    gaps = [padded[end:start] for (_, end), (start, _) in pairwise([(0, 0), *spans, (len(padded) - 1, 0)])]
    if written and _MINUS_SIGN.fullmatch(gaps[0]) and is_number(written[0]):
        gaps[0], written[0] = gaps[0][:-1], f"-{written[0]}"
    is_abbreviation = len(last) > 1 and last[-1] == "." and last != "No."
    return gaps[0], gaps[1:], written, list(map(normalize, written)), is_abbreviation


class Doc:
    """`gaps[i]` and `breaks[i]` stand before word i. Both have one more entry, for the end."""

    __slots__ = ("breaks", "gaps", "has_case", "spaced", "text", "words", "written")

    def __init__(self, text: str) -> None:
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
        self.text, self.has_case = text, not (text.islower() or text.isupper())
        self._split(text)
        if (rewritten := in_one_notation(text, self.words)) != text:
            self._split(rewritten)

    def _split(self, text: str) -> None:
        written, words, gaps, after_abbreviation = [], [], [""], []
        for lead, own_gaps, own_written, own_words, is_abbreviation in map(_read_chunk, text.split(" ")):
            if lead:
                gaps[-1] += lead
            gaps += own_gaps
            written += own_written
            words += own_words
            if is_abbreviation:
                after_abbreviation.append(len(words))
        gaps[-1] = gaps[-1][:-1]
        self.written, self.words, self.gaps, self.spaced = written, words, gaps, " " + " ".join(words)
        self.breaks = list(map(_strength, gaps))
        for at in after_abbreviation:
            if at < len(words) and gaps[at] == ". " and not (words[at] in GRAMMAR and written[at][0].isupper()):
                self.breaks[at] = JOINED
        self.breaks[0] = self.breaks[-1] = SENTENCE

    def is_capital(self, at: int) -> bool:
        return self.has_case and self.written[at][0].isupper()

    def is_name_word(self, at: int, others: frozenset[str]) -> bool:
        word = self.words[at]
        if not self.is_capital(at) or word in others or word[0].isdigit():
            return False
        return self.breaks[at] < LINE or len(word) < 7 or not word.endswith(("ly", "ed", "ing"))

    def before(self, at: int) -> str:
        """The word before this place, unless punctuation comes between."""
        return "" if self.breaks[at] else self.words[at - 1]

    def after(self, end: int) -> str:
        return "" if self.breaks[end] else self.words[end]

    def quote(self, start: int, end: int) -> str:
        return self.written[start] + "".join(self.gaps[at] + self.written[at] for at in range(start + 1, end))

    def sentence(self, start: int, end: int) -> range:
        first, last = start - _MAX_SENTENCE_WORDS, end + _MAX_SENTENCE_WORDS
        while start > first and self.breaks[start] < LINE:
            start -= 1
        while end < last and self.breaks[end] < LINE:
            end += 1
        return range(start, end)

    def sentences(self) -> Iterator[range]:
        return starmap(range, pairwise(at for at, strength in enumerate(self.breaks) if strength >= LINE))

    def find(self, phrase: Phrase) -> list[int]:
        if not phrase or phrase[0] not in self.words:
            return []
        size, wanted = len(phrase), list(phrase)
        return [at for at, word in enumerate(self.words) if word == phrase[0] and self.words[at : at + size] == wanted]

    def titles(self) -> dict[int, int]:
        """From start to end, each run of capitalized words in quotation marks or italics."""
        spans: dict[int, int] = {}
        has_quotes = '"' in self.text or "*" in self.text or " '" in self.text or self.text[:1] == "'"
        quoted = (inner for _, inner in islice(quoted_spans(self.text), _MAX_TITLES)) if has_quotes else ()
        # Bold type stresses an answer, or any other words.
        for phrase in {phrase_of(self.text[low:high]): 0 for low, high in quoted if self.text[low - 2 : low] != "**"}:
            for start in self.find(phrase)[:_MAX_TITLES]:
                lower = [at for at in range(start, start + len(phrase)) if self.written[at].islower()]
                is_title = all(self.words[at] in GRAMMAR or self.gaps[at] == "-" for at in lower)
                if is_title and self.gaps[start].endswith(('"', "'", "*")):
                    spans[start] = start + len(phrase)
        return spans


cached_doc = lru_cache(maxsize=2**9)(Doc)


@lru_cache(maxsize=2**16)
def phrase_of(text: str) -> Phrase:
    return tuple(Doc(text).words)
