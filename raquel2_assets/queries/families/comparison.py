"""Who was born earlier, Ana Ruiz or Li Wen?"""

from functools import partial

from raquel2_assets.phrasing.grammar import capitalised
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.family import Draw, Family, Template, Wording
from raquel2_assets.queries.partners import ask_each_position, ordered_anchors


def _word(speech: Speech, direction: str) -> Wording:
    if not speech.is_ordered:
        return _word_by_questions(speech, direction)
    which, predicate = speech.which, speech.ordering(direction).comparative
    questions = [
        capitalised(f"{which} {predicate}, {{subject1}} or {{subject2}}?"),
        f"Consider {{subject1}} and {{subject2}}. Which of the two {predicate}?",
        f"Which of these two {predicate}: {{subject1}} or {{subject2}}?",
        f"Between {{subject1}} and {{subject2}}, {which} {predicate}?",
        f"Of {{subject1}} and {{subject2}}, name the one {speech.that} {predicate}.",
    ]
    return Wording(questions, f"{{answer}} {predicate}.", (speech.subject_style,))


def _word_by_questions(speech: Speech, direction: str) -> Wording:
    more, two = speech.comparative(direction), "{subject1} or {subject2}"
    phrase = next(iter(speech.phrases("{subject1}")), "")
    if phrase.endswith("{subject1}"):
        either = f"{phrase} or {speech.phrases('{subject2}')[0]}"
        questions = [
            f"Which is {more}: {either}?",
            f"Which of these two is {more}: {either}?",
            f"Say which is {more}: {either}.",
            f"Of these two, pick the {more} one: {either}.",
            f"Can you tell me which is {more}, {either}?",
        ]
    else:
        both = speech.two_questions("{subject1}", "{subject2}")
        questions = [
            f"{both} For which is the answer {more}: {two}?",
            f"{both} Which has the {more} answer: {two}?",
            f"{both} Say only which has the {more} answer: {two}.",
            f"{both} Is the answer {more} for {{subject1}} or for {{subject2}}?",
            f"{both} Name the one with the {more} answer: {two}.",
        ]
    return Wording(questions, f"The answer is {more} for {{answer}}.", (speech.subject_style,))


def _template(direction: str, operator: str) -> Template:
    sql = (
        f"SELECT CASE WHEN one.number {operator} other.number THEN one.subject ELSE other.subject END "
        "FROM facts AS one, facts AS other WHERE one.subject = $subject1 AND one.relation = $relation1 "
        "AND other.subject = $subject2 AND other.relation = $relation1"
    )
    word = partial(_word, direction=direction)
    return Template(f"comparison_{direction}", "choice", sql, word, options=("subject1", "subject2"))


TEMPLATES = {"low": _template("low", "<"), "high": _template("high", ">")}

FAMILY = Family(
    "comparison",
    needs="date or number that can be compared with another subject's",
    draws=(Draw(ordered_anchors, partial(ask_each_position, TEMPLATES), budget=0.3, turns=3),),
)
