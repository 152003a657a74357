"""Pass: one name for each entity and value, however the rows spell it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, Relation
from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.text import spelling_key
from raquel2_assets.facts.candidates import CORRECT_CHOICE, PROSE_METHODS, Candidate
from raquel2_assets.facts.resolution.short_forms import expand_short_forms

_Key = tuple[bool, str]
"""Whether the string is a common noun, and its spelling key. The trade "baker" is not the surname."""


class Names:
    """The one spelling chosen for each name."""

    def __init__(self, candidates: list[Candidate], vocabulary: Vocabulary, distinct: Iterable[str]) -> None:
        self._relations = vocabulary.relations
        by_key = defaultdict(set)
        for name in distinct:
            by_key[spelling_key(name)].add(name)
        self._kept = {name for names in by_key.values() if len(names) > 1 for name in names}
        self.full_forms: dict[str, str] = {}

        # The answer to a one-off question has nothing to agree with: its "china" is not another row's "China".
        counts = Counter(candidate.relation for candidate in candidates)
        self._as_written = {
            name
            for name, relation in self._relations.items()
            if relation.type in ORDERED_TYPES or name == CORRECT_CHOICE or (relation.discovered and counts[name] == 1)
        }

        seen: dict[_Key, Counter[str]] = defaultdict(Counter)
        for subject, count in Counter(candidate.subject for candidate in candidates).items():
            seen[False, spelling_key(subject)][subject] += count
        for (name, value, method), count in Counter((c.relation, c.value, c.method) for c in candidates).items():
            if name not in self._as_written:
                seen[_value_key(value, self._relations[name], method)][value] += count
        self._chosen = {key: _choose(spellings, common_noun=key[0]) for key, spellings in seen.items()}

    def subject(self, name: str) -> str:
        name = name if name in self._kept else self._chosen.get((False, spelling_key(name)), name)
        return self.full_forms.get(name, name)

    def value(self, candidate: Candidate) -> str:
        relation = self._relations[candidate.relation]
        if candidate.relation in self._as_written or candidate.value in self._kept:
            return candidate.value
        return self._chosen.get(_value_key(candidate.value, relation, candidate.method), candidate.value)


def _value_key(value: str, relation: Relation, method: str) -> _Key:
    # An exact answer keeps its own word: "Bombay" may be what Mumbai used to be called.
    if method in PROSE_METHODS and relation.type in ("text", "name") and not relation.entity:
        value = next(iter(other_names(value)), value)
    return (relation.type == "text" and not relation.entity, spelling_key(value))


def _choose(spellings: Counter[str], common_noun: bool) -> str:
    """The commonest; for a common noun, one in lower case if there is any. Accents break a tie."""

    def rank(name: str) -> tuple[bool, int, bool, str]:
        return (name.islower() != common_noun, -spellings[name], name.isascii(), name)

    return min(spellings, key=rank)


def merge_names(
    candidates: list[Candidate], vocabulary: Vocabulary, distinct: Iterable[str]
) -> tuple[list[Candidate], Names]:
    """`distinct` are the values of a subject column, which never merge with each other."""
    names = Names(candidates, vocabulary, distinct)
    spelled = [
        _renamed(candidate, names.subject(candidate.subject), names.value(candidate)) for candidate in candidates
    ]
    expanded, names.full_forms = expand_short_forms(spelled, vocabulary)
    if names.full_forms:
        expanded = [_renamed(candidate, names.subject(candidate.subject), candidate.value) for candidate in expanded]
    return expanded, names


def _renamed(candidate: Candidate, subject: str, value: str) -> Candidate:
    return (
        candidate
        if (subject, value) == (candidate.subject, candidate.value)
        else candidate._replace(subject=subject, value=value)
    )
