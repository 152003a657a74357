"""Each question's value, by the cheapest means that is sure of it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from raquel2_assets.facts.candidates import Rejection, no_fact
from raquel2_assets.facts.proposers.answers.certain import answers_are_bare, bare_answer, certain_answer
from raquel2_assets.facts.proposers.answers.context import Context
from raquel2_assets.facts.proposers.answers.frames import MIN_AGREEING, Frames
from raquel2_assets.facts.proposers.answers.lists import listed_answer
from raquel2_assets.facts.proposers.answers.widening import NOT_WANTED, TYPES_WANTED, settle_span
from raquel2_assets.facts.questions.tidying import PATTERNS, NoFactError
from raquel2_assets.facts.relations.statements import Answer, Found, Statement
from raquel2_assets.facts.subjects.placement import SourceQuestion
from raquel2_assets.llm.reader import Pair, Reader
from raquel2_assets.llm.span_model import Prediction
from raquel2_assets.progress import track

UNREAD = "the rules are not sure of the value, and no reader was used"
_NO_ANSWER = "the reader finds no answer in the text"
_MAX_EXPLANATION_CHARACTERS = 200
_MIN_MARGIN = 0.0
"""Below it, the reader itself prefers "no answer"."""
_CONCESSION = re.compile(r"\b(?:though|although|except|whereas|unlike)\b|,[\"”] which\b")
_TWO_THINGS = re.compile(
    r"Wh\w+ (?:is|are|was|were) the (?!.*\bbetween\b)[a-z ,-]+ and the [a-z]"
    r"|.*, including the [a-z ]+ and |Where (?:does|did) .* (?:live|reside) and [a-z]"
)
_MIN_MASS = 0.5
_MIN_PROBABILITY = 0.1
"""For a span after its first choice."""


@dataclass
class Answers:
    statements: list[Statement] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    frames: Frames = field(default_factory=Frames)
    usually_bare: bool = False

    def add(self, question: SourceQuestion, answer: Answer) -> None:
        self.statements.append(Statement.of(question, answer))
        if answer.method in ("form", "reader"):
            self.frames.learn(question, answer)


def propose_answers(questions: list[SourceQuestion], reader: Reader | None) -> Answers:
    """In rounds of growing size for each shape of question, so that early rows can settle the frames of later ones."""
    answers, waiting = Answers(usually_bare=answers_are_bare([q.row.answer for q in questions])), defaultdict(list)
    for question in questions:
        waiting[question.shape].append(question)
    done, size = 0, 2 * MIN_AGREEING
    while batch := [question for own in waiting.values() for question in own[done : done + size]]:
        unsure = [context for q in track(batch, "Reading answers", len(batch)) if (context := _try_rules(q, answers))]
        predictions = reader.read(list(map(_pair, unsure))) if reader else {}
        for context in unsure:
            try:
                if _pair(context) not in predictions:
                    raise NoFactError(UNREAD)
                answers.add(context.question, _from_reader(context, predictions[_pair(context)]))
            except NoFactError as error:
                answers.rejected.append(no_fact(context.question.row, str(error)))
        done, size = done + size, size * 2
    _drop_shared_spans(answers)
    answers.statements.sort(key=lambda statement: (statement.row.qa_index, statement.found))
    return answers


def _try_rules(question: SourceQuestion, answers: Answers) -> Context | None:
    """The context, where only the reader can tell."""
    if answer := answers.frames.match(question):
        answers.add(question, answer)
        return None
    try:
        context = Context(question)
        if not (answer := bare_answer(context, answers.usually_bare)):
            _screen(context)
            answer = listed_answer(context) or certain_answer(context)
    except NoFactError as error:
        answers.rejected.append(no_fact(question.row, str(error)))
        return None
    if answer:
        answers.add(question, answer)
    return None if answer else context


def _screen(context: Context) -> None:
    """The reader finds a span in any text, so what cannot have a value is not put to it."""
    asked, subject = context.asked, context.question.placed.subject
    if asked.is_vague or (context.wants_explanation and len(context.text) > _MAX_EXPLANATION_CHARACTERS):
        raise NoFactError("the question asks for an explanation")
    if _TWO_THINGS.match(context.question.text):
        raise NoFactError("the question asks several things, and cannot be split")
    if not asked.concepts and (not context.is_brief or asked.want == "person"):
        raise NoFactError("the question asks for a description")
    first = context.within(*context.sentences[0])
    is_pointed = asked.head or len(context.text) < _MAX_EXPLANATION_CHARACTERS
    restated = is_pointed and context.echo(first) == 1 and context.names_subject(first)
    is_general = (subject.islower() and not restated) or PATTERNS["advice"].search(context.question.text)
    if is_general and not context.is_brief:
        raise NoFactError("the answer is general prose, on no named subject")
    has_former_value = PATTERNS["superseded"].search(context.text, context.start, context.sentences[0][1])
    if has_former_value and not re.search(r"\b(?:was|were|did|currently|now)\b", context.question.shape):
        raise NoFactError("the answer gives a former value beside the present one")


def _pair(context: Context) -> Pair:
    return context.question.text, context.text[context.start : context.end]


def _from_reader(context: Context, prediction: Prediction) -> Answer:
    if not prediction.spans:
        raise NoFactError(_NO_ANSWER)
    first_error = None
    # A later span may have the type that the first lacks. Where any type would do, there is no second try.
    for span in prediction.spans[: None if context.asked.want in TYPES_WANTED else 1]:
        if first_error and span.probability < _MIN_PROBABILITY:
            break
        try:
            answer = settle_span(context, Found(context.start + span.start, context.start + span.end), "reader")
            _require_on_point(context, answer)
            # One sentence that is given as the answer holds one, however unlike the question it is worded.
            is_likely = context.is_brief and context.question.alone and _mass(context, prediction, answer) >= _MIN_MASS
            if prediction.margin < _MIN_MARGIN and not (is_likely or _is_only_choice(context, answer)):
                raise NoFactError(_NO_ANSWER)
            return answer
        except NoFactError as error:
            first_error = first_error or error
    raise first_error or NoFactError(NOT_WANTED)


def _mass(context: Context, prediction: Prediction, answer: Answer) -> float:
    """The probability of all the spans that touch the value."""
    start, end = (position - context.start for position in answer.found)
    return sum(span.probability for span in prediction.spans if span.start < end and start < span.end)


def _is_only_choice(context: Context, answer: Answer) -> bool:
    """The reader was trained to doubt. It is overruled where a sentence restates the question around one new name."""
    start, end = context.sentence_at(answer.found.start)
    own = [entity for entity in context.entities if answer.found.start <= entity.start < answer.found.end]
    rivals = [other for other in context.entities if start <= other.start < end and own and other.type == own[0].type]
    restates = context.echo(context.within(start, end)) >= 0.75 and start == context.start
    return bool(own) and rivals == own and (restates or own[0].type == "identifier")


def _require_on_point(context: Context, answer: Answer) -> None:
    """The value must be no aside, and in a long answer its sentence must take up the question."""
    sentence = context.within(*context.sentence_at(answer.found.start))
    if not context.question.alone:
        return
    if (aside := _CONCESSION.search(context.text, sentence[0].start, answer.found.start)) and any(
        sentence[0].start <= entity.start < aside.start() for entity in context.entities
    ):
        raise NoFactError("the value stands in an aside")
    if context.is_brief:
        return
    is_first = sentence[0].start == context.start
    if not (context.echo(sentence) >= 0.5 or (is_first and (context.refers_to_subject(sentence) or len(sentence) < 9))):
        raise NoFactError("the value's sentence does not take up the question")


def _drop_shared_spans(answers: Answers) -> None:
    """Two parts of a question with one value ask the same thing twice, or one of them has it wrongly."""
    by_span: dict[tuple[int, Found], list[Statement]] = defaultdict(list)
    for statement in answers.statements:
        by_span[statement.row.qa_index, statement.found].append(statement)
    answers.statements = []
    for parts in by_span.values():
        if len(parts) == 1 or (len({part.asked.want for part in parts}) == 1 and len(Context(parts[0]).entities) == 1):
            answers.statements.append(min(parts, key=lambda part: len(part.shape)))
        else:
            answers.rejected.append(no_fact(parts[0].row, "two parts of the question got the same value"))
