"""In which city was Ana Ruiz born, and in which genre does Li Wen write?"""

import re
from collections.abc import Iterator

from raquel2_assets.phrasing.grammar import embedded, is_plain_question
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge
from raquel2_assets.queries.partners import ring

_LONGEST_PHRASE = 3
_ONE_CLAUSE = re.compile(r"[^,.?:;]*\?")


def _word(one: Speech, other: Speech) -> Wording:
    ones, others = one.questions("{subject1}")[:2], other.questions("{subject2}")[:2]
    questions = []
    plain = all(map(is_plain_question, ones + others))
    if plain and _ONE_CLAUSE.fullmatch(ones[0]) and _ONE_CLAUSE.fullmatch(others[0]):
        questions.append(f"{ones[0][:-1]}, and {embedded(others[0])}")
    if (first := one.phrases("{subject1}")) and (second := other.phrases("{subject2}")):
        questions.append(f"Give {first[0]}, followed by {second[0]}.")
    if plain:
        questions.append(f"First, {embedded(ones[-1])} Second, {embedded(others[0])}")
        questions.append(f"{ones[-1]} Also, {embedded(others[-1])}")
    else:
        questions.append(f"Give both answers. (a) {ones[-1]} (b) {others[0]}")
        questions.append(f"Answer these two questions in turn. {ones[-1]} {others[-1]}")
    questions += [
        f"Answer both questions, in order. {ones[0]} {others[-1]}",
        f"Here are two questions. {ones[0]} {others[0]}",
        f"(1) {ones[0]} (2) {others[-1]}",
    ]
    statements = one.statements("{subject1}", "{answer1}"), other.statements("{subject2}", "{answer2}")
    sentence = "The first answer is {answer1}, and the second is {answer2}."
    if all(statements):
        sentence = f"{statements[0][0]}, and {statements[1][0]}."
    return Wording(questions, sentence, (one.value_style, other.value_style))


COMBINED = Template(
    "combined",
    "row",
    "SELECT one.value, other.value FROM facts AS one, facts AS other WHERE one.subject = $subject1 "
    "AND one.relation = $relation1 AND other.subject = $subject2 AND other.relation = $relation2",
    _word,
)


def _is_brief(knowledge: Knowledge, fact: Fact) -> bool:
    """In an answer of two parts, it is unclear where a free phrase ends."""
    return knowledge.relations[fact.relation].type != "text" or len(fact.value.split()) <= _LONGEST_PHRASE


def _anchors(knowledge: Knowledge) -> Iterator[Facts]:
    return ((fact,) for fact in knowledge.sole_facts() if _is_brief(knowledge, fact))


def _ask(knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    (fact,) = anchor

    def goes_with(other: Fact) -> bool:
        repeats = other.subject == fact.subject and knowledge.are_linked(fact.relation, other.relation)
        return not repeats and _is_brief(knowledge, other) and not other.exclusion_reason and other.value != fact.value

    others = ring(knowledge, None, fact.forgotten and dice.pick((True, False)), fact.pool).walk(dice)
    if not (partner := next(filter(goes_with, others), None)):
        return []
    one, other = dice.shuffled((fact, partner))
    arguments = {"subject1": one.subject, "relation1": one.relation, "subject2": other.subject}
    return [COMBINED.ask((one, other), relation2=other.relation, **arguments)]


FAMILY = Family(
    "combined",
    needs="look-up to join with another",
    draws=(Draw(_anchors, _ask, budget=1.5, turns=4, max_share=0.47),),
)
