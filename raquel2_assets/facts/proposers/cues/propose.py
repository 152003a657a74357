"""Read each row with the relations' cues, then decide the hits that depend on the rest of the corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.lexicon import word_set
from raquel2_assets.english.names import name_key
from raquel2_assets.english.sentences import TITLE, split_sentences
from raquel2_assets.facts.candidates import Candidate, Gap, Proposals, Row, rejection
from raquel2_assets.facts.proposers.cues.plans import Plan, make_plan
from raquel2_assets.facts.proposers.cues.row_reader import Hit, RowReader
from raquel2_assets.facts.subjects.owners import Scene
from raquel2_assets.facts.subjects.topics import Topics
from raquel2_assets.progress import track

MAX_FIELD_CHARACTERS = 20_000
"""Only this much of a question or an answer is read."""
_Pair = tuple[str, str]
_STUDIED_WORK = re.compile(r"\b(?:of|on|to|in) (?:[A-Z][\w.-]* ){0,3}[A-Z][\w-]*['’]s ['\"“‘]?(.+?)['\"”’]?$")
_ROWS_SEARCHED = 50


def propose_from_cues(rows: dict[int, Row], topics: Topics, vocabulary: Vocabulary) -> Proposals:
    plans = [make_plan(name, vocabulary) for name, relation in vocabulary.relations.items() if not relation.discovered]
    if not plans:
        return Proposals()
    found: dict[str, list[Candidate]] = defaultdict(list)
    cued_rows: Counter[tuple[str, str]] = Counter()
    for row in track(rows.values(), "Reading rows", len(rows)):
        for basis, hit in _read_row(row, plans, topics, cued_rows) if row.usable else ():
            found[basis].append(Candidate(hit.subject or "", hit.relation, hit.value, row.qa_index, hit.span))

    proposals = _settle(found, cued_rows, rows, vocabulary)
    phrase_relations = {plan.name for plan in plans if plan.shape == "phrase"}
    _lower_common_nouns(proposals.candidates, phrase_relations, rows, topics.of_row)
    with_facts = {candidate.subject for candidate in proposals.candidates}
    proposals.about = [(qa_index, subject) for qa_index, subject in topics.of_row.items() if subject in with_facts]
    return proposals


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
        titles = (s.text(at, at + 1) for s in (*question, *answer) for at, word in enumerate(s.words) if word == TITLE)
        quoted = {word for title in titles for word in title.split()}
        words.update(head.lower() for plan in plans for head in plan.relation.cues.heads if head in quoted)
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


def _settle(
    found: dict[str, list[Candidate]], cued_rows: Counter[_Pair], rows: dict[int, Row], vocabulary: Vocabulary
) -> Proposals:
    """Decide the hits that depend on other rows. `found` holds the hits of all rows, by their `Basis`."""
    proposals = Proposals()
    headed = {name for name, relation in vocabulary.relations.items() if relation.cues.heads}
    # What is taken for an award or a series there is no book there, whatever else stands around it.
    as_headed = {basis: [c for c in own if c.relation in headed] for basis, own in found.items()}
    places = {_place(c) for basis in ("pattern", "answer", "bare", "unread") for c in as_headed.get(basis, ())}
    stated = [c for c in (*found["pattern"], *found["answer"]) if c.relation in headed or _place(c) not in places]
    # Nor is it one elsewhere, unless a cue says so.
    relations: dict[_Pair, set[str]] = defaultdict(set)
    for candidate in stated + [c for basis in ("bare", "hedged", "unread") for c in as_headed.get(basis, ())]:
        relations[candidate.subject, name_key(candidate.value)].add(candidate.relation)

    def is_free(candidate: Candidate) -> bool:
        own = relations.get((candidate.subject, name_key(candidate.value)), {candidate.relation})
        kind = vocabulary.relations[candidate.relation].entity  # A first book is still a book.
        agrees = candidate.relation in own or bool(kind and any(vocabulary.relations[r].entity == kind for r in own))
        return agrees and (candidate.relation in headed or _place(candidate) not in places)

    stated += filter(is_free, found["bare"])
    values = _values(stated)
    uncued = list(filter(is_free, found["uncued"]))
    further = {pair: keys - values.get(pair, set()) for pair, keys in _values(uncued).items()}
    for candidate in uncued:
        pair = (candidate.subject, candidate.relation)
        # A title among many rows on books is a book; ten titles beside one memoir are something else.
        if name_key(candidate.value) not in further[pair] or len(further[pair]) * 2 <= cued_rows[pair]:
            stated.append(candidate)
        elif pair in values:
            found["unread"].append(candidate)

    candidates = _of_known_works([*stated, *_agreeing_hints(found["hint"], values)], rows, vocabulary)
    proposals.candidates = _without_works_of_others(candidates, vocabulary)
    proposals.gaps = [Gap(c.subject, c.relation, c.qa_index, c.value) for c in found["unread"]]
    reason = "the row supposes the value and does not state it"
    proposals.rejected = [rejection(candidate, reason) for candidate in found["hedged"] if is_free(candidate)]
    return proposals


def _of_known_works(candidates: list[Candidate], rows: dict[int, Row], vocabulary: Vocabulary) -> list[Candidate]:
    """Quotes alone do not make a book: a title must be one that a fact names, or that its row calls a book."""
    relations = vocabulary.relations
    kinds = {relation.entity for relation in relations.values()}
    linked = {kind for kind in kinds if kind and vocabulary.kind(kind).titled}
    works = {(kind, name_key(c.value)) for c in candidates if (kind := relations[c.relation].entity) in linked}

    def is_known(candidate: Candidate) -> bool:
        kind, row = relations[candidate.relation].subject, rows[candidate.qa_index]
        if kind not in linked or (kind, name_key(candidate.subject)) in works:
            return True
        return (vocabulary.kind(kind).noun or kind).lower() in f"{row.question} {row.answer}".lower()

    return list(filter(is_known, candidates))


def _without_works_of_others(candidates: list[Candidate], vocabulary: Vocabulary) -> list[Candidate]:
    """Whoever wrote "A Study of Ida Roake's Low Tide" did not write "Low Tide"."""
    studied = {
        (candidate.subject, candidate.relation, name_key(work[1]))
        for candidate in candidates
        if vocabulary.relations[candidate.relation].type == "title" and (work := _STUDIED_WORK.search(candidate.value))
    }
    return [c for c in candidates if not studied or (c.subject, c.relation, name_key(c.value)) not in studied]


def _place(candidate: Candidate) -> object:
    return candidate.qa_index, candidate.span and candidate.span[:2]


def _values(candidates: list[Candidate]) -> dict[_Pair, set[str]]:
    values: dict[_Pair, set[str]] = defaultdict(set)
    for candidate in candidates:
        values[candidate.subject, candidate.relation].add(name_key(candidate.value))
    return dict(values)


def _agreeing_hints(hinted: list[Candidate], values: dict[_Pair, set[str]]) -> list[Candidate]:
    """Hints add evidence to a stated value. Where none is stated, the value hinted at most often is taken."""
    votes: dict[_Pair, Counter[str]] = defaultdict(Counter)
    for candidate in hinted:
        votes[candidate.subject, candidate.relation][name_key(candidate.value)] += 1
    for pair, counts in votes.items():
        (first, most), *others = counts.most_common(2)
        if pair not in values and not (others and others[0][1] == most):
            values[pair] = {first}
    return [c for c in hinted if name_key(c.value) in values.get((c.subject, c.relation), ())]


def _lower_common_nouns(
    candidates: list[Candidate], relations: set[str], rows: dict[int, Row], topics: dict[int, str]
) -> None:
    """ "Gardening" loses its capital where its subject's rows also write "gardening". A proper noun never does."""
    own_rows: dict[str, list[Row]] = defaultdict(list)
    for qa_index, subject in topics.items():
        own_rows[subject].append(rows[qa_index])
    lowered: dict[_Pair, str] = {}
    for at, candidate in enumerate(candidates):
        if candidate.relation not in relations or candidate.value.islower():
            continue
        if (pair := (candidate.subject, candidate.value)) not in lowered:
            words = candidate.value.split()
            lower = " ".join(w if w.lower() in word_set("nationalities") or w.isupper() else w.lower() for w in words)
            seen = any(f" {lower}" in row.answer for row in own_rows[candidate.subject][:_ROWS_SEARCHED])
            lowered[pair] = lower if seen else candidate.value
        candidates[at] = candidate._replace(value=lowered[pair])
