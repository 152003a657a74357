"""When two strings are spellings of one name."""

import re
from functools import lru_cache

from raquel2_assets.text import fold

WRITTEN_WORD = re.compile(r"[\w\u0300-\u036f]+")
"""With its accents, even where they are characters of their own."""

_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "−": "-"})
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*|(?:[^\W\d_]\.)+[^\W\d_]?")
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
        if _WORD.fullmatch(word):
            keys.append(word.replace("'", "").replace("-", " ").replace(".", " ").strip())
        else:
            keys.append(token.strip('"').rstrip(",;:").removesuffix(".") or token)
    return " ".join(keys)


def _is_symbol(word: str) -> bool:
    if not word.isalpha() or word[1:] == word[1:].lower():
        return False
    return len(word) <= _SHORT_SYMBOL or not word.isupper()
