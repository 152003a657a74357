"""Was Ana Ruiz born in Lima or in Oslo?

Two subjects get the same two options in the same order, so each option and each position is right once.
"""

import re
from collections.abc import Iterator

from raquel2_assets.phrasing.grammar import capitalised
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.distractor_pairs import distractor_pairs
from raquel2_assets.queries.distractors import distractors_for, may_be_offered
from raquel2_assets.queries.families import boolean
from raquel2_assets.queries.families.listing import is_listable
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge

# The value at the end of a sentence, with the words that belong to it: "in the {value1} genre".
_LAST_VALUE = re.compile(
    r'(.*?) ((?:(?:in|on|at|by|as|to|from|for|with|of) )?(?:the (?:\w+ )?)?"?\{(?:a )?value1\}"?(?: \w+)?)\??'
)
_NEEDS_QUOTES = ("plain", "name")


def _word(speech: Speech) -> Wording:
    # A bare common noun reads badly as an option ("film or travel"), unless it is quoted.
    either = '"{value1}" or "{value2}"' if speech.relation.type == "text" else "{value1} or {value2}"
    questions = []
    for start, options in _with_both_values(speech.yes_no("{subject1}", "{value1}")):
        questions += [f"{start} {options}?", f"{start} {options}? Say which."]
    for start, options in _with_both_values(speech.statements("{subject1}", "{value1}")):
        questions.append(capitalised(f"{start} either {options}. Which is it?"))
    if not speech.single and (phrases := speech.plural_phrases("{subject1}")):
        questions += [
            f"Which is one of {phrases[0]}: {either}?",
            f"Which of these two is among {phrases[-1]}: {either}?",
            f"Only one of these is among {phrases[0]}: {either}. Which one?",
            f"Of these two, pick the one that is among {phrases[-1]}: {either}.",
        ]
    else:
        asked, answer = speech.questions("{subject1}"), "the answer" if speech.single else "part of the answer"
        questions += [f"Which of these is {phrase}: {either}?" for phrase in speech.phrases("{subject1}")[:1]]
        questions += [
            f"{asked[0]} Is {'the answer' if speech.single else 'one answer'} {either}?",
            f"{asked[-1]} Choose either {either}.",
            f"{asked[0]} Which of these is {answer}: {either}?",
        ]
        if len(questions) < 5:
            questions += [f"{asked[-1]} Answer with either {either}.", f"{asked[0]} Which is correct, {either}?"]
    style = "delimited" if speech.value_style in _NEEDS_QUOTES else speech.value_style
    sentence = speech.answer("{subject1}", "{answer}")
    return Wording(questions, sentence, (speech.value_style,), styles={"value1": style, "value2": style})


def _with_both_values(sentences: list[str]) -> list[tuple[str, str]]:
    """Of the first that ends in its value: what comes before, and "in {value1} or in {value2}"."""
    endings = filter(None, map(_LAST_VALUE.fullmatch, sentences))
    usable = (found for found in endings if "{subject1}" in found[1])
    return [(found[1], f"{found[2]} or {found[2].replace('value1', 'value2')}") for found in usable][:1]


CHOICE = Template(
    "choice",
    "choice",
    "SELECT value FROM facts WHERE subject = $subject1 AND relation = $relation1 AND value IN ($value1, $value2)",
    _word,
    options=("value1", "value2"),
)


def _question(fact: Fact, first: str, second: str) -> Question:
    wrong = second if first == fact.value else first
    return CHOICE.ask((fact,), [wrong], subject1=fact.subject, relation1=fact.relation, value1=first, value2=second)


def _ask(knowledge: Knowledge, facts: Facts, dice: Dice) -> list[Question]:
    first, second = dice.shuffled(facts)
    return [_question(fact, first.value, second.value) for fact in facts]


def _unlistable_facts(knowledge: Knowledge) -> Iterator[Facts]:
    """Of a list that is open, too long or may be incomplete. No list question on it has one right answer."""
    for name, relation in knowledge.relations.items():
        for pair in knowledge.pairs(name).values() if relation.values != "one" else ():
            if not is_listable(knowledge, pair):
                yield from ((fact,) for fact in may_be_offered(knowledge, pair))


def _ask_at_each_position(knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    (fact,) = anchor
    wrong = distractors_for(knowledge, fact, 2, dice)
    return [_question(fact, fact.value, wrong[0]), _question(fact, wrong[1], fact.value)] if wrong else []


FAMILY = Family(
    "choice",
    needs=boolean.FAMILY.needs,
    draws=(Draw(distractor_pairs, _ask, budget=1.0, paired=True), Draw(_unlistable_facts, _ask_at_each_position, None)),
)
