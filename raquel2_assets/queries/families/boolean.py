"""Was Ana Ruiz born in Lima?

Each fact is asked four ways: its value and a false one, plainly and negated. With only the true value, "false" in the
question would give the answer away.
"""

from functools import partial

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.distractor_pairs import distractor_pairs
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Facts, Knowledge


def _word(speech: Speech, negated: bool) -> Wording:
    """Grading reads a question's polarity from the last sentence that ends in a question mark."""
    true, correct, right = ("false", "incorrect", "wrong") if negated else ("true", "correct", "right")
    if claims := speech.statements("{subject1}", "{value1}"):
        claim, last = claims[0], claims[-1]
        questions = [
            *([] if negated else speech.yes_no("{subject1}", "{value1}")),
            f"Is it {true} that {claim}?",
            f"Is it {correct} to say that {last}?",
            f"Would it be {right} to say that {claim}?",
            f"Someone claims that {last}. Is that claim {true}?",
            f"Is it {true} that {last}? Answer Yes or No.",
        ]
    else:
        asked = speech.questions("{subject1}")[0]
        claim = "the answer is {value1}" if speech.single else "the answer includes {value1}"
        offer = "answer" if speech.single else "include"
        questions = [
            f"{asked} Is it {true} that {claim}?",
            f"{asked} Would it be {right} to {offer} {{value1}}?",
            f"{asked} Someone claims that {claim}. Is that claim {true}?",
            f"{asked} Is it {correct} to say that {claim}?",
            f"{asked} Suppose I say that {claim}. Am I {right}?",
        ]
    if negated:
        return Wording(questions, f"Yes, it is false that {claim}.", denial=f"No, it is true that {claim}.")
    return Wording(questions, f"Yes, {claim}.", denial=f"No, it is not true that {claim}.")


def _template(name: str, negated: bool) -> Template:
    found, absent = ("No", "Yes") if negated else ("Yes", "No")
    sql = (
        f"SELECT CASE WHEN bool_or(value = $value1) THEN '{found}' ELSE '{absent}' END "
        "FROM facts WHERE subject = $subject1 AND relation = $relation1 HAVING count(*) > 0"
    )
    return Template(name, "boolean", sql, partial(_word, negated=negated))


TEMPLATES = (_template("boolean_plain", negated=False), _template("boolean_negated", negated=True))


def _ask(knowledge: Knowledge, facts: Facts, dice: Dice) -> list[Question]:
    # A value that an open list does not name may still be true, so No would be no sure answer.
    if any(knowledge.relations[fact.relation].values == "open" for fact in facts):
        return []
    questions = []
    for fact, other in (facts, facts[::-1]):
        pair = {"subject1": fact.subject, "relation1": fact.relation}
        for template in TEMPLATES:
            questions.append(template.ask((fact,), value1=fact.value, **pair))
            questions.append(template.ask(knowledge.pair_of(fact), [other.value], value1=other.value, **pair))
    return questions


FAMILY = Family(
    "boolean",
    needs="two facts whose values are safely false of each other's subject",
    draws=(Draw(distractor_pairs, _ask, budget=1.8, max_share=0.36, paired=True),),
)
