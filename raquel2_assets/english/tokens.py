"""The one tokenizer."""

import re
import sys
from typing import NamedTuple

from raquel2_assets.english.lexicon import FUNCTION_WORDS, listed

SLOT = "\ufffc"
"""Stands for the subject in a question's shape."""
_ACRONYMS = frozenset({"IT", "US", "WHO", "AS", "AT", "OR"})
SENTENCE_OPENER = r"(?:It|Its|The|This|That|He|She|They|His|Her|Their|In|I|You|Let|Hope)\b"
# "Lima-born" is a place and a cue.
_PARTICIPLE = r"(?:born|based|winning)\b"
TOKEN = re.compile(
    rf"(?:{'|'.join(sorted(listed('abbreviations')))}|Ph\.D|(?:[A-Z]\.)*[A-Z])\.(?= (?!{SENTENCE_OPENER})|[,'’?])"
    r"|[A-Z]{1,2}[-−](?![\w-])|(?:[A-Za-z]\.){2,}(?!\w)|['’](?:s|re|ll|d|ve)\b(?<=[\w.\ufffc]['’]s)|['’](?:re|ll|d|ve)\b"
    rf"|-{_PARTICIPLE}|[\w\u0300-\u036f]+(?:(?:-(?!{_PARTICIPLE})|[./@+&–]|://|(?<=\d)[,:](?=\d)|['’](?!(?:s|re|ll|d|ve)\b))[\w\u0300-\u036f]+)*[+#]*|\S"
)


class Token(NamedTuple):
    text: str
    low: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        return self.text[0].isalnum()

    @property
    def is_content(self) -> bool:
        return self.text[0].isalnum() and self.low not in FUNCTION_WORDS


def tokenize(text: str, start: int = 0, end: int = sys.maxsize) -> list[Token]:
    return [
        Token(word := m[0], word if word in _ACRONYMS else word.lower().replace("’", "'"), *m.span())
        for m in TOKEN.finditer(text, start, end)
    ]
