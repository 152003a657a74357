"""Tokens and word classes: a dictionary and closed lists, with no tagger."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

SLOT = "\ufffc"
"""Stands for the subject in a question's shape."""


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


LISTS = read_data("words")


@cache
def listed(*names: str) -> frozenset[str]:
    """The words of the named lists."""
    return frozenset(word for name in names for word in LISTS[name].split())


ARTICLES, DETERMINERS, PRONOUNS = listed("articles"), listed("determiners"), listed("pronouns")
PREPOSITIONS, AUXILIARIES, BE, WH = listed("prepositions"), listed("auxiliaries"), listed("be"), listed("wh")
FUNCTION_WORDS = listed("determiners", "pronouns", "prepositions", "conjunctions", "auxiliaries", "be", "adverbs")

_ACRONYMS = frozenset({"IT", "US", "WHO", "AS", "AT", "OR"})
_SENTENCE_OPENER = r"(?:It|Its|The|This|That|He|She|They|His|Her|Their|In|I|You|Let|Hope)\b"
_TOKEN = re.compile(
    rf"(?:{'|'.join(sorted(listed('abbreviations')))}|(?:[A-Z]\.)*[A-Z])\.(?= (?!{_SENTENCE_OPENER})|[,'’?])"
    r"|[A-Z]{1,2}[-−](?![\w-])|(?:[A-Za-z]\.){2,}(?!\w)|['’](?:s|re|ll|d|ve)\b(?<=[\w.\ufffc]['’]s)|['’](?:re|ll|d|ve)\b"
    r"|[\w\u0300-\u036f]+(?:(?:[-./@+&–]|://|(?<=\d)[,:](?=\d)|['’](?!(?:s|re|ll|d|ve)\b))[\w\u0300-\u036f]+)*[+#]*|\S"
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


def tokenize(text: str) -> list[Token]:
    return [
        Token(word := m[0], word if word in _ACRONYMS else word.lower().replace("’", "'"), *m.span())
        for m in _TOKEN.finditer(text)
    ]


@lru_cache(maxsize=200_000)
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word)) if word.isalpha() else {}


def in_dictionary(word: str) -> bool:
    return bool(_lemmas(word)) or word in FUNCTION_WORDS


def can_be(word: str, part: str) -> bool:
    """Whether a lower-case word can be a NOUN, VERB, ADJ or ADV."""
    return part in _lemmas(word)


def is_adverb(word: str) -> bool:
    return word in listed("adverbs") or (word.endswith("ly") and set(_lemmas(word)) == {"ADV"})


def singular(noun: str) -> str:
    if known := _lemmas(noun).get("NOUN"):
        return next((form for form in known if form != noun and noun.endswith("s")), known[0])
    return noun[:-1] if re.search(r"[a-z]{2}[^sui]s$", noun) else noun


def is_plural(noun: str) -> bool:
    return noun == "people" or (singular(noun) != noun and noun not in ("headquarters", "series", "species"))


def base_verb(word: str) -> str:
    return _lemmas(word).get("VERB", (word,))[0]


@lru_cache(maxsize=200_000)
def lemma(word: str) -> str:
    return base_verb(word) if can_be(word, "VERB") else singular(word)


@lru_cache(maxsize=50_000)
def _inflections(verb: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllInflections

    forms = dict(getAllInflections(verb, upos="VERB"))
    return {"VBN": forms["VBD"], **forms} if "VBD" in forms else forms


def inflected(verb: str, tag: str) -> str | None:
    """A base verb in the form with this Penn tag: VBZ, VBD, VBN."""
    return _inflections(verb).get(tag, (None,))[0]


@lru_cache(maxsize=200_000)
def verb_tags(word: str) -> frozenset[str]:
    """The Penn tags of the verb forms that the word can be; none for a capitalised word."""
    verbs = _lemmas(word).get("VERB", ()) if word.islower() else ()
    return frozenset(tag for verb in verbs for tag, forms in _inflections(verb).items() if word in forms)


def is_finite(word: str) -> bool:
    """Whether the word can be a verb in the past, or in the present after "it"."""
    return not verb_tags(word).isdisjoint(("VBZ", "VBD"))


def is_only_verb(word: str) -> bool:
    return set(_lemmas(word)) == {"VERB"}
