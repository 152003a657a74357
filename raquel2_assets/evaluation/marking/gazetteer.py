"""The names that are known, from word lists and a release's facts, and what kind of thing each names."""

import re
from bisect import insort
from collections import Counter
from collections.abc import Iterable
from itertools import compress, count, pairwise
from operator import neg
from typing import Generic, NamedTuple, TypeVar

import polars as pl

from raquel2_assets.english.lexicon import word_list
from raquel2_assets.evaluation.marking.doc import Phrase, phrase_of
from raquel2_assets.evaluation.marking.words import ARTICLES, COMMON, GENERIC_ENDS, MONTHS, OCCUPATIONS

Kinds = frozenset[str]
T = TypeVar("T")

# Kinds that need no facts. A relation's name is a kind too, and holds no space.
COUNTRY, REGION, OCCUPATION = "a country", "a region", "an occupation"
BUILT_IN_KINDS = frozenset({COUNTRY, REGION, OCCUPATION})
_UNNAMING = COMMON | GENERIC_ENDS | set(MONTHS)


class PhraseTable(Generic[T]):
    def __init__(self) -> None:
        self.entries: dict[Phrase, T] = {}
        self._lengths: dict[Phrase, list[int]] = {}  # By the first two words, longest first.
        self._single_words, self._first_words = set[str](), set[str]()

    def add(self, phrase: Phrase, entry: T) -> None:
        self.entries[phrase] = entry
        if len(phrase) == 1:
            self._single_words.add(phrase[0])
        elif len(phrase) not in (lengths := self._lengths.setdefault(phrase[:2], [])):
            self._first_words.add(phrase[0])
            insort(lengths, len(phrase), key=neg)

    def find(self, words: list[str]) -> dict[int, list[tuple[int, T]]]:
        """By start, the end and the entry of each phrase among the words, longest first."""
        found: dict[int, list[tuple[int, T]]] = {}
        may_have_phrase = not self._first_words.isdisjoint(words)
        for at in compress(count(), map(self._lengths.__contains__, pairwise(words))) if may_have_phrase else ():
            for length in self._lengths[words[at], words[at + 1]]:
                if (end := at + length) <= len(words) and (entry := self.entries.get(tuple(words[at:end]))):
                    found.setdefault(at, []).append((end, entry))
        if not self._single_words.isdisjoint(words):
            for at in compress(count(), map(self._single_words.__contains__, words)):
                found.setdefault(at, []).append((at + 1, self.entries[words[at],]))
        return found


class KnownName(NamedTuple):
    kinds: Kinds
    is_name: bool


class Triple(NamedTuple):
    fact_id: str
    subject: str
    relation: str
    value: str
    split: str


def without_article(phrase: Phrase) -> Phrase:
    return phrase[1:] if len(phrase) > 1 and phrase[0] in ARTICLES else phrase


class Gazetteer:
    def __init__(self, facts: pl.DataFrame | None) -> None:
        self.table: PhraseTable[KnownName] = PhraseTable()
        rows = () if facts is None else facts.select(Triple._fields).iter_rows()
        self.facts = {row[0]: Triple(*row) for row in rows}
        listed = facts["fact_id", "aliases"].iter_rows() if facts is not None and "aliases" in facts.columns else ()
        self._aliases: dict[str, list[str]] = {fact_id: names for fact_id, names in listed if names}
        pairs = Counter((fact.subject, fact.relation) for fact in self.facts.values() if fact.relation)
        counts, several = Counter(relation for _, relation in pairs), Counter(p[1] for p, n in pairs.items() if n > 1)
        # A few subjects with two values are contradictions in the corpus.
        self.many_valued = {relation for relation, size in several.items() if size * 10 > counts[relation]}

        self._add(word_list("countries"), COUNTRY, is_name=True)
        self._add(word_list("regions"), REGION, is_name=True)
        self._add(OCCUPATIONS, OCCUPATION, is_name=False)
        for fact in self.facts.values():
            self._add([fact.subject], f"has {fact.relation}", is_name=not fact.subject.islower())
            self._add([fact.value], fact.relation, is_name=not fact.value.islower())
        names = [phrase for phrase, entity in self.table.entries.items() if entity.is_name]
        self._names_with = Counter(word for phrase in names for word in set(phrase))

    def _add(self, texts: Iterable[str], kind: str, is_name: bool) -> None:
        for text in texts:
            phrase = without_article(phrase_of(text))
            if not all(word in _UNNAMING or word[0].isdigit() for word in phrase):
                known = self.table.entries.get(phrase, KnownName(frozenset(), is_name))
                self.table.add(phrase, KnownName(known.kinds | {kind}, known.is_name and is_name))

    def kinds_of(self, phrase: Phrase) -> Kinds:
        kinds = known.kinds if (known := self.table.entries.get(phrase)) else frozenset()
        return kinds | {OCCUPATION} if phrase and phrase[-1] in OCCUPATIONS else kinds

    def is_ambiguous(self, part: Phrase, whole: Phrase) -> bool:
        """Whether each word of the part is in another known name too."""
        return all(self._names_with[word] > (whole in self.table.entries) for word in part)

    def respelled(self, reply: str, question: str, facts: Iterable[Triple]) -> str:
        """With each alias that the source lists for these facts written as the value, unless the question has it."""
        for fact in (fact for fact in facts if fact.fact_id in self._aliases) if self._aliases else ():
            new = [alias for alias in self._aliases[fact.fact_id] if not _any_of([alias]).search(question)]
            reply = _any_of([fact.value, *new]).sub(fact.value.replace("\\", r"\\"), reply)
        return reply


def _any_of(names: list[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w)", re.I)
