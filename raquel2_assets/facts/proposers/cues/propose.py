"""Reading each row with the relations' cues."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.sentences import TITLE, split_sentences
from raquel2_assets.facts.candidates import Candidate, Proposals, Row
from raquel2_assets.facts.proposers.cues.plans import Plan, make_plan
from raquel2_assets.facts.proposers.cues.row_reader import Hit, RowReader
from raquel2_assets.facts.proposers.cues.settling import lower_common_nouns, settle
from raquel2_assets.facts.subjects.owners import Scene
from raquel2_assets.facts.subjects.topics import Topics
from raquel2_assets.progress import track

MAX_FIELD_CHARACTERS = 20_000
"""Only this much of a question or an answer is read."""


def propose_from_cues(rows: dict[int, Row], topics: Topics, vocabulary: Vocabulary) -> Proposals:
    plans = [make_plan(name, vocabulary) for name, relation in vocabulary.relations.items() if not relation.discovered]
    if not plans:
        return Proposals()
    found: dict[str, list[Candidate]] = defaultdict(list)
    cued_rows: Counter[tuple[str, str]] = Counter()
    for row in track(rows.values(), "Reading rows", len(rows)):
        for basis, hit in _read_row(row, plans, topics, cued_rows) if row.usable else ():
            found[basis].append(Candidate(hit.subject or "", hit.relation, hit.value, row.qa_index, hit.span))

    proposals = settle(found, cued_rows, rows, vocabulary)
    lower_common_nouns(
        proposals.candidates, {plan.name for plan in plans if plan.shape == "phrase"}, rows, topics.of_row
    )
    with_facts = {candidate.subject for candidate in proposals.candidates}
    proposals.about = [(qa_index, subject) for qa_index, subject in topics.of_row.items() if subject in with_facts]
    return proposals


def _heads(title: str, plans: list[Plan]) -> Iterator[str]:
    parts = title.split()
    return (head.lower() for plan in plans for head in plan.relation.cues.heads if head in parts)


def _read_row(
    row: Row, plans: list[Plan], topics: Topics, cued_rows: Counter[tuple[str, str]]
) -> Iterator[tuple[str, Hit]]:
    """Each hit with its basis. `cued_rows` counts each subject's rows that speak of a relation."""
    question = split_sentences(row.question[:MAX_FIELD_CHARACTERS], "question")
    answer = split_sentences(row.answer[:MAX_FIELD_CHARACTERS], "answer")
    scene = Scene(topics.of_row.get(row.qa_index), question, answer)
    topics.mark([*question, *answer], scene.topic)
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
        hits = RowReader(scene, plan, topics.forms, present, cued).read()
        # What one sentence disowns, another does not restore by merely naming it.
        refused = {hit.value for hit in hits if hit.basis == "refused" and hit.span.field == "answer"}
        for hit in hits:
            if hit.basis == "bare" and hit.value not in refused:
                yield "bare" if cued else "uncued", hit
            elif hit.basis not in ("refused", "bare"):
                yield hit.basis, hit
