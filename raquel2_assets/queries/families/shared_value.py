"""Who else writes in the same genre as Ana Ruiz?"""

from collections.abc import Iterator

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.holders import are_all_holders, holders, reversible_relations
from raquel2_assets.queries.knowledge import MAX_LIST_ITEMS, Facts, Knowledge


def _word(speech: Speech) -> Wording:
    clause = speech.same("{subject1}") or ""
    questions = speech.all_that([clause], others=True)
    if not clause.startswith("whose "):
        questions.insert(0, f"In {speech.collection}, {speech.asking(clause, others=True)}? Name all that apply.")
    return Wording(questions, "That is true of {answer}.", (speech.subject_style,))


SHARED_VALUE = Template(
    "shared_value",
    "list",
    "SELECT other.subject FROM facts AS own JOIN facts AS other USING (relation, value) "
    "WHERE own.subject = $subject1 AND own.relation = $relation1 AND other.subject <> own.subject",
    _word,
)


def _anchors(knowledge: Knowledge) -> Iterator[Facts]:
    """The named subject's fact, then the others with its value."""
    for relation in reversible_relations(knowledge):
        for facts in holders(knowledge, relation).values() if knowledge.speech(relation).same("{subject}") else ():
            for own in filter(knowledge.is_sole, facts) if 1 < len(facts) <= MAX_LIST_ITEMS else ():
                yield (own, *(fact for fact in facts if fact is not own))


def _ask(knowledge: Knowledge, facts: Facts, dice: Dice) -> list[Question]:
    question = SHARED_VALUE.ask(facts, subject1=facts[0].subject, relation1=facts[0].relation)
    return [question] if are_all_holders(knowledge, facts) else []


FAMILY = Family(
    "shared_value", needs="value that a few subjects share and no others may", draws=(Draw(_anchors, _ask, 0.2),)
)
