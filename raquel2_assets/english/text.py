"""Comparing text regardless of case, accents and punctuation."""

import re
import unicodedata
from functools import lru_cache

FILLER_WORDS = frozenset({"a", "an", "and", "for", "in", "of", "the"})

_WORD = re.compile(r"\w+")
_ASCII_WORDS = bytes(code if _WORD.match(chr(code)) else ord(" ") for code in range(256))
# NFKD leaves these letters whole.
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(letters).casefold().translate(_UNDECOMPOSED)


def words(text: str) -> list[str]:
    if text.isascii():  # Several times quicker than the pattern.
        return text.lower().encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(fold(text))


def match_key(text: str) -> str:
    """Equal for two spellings that differ only in case, accents, spacing and punctuation."""
    return " ".join(words(text))


def content_words(text: str) -> frozenset[str]:
    """The words that carry meaning; all of them where there is nothing but filler ("A", "The The")."""
    found = frozenset(words(text))
    return found - FILLER_WORDS or found


WRITTEN_WORD = re.compile(r"[\w\u0300-\u036f]+")
"""With its accents, even where they are characters of their own."""

_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "−": "-"})
_PROSE_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*|(?:[^\W\d_]\.)+[^\W\d_]?")
_AROUND_A_WORD = "\"'.,;:!?()"
_SHORT_SYMBOL = 3


@lru_cache(1 << 18)
def spelling_key(name: str) -> str:
    """Equal where only case, accents and the punctuation of prose differ.

    A token with a digit or a symbol (-5, C++, a.b@example.org) and a lone symbol such as CO or mW are kept as written.
    """
    tokens = name.translate(_PLAIN).split()
    if len(tokens) == 1 and _is_symbol(bare := tokens[0].strip("\"'.")):
        return bare
    keys = []
    for token in tokens:
        word = fold(token.strip(_AROUND_A_WORD))
        if _PROSE_WORD.fullmatch(word):
            keys.append(word.replace("'", "").replace("-", " ").replace(".", " ").strip())
        else:
            keys.append(token.strip('"').rstrip(",;:").removesuffix(".") or token)
    return " ".join(keys)


def _is_symbol(word: str) -> bool:
    if not word.isalpha() or word[1:] == word[1:].lower():
        return False
    return len(word) <= _SHORT_SYMBOL or not word.isupper()
