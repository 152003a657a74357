"""Was Ana Ruiz born in Lima or in Oslo?

Two subjects get the same two options in the same order, so each option and each position is right once.
"""

import re

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.couples import couples
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.families import boolean
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Facts, Knowledge

_ENDS_IN_VALUE = re.compile(r"(.*?)((?: (?:in|on|at|by|as|to|from|for|with|of|the))*) \{(a )?value1\}\?")
_EITHER = "{value1} or {value2}"


def _word(speech: Speech) -> Wording:
    endings = filter(None, (_ENDS_IN_VALUE.fullmatch(q) for q in speech.yes_no("{subject1}", "{value1}")))
    questions = [f"{found[0][:-1]} or{found[2]} {{{found[3] or ''}value2}}? Say which." for found in endings]
    if not speech.single and (phrases := speech.plural_phrases("{subject1}")):
        first, last = phrases[0], phrases[-1]
        questions += [
            f"Which is one of {first}: {_EITHER}?",
            f"Which is named among {last} in {speech.collection}, {_EITHER}?",
            f"Which of these two is found among {first}: {_EITHER}?",
            f"Only one of these is among {last}: {_EITHER}. Which is it?",
            f"Pick the one that is among {first}: {_EITHER}.",
        ]
    elif not speech.single:
        asked = speech.questions("{subject1}")
        questions += [
            f"{asked[0]} Which of these is one of the answers: {_EITHER}?",
            f"{asked[-1]} Only one of these is among the answers: {_EITHER}. Which is it?",
            f"{speech.ranged(asked[0])} Pick the one that is among the answers: {_EITHER}.",
            f"{asked[0]} Which belongs in the answer, {_EITHER}?",
            f"{asked[-1]} Say which is part of the answer: {_EITHER}.",
        ]
    else:
        asked = speech.questions("{subject1}")[:2]
        questions += [f"Which is {phrase}: {_EITHER}?" for phrase in speech.phrases("{subject1}")[:1]]
        questions += [
            f"{asked[0]} Pick one: {_EITHER}.",
            f"{asked[-1]} Choose either {_EITHER}.",
            f"{speech.ranged(asked[0])} The answer is either {_EITHER}.",
            f"Answer with {_EITHER}. {asked[-1]}",
            f"{asked[0]} Which is right, {_EITHER}?",
        ]
    style = "delimited" if speech.value_style in ("plain", "name") else speech.value_style
    sentence = speech.answer("{subject1}", "{answer}")
    return Wording(questions, sentence, (speech.value_style,), styles={"value1": style, "value2": style})


CHOICE = Template(
    "choice",
    "choice",
    "SELECT value FROM facts WHERE subject = $subject1 AND relation = $relation1 AND value IN ($value1, $value2)",
    _word,
    options=("value1", "value2"),
)


def _ask(knowledge: Knowledge, couple: Facts, dice: Dice) -> list[Question]:
    first, second = dice.shuffled(couple)
    options = {"value1": first.value, "value2": second.value}
    return [
        CHOICE.ask((fact,), [lender.value], subject1=fact.subject, relation1=fact.relation, **options)
        for fact, lender in (couple, couple[::-1])
    ]


FAMILY = Family("choice", needs=boolean.FAMILY.needs, draws=(Draw(couples, _ask, budget=1.0, in_couples=True),))
