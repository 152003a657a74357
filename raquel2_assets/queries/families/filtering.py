"""Of Ana Ruiz, Li Wen, and Tomas Berg, how many were born before 1970?

At least two of the three are of the anchor's class. A lone forgotten subject could be found by elimination.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial

from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.phrasing.grammar import plural, plural_predicate
from raquel2_assets.phrasing.patterns import compose
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.distractors import echoes, is_false_of
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge
from raquel2_assets.queries.partners import (
    ALL_THREE,
    FACTS_OF_THREE,
    THREE_SUBJECTS,
    ranked_anchors,
    ring,
    subject_arguments,
)


def _word_count(speech: Speech, direction: str) -> Wording:
    predicate = plural_predicate(compose(speech.ordering(direction).beyond, value="{value1}"))
    questions = [
        f"Of {ALL_THREE}, how many {predicate}?",
        f"Consider {ALL_THREE}. How many of them {predicate}?",
        f"How many of these three {predicate}: {ALL_THREE}?",
        f"Among {ALL_THREE}, how many {predicate}? Answer with a number.",
        f"Out of {ALL_THREE}, how many {predicate}?",
    ]
    return Wording(questions, "That is true of {answer} of them.")


def _word_list(speech: Speech, direction: str | None) -> Wording:
    if direction:
        clauses = [f"{speech.that} {compose(speech.ordering(direction).beyond, value='{value1}')}"]
    else:
        clauses = speech.clauses("{value1}")
    first, last = clauses[0], clauses[-1]
    questions = [
        f"Of {ALL_THREE}, {speech.asking(first)}? Name all that apply.",
        f"Consider {ALL_THREE}. Name each one {last}.",
        f"Among {ALL_THREE}, {speech.asking(last)}? There may be more than one.",
        f"From {ALL_THREE}, pick every {speech.kind} {first}.",
        f"Here are three {plural(speech.kind)}: {ALL_THREE}. List each one {first}.",
    ]
    return Wording(questions, "Of the three, that is true of {answer}.", (speech.subject_style,))


def _list_template(name: str, condition: str, direction: str | None) -> Template:
    sql = f"SELECT subject {FACTS_OF_THREE} QUALIFY count(*) OVER () = 3 AND {condition}"
    return Template(name, "list", sql, partial(_word_list, direction=direction), THREE_SUBJECTS)


def _count_template(name: str, condition: str, direction: str) -> Template:
    sql = f"SELECT count(*) FILTER (WHERE {condition}) {FACTS_OF_THREE} HAVING count(*) = 3"
    return Template(name, "count", sql, partial(_word_count, direction=direction))


# A date sorts as the number YYYYMMDD.
_LIMIT = r"CAST(regexp_replace($value1, '^(\d{4})-(\d\d)-', '\1\2') AS DOUBLE)"
_CONDITIONS = {"low": f"number < {_LIMIT}", "high": f"number > {_LIMIT}"}
COUNTS = {side: _count_template(f"filter_count_{side}", test, side) for side, test in _CONDITIONS.items()}
LISTS = {side: _list_template(f"filter_list_{side}", test, side) for side, test in _CONDITIONS.items()}
EQUAL = _list_template("filter_equal", "value = $value1", None)

Test = Callable[[Fact], bool | None]
"""Whether a fact passes the filter; None where that is a tie or in doubt."""


def _trio(knowledge: Knowledge, anchor: Fact, test: Test, passing: int, dice: Dice) -> Facts | None:
    """The anchor and two more, in random order, of which exactly `passing` pass."""
    wanted, found = [True] * passing + [False] * (3 - passing), [anchor]
    if (outcome := test(anchor)) not in wanted:
        return None
    wanted.remove(outcome)
    for forgotten, outcome in zip(
        (anchor.forgotten, anchor.forgotten and dice.pick((True, False))), dice.shuffled(wanted), strict=True
    ):
        others = ring(knowledge, anchor.relation, forgotten, anchor.pool).walk(dice)
        if not (other := next((fact for fact in others if fact not in found and test(fact) == outcome), None)):
            return None
        found.append(other)
    return tuple(dice.shuffled(found))


def _ask_beyond(templates: dict[str, Template], knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    """One question that one subject passes and one that more do, on the same limit, so that the limit tells nothing."""
    (fact,), direction = anchor, dice.pick(("low", "high"))
    kept = ring(knowledge, fact.relation, False, None).walk(dice)
    limits = (other for other in kept if other.number != fact.number)
    # The query reads its limit as a number, which a year BC is not.
    if not (limit := next((other for other in limits if not other.value.endswith(" BC")), None)):
        return []

    def test(other: Fact) -> bool | None:
        return None if other.number == limit.number else (other.number < limit.number) == (direction == "low")

    most = dice.pick((2, 3)) if templates is COUNTS and test(fact) else 2
    trios = [_trio(knowledge, fact, test, passing, dice) for passing in (1, most)]
    is_number = knowledge.relations[fact.relation].type == "number"
    arguments = {"relation1": fact.relation, "value1": _in_digits(limit.number) if is_number else limit.value}
    questions = [templates[direction].ask(trio, **arguments, **subject_arguments(trio)) for trio in trios if trio]
    return questions if len(questions) == len(trios) else []


def _in_digits(number: float) -> str:
    """SQL cannot read "1.2 billion"."""
    return f"{Decimal(repr(number)).normalize():f}"


def _unordered_anchors(knowledge: Knowledge) -> Iterator[Facts]:
    for name, relation in knowledge.relations.items():
        unfit = relation.type in ORDERED_TYPES or relation.hinted_by_name
        if not unfit and knowledge.speech(name).clauses("{value}"):
            yield from ((fact,) for fact in knowledge.sole_facts(name) if not echoes(fact.subject, fact.value))


def _ask_equal(knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    (fact,) = anchor

    def test(other: Fact) -> bool | None:
        return other.value == fact.value or (False if is_false_of(knowledge, other, fact) else None)

    trio = _trio(knowledge, fact, test, 2, dice) or _trio(knowledge, fact, test, 1, dice)
    return [EQUAL.ask(trio, relation1=fact.relation, value1=fact.value, **subject_arguments(trio))] if trio else []


FAMILY = Family(
    "filter",
    needs="two subjects with the same relation",
    draws=(
        Draw(ranked_anchors, partial(_ask_beyond, COUNTS), budget=0.18, turns=5),
        Draw(ranked_anchors, partial(_ask_beyond, LISTS), budget=0.08, turns=3),
        Draw(_unordered_anchors, _ask_equal, budget=0.2),
    ),
)
