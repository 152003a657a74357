"""Was Ana Ruiz born in Lima?

Each fact is asked four ways: its value and a false one, plainly and negated. With only the true value, "false" in the
question would give the answer away.
"""

from functools import partial

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.couples import couples
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Facts, Knowledge


def _word(speech: Speech, negated: bool) -> Wording:
    true, correct, right = ("false", "incorrect", "wrong") if negated else ("true", "correct", "right")
    if claims := speech.statements("{subject1}", "{value1}"):
        lead, direct = "", [] if negated else speech.yes_no("{subject1}", "{value1}")
    else:
        claims = ["the answer is {value1}" if speech.single else "{value1} is one of the answers"]
        lead, direct = f"{speech.questions('{subject1}')[0]} ", []
    first, last = claims[0], claims[-1]
    framed = [
        f"Is it {true} that {first}?",
        f"Is it {correct} to say that {last}?",
        f"According to {speech.collection}, is it {true} that {last}?",
        f"Would it be {right} to say that {first}?",
        f"Is {{value1}} {'the' if speech.single and not negated else 'a'} {right} answer?"
        if lead
        else f"Is the following statement {true}: {last}?",
    ]
    holds, fails = f"{first}.", f"it is not the case that {first}."
    yes, no = (fails, f"in fact {holds}") if negated else (holds, fails)
    return Wording([*direct, *(lead + question for question in framed)], f"Yes, {yes}", denial=f"No, {no}")


def _template(name: str, negated: bool) -> Template:
    found, absent = ("No", "Yes") if negated else ("Yes", "No")
    sql = (
        f"SELECT CASE WHEN bool_or(value = $value1) THEN '{found}' ELSE '{absent}' END "
        "FROM facts WHERE subject = $subject1 AND relation = $relation1 HAVING count(*) > 0"
    )
    return Template(name, "boolean", sql, partial(_word, negated=negated))


TEMPLATES = (_template("boolean_plain", negated=False), _template("boolean_negated", negated=True))


def _ask(knowledge: Knowledge, couple: Facts, dice: Dice) -> list[Question]:
    questions = []
    for fact, lender in (couple, couple[::-1]):
        pair = {"subject1": fact.subject, "relation1": fact.relation}
        for template in TEMPLATES:
            questions.append(template.ask((fact,), value1=fact.value, **pair))
            questions.append(template.ask(knowledge.pair_of(fact), [lender.value], value1=lender.value, **pair))
    return questions


FAMILY = Family(
    "boolean",
    needs="two facts whose values are safely false of each other's subject",
    draws=(Draw(couples, _ask, budget=1.8, max_share=0.36, in_couples=True),),
)
