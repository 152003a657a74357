"""Who wrote "Salt Roads"?"""

from collections.abc import Iterator

from raquel2_assets.phrasing.grammar import capitalised
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.holders import are_all_holders, holders, reversible_relations
from raquel2_assets.queries.knowledge import Facts, Knowledge


def _word_owner(speech: Speech) -> Wording:
    clauses, description = speech.clauses("{value1}"), speech.description("{value1}")
    questions = [
        *(capitalised(f"{speech.asking(clause)}?") for clause in clauses),
        f"Name {description}.",
        f"What is the name of {description}?",
        f"Can you name the {speech.kind} {clauses[0]}?",
        f"Identify {description}.",
    ]
    return Wording(questions, speech.answer("{answer}", "{value1}"), (speech.subject_style,))


def _word_holders(speech: Speech) -> Wording:
    clauses = speech.clauses("{value1}")
    direct = f"In {speech.collection}, {speech.asking(clauses[0])}? Name all that apply."
    return Wording([direct, *speech.all_that(clauses)], "That is true of {answer}.", (speech.subject_style,))


_SUBJECTS = "SELECT subject FROM facts WHERE relation = $relation1 AND value = $value1"
OWNER = Template("reverse_owner", "value", _SUBJECTS, _word_owner)
HOLDERS = Template("reverse_holders", "list", _SUBJECTS, _word_holders)


def _anchors(knowledge: Knowledge) -> Iterator[Facts]:
    for relation in reversible_relations(knowledge):
        yield from holders(knowledge, relation).values()


def _ask(knowledge: Knowledge, facts: Facts, dice: Dice) -> list[Question]:
    if not are_all_holders(knowledge, facts):
        return []
    template = OWNER if len(facts) == 1 and knowledge.relations[facts[0].relation].english.description else HOLDERS
    return [template.ask(facts, relation1=facts[0].relation, value1=facts[0].value)]


FAMILY = Family("reverse", needs="value whose subjects are few and all known", draws=(Draw(_anchors, _ask, 0.5),))
