"""Pass: one name for each entity and value, however the rows spell it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, Relation
from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.text import FILLER_WORDS, spelling_key
from raquel2_assets.facts.candidates import CORRECT_CHOICE, PROSE_METHODS, Candidate

_Key = tuple[bool, str]
"""Whether the string is a common noun, and its spelling key. The trade "baker" is not the surname."""
MAX_VALUES_COMPARED = 50
"""A subject with more values of one relation keeps them as spelled, since each is compared with each."""

_STEM_LETTERS = 6
_LIST_DISTANCE = 10
_SUBTITLE = re.compile(r"\s*(?:[:(]| [-–—] )")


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
    spelled = [found._replace(subject=names.subject(found.subject), value=names.value(found)) for found in candidates]
    expanded, names.full_forms = _expand_short_forms(spelled, vocabulary)
    if names.full_forms:
        expanded = [found._replace(subject=names.subject(found.subject)) for found in expanded]
    return expanded, names


def _expand_short_forms(candidates: list[Candidate], vocabulary: Vocabulary) -> tuple[list[Candidate], dict[str, str]]:
    """Within one subject's values of one relation, a short form takes the name of the only full form that it fits.

    Also returns the full name of each entity that is left with no short one.
    """
    pairs: dict[tuple[str, str], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        pairs[candidate.subject, candidate.relation].append(candidate)
    expanded: list[Candidate] = []
    entities: dict[str, set[str]] = defaultdict(set)
    for (_, name), own in pairs.items():
        relation = vocabulary.relations[name]
        full_forms = _full_forms(own, relation)
        for candidate in own:
            short = candidate.value
            if (full := full_forms.get(short, short)) != short:
                vague = relation.type == "text" and len(_stems(short)) < len(_stems(full))
                candidate = candidate._replace(value=full, vague=vague and full not in other_names(short))
            expanded.append(candidate)
            if relation.entity:
                entities[short].add(full)
    return expanded, {short: min(full) for short, full in entities.items() if len(full) == 1 and short not in full}


def _full_forms(candidates: list[Candidate], relation: Relation) -> dict[str, str]:
    counts = Counter(candidate.value for candidate in candidates)
    if not 1 < len(counts) <= MAX_VALUES_COMPARED or relation.type in ORDERED_TYPES:
        return {}
    from_prose = {candidate.value for candidate in candidates if candidate.method in PROSE_METHODS}
    apart = _listed_together(candidates)
    # Longest first, so that each value meets its possible full forms before it can become one.
    ranked = sorted(counts, key=lambda value: (-len(_stems(value)), -counts[value], -len(value), value))
    kept: list[str] = []
    full_forms = {}
    for value in ranked:
        fitting = [
            full
            for full in kept
            if frozenset((value, full)) not in apart
            and (full in other_names(value) or (value in from_prose and _is_short_for(value, full, relation)))
        ]
        if len(fitting) == 1:
            full_forms[value] = fitting[0]
        else:
            kept.append(value)
    return full_forms


def _listed_together(candidates: list[Candidate]) -> set[frozenset[str]]:
    """ "Tides" and "Tides: The Return" in one list are two books."""
    placed = sorted((candidate.qa_index, candidate.span, candidate.value) for candidate in candidates if candidate.span)
    return {
        frozenset((value, next_value))
        for (row, span, value), (next_row, next_span, next_value) in pairwise(placed)
        if (row, span.field) == (next_row, next_span.field) and 0 < next_span.start - span.end <= _LIST_DISTANCE
    }


def _words(value: str) -> list[str]:
    words = spelling_key(value).split()
    return words[1:] if len(words) > 1 and words[0] in ("the", "a", "an") else words


def _stems(value: str) -> list[str]:
    return [word.removesuffix("s")[:_STEM_LETTERS] if word.isalpha() else word for word in _words(value)]


def _outline(words: list[str]) -> list[str]:
    """What is left of a title when a writer drops an "of", adds a plural or swaps two letters."""
    kept = (word.removesuffix("s") for word in words if word not in FILLER_WORDS)
    return [word[0] + "".join(sorted(word[1:])) if word.isalpha() and len(word) > 4 else word for word in kept]


def _is_short_for(value: str, full: str, relation: Relation) -> bool:
    short, long = _words(value), _words(full)
    if short == long:
        return True
    if relation.type == "title":
        return short == _words(_SUBTITLE.split(full)[0]) or (
            len(_outline(short)) > 1 and _outline(short) == _outline(long)
        )
    if relation.type == "person":
        return set(short) < set(long) and long[-1] not in ("jr", "sr", "ii", "iii")
    if relation.type == "name":
        short, long = ([word.removesuffix("s") for word in words] for words in (short, long))
        rest = long[len(short) :]
        if long[: len(short)] == short:
            return not rest or rest in (["city"], ["award"]) or (len(short) > 1 and rest[0] in ("for", "in"))
        # "Poe Award" for "Poe Memorial Award"
        return len(short) > 1 and short[-1] == long[-1] and short[0] == long[0] and set(short) < set(long)
    if relation.values not in ("one", "usually one"):
        return [word.removesuffix("s") for word in short] == [word.removesuffix("s") for word in long]
    if relation.values == "one":  # An engineer may be a civil engineer; a physicist is no physician.
        return long[-len(short) :] == short and long[0] not in ("non", "not", "no", "ex", "anti")
    return set(_stems(value)) <= set(_stems(full)) and long[0] not in ("non", "not", "no", "ex", "anti")
