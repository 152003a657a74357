"""The model extractor: about one call a row, and then checks that trust nothing of the reply."""

from itertools import filterfalse

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.errors import UserError
from raquel2_assets.facts.candidates import Candidate, Proposals, Rejection, Row, rejection
from raquel2_assets.facts.proposers.llm.agreement import defer_to_rules, keep_best_supported
from raquel2_assets.facts.proposers.llm.found_relations import describe_relations, merge_relations, relation_name
from raquel2_assets.facts.proposers.llm.prompting import NO_RELATION, Asker
from raquel2_assets.facts.proposers.llm.subjects import settle_subjects
from raquel2_assets.facts.proposers.llm.values import check_values
from raquel2_assets.facts.subjects.topics import Topics
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.request import Reply, Request

METHOD = "model"


def propose_with_llm(
    rows: dict[int, Row],
    topics: Topics,
    earlier: Proposals,
    vocabulary: Vocabulary,
    model: LanguageModel,
    *,
    discover: bool,
) -> Proposals:
    """What the model adds to `earlier`, whose relations `vocabulary` holds beside the declared ones."""
    # Relations that were found depend on the whole corpus, and a row's prompt must not.
    declared = {name: r for name, r in vocabulary.relations.items() if not r.discovered}
    if not declared and not discover:
        raise UserError("The model has no relation to look for. Declare some, or set discover_relations = true.")
    asker = Asker(declared, discover)
    usable = [row for row in rows.values() if row.usable]
    replies = _ask({row: asker.request(row) for row in usable}, model, "Reading rows with the model")
    empty = [row for row, reply in replies.items() if reply.value == {"facts": []}]
    replies |= _ask({row: asker.second_request(row) for row in empty}, model, "Reading rows again", again=True)
    proposals, candidates = Proposals(), []
    for row, reply in replies.items():
        if reply.failure:
            proposals.rejected.append(Rejection("", "", "", row.qa_index, reply.failure))
            continue
        triples = [(fact["subject"], fact["relation"], fact["value"]) for fact in reply.value["facts"]]
        for subject, relation, value in dict.fromkeys(triples):
            name = relation if relation in declared else relation_name(relation)
            if name != NO_RELATION or name in declared:
                candidates.append(Candidate(subject, name, value, row.qa_index, method=METHOD))

    candidates = merge_relations(candidates, earlier, vocabulary, model)
    cued = {row.qa_index: asker.cued(row) for row in replies}
    uncued = [
        candidate
        for candidate in candidates
        if candidate.relation in declared and candidate.relation not in cued[candidate.qa_index]
    ]
    proposals.rejected += [rejection(candidate, "the row has no cue of the relation") for candidate in uncued]
    candidates = list(filterfalse(set(uncued).__contains__, candidates))
    candidates = settle_subjects(candidates, rows, topics.of_row, earlier, vocabulary, proposals.rejected)
    candidates = check_values(candidates, rows, vocabulary, proposals.rejected)
    candidates = keep_best_supported(candidates, rows, vocabulary, proposals.rejected)
    proposals.candidates = defer_to_rules(candidates, earlier, vocabulary, proposals.rejected)
    return proposals


def with_described_relations(accepted: list[Candidate], vocabulary: Vocabulary, model: LanguageModel) -> Proposals:
    """The relations that the model named, described from those of its candidates that passed."""
    proposals = Proposals()
    described = describe_relations([found for found in accepted if found.method == METHOD], vocabulary, model)
    proposals.relations = {
        name: relation.model_copy(update={"discovered": True})
        for name, relation in described.relations.items()
        if name not in vocabulary.relations
    }
    proposals.entities = {name: kind for name, kind in described.entities.items() if name not in vocabulary.entities}
    return proposals


def _ask(wanted: dict[Row, Request | None], model: LanguageModel, label: str, again: bool = False) -> dict[Row, Reply]:
    requests = {row: request for row, request in wanted.items() if request}
    replies = model.ask(list(requests.values()), label, follow_ups=int(not again), may_fail=again)
    return dict(zip(requests, replies, strict=True))
