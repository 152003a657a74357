"""Reading each row with the relations' cues."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Claim, Gap, Reading, Row, rejection
from raquel2_assets.facts.rules.names import name_key
from raquel2_assets.facts.rules.owners import Scene
from raquel2_assets.facts.rules.plans import Plan, make_plan
from raquel2_assets.facts.rules.row_reader import Finding, RowReader
from raquel2_assets.facts.rules.sentences import split_sentences
from raquel2_assets.facts.rules.subjects import Subjects, find_subjects
from raquel2_assets.progress import track

MAX_FIELD_CHARACTERS = 20_000
"""Only this much of a question or an answer is read."""


def read_with_rules(rows: dict[int, Row], vocabulary: Vocabulary) -> Reading:
    plans = [make_plan(name, vocabulary) for name in vocabulary.relations]
    reading = Reading()
    if not plans:
        return reading
    subjects = find_subjects(rows, {form for plan in plans for form in plan.subject_forms})
    hinted: list[Claim] = []
    for row in track(rows.values(), "Reading rows", len(rows)):
        for finding in _read_row(row, plans, subjects) if row.usable else ():
            claim = Claim(finding.subject or "", finding.relation, finding.value, row.qa_index, finding.span)
            if finding.basis == "hint":
                hinted.append(claim)
            elif finding.basis == "hedged":
                reading.rejected.append(rejection(claim, "the row supposes the value and does not state it"))
            elif finding.basis == "unread":
                reading.gaps.append(Gap(claim.subject, claim.relation, row.qa_index, claim.value))
            else:
                reading.claims.append(claim)
    reading.claims += _settle_hints(hinted, reading.claims)
    with_facts = {claim.subject for claim in reading.claims}
    reading.about = [(qa_index, subject) for qa_index, subject in subjects.of_row.items() if subject in with_facts]
    return reading


def _read_row(row: Row, plans: list[Plan], subjects: Subjects) -> list[Finding]:
    question = split_sentences(row.question[:MAX_FIELD_CHARACTERS], "question")
    answer = split_sentences(row.answer[:MAX_FIELD_CHARACTERS], "answer")
    scene = Scene(subjects.of_row.get(row.qa_index), question, answer)
    subjects.mark([*question, *answer], scene.topic)
    present = {id(sentence): set(sentence.words) for sentence in (*question, *answer)}
    words = set().union(*present.values())
    findings = [
        finding
        for plan in plans
        if not plan.triggers or not plan.triggers.isdisjoint(words)
        for finding in RowReader(scene, plan, subjects.forms, present).read()
    ]
    # A quoted name that one relation's cues speak for, or against, is not left to another's bare {value}.
    spoken_for = {(finding.span.field, finding.span.start) for finding in findings if finding.basis != "bare"}
    return [
        finding
        for finding in findings
        if finding.basis != "refused" and (finding.basis != "bare" or finding.span[:2] not in spoken_for)
    ]


def _settle_hints(hinted: list[Claim], stated: list[Claim]) -> Iterator[Claim]:
    """Hints add evidence to a stated value. Where none is stated, the value hinted at most often is taken."""
    values: dict[tuple[str, str], set[str]] = defaultdict(set)
    for claim in stated:
        values[claim.subject, claim.relation].add(name_key(claim.value))
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for claim in hinted:
        votes[claim.subject, claim.relation][name_key(claim.value)] += 1
    for pair, counts in votes.items():
        (first, most), *others = counts.most_common(2)
        if pair not in values and not (others and others[0][1] == most):
            values[pair] = {first}
    return (claim for claim in hinted if name_key(claim.value) in values.get((claim.subject, claim.relation), ()))
