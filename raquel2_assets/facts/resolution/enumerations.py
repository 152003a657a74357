"""Pass: which rows list more values of an open relation than were read from them.

A question on such a relation asks for all that one passage lists, so the passage must list nothing else.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.numbers import COUNTED_SAMPLE
from raquel2_assets.english.sentences import Span
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.resolution.fact import Fact

_GOES_ON_BEFORE = re.compile(r"(?:[,;&]|\b(?:and|or|as well as))(?: the| an?)?(?: \w+)?\s*[\"“'‘]?$")
_SEPARATOR = re.compile(r"[\"”'’]?[,;]?[\"”'’]? (?:(and|&) )?(?:the |an? )?[\"“'‘]?")
_GOES_ON_AFTER = re.compile(r"[\"”'’]?(?:[,;] (?:\S+ ){0,5}?| )(?:and|or|&|as well as|along with|among other)\b")
_OPENING = re.compile(r"\b(?:includ(?:e|es|ing)|like|such as|are|were|namely|of) $")
_LOOK_BACK = 40


def partly_read_rows(facts: list[Fact], rows: dict[int, Row], vocabulary: Vocabulary) -> Iterator[tuple[str, str, int]]:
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
