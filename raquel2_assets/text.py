"""Comparing text regardless of case, accents and punctuation."""

import re
import unicodedata

FILLER_WORDS = frozenset({"a", "an", "and", "for", "in", "of", "the"})

_WORD = re.compile(r"\w+")
# NFKD leaves these letters whole.
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(letters).casefold().translate(_UNDECOMPOSED)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def match_key(text: str) -> str:
    """Equal for two spellings that differ only in case, accents, spacing and punctuation."""
    return " ".join(words(text))


def content_words(text: str) -> frozenset[str]:
    """The words that carry meaning; all of them where there is nothing but filler ("A", "The The")."""
    found = frozenset(words(text))
    return found - FILLER_WORDS or found
