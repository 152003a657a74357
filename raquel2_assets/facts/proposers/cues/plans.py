"""A relation's cues, completed with defaults and compiled."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from raquel2_assets.benchmarks.cues import MAX_PATTERN_WORDS
from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, Relation
from raquel2_assets.english import lexicon
from raquel2_assets.english.morphology import inflections
from raquel2_assets.english.sentences import Sentence
from raquel2_assets.facts.proposers.cues import name_shapes, phrases
from raquel2_assets.facts.proposers.cues.patterns import Patterns, Phrases
from raquel2_assets.facts.proposers.cues.phrases import Phrase
from raquel2_assets.facts.subjects.topics import Form, forms_of

Finder = Callable[[Sentence], Iterator[Phrase]]

_DEFAULTS = tomllib.loads((Path(__file__).parent / "default_cues.toml").read_text(encoding="utf-8"))
_WORD = re.compile(r"\{\w+\}|'s\b|\w+(?:-\w+)*")


@dataclass(frozen=True)
class Plan:
    name: str
    relation: Relation
    shape: str
    """What a value looks like: "city", "occupation", "year"."""
    find: Finder
    triggers: frozenset[str]
    """A row without one of these words is not read. Empty where every row is."""
    patterns: Patterns
    hints: Patterns
    unless: Patterns
    never: frozenset[str]
    asked: Phrases
    sidelong: frozenset[str]
    """A question with one of these asks for something else, though it has the relation's words."""
    subject_forms: frozenset[Form]
    """Empty where the subject is a quoted title."""
    value_forms: frozenset[Form]
    """Set where the value is itself a subject."""


def make_plan(name: str, vocabulary: Vocabulary) -> Plan:
    relation = vocabulary.relations[name]
    cues = relation.cues
    shape = relation.type if relation.type in ORDERED_TYPES else cues.shape or relation.type.replace("text", "phrase")
    relatives = [word.lower() for word in cues.relative]
    defaults = _DEFAULTS["shapes"].get(shape, {})
    patterns = [*cues.patterns, *defaults.get("patterns", ()), *(defaults.get("relative", ()) if relatives else ())]
    asked = [*cues.asked, *defaults.get("asked", ())]
    noun = relation.english.noun or name.replace("_", " ")
    nouns = [
        _inflected(words) for words in dict.fromkeys((noun, *cues.words)) if 0 < len(_words(words)) < MAX_PATTERN_WORDS
    ]
    if not cues.patterns and not defaults:
        patterns += [frame.replace("NOUN", words) for words in nouns for frame in _DEFAULTS["patterns"]]
        patterns += filter(None, map(_predicate_pattern, relation.english.predicates))
        if not cues.asked:
            asked += [frame.replace("NOUN", words) for words in nouns for frame in _DEFAULTS["asked"]]
    if not cues.asked:
        asked += filter(None, map(_question_pattern, relation.english.questions))

    triggers = {*relatives, "parents"} if relatives else set()
    if cues.patterns and cues.words:
        triggers |= {form for phrase in (*cues.words, *cues.heads) for form in inflections(_rarest(phrase))}
    hints = [*cues.hints, *(() if relatives else defaults.get("hints", ()))]
    own_words = {form for word in _words(" ".join([noun, *cues.words, *asked])) for form in inflections(word)}
    return Plan(
        name=name,
        relation=relation,
        shape=shape,
        find=_finder(shape, noun, relation, [*patterns, *cues.hints]),
        triggers=frozenset(triggers),
        patterns=Patterns(patterns, relatives),
        hints=Patterns(hints, relatives),
        unless=Patterns([*cues.unless, *defaults.get("unless", ())], relatives),
        never=frozenset(word.lower() for word in cues.never),
        asked=Phrases(asked, relatives),
        sidelong=lexicon.SIDELONG - own_words,
        subject_forms=forms_of(vocabulary.kind(relation.subject)),
        value_forms=forms_of(vocabulary.kind(relation.entity)) if relation.entity else frozenset(),
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'").replace("{a ", "{"))


def _rarest(phrase: str) -> str:
    return max(_words(phrase) or [phrase], key=lambda word: (word not in lexicon.STOP_WORDS, len(word)))


def _inflected(text: str) -> str:
    return " ".join(w if w in lexicon.STOP_WORDS or not w.isalpha() else f"{w}*" for w in _words(text))


def _predicate_pattern(predicate: str) -> str | None:
    """ "was built by {value}" is also stated by "built by {value}"."""
    words = [word for word in _inflected(predicate).split() if word not in lexicon.ARTICLES]
    while words[0] in lexicon.AUXILIARIES:
        words.pop(0)
    has_cue = any(word.endswith("*") for word in words) and words.count("{value}") == 1
    return " ".join(words) if has_cue else None


def _question_pattern(question: str) -> str | None:
    """The question's own words in order, whatever its tense and whatever stands between them."""
    words = [word for word in _inflected(question).split() if word.endswith("*") or word in lexicon.QUESTION_WORDS]
    kept = ["what|which" if word in ("what", "which") else word for word in words]
    return " ... ".join(kept) if any(word.endswith("*") for word in kept) else None


def _finder(shape: str, noun: str, relation: Relation, patterns: list[str]) -> Finder:
    cues = relation.cues
    known = {value.lower().replace("’", "'"): value for value in cues.known}
    if shape == "number":
        return partial(phrases.numbers, unit=relation.unit)
    if shape in ("date", "year"):
        return partial(phrases.dates, with_years=shape == "year")
    if cues.heads:
        find = name_shapes.headed_titles if shape == "title" else name_shapes.headed_names
        return partial(find, heads=frozenset(head.lower() for head in cues.heads))
    if known and all("{known}" in pattern for pattern in patterns):
        return partial(phrases.listed_values, known=known)
    if shape in ("place", "city", "country"):
        return partial(name_shapes.places, wanted=shape)
    if shape == "phrase":
        nouns = inflections((_words(noun) or [noun])[-1])
        cue_words = frozenset(word for phrase in cues.words for word in _words(phrase))
        return partial(phrases.short_phrases, known=frozenset(known), nouns=nouns, cues=cue_words)
    finders: dict[str, Finder] = {
        "occupation": phrases.occupations,
        "topic": phrases.topics,
        "name": name_shapes.names,
        "person": name_shapes.people,
        "title": name_shapes.titles,
    }
    return finders[shape]
