"""What is the difference between the birth years of Ana Ruiz and Li Wen?"""

import re
from collections.abc import Iterator

from raquel2_assets.benchmarks.english import escape
from raquel2_assets.phrasing.grammar import plural
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.phrasing.styles import unit_style
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge
from raquel2_assets.queries.partners import companions, ordered_anchors, subject_arguments

# Up to here a double holds every whole number, and every difference of two.
_LARGEST = 10**15
_EVENT = re.compile(r"was (\w+) earlier")


def _word(speech: Speech) -> Wording:
    unit = "years" if speech.relation.type == "year" else speech.relation.unit
    unit = "percentage points" if unit in ("%", "percent", "per cent") else unit
    in_unit, how_many = (f", in {escape(unit)},", f"how many {escape(unit)}") if unit else ("", "how much")
    if speech.named:
        first = last = f"the {plural(speech.noun)} of {{subject1}} and {{subject2}}"
        lead = ""
    elif ones := speech.phrases("{subject1}"):
        others = speech.phrases("{subject2}")
        lead, first, last = "", f"{ones[0]} and {others[0]}", f"{ones[-1]} and {others[-1]}"
    else:
        lead = f"{speech.two_questions('{subject1}', '{subject2}')} "
        first = last = "the two answers"
    questions = [
        f"{lead}What is the difference{in_unit} between {first}?",
        f"{lead}By {how_many} do {last} differ?",
        f"{lead}How large is the gap{in_unit} between {last}?",
        f"{lead}Work out the difference{in_unit} between {last}.",
        f"{lead}How far apart{in_unit} are {first}?",
    ]
    if unit == "years" and speech.english.low and (event := _EVENT.fullmatch(speech.english.low.comparative)):
        # By their full dates, the two may be a year closer.
        apart = f"Going by the year alone, how many years apart were {{subject1}} and {{subject2}} {event[1]}?"
        questions = [apart, *questions[:4]]
    return Wording(questions, "They differ by {answer}.", (unit_style(unit),))


DIFFERENCE = Template(
    "arithmetic_difference",
    "value",
    "SELECT CAST(abs(one.number - other.number) AS BIGINT) FROM facts AS one, facts AS other "
    "WHERE one.subject = $subject1 AND one.relation = $relation1 "
    "AND other.subject = $subject2 AND other.relation = $relation1",
    _word,
)


def _is_whole(fact: Fact) -> bool:
    return fact.number.is_integer() and abs(fact.number) < _LARGEST


def _anchors(knowledge: Knowledge) -> Iterator[Facts]:
    for (fact,) in ordered_anchors(knowledge):
        if knowledge.relations[fact.relation].type != "date" and _is_whole(fact):
            yield (fact,)


def _ask(knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    # Close values would make small differences a good guess.
    found = companions(knowledge, anchor[0], 2, dice, close=False)
    if not found or not _is_whole(found[1]):
        return []
    shown = tuple(dice.shuffled(found))
    return [DIFFERENCE.ask(shown, relation1=anchor[0].relation, **subject_arguments(shown))]


FAMILY = Family(
    "arithmetic",
    needs="year or whole number that another subject has too",
    draws=(Draw(_anchors, _ask, budget=0.2, turns=4),),
)
