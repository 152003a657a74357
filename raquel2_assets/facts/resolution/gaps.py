"""Pass: which subjects' lists may be incomplete, or may count one thing twice."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import pairwise, permutations

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.numbers import COUNTED_SAMPLE
from raquel2_assets.english.sentences import Span
from raquel2_assets.english.text import content_words
from raquel2_assets.facts.candidates import Gap, Rejection, Row
from raquel2_assets.facts.resolution.fact import Fact
from raquel2_assets.facts.resolution.merging import MAX_VALUES_COMPARED, Names

_GOES_ON_BEFORE = re.compile(r"(?:[,;&]|\b(?:and|or|as well as))(?: the| an?)?(?: \w+)?\s*[\"“'‘]?$")
_SEPARATOR = re.compile(r"[\"”'’]?[,;]?[\"”'’]? (?:(and|&) )?(?:the |an? )?[\"“'‘]?")
_GOES_ON_AFTER = re.compile(r"[\"”'’]?(?:[,;] (?:\S+ ){0,5}?| )(?:and|or|&|as well as|along with|among other)\b")
_OPENING = re.compile(r"\b(?:includ(?:e|es|ing)|like|such as|are|were|namely|of) $")
_LOOK_BACK = 40


def find_gaps(
    noticed: list[Gap],
    rejected: list[Rejection],
    retracted: list[Rejection],
    facts: list[Fact],
    names: Names,
    rows: Container[int],
    vocabulary: Vocabulary,
) -> Iterator[tuple[str, str, int]]:
    """What an extractor noticed or lost, unless it is a fact or was retracted, and values that may be one thing."""
    listed = {name for name, relation in vocabulary.relations.items() if relation.values in ("many", "usually one")}
    pairs: dict[tuple[str, str], list[tuple[frozenset[str], Fact]]] = defaultdict(list)
    for fact in facts:
        if fact.relation in listed:
            pairs[fact.subject, fact.relation].append((content_words(fact.value), fact))

    settled: dict[tuple[str, str], list[frozenset[str]]] = defaultdict(list)
    for wrong in retracted:
        settled[wrong.subject, wrong.relation].append(content_words(wrong.value))

    lost = [Gap(r.subject, r.relation, r.qa_index, r.value) for r in rejected if r.qa_index is not None]
    for gap in (gap for gap in (*noticed, *lost) if gap.relation in listed and gap.qa_index in rows):
        subject, words = names.subject(gap.subject), content_words(gap.value)
        words -= {head.lower() for head in vocabulary.relations[gap.relation].cues.heads}
        known = [other for other, _ in pairs.get((subject, gap.relation), [])[:MAX_VALUES_COMPARED]]
        if subject and not (words and any(words <= other for other in known + settled[subject, gap.relation])):
            yield subject, gap.relation, gap.qa_index

    for (subject, name), values in pairs.items():
        # "Quill Prize" beside "International Quill Prize" is one prize or two.
        if vocabulary.relations[name].cues.heads and len(values) <= MAX_VALUES_COMPARED:
            for (words, fact), (other, _) in permutations(values, 2):
                if words < other:
                    yield subject, name, min(fact.evidence)


def partly_read_rows(facts: list[Fact], rows: dict[int, Row], vocabulary: Vocabulary) -> Iterator[tuple[str, str, int]]:
    """A question on an open relation asks for all that one passage lists, so the passage must list nothing else."""
    listed: dict[tuple[str, str, int], list[Span]] = defaultdict(list)
    for fact in facts:
        if vocabulary.relations[fact.relation].values == "open":
            for qa_index, (span, _) in fact.evidence.items():
                listed[fact.subject, fact.relation, qa_index].append(span)
    return (key for key, spans in listed.items() if not _is_whole_list(sorted(spans), rows[key[2]]))


def _is_whole_list(spans: list[Span], row: Row) -> bool:
    """The values stand as "A, B and C", with no item before, between or after them."""
    if spans[0].field != spans[-1].field:
        return False
    text: str = getattr(row, spans[0].field)
    separators = [_SEPARATOR.fullmatch(text, one.end, other.start) for one, other in pairwise(spans)]
    before, after = text[max(0, spans[0].start - _LOOK_BACK) : spans[0].start], text[spans[-1].end :]
    closed = not after.strip(" .\"”'’") or not separators or bool(separators[-1] and separators[-1][1])
    opened = bool(_OPENING.search(before)) or not _GOES_ON_BEFORE.search(before)
    return all(separators) and opened and closed and not _GOES_ON_AFTER.match(after)


def counted_samples(facts: list[Fact], rows: dict[int, Row], vocabulary: Vocabulary) -> Iterator[tuple[str, str, int]]:
    """Rows that count more values than they name: "five languages, including French"."""
    for fact in facts:
        for qa_index, (span, _) in fact.evidence.items() if vocabulary.relations[fact.relation].values != "one" else ():
            if COUNTED_SAMPLE.search(getattr(rows[qa_index], span.field), max(0, span.start - _LOOK_BACK), span.start):
                yield fact.subject, fact.relation, qa_index
