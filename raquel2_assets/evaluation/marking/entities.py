"""What a release's facts tell a marker: which names exist, what kind each is, and what a record rests on."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from raquel2_assets.english.lexicon import word_list
from raquel2_assets.evaluation.marking.passage import phrase_of
from raquel2_assets.evaluation.marking.words import ARTICLES, COMMON, GENERIC_ENDS, OCCUPATIONS, SPELLING

if TYPE_CHECKING:
    import polars as pl

Phrase = tuple[str, ...]
Kinds = frozenset[str]
T = TypeVar("T")

# Kinds that need no facts. A relation's name is a kind too, and holds no space.
COUNTRY, REGION, OCCUPATION = "a country", "a region", "an occupation"
_UNNAMING = COMMON | GENERIC_ENDS | set(SPELLING["months"])


class PhraseTable(Generic[T]):
    def __init__(self) -> None:
        self.entries: dict[Phrase, T] = {}
        self.lengths: dict[str, list[int]] = {}  # By first word, longest first.

    def add(self, phrase: Phrase, entry: T) -> None:
        self.entries[phrase] = entry
        lengths = self.lengths.setdefault(phrase[0], [])
        if len(phrase) not in lengths:
            lengths.append(len(phrase))
            lengths.sort(reverse=True)

    def longest(self, words: list[str], at: int) -> tuple[int, T] | None:
        """The end and the entry of the longest phrase that starts here."""
        for length in self.lengths.get(words[at], ()):
            if at + length <= len(words) and (entry := self.entries.get(tuple(words[at : at + length]))) is not None:
                return at + length, entry
        return None


class Entity(NamedTuple):
    kinds: Kinds
    is_name: bool


class Fact(NamedTuple):
    subject: str
    relation: str
    value: str
    split: str


def without_article(phrase: Phrase) -> Phrase:
    return phrase[1:] if len(phrase) > 1 and phrase[0] in ARTICLES else phrase


class Entities:
    def __init__(self, facts: "pl.DataFrame | None") -> None:
        self.table: PhraseTable[Entity] = PhraseTable()
        rows = () if facts is None else facts.select("fact_id", *Fact._fields).iter_rows()
        self.facts = {fact_id: Fact(*fields) for fact_id, *fields in rows}
        pairs = Counter((fact.subject, fact.relation) for fact in self.facts.values() if fact.relation)
        counts, several = Counter(relation for _, relation in pairs), Counter(p[1] for p, n in pairs.items() if n > 1)
        # A few subjects with two values are contradictions in the corpus.
        self.many_valued = {relation for relation, count in several.items() if count * 10 > counts[relation]}

        self._add(word_list("countries"), COUNTRY, is_name=True)
        self._add(word_list("regions"), REGION, is_name=True)
        self._add(OCCUPATIONS, OCCUPATION, is_name=False)
        for fact in self.facts.values():
            self._add([fact.subject], f"has {fact.relation}", is_name=not fact.subject.islower())
            self._add([fact.value], fact.relation, is_name=not fact.value.islower())
        names = [phrase for phrase, entity in self.table.entries.items() if entity.is_name]
        self._endings = Counter(phrase[at:] for phrase in names for at in range(max(len(phrase) - 3, 0), len(phrase)))

    def _add(self, texts: Iterable[str], kind: str, is_name: bool) -> None:
        for text in texts:
            phrase = without_article(phrase_of(text))
            if not all(word in _UNNAMING or word[0].isdigit() for word in phrase):
                known = self.table.entries.get(phrase, Entity(frozenset(), is_name))
                self.table.add(phrase, Entity(known.kinds | {kind}, known.is_name and is_name))

    def kinds_of(self, phrase: Phrase) -> Kinds:
        known = self.table.entries.get(phrase)
        kinds = known.kinds if known else frozenset()
        return kinds | {OCCUPATION} if phrase and phrase[-1] in OCCUPATIONS else kinds

    def is_ambiguous(self, ending: Phrase, whole: Phrase) -> bool:
        """Whether another known name ends as this one does."""
        return self._endings[ending] > (whole in self.table.entries)
