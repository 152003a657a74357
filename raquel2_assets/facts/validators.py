"""What every candidate must pass, whichever proposer gave it. A validator returns a reason to refuse, or None."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.dates import date_readings, read_year
from raquel2_assets.english.entities import find_entities
from raquel2_assets.english.identifiers import STREET_ADDRESS
from raquel2_assets.english.lexicon import ASSOCIATES, HONORIFICS
from raquel2_assets.english.names import NameIndex
from raquel2_assets.english.negation import why_not_asserted
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.sentences import SUBJECT, Span, split_sentences, tokens_at
from raquel2_assets.english.text import content_words, match_key, words
from raquel2_assets.english.tokens import tokenize
from raquel2_assets.facts.candidates import CORRECT_CHOICE, VERBATIM_METHODS, Candidate, Rejection, Row, rejection
from raquel2_assets.facts.grounding import with_span
from raquel2_assets.facts.proposers.cues.aboutness import why_not_about
from raquel2_assets.facts.subjects.owners import Scene, credited_to_another
from raquel2_assets.facts.subjects.topics import Topics

_NEAR_A_FIGURE = re.compile(r"[\d@_]|\w\.\w")
_AFTER_ADDRESS = re.compile(rf"(?:{STREET_ADDRESS.pattern})\.?(?:, [A-Z][\w ]*)*, $")
_RANGE_BEFORE = re.compile(r"\b\d\d?(?: ?[-–] ?| to | and )$")
_LOOK_AROUND = 60


@dataclass
class Corpus:
    """What a validator may know beyond the candidate and its row."""

    rows: Mapping[int, Row]
    vocabulary: Vocabulary
    topics: Topics
    built_in: Mapping[str, str] = field(default_factory=dict)
    """Relations that the user did not choose for this corpus, each with its relation set."""

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(self.topics.by_key.values())

    def relation(self, candidate: Candidate) -> Relation:
        return self.vocabulary.relations[candidate.relation]


Validator = Callable[[Candidate, Row, Corpus], str | None]


def in_the_row(candidate: Candidate, row: Row, corpus: Corpus) -> str | None:
    if not (row.usable or (candidate.relation == CORRECT_CHOICE and row.choices)):
        return "the row is flagged as not usable on its own"
    if not (words(candidate.subject) and words(candidate.value)):
        return "the subject or the value is empty"
    return None if candidate.span else "the row does not contain the value"


def fits_its_type(candidate: Candidate, row: Row, corpus: Corpus) -> str | None:
    value, value_type = candidate.value, corpus.relation(candidate).type
    if value_type == "date" and not (date_readings(value) or read_year(value)):
        return "the value is not a whole date"
    if (value_type == "year" and not read_year(value)) or (value_type == "number" and not read_number(value)):
        return f"the value is not a {value_type}"
    return None


def says_something_new(candidate: Candidate, row: Row, corpus: Corpus) -> str | None:
    value, relation = candidate.value, corpus.relation(candidate)
    if value == candidate.subject:
        return "the value repeats the subject"
    # Such a relation is asked in its row's own words. A figure or a letter may stand there by chance.
    asked_again = relation.discovered and relation.english.questions and len(value) > 2 and not value[0].isdigit()
    question = row.question.replace(candidate.subject, "")
    if asked_again and re.search(rf"(?:^| ){re.escape(match_key(value))}s?(?: |$)", match_key(question)):
        return "the question holds its own answer"
    return None


def is_whole(candidate: Candidate, row: Row, corpus: Corpus) -> str | None:
    """No piece of an identifier or an address, and no year without its era."""
    side, start, end = _span(candidate)
    text, relation, window_start = getattr(row, side), corpus.relation(candidate), max(0, start - _LOOK_AROUND)
    if relation.cues.shape == "place" and _AFTER_ADDRESS.search(text, window_start, start):
        return "the value is part of a longer address"
    if relation.type == "date" and _RANGE_BEFORE.search(text, max(0, start - 8), start):
        return "the value is the end of a range of days"
    if not _NEAR_A_FIGURE.search(text, max(0, start - 6), end + 2):
        return None
    for low, high, entity_type in find_entities(text, tokenize(text, window_start, end + _LOOK_AROUND)):
        is_cut = low < end and start < high and (low < start or end < high)
        leaves_out = is_cut and any(map(str.isalnum, text[low:start] + text[end:high]))
        if leaves_out and entity_type in ("identifier", "address"):
            return f"the value is part of a longer {entity_type}"
        if is_cut and entity_type == "time" and "BC" in text[end:high]:
            return "the year lacks its era"
    return None


def about_the_relation(candidate: Candidate, row: Row, corpus: Corpus) -> str | None:
    if not (relation_set := corpus.built_in.get(candidate.relation)):
        return None
    return why_not_about(candidate, _span(candidate), row, corpus.relation(candidate), relation_set)


def about_the_subject(candidate: Candidate, row: Row, corpus: Corpus) -> str | None:
    span, relation, topic = _span(candidate), corpus.relation(candidate), corpus.topics.of_row.get(row.qa_index)
    own = content_words(candidate.subject) - HONORIFICS

    def is_own(name: str) -> bool:
        return content_words(name) <= own or own <= content_words(name)

    if topic and not is_own(topic) and match_key(candidate.subject) in corpus.topics.by_key:
        text = f"{row.question}\n{row.answer}"
        others = [mention for mention in corpus.names.mentions(text) if not is_own(mention.name)]
        for mention in reversed(others):
            text = text[: mention.start] + text[mention.end :]
        # A subject column may hold the key of the very subject that the row leaves unnamed.
        if (others or not row.subject or " " in row.subject) and own.isdisjoint(words(text)):
            return "the row is about someone else"
    text = getattr(row, span.field)
    before = text[max(0, span.start - 3 * _LOOK_AROUND) : span.start]
    names_another = any(not is_own(mention.name) for mention in corpus.names.mentions(before))
    if not (names_another or ASSOCIATES.intersection(words(before)) or (relation.type == "title" and " by " in text)):
        return None
    scene = Scene(topic, split_sentences(row.question, "question"), split_sentences(row.answer, "answer"))
    corpus.topics.mark([*scene.question, *scene.answer], topic)
    sentence, start, end = tokens_at(getattr(scene, span.field), span)
    if relation.type == "title":
        named_after = not own.isdisjoint(words(text[span.end : span.end + _LOOK_AROUND]))
        credited = credited_to_another(sentence, end) and not named_after
        return "the row credits the work to someone else" if credited and not relation.discovered else None
    if sentence.word(end) in relation.cues.relative or {"respectively", "both"}.intersection(sentence.words):
        return None
    owner = scene.owner(sentence, start, lambda name: True)
    asked = set(words(row.question)) if relation.discovered else set()
    if owner.relative and not owner.by_pronoun:
        named = asked.union(relation.cues.relative, relation.cues.words, candidate.relation.split("_"))
        is_theirs = relation.type != "person" or relation.cues.relative
        is_expected = owner.relative in named or "parents" in named | {owner.relative}
        if is_theirs and not is_expected and _acts(sentence.words[:start], owner.relative):
            return f"the row says it of the subject's {owner.relative}"
    elif owner.subject and not is_own(owner.subject) and not content_words(owner.subject) <= asked:
        speaker = next((sentence.subjects[at] for at in reversed(range(start)) if sentence.words[at] == SUBJECT), None)
        # What is no topic, as a book is not, has no token of its own.
        is_named = match_key(candidate.subject) not in corpus.topics.by_key and own <= set(words(before))
        if speaker == owner.subject and not (is_named or corpus.vocabulary.kind(relation.subject).titled):
            return f"the row says it of {owner.subject}"
    return None


def _acts(before: list[str], relative: str) -> bool:
    """Whether the relative is said to be or do something just before the value: "her brother Tom was born in"."""
    return relative in before[-6:] and not {"with", "by", "from", "to"}.intersection(
        before[: before.index(relative)][-3:]
    )


def is_asserted(candidate: Candidate, row: Row, corpus: Corpus) -> str | None:
    answers_it = corpus.relation(candidate).discovered or candidate.relation in corpus.built_in
    return why_not_asserted(row.question, row.answer, _span(candidate), answers_it)


VALIDATORS: tuple[Validator, ...] = (
    in_the_row,
    fits_its_type,
    says_something_new,
    about_the_relation,
    is_whole,
    about_the_subject,
    is_asserted,
)
_JUDGEMENTS = (says_something_new, is_whole, about_the_subject, is_asserted)
"""These can be mistaken, so a fact that a user gave is kept in spite of them, as doubtful. They judge
how prose was read, so they do not apply to a verbatim value."""


def validate(candidates: Iterable[Candidate], corpus: Corpus, rejected: list[Rejection]) -> list[Candidate]:
    """Those that pass, each with its span."""
    passed = []
    for given in candidates:
        row, relation = corpus.rows.get(given.qa_index), corpus.vocabulary.relations.get(given.relation)
        if row is None or relation is None:
            rejected.append(rejection(given, "the relation is not declared" if row else "the corpus has no such row"))
            continue
        candidate = with_span(given, relation.type, row)
        skipped = _JUDGEMENTS if candidate.method in VERBATIM_METHODS else ()
        reasons = ((check, check(candidate, row, corpus)) for check in VALIDATORS if check not in skipped)
        validator, reason = next((pair for pair in reasons if pair[1]), (None, None))
        if reason is None or (candidate.method == "file" and validator in _JUDGEMENTS):
            passed.append(candidate._replace(doubt=reason))
        else:
            rejected.append(rejection(candidate, reason))
    return passed


def _span(candidate: Candidate) -> Span:
    assert candidate.span, "`in_the_row` comes first"
    return candidate.span
