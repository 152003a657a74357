"""Parts of speech and inflection of single words, from the dictionary in `lemminflect`. There is no tagger."""

import re
from functools import cache, lru_cache

from raquel2_assets.english.lexicon import AUXILIARIES, FUNCTION_WORDS, STOP_WORDS, listed, word_set

_VERB_PREFIX = re.compile(r"(?:co|re|pre|un|de|mis|out|over|under|self|ghost|guest|executive)-?")


@lru_cache(maxsize=200_000)
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word)) if word.isalpha() else {}


def in_dictionary(word: str) -> bool:
    return bool(_lemmas(word)) or word in FUNCTION_WORDS


def can_be(word: str, part: str) -> bool:
    """Whether a lower-case word can be a NOUN, VERB, ADJ or ADV."""
    return part in _lemmas(word)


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


def without_prefix(word: str) -> str:
    """The verb in a word that the dictionary lacks: "create" in "co-create" and "cocreate". Any other word is kept."""
    prefix = _VERB_PREFIX.match(word)
    verb = word[prefix.end() :] if prefix else ""
    return verb if verb_tags(verb) and not in_dictionary(word) else word


def is_finite(word: str) -> bool:
    """Whether the word can be a verb in the past, or in the present after "it"."""
    return not verb_tags(word).isdisjoint(("VBZ", "VBD"))


def is_only_verb(word: str) -> bool:
    return set(_lemmas(word)) == {"VERB"}


@lru_cache(maxsize=50_000)
def inflections(word: str) -> frozenset[str]:
    """Every form of a noun or verb, whichever it is given in. A word that the dictionary lacks gets regular endings."""
    from lemminflect import getAllInflections

    lemmas = [(base, part) for part in ("NOUN", "VERB") for base in _lemmas(word).get(part, ())]
    forms = {form for base, part in lemmas for found in getAllInflections(base, part).values() for form in found}
    stem = singular(word)
    return frozenset({word, *(forms or (stem + ending for ending in ("", "s", "e", "es", "ed", "ing")))})


@lru_cache(maxsize=200_000)
def is_manner_adverb(word: str) -> bool:
    return word.endswith("ly") and "ADV" in _lemmas(word) and _lemmas(word).keys().isdisjoint(("NOUN", "ADJ"))


def is_adverb(word: str) -> bool:
    return word in listed("adverbs") or (word.endswith("ly") and set(_lemmas(word)) == {"ADV"})


@cache
def _usual_verbs() -> frozenset[str]:
    return AUXILIARIES.union(*map(inflections, listed("verbs")))


@lru_cache(maxsize=200_000)
def is_verb(word: str) -> bool:
    """Whether the word is more likely a verb than not."""
    last = word.rpartition("-")[2]
    inflected_form = verb_tags(last) & {"VBD", "VBN", "VBG"} or (last.endswith(("ed", "ing")) and not _lemmas(last))
    return word not in listed("false_endings") and (word in _usual_verbs() or bool(inflected_form))


@lru_cache(maxsize=200_000)
def is_praise(word: str) -> bool:
    """A word that can stand before a value without being part of it: "highly", "respected"."""
    if word in word_set("praise") or word in ("most", "very", "well", "much") or is_manner_adverb(word):
        return True
    if word in ("called", "named", "titled", "entitled") or word in listed("false_endings"):
        return False
    return word.endswith(("ed", "ing", "ful", "-known")) and word not in STOP_WORDS


@lru_cache(maxsize=200_000)
def is_content(word: str) -> bool:
    """A word that can be part of a noun phrase."""
    return word[:1].isalpha() and not (word in STOP_WORDS or is_verb(word) or is_manner_adverb(word) or "n't" in word)
