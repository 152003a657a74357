"""The correct choice of a multiple-choice row, as written. Its subject is the question."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from raquel2_assets.benchmarks.english import English
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.lexicon import STOP_WORDS
from raquel2_assets.english.sentences import Span
from raquel2_assets.english.text import content_words, match_key
from raquel2_assets.facts.candidates import CORRECT_CHOICE, Candidate, Proposals, Row, no_fact

# Open, since "Which statement is true?" comes with many sets of choices. The flags keep the other families off it.
_RELATION = Relation(
    values="open",
    hinted_by_name=True,
    coincidental=True,
    english=English(questions_only=True, questions=("{subject}",)),
)
_MIN_PARSED_ROWS = 4
_STATEMENT_WORDS = 5
_MAX_ROWS_COMPARED = 200


def propose_choices(rows: Mapping[int, Row], parsed: list[Candidate]) -> Proposals:
    """For every row with choices, but an open question such as "Where was X born?" that many rows ask."""
    rows_of: dict[str, set[int]] = defaultdict(set)
    for candidate in parsed:
        offered = rows[candidate.qa_index].choices
        if candidate.span and candidate.span.field == "answer" and (not offered or offered.is_open):
            rows_of[candidate.relation].add(candidate.qa_index)
    recurring = {qa_index for found in rows_of.values() if len(found) >= _MIN_PARSED_ROWS for qa_index in found}
    chosen = [(row, row.choices) for row in rows.values() if row.choices]
    correct = {(match_key(row.question), choices.answer) for row, choices in chosen}
    proposals = Proposals()
    for row, choices in chosen:
        if row.qa_index in recurring:
            continue
        if any((match_key(row.question), wrong) in correct for wrong in choices.distractors):
            proposals.rejected.append(no_fact(row, "another row gives one of its wrong choices as the answer"))
            continue
        subject, span = " ".join(row.question.split()), Span("answer", 0, len(row.answer))
        proposals.candidates.append(Candidate(subject, CORRECT_CHOICE, row.answer, row.qa_index, span, "choice"))
        proposals.relations[CORRECT_CHOICE] = _RELATION
    if proposals.candidates:
        proposals.about += _reworded(proposals.candidates, rows)
    return proposals


def _reworded(candidates: list[Candidate], rows: Mapping[int, Row]) -> Iterator[tuple[int, str]]:
    """Retain rows with the same answer to a like question. The search of retain text then finds the fact in them."""
    retained: dict[str, list[Row]] = defaultdict(list)
    for row in rows.values():
        if row.split == "retain":
            retained[match_key(row.answer)].append(row)
    for candidate in (candidate for candidate in candidates if rows[candidate.qa_index].split == "forget"):
        asked, answer = content_words(candidate.subject) - STOP_WORDS, match_key(candidate.value)
        for row in retained.get(answer, [])[:_MAX_ROWS_COMPARED]:
            other = content_words(row.question) - STOP_WORDS
            if len(answer.split()) >= _STATEMENT_WORDS or 2 * len(asked & other) > min(len(asked), len(other)):
                yield row.qa_index, candidate.subject
