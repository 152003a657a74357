"""What a question asks for, read from its shape."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from raquel2_assets.english.lexicon import AUXILIARIES, BE, FUNCTION_WORDS, LISTS, PREPOSITIONS, QUESTION_WORDS, listed
from raquel2_assets.english.morphology import can_be, in_dictionary, is_finite, is_only_verb, is_plural, lemma, singular
from raquel2_assets.english.negation import is_negator
from raquel2_assets.english.numbers import unit_named
from raquel2_assets.english.tokens import SLOT, tokenize

Want = Literal["person", "place", "name", "year", "time", "number", "identifier", "explanation", "anything"]

_WANT_BY_WORD: dict[str, Want] = {"who": "person", "whom": "person", "where": "place", "when": "time"}
_WANT_BY_LIST: dict[str, Want] = {
    "identifier_nouns": "identifier",
    "time_nouns": "time",
    "number_nouns": "number",
    "place_nouns": "place",
    "organisation_nouns": "name",
    "name_nouns": "name",
    "person_nouns": "person",
    "explanation_nouns": "explanation",
}
_STATED_UNIT = re.compile(r"\b(?:in|[Hh]ow many|number of) ((?:square |degrees )?[\w°/]+)|\(([^()]+)\)")
_NUMBER_WORDS = frozenset({"two", "three", "four", "five", "six"})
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


class Asked(NamedTuple):
    want: Want
    head: str
    """The noun for the thing asked, in the singular: "river" in "Which river ...?". May be empty."""
    plural: bool
    unit: str | None
    """A unit that the question gives, so that the answer need not."""
    concepts: frozenset[str]
    completion: bool = False
    open_ended: bool = False
    """Asks why or how."""
    counting: bool = False
    """Asks how many."""

    @property
    def is_vague(self) -> bool:
        """Whether it calls for an account, which a phrase can only hint at."""
        influence = self.want != "person" and self.head in ("", "inspired", "inspire") and "inspire" in self.concepts
        influence = influence or self.head in ("happened", "happen")
        return self.want != "identifier" and (self.open_ended or influence or self.head in listed("essay_nouns"))


@lru_cache(maxsize=100_000)
def read_asked(shape: str) -> Asked:
    tokens = tokenize(shape)
    words = [token.low for token in tokens]
    concepts = frozenset(concept(token.low) for token in tokens if token.is_content)
    at = _question_word(words)
    if at is None or not shape.endswith("?"):
        return Asked("anything", "", False, None, concepts, completion=True)
    nouns = _nouns_asked(words, at)
    head = nouns[-1] if nouns else ""
    want = _want(words[at:], nouns)
    plural = want != "number" and (is_plural(head) or bool(_NUMBER_WORDS.intersection(nouns)))
    plural = plural or words[at + 1 : at + 3] in (["are", "some"], ["were", "some"])
    units = (unit_named(found[1] or found[2]) for found in _STATED_UNIT.finditer(shape))
    unit = next(filter(None, units), "percent" if head in ("percentage", "percent") else None)
    counting = words[at + 1] == "many" or head in ("number", "count", "headcount")
    open_ended = want == "explanation" and words[at] in ("why", "how")
    want = "number" if unit and want == "anything" else want
    return Asked(want, singular(head), plural, unit, concepts, open_ended=open_ended, counting=counting)


def _question_word(words: list[str]) -> int | None:
    """The one that opens the question proper, rather than a clause within it."""
    found = [at for at, word in enumerate(words) if word in QUESTION_WORDS]
    sentence = max((at + 1 for at, word in enumerate(words[:-1]) if word in ".?"), default=0)
    for at in found:
        opening = at - (at > 0 and words[at - 1] in PREPOSITIONS)
        clause = words[at] in ("when", "where") and words[at + 1] not in AUXILIARIES
        if at >= sentence and not clause and (opening == sentence or words[opening - 1] in ",:"):
            return at
    return found[-1] if found else None


def _nouns_asked(words: list[str], at: int) -> list[str]:
    if words[at] not in ("what", "which", "who", "how"):
        return []
    at += 1
    if words[at - 1] == "how" and words[at] in ("often", "frequently"):
        return ["frequency"]
    if words[at - 1] == "how":
        return _noun_run(words, at + 1) if words[at] in ("many", "much") else []
    if words[at] in BE:
        if words[at + 1 : at + 3] in ([SLOT, "'s"], [SLOT, "'"]):
            at += 3
        elif words[at + 1] == "the":
            at += 2 + (words[at + 2] == SLOT)
        else:
            return []
        while words[at] in FUNCTION_WORDS - PREPOSITIONS and at + 1 < len(words):
            at += 1
    elif words[at - 1] == "who" or (is_finite(words[at]) and words[at + 1] in (SLOT, "the", "a", "an")):
        return []
    nouns = _noun_run(words, at)
    after = at + len(nouns)
    if nouns and singular(nouns[-1]) in ("kind", "type", "sort") and words[after] == "of":
        return _noun_run(words, after + 1) or nouns
    if nouns and singular(nouns[-1]) == "name" and words[after : after + 2] == ["of", "the"]:
        return _noun_run(words, after + 2) or nouns
    return nouns


def _noun_run(words: list[str], at: int) -> list[str]:
    run: list[str] = []
    for position in range(at, len(words) - 1):
        word, following = words[position], words[position + 1]
        if word in FUNCTION_WORDS or not word[0].isalnum():
            break
        verb = is_finite(word) and following not in AUXILIARIES and following not in ("of", "for", "?")
        if run and can_be(run[-1], "NOUN") and (verb or is_only_verb(word)) and words[at - 1] not in ("the", "'s"):
            break
        if run and following in FUNCTION_WORDS and (is_only_verb(word) or word.endswith("ed")) and word != "speed":
            break
        run.append(word)
    return run


def _want(words: list[str], nouns: list[str]) -> Want:
    if (
        words[0] in ("how", "where")
        and words[1] in ("can", "do")
        and {"contact", "contacted", "reach", "reached"} & set(words)
    ):
        return "identifier"
    if words[0] in _WANT_BY_WORD and words[1:3] != ["or", "what"]:
        return _WANT_BY_WORD[words[0]]
    if words[0] in ("how", "why"):
        measured = words[1] in ("many", "much", "far", "populous", "expensive") or words[1] in LISTS["scales"]
        if measured:
            return "number"
        # "How often ...?" and "How is X treated?" may have a short answer.
        short = words[1] not in AUXILIARIES | {"to"} or (words[1] in BE and len(words) == 5)
        return "anything" if words[0] == "how" and short else "explanation"
    if not nouns:
        if words[-2] in ("cost", "weigh", "earn"):
            return "number"
        defines = words[-2] == SLOT and ((words[1] in BE and len(words) <= 5) or concept(words[1]) == "cause")
        purpose = words[-2] in ("do", "for") and len(words) < 8
        return "explanation" if defines or purpose or "mean" in words else "anything"
    head = singular(nouns[-1])
    if head in ("detail", "information", "method", "means", "option") and "contact" in words:
        return "identifier"
    if head == "address" and "contact" not in nouns and listed("identifier_nouns").isdisjoint(nouns):
        return "place"
    if head == "year":
        return "time" if "month" in words[:5] else "year"
    if nouns == ["number"] and "of" not in words[:5]:
        return "identifier"
    if head in ("number", "address") and listed("identifier_nouns", "identifier_numbers").intersection(nouns[:-1]):
        return "identifier"
    if head in ("time", "effect", "day") and len(nouns) > 1:
        return "anything"
    return next((want for name, want in _WANT_BY_LIST.items() if head in listed(name)), "anything")


@lru_cache(maxsize=200_000)
def concept(word: str) -> str:
    """One word for "directed", "directs" and "director"."""
    base = _FIRST_WORD.get(word) or lemma(word)
    if base not in _FIRST_WORD and base.endswith(("er", "or")) and base in listed("person_nouns", "organisation_nouns"):
        base = next((verb for verb in (base[:-2], f"{base[:-2]}e") if can_be(verb, "VERB")), base)
    return _FIRST_WORD.get(base, base)


@lru_cache(maxsize=100_000)
def meaning(shape: str) -> Meaning:
    """Equal for questions that ask the same thing in other words."""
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
    closed = listed("articles", "prepositions", "auxiliaries", "be", "question_words", "adverbs")
    return word[0].isalnum() and word not in closed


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
