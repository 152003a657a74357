"""The first stage: whom each row is about, and each of its questions as a subject and a shape."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.lexicon import AUXILIARIES
from raquel2_assets.english.text import content_words
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.candidates import Rejection, Row, no_fact
from raquel2_assets.facts.questions.asked import read_asked
from raquel2_assets.facts.questions.shapes import direct, without_kind
from raquel2_assets.facts.questions.tidying import NoFactError, has_question_word, split_question, tidy_question
from raquel2_assets.facts.subjects.kinds import Kind, find_kinds
from raquel2_assets.facts.subjects.placement import FOLLOWING_ON, SourceQuestion, place_all, place_follow_up
from raquel2_assets.facts.subjects.slots import Placed
from raquel2_assets.facts.subjects.topics import Topics, find_topics, forms_of

# "Her number is 555 0100." answers a question that the row never asked.
_VOLUNTEERED = re.compile(r"(?<=[.!] )(?:His|Her|Their|Its) ((?:[a-z-]+ ){1,3})is (?=[+(\w.-]*[\d@])")

_TWO_QUESTION_WORDS = re.compile(r"\b(?:when|where|who|how) and (?:when|where|why|how)\b| and (?:when|where|why|how)\?")


@dataclass
class Subjects:
    topics: Topics
    questions: list[SourceQuestion] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    """Rows, or parts of one, that ask nothing which could be asked again."""


def find_subjects(rows: dict[int, Row], vocabulary: Vocabulary, with_questions: bool) -> Subjects:
    forms = {form for relation in vocabulary.relations.values() for form in forms_of(vocabulary.kind(relation.subject))}
    subjects = Subjects(find_topics(rows, forms or {"person", "given"}))
    if with_questions:
        subjects.questions = _source_questions(rows, subjects.topics, subjects.rejected)
        subjects.kinds = find_kinds(subjects.questions)
        _correct_topics(subjects)
    return subjects


def _source_questions(rows: dict[int, Row], topics: Topics, rejected: list[Rejection]) -> list[SourceQuestion]:
    asking: list[tuple[Row, list[str]]] = []
    for row in rows.values():
        try:
            if not row.usable:
                raise NoFactError("the row is flagged as not usable on its own")
            volunteered = [f"What is their {noun.strip()}?" for noun in _VOLUNTEERED.findall(row.answer)]
            asking.append((row, split_question(tidy_question(row.question)) + volunteered))
        except NoFactError as error:
            rejected.append(no_fact(row, str(error)))
    placed: list[tuple[Row, str, Placed, bool]] = []
    for (row, parts), first in zip(asking, place_all([(row, parts[0]) for row, parts in asking], topics), strict=True):
        if first is None:
            rejected.append(no_fact(row, "the question names no subject"))
            continue
        placed.append((row, parts[0], first, len(parts) == 1))
        for part in parts[1:]:
            if found := place_follow_up(part, first):
                text = part if found.shape.startswith(FOLLOWING_ON) else found.shape.replace(SLOT, found.subject)
                placed.append((row, text, found, False))
            else:
                rejected.append(no_fact(row, "a part of the question cannot stand alone"))

    asked_of: dict[str, set[str]] = defaultdict(set)
    for _, _, found, _ in placed:
        asked_of[found.shape].add(found.subject)
    uses = Counter(subject for names in asked_of.values() if len(names) > 1 for subject in names)
    questions = []
    for row, text, found, alone in placed:
        repeated = len(asked_of[found.shape]) > 1
        shape, kind = without_kind(found.shape) if repeated or uses[found.subject] > 1 else (found.shape, None)
        shape = direct(shape, repeated)
        if shape.endswith("?") and not has_question_word(shape) and AUXILIARIES.intersection(shape.split()):
            rejected.append(no_fact(row, "the question does not say what it asks for"))
        elif _TWO_QUESTION_WORDS.search(shape):
            rejected.append(no_fact(row, "the question asks several things, and cannot be split"))
        else:
            asked = read_asked(text if shape.startswith(FOLLOWING_ON) else shape)
            questions.append(SourceQuestion(row, text, found, shape, kind, asked, alone))
    return questions


def _correct_topics(subjects: Subjects) -> None:
    """A topic is taken for a person's plain name. Questions can show that it is a thing, or part of a longer name."""
    topics = subjects.topics
    for kind in subjects.kinds:
        for question in kind.questions:
            topic, whole = topics.of_row.get(question.row.qa_index), question.placed.subject
            if not topic or not content_words(topic) <= content_words(whole):
                continue
            part = re.escape(topic)
            is_cut = re.fullmatch(rf"[A-Z].*(?: of| the| &|,) {part}|{part}(?: of| the| &|,) .+", whole)
            if is_cut and not topics.forms[topic].startswith("given"):
                topics.of_row[question.row.qa_index] = whole
                topics.forms.setdefault(whole, topics.forms[topic])
            if kind.impersonal:
                topics.take_as_thing(topics.of_row[question.row.qa_index])
