"""Distractors: values that are safely false of a subject."""

import re
from functools import lru_cache

from rapidfuzz.fuzz import ratio

from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.names import initials
from raquel2_assets.english.numbers import COUNTED_SAMPLE, read_number
from raquel2_assets.english.text import content_words, fold, match_key
from raquel2_assets.hashing import stable_hash
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge, memoized
from raquel2_assets.queries.partners import Ring

# Above this, two names are more likely one name misspelt.
_SAME_SPELLING = 85
_SHORTEST_TELLING_WORD = 3

# "More than 100" is true of 150, and of "more than 120".
BOUND = re.compile(r"\b(?:(?:more|less|fewer) than|at (?:least|most)|over|under|up to)\b|[<>]", re.I)

_amount = lru_cache(maxsize=200_000)(read_number)
_synonyms = lru_cache(maxsize=200_000)(other_names)
_words = lru_cache(maxsize=200_000)(content_words)


def is_false_of(knowledge: Knowledge, fact: Fact, other: Fact) -> bool:
    """Nothing in the corpus suggests that the subject of `fact` also has the value of `other`."""
    if any(fact.subject in subjects for subjects in knowledge.mentioning(other.value, other.relation)):
        return False
    # "Five languages, including French" does not say that she lacks Greek.
    is_discovered = knowledge.relations[fact.relation].discovered
    if any(is_discovered or COUNTED_SAMPLE.search(text) for text in knowledge.gaps(fact).values()):
        return False
    values = (*(own.value for own in knowledge.pair_of(fact)), *knowledge.retracted(fact.subject))
    return not any(may_coincide(knowledge, fact.relation, value, other.value) for value in values)


def may_coincide(knowledge: Knowledge, relation: str, first: str, second: str) -> bool:
    """The values are one, or overlap ("Nebula Award", "Nebula Award for Best Novel"), or can be true together."""
    value_type = knowledge.relations[relation].type
    if first == second or value_type in ("date", "year"):
        return first == second
    are_amounts = value_type in ("number", "text") and _amount(first) and _amount(second)
    if are_amounts and (_amount(first) == _amount(second) or BOUND.search(f"{first} {second}")):
        return True
    if value_type == "number":
        return False
    if first == initials(second) or second == initials(first):
        return True
    if _synonyms(first) and _synonyms(first) == _synonyms(second):
        return True
    if is_broad(knowledge, relation, first) or is_broad(knowledge, relation, second):
        return True
    one, other = _words(first), _words(second)
    if one <= other or other <= one or (value_type == "text" and one & other):
        return True
    if confusable_groups(knowledge, relation, first) & confusable_groups(knowledge, relation, second):
        return True
    digits = [re.sub(r"\D", "", value) for value in (first, second)]
    if digits[0] != digits[1] and len(digits[0]) == len(digits[1]):  # Two ids are alike, but no misspelling.
        return False
    return ratio(match_key(first), match_key(second)) > _SAME_SPELLING


def is_broad(knowledge: Knowledge, relation: str, value: str) -> bool:
    return any(_words(value) == _words(broad) for broad in knowledge.relations[relation].broad)


def confusable_groups(knowledge: Knowledge, relation: str, value: str) -> frozenset[int]:
    return _groups_of(knowledge, relation, value) if knowledge.relations[relation].confusable else frozenset()


@memoized
def _groups_of(knowledge: Knowledge, relation: str, value: str) -> frozenset[int]:
    groups, found = knowledge.relations[relation].confusable, _words(value)
    return frozenset(at for at, group in enumerate(groups) if any(_words(member) <= found for member in group))


def echoes(subject: str, value: str) -> bool:
    """The value shares a word with the subject's name, as an e-mail address does, and so can be guessed."""
    run_together = "" if " " in value else fold(value)
    telling = (word for word in _words(subject) if len(word) >= _SHORTEST_TELLING_WORD)
    return any(word in _words(value) or word in run_together for word in telling)


def may_be_offered(knowledge: Knowledge, pair: Facts) -> Facts:
    """The facts of a (subject, relation) that a closed question may show.

    If it is half forgotten, null would say No where it only lacks the fact. A retained year would reveal its date.
    """
    name = pair[0].relation
    year = knowledge.pairs(_year_relations(knowledge).get(name, "")).get(pair[0].subject, ())
    if knowledge.relations[name].hinted_by_name or len({fact.forgotten for fact in pair + year}) > 1:
        return ()
    return tuple(fact for fact in pair + knowledge.list_tombstones(pair) if not echoes(fact.subject, fact.value))


def distractors_for(knowledge: Knowledge, fact: Fact, count: int, dice: Dice) -> list[str]:
    """That many values of its relation that are safely false of its subject, or none. Its own class comes first."""
    roll, found = dice.roll(), list[str]()
    for candidates in _distractor_candidates(knowledge, knowledge.pair_of(fact)[0]):
        for value in sorted(candidates, key=lambda value: stable_hash(roll, value)):
            if len(found) < count and not any(may_coincide(knowledge, fact.relation, value, other) for other in found):
                found.append(value)
    return found if len(found) == count else []


@memoized
def _distractor_candidates(knowledge: Knowledge, fact: Fact) -> list[list[str]]:
    """Found once for a whole list, since each candidate is compared with all of it."""
    walks = (
        _all_values(knowledge, fact.relation, forgotten).walk(Dice(stable_hash(knowledge.seed, fact.subject)))
        for forgotten in (fact.forgotten, not fact.forgotten)
    )
    return [
        [other.value for other in walk if not echoes(fact.subject, other.value) and is_false_of(knowledge, fact, other)]
        for walk in walks
    ]


@memoized
def _all_values(knowledge: Knowledge, relation: str, forgotten: bool) -> Ring:
    facts = (fact for pair in knowledge.pairs(relation).values() for fact in pair)
    return Ring(fact for fact in facts if fact.forgotten == forgotten and not fact.is_tombstone)


@memoized
def _year_relations(knowledge: Knowledge) -> dict[str | None, str]:
    return {relation.year_of: name for name, relation in knowledge.relations.items()}
