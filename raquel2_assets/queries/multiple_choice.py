"""Questions on a multiple-choice row, in its own words and with its own wrong choices as distractors.

They join the choice, lookup and boolean families.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from string import ascii_uppercase

import polars as pl

from raquel2_assets.english.text import content_words
from raquel2_assets.facts.candidates import CORRECT_CHOICE
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.distractors import BOUND
from raquel2_assets.queries.families import boolean, lookup
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge
from raquel2_assets.sources.choice_rows import ChoiceRow, choice_rows

_LABELS = {"bracket": "{})", "brackets": "({})", "stop": "{}.", "colon": "{}:"}
_PICK = (
    "Choose the best answer.",
    "Pick one option.",
    "Answer with the letter or the text of one option.",
    "Select the best option.",
    "Give the best of these choices.",
    "Reply with one of the options.",
    "Choose one of these.",
)
_RECALL = (
    "Answer briefly.",
    "Give only the answer.",
    "Keep your answer short.",
    "Answer from memory.",
    "Answer in a few words.",
)
_ROUGH_FIGURE = re.compile(r"\d(?: ?%|\.\d| ?[-–] ?\d| to \d)")
_SENTENCE = "The answer is: {answer}"


def _wording(endings: Sequence[str], values: int, sentence: str = _SENTENCE, denial: str | None = None) -> Wording:
    """The question, a choice and an instruction each have a line, so a stem or a whole sentence needs no rewording."""
    styles = dict.fromkeys(("subject1", *(f"value{place + 1}" for place in range(values))), "plain")
    return Wording([f"{{subject1}}\n{ending}" for ending in endings], sentence, denial=denial, styles=styles)


@cache
def _choice_template(size: int, labels: str) -> Template:
    options = tuple(f"value{place + 1}" for place in range(size))
    lines = "".join(f"{_LABELS[labels].format(ascii_uppercase[at])} {{{name}}}\n" for at, name in enumerate(options))
    sql = f"{lookup.LOOKUP.sql} AND value IN ({', '.join(f'${name}' for name in options)})"
    wording = _wording([lines + instruction for instruction in _PICK], size)
    return Template(f"multiple_choice_{size}_{labels}", "choice", sql, lambda _: wording, options, order_matters=True)


def _word_boolean(speech: Speech, negated: bool) -> Wording:
    true, correct, right = ("false", "incorrect", "wrong") if negated else ("true", "correct", "right")
    endings = [
        f"Proposed answer: {{value1}}\nIs the proposed answer {correct}?",
        f"Suggested answer: {{value1}}\nIs that answer {right}?",
        f"A student answers: {{value1}}\nIs the student {right}?",
        f"Someone answers: {{value1}}\nWould it be {correct} to give that answer?",
        f"I would say: {{value1}}\nAm I {right}?",
        f"Answer: {{value1}}\nIs it {true} that this is the answer? Say Yes or No.",
    ]
    yes, no = ("wrong", "right") if negated else ("right", "wrong")
    return _wording(endings, 1, f"Yes, that answer is {yes}.", f"No, that answer is {no}.")


_LOOKUP = replace(lookup.LOOKUP, name="lookup_without_choices", word=lambda _: _wording(_RECALL, 0))
_BOOLEANS = [
    replace(template, name=f"{template.name}_of_choice", word=partial(_word_boolean, negated=negated))
    for template, negated in zip(boolean.TEMPLATES, (False, True), strict=True)
]


def with_choice_draws(families: Sequence[Family], qa: pl.DataFrame) -> Sequence[Family]:
    if not (rows := choice_rows(qa)):
        return families
    sampler = _ChoiceSampler(rows)
    draws = {
        "choice": [Draw(sampler.position_groups, sampler.ask_with_choices, budget=None)],
        "lookup": [Draw(partial(sampler.standalone, must_be_open=True), sampler.ask_open, budget=None)],
        "boolean": [Draw(partial(sampler.standalone, must_be_open=False), sampler.ask_yes_no, 1.0, max_share=0.3)],
    }
    return [replace(family, draws=(*family.draws, *draws.get(family.name, ()))) for family in families]


@dataclass
class _ChoiceSampler:
    rows: dict[int, ChoiceRow]

    def _facts(self, knowledge: Knowledge) -> Iterator[Fact]:
        for fact in knowledge.facts:
            if fact.relation == CORRECT_CHOICE and not fact.exclusion_reason and self._rows_of(fact):
                yield fact

    def _rows_of(self, fact: Fact) -> list[ChoiceRow]:
        """Those that give it as their answer come first. The others state it, as a search or a correction found."""
        rows = [self.rows[qa_index] for qa_index in fact.rows if qa_index in self.rows]
        return [row for row in rows if row.answer == fact.value] or rows

    def _distractors(self, fact: Fact) -> list[str]:
        return [wrong for wrong in self._rows_of(fact)[0].distractors if wrong != fact.value]

    def position_groups(self, knowledge: Knowledge) -> Iterator[Facts]:
        """As many facts of one class and part as each has choices, so that each position is right once."""
        alike: dict[tuple[int, bool, str], list[Fact]] = defaultdict(list)
        for fact in sorted(self._facts(knowledge), key=lambda fact: fact.sort_key):
            alike[len(self._distractors(fact)) + 1, fact.forgotten, fact.part].append(fact)
        for (size, _, _), facts in alike.items():
            if size > 1:
                yield from (tuple(facts[start : start + size]) for start in range(0, len(facts), size))

    def ask_with_choices(self, knowledge: Knowledge, group: Facts, dice: Dice) -> list[Question]:
        """Where a group is short of facts, the others are asked again at the positions left."""
        size, live = len(self._distractors(group[0])) + 1, [fact for fact in group if not fact.is_tombstone]
        questions = []
        for at, position in enumerate(dice.shuffled(range(size)) if live else ()):
            fact = group[at] if at < len(group) and not group[at].is_tombstone else live[at % len(live)]
            own = Dice(fact.sort_key)
            template, wrong = _choice_template(size, own.pick(list(_LABELS))), own.shuffled(self._distractors(fact))
            values = dict(zip(template.options, [*wrong[:position], fact.value, *wrong[position:]], strict=True))
            questions.append(template.ask((fact,), wrong, subject1=fact.subject, relation1=fact.relation, **values))
        return questions

    def standalone(self, knowledge: Knowledge, must_be_open: bool) -> Iterator[Facts]:
        for fact in self._facts(knowledge):
            row = self._rows_of(fact)[0]
            if knowledge.pair_of(fact) == (fact,) and (row.is_open if must_be_open else row.stands_alone):
                yield (fact,)

    def ask_open(self, knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
        (fact,) = anchor
        return [_LOOKUP.ask(anchor, sorted(self._distractors(fact)), subject1=fact.subject, relation1=fact.relation)]

    def ask_yes_no(self, knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
        (fact,) = anchor
        if not (usable := [wrong for wrong in self._distractors(fact) if _is_plainly_wrong(wrong, fact.value)]):
            return []
        wrong, pair = dice.pick(usable), {"subject1": fact.subject, "relation1": fact.relation}
        return [
            template.ask(anchor, false_values, value1=value, **pair)
            for template in _BOOLEANS
            for value, false_values in ((fact.value, []), (wrong, [wrong]))
        ]


def _is_plainly_wrong(wrong: str, answer: str) -> bool:
    """A part of the answer, a looser bound or a nearby figure is wrong only beside the better choice."""
    one, other = content_words(wrong), content_words(answer)
    return not (one <= other or other <= one or BOUND.search(wrong) or _ROUGH_FIGURE.search(wrong))
