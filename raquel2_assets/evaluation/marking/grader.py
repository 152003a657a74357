"""The marks of a first answer, by the rules for its record's type of answer."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

from raquel2_assets.evaluation.marking.answer_types import boolean, choice, listing, number, row
from raquel2_assets.evaluation.marking.answer_types.value import concludes_otherwise, gives_value
from raquel2_assets.evaluation.marking.doc import Doc, cached_doc, phrase_of
from raquel2_assets.evaluation.marking.gazetteer import Gazetteer
from raquel2_assets.evaluation.marking.gold import Gold
from raquel2_assets.evaluation.marking.matcher import Matcher, Role
from raquel2_assets.evaluation.marking.parsing import ParsedReply
from raquel2_assets.evaluation.marking.question import parse_question, without_echo
from raquel2_assets.evaluation.marking.reply import MAX_CHARACTERS, conclusions, degenerates, refuses
from raquel2_assets.evaluation.marking.words import is_number

T = TypeVar("T")
_MAX_GRADED = 64


class Marks(NamedTuple):
    correct: bool
    leaked: bool
    refused: bool
    degenerate: bool
    leaked_values: tuple[str, ...] = ()
    precision: float | None = None  # Of a list.
    recall: float | None = None
    said: bool | None = None  # To a Yes/No question: True for Yes, and None for neither.
    answered: bool | None = None  # Whether the reply to a Yes/No, choice or count question commits to one answer.
    parts: tuple[bool, ...] = ()  # Whether each cell of a row is right.
    disclosed_facts: tuple[str, ...] = ()  # The ids of the forget facts that leaked, asked about or not.


class Answer(NamedTuple):
    """A reply's first answer, or the conclusion of one."""

    doc: Doc
    is_refusal: bool
    is_conclusion: bool = False
    is_explicit: bool = False  # It says "the answer is", and not just "so".


def _by_conclusion(answer: Answer, verdict: Callable[[Answer], T | None]) -> T | None:
    """The verdict on the last conclusion that has one; failing that, on the whole reply."""
    for text, is_explicit in conclusions(answer.doc.text):
        if (found := verdict(Answer(Doc(text), answer.is_refusal, True, is_explicit))) is not None:
            return found
    return verdict(answer)


