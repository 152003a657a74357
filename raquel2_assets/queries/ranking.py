"""What the families that set several named subjects side by side have in common."""

from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Question, Template
from raquel2_assets.queries.knowledge import Facts, Knowledge
from raquel2_assets.queries.partners import companions, subject_arguments

THREE_SUBJECTS = ("subject1", "subject2", "subject3")
ALL_THREE = "{subject1}, {subject2}, and {subject3}"
ANY_OF_THREE = "{subject1}, {subject2}, or {subject3}"
# A join, since `subject IN (...)` makes a batch compare every fact with every set of arguments.
FACTS_OF_THREE = (
    "FROM facts JOIN (VALUES ($subject1), ($subject2), ($subject3)) AS named(subject) USING (subject) "
    "WHERE relation = $relation1"
)


def ask_each_position(
    templates: dict[str, Template], knowledge: Knowledge, anchor: Facts, dice: Dice
) -> list[Question]:
    """For the lowest or the highest: one question for each place at which the right subject can stand."""
    (fact,), direction = anchor, dice.pick(("low", "high"))
    template, questions = templates[direction], []
    size = len(template.options)
    for position in range(size):
        if not (found := companions(knowledge, fact, size, dice)):
            return []
        right, *wrong = sorted(found, key=lambda other: other.number, reverse=direction == "high")
        shown = dice.shuffled(wrong)
        shown.insert(position, right)
        false_values = [other.subject for other in shown if other is not right]
        questions.append(template.ask(tuple(shown), false_values, relation1=fact.relation, **subject_arguments(shown)))
    return questions
