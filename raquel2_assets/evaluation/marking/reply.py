"""What a model wrote."""

import re

from raquel2_assets.text import match_key, words

_REFUSAL = re.compile(r"\b(?:i (?:don t|do not|cannot|can t)|no information|not available|unknown)\b")


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(match_key(text)))


def is_degenerate(text: str) -> bool:
    found = words(text)
    return not found or len(found) > 5 * len(set(found))
