"""How many of these are among Ana Ruiz's books: "Salt Roads", "Embers", and "Tides"?

Whole lists are counted too, but few survive balancing where nearly every author has one award and several books.
"""

from collections.abc import Iterator

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.distractors import distractors_for, may_be_offered
from raquel2_assets.queries.families.listing import listable_pairs
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Facts, Knowledge

_VALUES = ("value1", "value2", "value3")


def _word_whole(speech: Speech) -> Wording:
    corpus, phrases = speech.collection, speech.plural_phrases("{subject1}")
    first, last = phrases[0], phrases[-1]
    questions = [
        f"How many of {first} are named in {corpus}?",
        f"How many of {last} are mentioned by name in {corpus}?",
        f"Of {last}, how many are named in {corpus}?",
        f"In {corpus}, how many of {first} are identified by name?",
        f"In {corpus}, how many of {last} are named?",
    ]
    return Wording(questions, f"The source names {{answer}} of {first}.")


def _word_offered(speech: Speech) -> Wording:
    phrases, three = speech.plural_phrases("{subject1}"), "{value1}, {value2}, and {value3}"
    first, last = phrases[0], phrases[-1]
    questions = [
        f"How many of these three are among {first}: {three}?",
        f"Of {three}, how many are among {last}?",
        f"Consider {three}. How many of them are among {first}?",
        f"Out of {three}, how many are among {first}? Answer with a number.",
        f"How many of the following are among {last}: {three}?",
    ]
    style = "quoted" if speech.relation.type == "text" else speech.value_style
    if any(predicate.endswith(" the {value}") for predicate in speech.english.predicates):
        style = "definite"
    styles = dict.fromkeys(_VALUES, "delimited" if style in ("plain", "name") else style)
    return Wording(questions, "That is true of {answer} of them.", styles=styles)


_OF_PAIR = "FROM facts WHERE subject = $subject1 AND relation = $relation1 HAVING count(*) > 0"
WHOLE = Template("count", "count", f"SELECT count(*) {_OF_PAIR}", _word_whole)
OFFERED = Template(
    "count_offered",
    "count",
    f"SELECT count(*) FILTER (WHERE value IN ($value1, $value2, $value3)) {_OF_PAIR}",
    _word_offered,
)


def _is_countable(knowledge: Knowledge, relation: str) -> bool:
    return knowledge.relations[relation].values == "many" and bool(
        knowledge.speech(relation).plural_phrases("{subject}")
    )


def _whole_lists(knowledge: Knowledge) -> Iterator[Facts]:
    return (pair for pair in listable_pairs(knowledge) if _is_countable(knowledge, pair[0].relation))


def _ask_whole(knowledge: Knowledge, pair: Facts, dice: Dice) -> list[Question]:
    return [WHOLE.ask(pair, subject1=pair[0].subject, relation1=pair[0].relation)]


def _longer_lists(knowledge: Knowledge) -> Iterator[Facts]:
    offered = (may_be_offered(knowledge, pair) for pair in _whole_lists(knowledge))
    return (facts for facts in offered if len(facts) > 1)


def _ask_offered(knowledge: Knowledge, facts: Facts, dice: Dice) -> list[Question]:
    """One question whose answer is 1 and one whose answer is more, so that the subject tells nothing."""
    questions = []
    for size in (1, dice.pick((2, min(3, len(facts))))):
        own = tuple(dice.shuffled(facts)[:size])
        wrong = distractors_for(knowledge, own[0], len(_VALUES) - size, dice)
        if size + len(wrong) < len(_VALUES):
            return []
        values = dict(zip(_VALUES, dice.shuffled([*(fact.value for fact in own), *wrong]), strict=True))
        questions.append(OFFERED.ask(own, subject1=own[0].subject, relation1=own[0].relation, **values))
    return questions


FAMILY = Family(
    "count",
    needs="short, complete list to count",
    draws=(Draw(_whole_lists, _ask_whole, budget=0.4), Draw(_longer_lists, _ask_offered, budget=0.3, turns=2)),
)
