"""A key that is equal for questions that ask the same thing in other words."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path

from raquel2_assets.english.lexicon import AUXILIARIES, BE, PREPOSITIONS, QUESTION_WORDS, listed
from raquel2_assets.english.morphology import can_be, in_dictionary, lemma
from raquel2_assets.english.negation import is_negator
from raquel2_assets.english.tokens import SLOT, tokenize

Meaning = frozenset[str]
"""The concepts of a question, and marks in angle brackets for what its grammar adds."""

_SYNONYMS = tomllib.loads((Path(__file__).parent / "synonyms.toml").read_text(encoding="utf-8"))
_FIRST_WORD: dict[str, str] = {word: line.split()[0] for line in _SYNONYMS["words"] for word in line.split()}
_MARKS = {"when": "<time>", "year": "<time>", "date": "<time>", "where": "<place>", "why": "<why>", "many": "<count>"}
_MARKS |= {"number": "<count>", "count": "<count>", "not": "<not>", "never": "<not>"}
_TELLING = frozenset(
    {"from", "to", "before", "after", "since", "until", "against", "without", "above", "below", "between", "than"}
    | {"first", "most", "best", "originally", "up", "down", "out", "off", "will", "near", "with", "into", "like"}
)


@lru_cache(maxsize=200_000)
def concept(word: str) -> str:
    """One word for "directed", "directs" and "director"."""
    base = _FIRST_WORD.get(word) or lemma(word)
    if base not in _FIRST_WORD and base.endswith(("er", "or")) and base in listed("person_nouns", "organisation_nouns"):
        base = next((verb for verb in (base[:-2], f"{base[:-2]}e") if can_be(verb, "VERB")), base)
    return _FIRST_WORD.get(base, base)


@lru_cache(maxsize=100_000)
def meaning(shape: str) -> Meaning:
    words = [token.low for token in tokenize(shape)]
    if not shape.endswith("?") or len(words) > 30:
        return frozenset({" ".join(words)})
    slot = words.index(SLOT)
    asked = [words[at + 1] for at, word in enumerate(words[:slot]) if word in ("what", "which")]
    asks_noun = any(_is_content(noun) and noun not in ("year", "date") for noun in asked)
    found, light = set(), False
    names = {token.low for token in tokenize(shape)[1:] if token.text.istitle() and not in_dictionary(token.low)}
    for at, word in enumerate(words):
        if word in listed("padding"):
            continue
        if asks_noun and at > slot and lemma(word) in listed("light_verbs"):
            light = True
        elif word in _MARKS or (word != "no" and is_negator(word)):
            found.add(_MARKS.get(word, "<not>"))
        elif word in _TELLING and not (light and word in ("to", "with", "into")):
            found.add(f"<{word}>")
        elif (_is_content(word) or concept(word) == "main") and word not in ("much", "have"):
            # "A's kinship to B" is not "B's kinship to A".
            found.add(f"<{word} first>" if at < slot and word in names else concept(word))
    if not light and _subject_acts(words, slot):
        found.add("<acts>")
    if not found:
        # "What is the name of X?" and "Who is on X?" are not "What is X?".
        found |= {f"<{word}>" for word in words if word == "name" or word in PREPOSITIONS}
        found.add(f"<{words[0]}>")
    if words[0] == "how" and words[1] in AUXILIARIES:
        found.add(f"<{words[0]} {words[-2]}>")
    if words[slot - 1] in ("are", "were", "do", "have"):
        found.add("<plural>")
    return frozenset(found)


def _is_content(word: str) -> bool:
    return word[0].isalnum() and word not in listed(*_CLOSED)


_CLOSED = ("articles", "prepositions", "auxiliaries", "be", "question_words", "adverbs")


def _subject_acts(words: list[str], slot: int) -> bool:
    """ "Who does X manage?" against "Who manages X?"."""
    asking = next((at for at, word in enumerate(words) if word in QUESTION_WORDS), None)
    if asking is None or words[asking] not in ("who", "whom", "what", "which") or words[slot + 1] in ("'s", "'"):
        return False
    if words[asking + 1] in ("year", "date") or words[-2] == "have":
        return False
    if words[slot - 1] == "by" and words[slot + 1] == "?":
        return True
    if asking > slot:
        return "by" not in words and words[slot + 1] not in BE
    if words[slot - 1] in BE:
        return words[-2] == "of" or words[0] == "of" or words[slot + 1].endswith("ing")
    return words[slot - 1] in AUXILIARIES and words[0] not in PREPOSITIONS - {"to", "for", "with", "at", "in", "on"}


@cache
def _common_meanings() -> dict[tuple[Meaning, str], str]:
    table = {}
    for title, questions in _SYNONYMS["questions"].items():
        noun, _, measure = title.removesuffix(")").partition(" (")
        for question in questions:
            table[meaning(f"{question.replace('X', SLOT)}?"), measure] = noun
    return table


def is_named_by(found: Meaning, noun: str) -> bool:
    """Whether a question is the plainest for the noun: "How long is X?" alone need not ask for a running time."""
    plainest = (questions[0] for title, questions in _SYNONYMS["questions"].items() if title.split(" (")[0] == noun)
    return found == meaning(f"{next(plainest).replace('X', SLOT)}?")


def common_noun(found: Meaning, measure: str) -> str | None:
    """The usual name for what is asked, where it is one of the things often asked in quite different words."""
    table = _common_meanings()
    return table.get((found, measure)) or table.get((found, ""))
