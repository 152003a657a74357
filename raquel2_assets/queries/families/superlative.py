"""Of Ana Ruiz, Li Wen, and Tomas Berg, who was born first?"""

from functools import partial

from raquel2_assets.phrasing.grammar import capitalised
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.family import Draw, Family, Template, Wording
from raquel2_assets.queries.partners import (
    ALL_THREE,
    ANY_OF_THREE,
    FACTS_OF_THREE,
    THREE_SUBJECTS,
    ask_each_position,
    ranked_anchors,
)


def _word(speech: Speech, direction: str) -> Wording:
    which, predicate = speech.which, speech.ordering(direction).superlative
    questions = [
        f"Of {ALL_THREE}, {which} {predicate}?",
        capitalised(f"{which} {predicate}: {ANY_OF_THREE}?"),
        f"Which of these three {predicate}: {ANY_OF_THREE}?",
        f"Consider {ALL_THREE}. Which of them {predicate}?",
        f"Among {ALL_THREE}, name the one {speech.that} {predicate}.",
    ]
    return Wording(questions, f"Of the three, {{answer}} {predicate}.", (speech.subject_style,))


def _template(direction: str, order: str) -> Template:
    sql = f"SELECT subject {FACTS_OF_THREE} QUALIFY count(*) OVER () = 3 ORDER BY number {order} LIMIT 1"
    return Template(f"superlative_{direction}", "choice", sql, partial(_word, direction=direction), THREE_SUBJECTS)


TEMPLATES = {"low": _template("low", "ASC"), "high": _template("high", "DESC")}

FAMILY = Family(
    "superlative",
    needs="date or number that can be ranked with two other subjects'",
    draws=(Draw(ranked_anchors, partial(ask_each_position, TEMPLATES), budget=0.2, turns=3),),
)
