"""Reading each row with the relations' cues."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Claim, Reading, Row
from raquel2_assets.facts.rules.owners import Scene
from raquel2_assets.facts.rules.plans import Plan, make_plan
from raquel2_assets.facts.rules.row_reader import Finding, RowReader
from raquel2_assets.facts.rules.sentences import TITLE, split_sentences
from raquel2_assets.facts.rules.settling import lower_common_nouns, settle
from raquel2_assets.facts.rules.subjects import Subjects, find_subjects
from raquel2_assets.progress import track

MAX_FIELD_CHARACTERS = 20_000
"""Only this much of a question or an answer is read."""


def read_with_rules(rows: dict[int, Row], vocabulary: Vocabulary) -> Reading:
    plans = [make_plan(name, vocabulary) for name, relation in vocabulary.relations.items() if not relation.discovered]
    if not plans:
        return Reading()
    subjects = find_subjects(rows, {form for plan in plans for form in plan.subject_forms})
    found: dict[str, list[Claim]] = defaultdict(list)
    cued_rows: Counter[tuple[str, str]] = Counter()
    for row in track(rows.values(), "Reading rows", len(rows)):
        for basis, finding in _read_row(row, plans, subjects, cued_rows) if row.usable else ():
            found[basis].append(
                Claim(finding.subject or "", finding.relation, finding.value, row.qa_index, finding.span)
            )

    reading = settle(found, cued_rows, rows, vocabulary)
    lower_common_nouns(reading.claims, {plan.name for plan in plans if plan.shape == "phrase"}, rows, subjects.of_row)
    with_facts = {claim.subject for claim in reading.claims}
    reading.about = [(qa_index, subject) for qa_index, subject in subjects.of_row.items() if subject in with_facts]
    return reading


def _heads(title: str, plans: list[Plan]) -> Iterator[str]:
    parts = title.split()
    return (head.lower() for plan in plans for head in plan.relation.cues.heads if head in parts)


def _read_row(
    row: Row, plans: list[Plan], subjects: Subjects, cued_rows: Counter[tuple[str, str]]
) -> Iterator[tuple[str, Finding]]:
    """Each finding with its basis. `cued_rows` counts each subject's rows that speak of a relation."""
    question = split_sentences(row.question[:MAX_FIELD_CHARACTERS], "question")
    answer = split_sentences(row.answer[:MAX_FIELD_CHARACTERS], "answer")
    scene = Scene(subjects.of_row.get(row.qa_index), question, answer)
    subjects.mark([*question, *answer], scene.topic)
    present = {id(sentence): set(sentence.words) for sentence in (*question, *answer)}
    words = set().union(*present.values())
    if TITLE in words:  # A cue word may end a quoted name: "Lantern Prize".
        for s in (*question, *answer):
            words.update(
                word for at in range(len(s.words)) if s.words[at] == TITLE for word in _heads(s.text(at, at + 1), plans)
            )
    for plan in plans:
        cued = not plan.triggers or not plan.triggers.isdisjoint(words)
        if cued and scene.topic and plan.hints.has_bare:
            cued_rows[scene.topic, plan.name] += 1
        if not (cued or not plan.hints.keywords.isdisjoint(words) or (plan.hints.has_bare and TITLE in words)):
            continue
        findings = RowReader(scene, plan, subjects.forms, present, cued).read()
        # What one sentence disowns, another does not restore by merely naming it.
        refused = {
            finding.value for finding in findings if finding.basis == "refused" and finding.span.field == "answer"
        }
        for finding in findings:
            if finding.basis == "bare" and finding.value not in refused:
                yield "bare" if cued else "uncued", finding
            elif finding.basis not in ("refused", "bare"):
                yield finding.basis, finding
