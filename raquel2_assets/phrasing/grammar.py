"""Articles, plurals and capitals."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from raquel2_assets.english.lexicon import is_adjective

if TYPE_CHECKING:
    import inflect

_ARTICLE = re.compile(r"(?:an?|the) ", re.I)
_STREET_ADDRESS = re.compile(r"\d+[A-Za-z]? [A-Z][a-z]+ [A-Z]")
_IRREGULAR_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do"}
_OPENER = re.compile(
    r"(?:Wh(?:at|ich|o|om|ose|en|ere|y)|How|Is|Are|Was|Were|Do|Does|Did|Has|Have|Can|In|On|At|By|For|From|To|Of|With"
    r"|Under|During|Through|The|Name|Give|List)\b"
)
_LOWER_CASE_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*(?:[ ,]|$)")


@cache
def _english() -> "inflect.engine":
    from unittest import mock

    # Its `typeguard` decorators would compile its whole source again for each method, which takes three seconds.
    with mock.patch("typeguard.typechecked", lambda function: function):
        import inflect

    return inflect.engine()


def with_article(text: str) -> str:
    if is_adjective(text) or _ARTICLE.match(text):
        return text
    return f"{_article(text.lstrip(chr(34)).partition(' ')[0])} {text}"


@lru_cache(maxsize=10_000)
def _article(word: str) -> str:
    return "an" if word.strip() and _english().a(word).startswith("an ") else "a"


def with_in(place: str) -> str:
    """One lives in Leeds, but at 17 Tanner Row."""
    return f"{'at' if _STREET_ADDRESS.match(place) else 'in'} {place}"


def with_the(text: str) -> str:
    return text if text.lstrip('"').lower().startswith("the ") else f"the {text}"


@lru_cache(maxsize=10_000)
def plural(noun: str) -> str:
    """Of the head noun: "cities of birth". A noun that is plural already stays."""
    head, preposition, rest = (*re.split(r"( (?:of|in|for|to|by|at|on|with) )", noun, maxsplit=1), "", "")[:3]
    before, space, last = head.rpartition(" ")
    if not last.isalpha() or (last.endswith("s") and not last.endswith(("ss", "us", "is"))):
        return noun
    return f"{before}{space}{_english().plural_noun(last)}{preposition}{rest}"


@lru_cache(maxsize=10_000)
def singular(unit: str) -> str:
    """Of a unit that is spelled out. A symbol ("ms", "m/s") has none."""
    head, per, rest = unit.partition(" per ")
    if len(head) < 4 or not head.replace(" ", "").isalpha() or not head.islower():
        return unit
    return f"{_english().singular_noun(head) or head}{per}{rest}"


def plural_predicate(predicate: str) -> str:
    """ "was born before" becomes "were born before"."""
    verb, space, rest = predicate.partition(" ")
    if verb not in _IRREGULAR_VERBS and verb.endswith("s"):
        verb = _english().plural_verb(verb)
    return _IRREGULAR_VERBS.get(verb, verb) + space + re.sub(r"\bits\b", "their", rest)


def capitalised(text: str) -> str:
    """A first word that is not plain lower case ("iPhone", "a.b@example.org") is left as it is written."""
    return text[0].upper() + text[1:] if _LOWER_CASE_WORD.match(text) else text


def is_plain_question(question: str) -> bool:
    """One sentence that begins as questions do, so that it can follow a comma."""
    return bool(_OPENER.match(question)) and not re.search(r"[.?] [A-Z{]", question)


def embedded(question: str) -> str:
    """A question as it reads after a comma. A name at its start keeps its capital."""
    return question[0].lower() + question[1:] if _OPENER.match(question) else question


def enumerated(items: Sequence[str]) -> str:
    if len(items) < 3:
        return " and ".join(items)
    return f"{', '.join(items[:-1])}, and {items[-1]}"