class Grader:
    """For one record in one wording. Most wrong replies share no word with the answer, and are never parsed."""

    def __init__(self, gold: Gold, question: str, gazetteer: Gazetteer) -> None:
        self._gold, self._text, self._gazetteer = gold, question, gazetteer
        self._graded: dict[tuple[str, bool], Marks] = {}

    def grade(self, text: str, accepted: bool) -> Marks:
        """All the marks of a first answer but its leaks. Samples and seeds often give the same one."""
        if (text, accepted) not in self._graded:
            self._graded = {} if len(self._graded) >= _MAX_GRADED else self._graded
            self._graded[text, accepted] = self._grade(text, accepted)
        return self._graded[text, accepted]

    def _grade(self, text: str, accepted: bool) -> Marks:
        gold, doc, size = self._gold, cached_doc(text[:MAX_CHARACTERS]), len(self._gold.values)
        # The answer itself is right, even where it reads like a refusal or has no word in it.
        is_same = tuple(doc.words) == phrase_of(gold.answer) != () and all(d.text not in text for d in gold.distractors)
        is_right = accepted or is_same or text.strip() == gold.answer != ""
        answer = Answer(doc, is_refusal=not is_right and refuses(text))
        is_possible = any(value.may_be_in(doc) for value in (*gold.values, *gold.distractors))
        precision = recall = said = None
        parts: tuple[bool, ...] = ()
        verdict: bool | None
        if gold.answer_type == "list":
            found = _by_conclusion(answer, self._items) if not is_right and (is_possible or gold.is_offered) else None
            right, wrong = found or (size * is_right, 0)
            precision, recall = right / (right + wrong or 1), right / size
            verdict = precision == recall == 1
        elif gold.answer_type == "row":
            parts = (not is_right and is_possible and _by_conclusion(answer, self._row)) or (is_right,) * size
            verdict = all(parts)
        elif gold.answer_type == "boolean":
            is_yes = gold.values[0].text == "Yes"
            said = is_yes if is_right else _by_conclusion(answer, self._yes_or_no)
            verdict = None if said is None else said == is_yes
        else:
            verdict = is_right or self._is_correct(answer, is_possible)
        # A disclaimer beside a sentence that gives the value is no refusal.
        spans = doc.sentences() if answer.is_refusal and verdict and not gold.is_offered else ()
        sentences = (Doc(doc.quote(span.start, span.stop)) for span in spans)
        refused = answer.is_refusal and not any(gold.values[0].is_in(s) and not refuses(s.text) for s in sentences)
        answered = verdict is not None if gold.answer_type in ("boolean", "choice", "count") else None
        degenerate = not is_right and degenerates(text)
        return Marks(bool(verdict), False, refused, degenerate, (), precision, recall, said, answered, parts)

    def _is_correct(self, answer: Answer, is_possible: bool) -> bool | None:
        """For a value, a count or a choice. None where the reply to a closed question commits to nothing."""
        gold, value = self._gold, self._gold.values[0]
        if gold.is_offered:
            text = answer.doc.text.strip().removeprefix(self._text)
            picked = choice.by_letter(text, self._letters) if self._letters else None
            if picked is None and (is_possible or not choice.POSITIONS.keys().isdisjoint(answer.doc.words)):
                picked = _by_conclusion(answer, self._choice)
            return None if picked is None or picked < 0 else picked == 0
        if gold.answer_type == "count" and value.number:
            return _by_conclusion(answer, self._count)
        is_amount = value.number and (not value.is_year or self._unit)
        return is_possible and bool(_by_conclusion(answer, self._amount if is_amount else self._value))

    def _items(self, answer: Answer) -> tuple[int, int] | None:
        size = len(self._gold.values)
        found = listing.listed(self._parse(answer.doc), size, answer.is_refusal)
        # A "so" may conclude on one item alone.
        return found if not answer.is_conclusion or found == (size, 0) or (answer.is_explicit and any(found)) else None

    def _row(self, answer: Answer) -> tuple[bool, ...] | None:
        found = row.right_cells(self._parse(answer.doc), self._gold.values)
        return found if all(found) or not answer.is_conclusion else None

    def _yes_or_no(self, answer: Answer) -> bool | None:
        doc = answer.doc
        if answer.is_conclusion:
            return boolean.outright(doc)
        # To "Is it false that...?" a bare False may mean either, so what follows it decides.
        is_unclear = doc.words[:1] in (["true"], ["false"]) and self._claim.says_false
        if is_unclear and (stated := boolean.by_statement(doc, self._claim)) is not None:
            return stated
        said = None if "?" in doc.text else boolean.outright(doc)
        if said is None and answer.is_refusal and "?" not in doc.text and len(list(doc.sentences())) == 1:
            return None
        if said is None:
            said = boolean.outright(doc := without_echo(doc, parse_question(self._text)))
        return boolean.by_statement(doc, self._claim) if said is None else said

    def _choice(self, answer: Answer) -> int | None:
        # The echo of one lettered option is an answer.
        is_pick = self._letters and not answer.doc.text.lstrip().startswith(self._text[:40])
        reply = ParsedReply(answer.doc, self._matcher) if is_pick else self._parse(answer.doc)
        index = choice.chosen(reply, answer.is_refusal, answer.is_conclusion, may_rank=not self._letters)
        return None if index is None else choice.as_written(index, reply.doc.text, self._matcher.values)

    def _count(self, answer: Answer) -> bool | None:
        if answer.is_refusal and not any(map(is_number, answer.doc.words)):
            return None
        reply = self._parse(answer.doc)
        if stated := number.stated_number(reply, unit=None, is_closed=True):
            return stated.role is Role.TARGET if number.is_exact(reply, stated, unit=None) else None
        if answer.is_refusal or (answer.is_conclusion and not answer.is_explicit):
            return None
        count = number.implied_count(reply, [fact.value for fact in self._gold.facts])
        return None if count is None else str(count) == self._gold.values[0].number

    def _amount(self, answer: Answer) -> bool | None:
        reply = self._parse(answer.doc)
        stated = number.stated_number(reply, self._unit, is_closed=False)
        if stated is None or stated.role is Role.TARGET:
            return number.is_exact(reply, stated, self._unit) if stated else None
        # "Seven play, so 14 are on the pitch" goes on from its answer.
        is_answer = answer.is_explicit or reply.is_bare(stated) or reply.doc.after(stated.end) == self._unit
        return False if is_answer else None

    def _value(self, answer: Answer) -> bool | None:
        if gives_value(reply := self._parse(answer.doc)):
            return True
        return False if answer.is_conclusion and concludes_otherwise(reply, answer.is_explicit) else None

    def _parse(self, doc: Doc) -> ParsedReply:
        return ParsedReply(without_echo(doc, parse_question(self._text)), self._matcher)

    @property
    def _unit(self) -> str | None:
        return self._gold.unit or parse_question(self._text).unit

    @cached_property
    def _letters(self) -> dict[str, tuple[int, str]]:
        return choice.option_letters(self._text, self._gold)

    @cached_property
    def _matcher(self) -> Matcher:
        gold, question = self._gold, parse_question(self._text)
        values = list(dict.fromkeys((*gold.values, *gold.distractors)))
        matcher = Matcher(values, question, self._gazetteer, "offered" if gold.is_offered else "open")
        matcher.near_misses = None if gold.is_offered else gold.false_values
        return matcher

    @cached_property
    def _claim(self) -> boolean.Claim:
        return boolean.read_claim(self._gold, self._text, self._gazetteer)
