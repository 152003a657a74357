"""Within one subject's values of one relation, a short form takes the name of the only full form that it fits."""

import re
from collections import defaultdict
from itertools import pairwise

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, Relation
from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.text import FILLER_WORDS, spelling_key
from raquel2_assets.facts.candidates import PROSE_METHODS, Candidate

MAX_VALUES_COMPARED = 50
"""A subject with more values of one relation keeps them as spelled, since each is compared with each."""

_STEM_LETTERS = 6
_LIST_DISTANCE = 10
_SUBTITLE = re.compile(r"\s*(?:[:(]| [-–—] )")


def expand_short_forms(candidates: list[Candidate], vocabulary: Vocabulary) -> tuple[list[Candidate], dict[str, str]]:
    """The candidates, and the full name of each entity that is left with no short one."""
    pairs: dict[tuple[str, str], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        pairs[candidate.subject, candidate.relation].append(candidate)
    expanded: list[Candidate] = []
    entities: dict[str, set[str]] = defaultdict(set)
    for (_, name), own in pairs.items():
        relation = vocabulary.relations[name]
        full_forms = _full_forms(own, relation)
        for candidate in own:
            full = full_forms.get(candidate.value, candidate.value)
            if full != candidate.value:
                vague = relation.type == "text" and len(_stems(candidate.value)) < len(_stems(full))
                expanded.append(
                    candidate._replace(value=full, vague=vague and full not in other_names(candidate.value))
                )
            else:
                expanded.append(candidate)
            if relation.entity:
                entities[candidate.value].add(full)
    return expanded, {short: min(full) for short, full in entities.items() if len(full) == 1 and short not in full}


def _full_forms(candidates: list[Candidate], relation: Relation) -> dict[str, str]:
    counts: dict[str, int] = defaultdict(int)
    for candidate in candidates:
        counts[candidate.value] += 1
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
