"""Pass: which subjects' lists may be incomplete, or may count one thing twice."""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import permutations

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.text import content_words
from raquel2_assets.facts.candidates import Gap, Rejection
from raquel2_assets.facts.resolution.fact import Fact
from raquel2_assets.facts.resolution.merging import Names
from raquel2_assets.facts.resolution.short_forms import MAX_VALUES_COMPARED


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
