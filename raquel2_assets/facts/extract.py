"""The stage's entry point: subjects, then proposers, relations and validators, then resolution."""

from collections import defaultdict
from collections.abc import Container

import polars as pl

from raquel2_assets.benchmarks.definition import Definition, Vocabulary
from raquel2_assets.benchmarks.loading import built_in_relations
from raquel2_assets.errors import UserError
from raquel2_assets.facts.candidates import Candidate, Proposals, Row, read_rows
from raquel2_assets.facts.proposers.answers.propose import UNREAD, propose_answers
from raquel2_assets.facts.proposers.choices import propose_choices
from raquel2_assets.facts.proposers.cues.aboutness import asks_for, is_about
from raquel2_assets.facts.proposers.cues.propose import propose_from_cues
from raquel2_assets.facts.proposers.file import read_facts_file
from raquel2_assets.facts.proposers.llm.propose import propose_with_llm, with_described_relations
from raquel2_assets.facts.proposers.table import propose_cells
from raquel2_assets.facts.relations.discover import discover_relations
from raquel2_assets.facts.relations.inference import infer_vocabulary
from raquel2_assets.facts.resolution.resolve import resolve
from raquel2_assets.facts.schema import Extraction
from raquel2_assets.facts.subjects.find import Subjects, find_subjects
from raquel2_assets.facts.subjects.placement import SourceQuestion
from raquel2_assets.facts.subjects.topics import Topics
from raquel2_assets.facts.validators import Corpus, validate
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.reader import Reader
from raquel2_assets.sources.schema import is_entity_table


def chosen_extractor(definition: Definition) -> str:
    """file, rules, reader, model or both."""
    if definition.facts is not None:
        return "file"
    return definition.extractor or (
        "both" if definition.model else "reader" if definition.discover_relations else "rules"
    )


def uses_reader(definition: Definition) -> bool:
    return definition.discover_relations and chosen_extractor(definition) in ("reader", "both")


def extract_facts(
    qa: pl.DataFrame,
    definition: Definition,
    model: LanguageModel | None = None,
    reader: Reader | None = None,
    articles: pl.DataFrame | None = None,
) -> Extraction:
    """The facts that the QA rows state. `articles` are the documents from which the rows were written, if any."""
    rows = read_rows(qa)
    if is_entity_table(qa) and not definition.facts:
        cells, vocabulary = propose_cells(qa, definition)
        cells.candidates = validate(cells.candidates, Corpus(rows, vocabulary, Topics({}, {}, {})), cells.rejected)
        return resolve(cells, rows, vocabulary, definition.corrections)
    accepted = propose_facts(rows, definition, model, reader)
    vocabulary = infer_vocabulary(accepted.candidates, accepted.added_to(definition.vocabulary))
    retained = {} if articles is None else dict(articles.filter(split="retain")["document_id", "text"].iter_rows())
    return resolve(accepted, rows, vocabulary, definition.corrections, retained)


def propose_facts(
    rows: dict[int, Row], definition: Definition, model: LanguageModel | None = None, reader: Reader | None = None
) -> Proposals:
    """The candidates that pass the validators. Each proposer sees what the surer ones before it gave."""
    declared, extractor = definition.vocabulary, chosen_extractor(definition)
    by_rules = extractor in ("rules", "reader", "both")
    discovers = definition.discover_relations and extractor != "file"
    subjects = find_subjects(rows, declared, with_questions=discovers and by_rules)
    built_in = built_in_relations(declared.relations) if discovers else {}
    accepted = Proposals(rejected=list(subjects.rejected))

    def accept(proposals: Proposals) -> None:
        accepted.add_notes(proposals)
        vocabulary = infer_vocabulary(proposals.candidates, accepted.added_to(declared))
        corpus = Corpus(rows, vocabulary, subjects.topics, built_in)
        accepted.candidates += validate(proposals.candidates, corpus, accepted.rejected)

    if definition.facts:
        accept(read_facts_file(definition.facts))
    if by_rules:
        accept(propose_from_cues(rows, subjects.topics, declared))
    if subjects.questions:
        open_questions, cued_shapes = _left_by_cues(subjects, accepted.candidates, declared, built_in)
        answers = propose_answers(open_questions, reader if uses_reader(definition) else None)
        accepted.rejected += answers.rejected
        accept(discover_relations(answers.statements, subjects.kinds, cued_shapes, accepted.candidates, declared))
    if extractor in ("model", "both"):
        if model is None:
            raise UserError(f"The '{extractor}' extractor needs a model. Pass --model NAME, or use --extractor reader.")
        known = accepted.added_to(declared)
        accept(propose_with_llm(rows, subjects.topics, accepted, known, model, discover=discovers))
        accepted.add_notes(with_described_relations(accepted.candidates, known, model))
    if extractor != "file":
        choices = propose_choices(rows, accepted.candidates)
        accepted.drop_rows({found.qa_index for found in choices.candidates} | {r.qa_index for r in choices.rejected})
        accept(choices)
    # A row that gave a fact needs no reason for what it did not give, unless a reader could have given more.
    silent = rows.keys() - {candidate.qa_index for candidate in accepted.candidates}
    accepted.rejected = [r for r in accepted.rejected if r.relation or r.qa_index in silent or r.reason == UNREAD]
    return accepted


def unread_rows(extraction: Extraction) -> list[int]:
    """Those that only the reader could have read, where none was used."""
    return extraction.rejected.filter(reason=UNREAD)["qa_index"].unique().sort().to_list()


def _left_by_cues(
    subjects: Subjects, cued: list[Candidate], declared: Vocabulary, built_in: Container[str]
) -> tuple[list[SourceQuestion], dict[str, set[str]]]:
    """The questions that no cue answered, and the relations that answered each shape of question."""
    of_row: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in cued:
        of_row[candidate.qa_index].append(candidate)
    left = []
    answered_by: dict[str, set[str]] = defaultdict(set)
    for question in subjects.questions:
        own = of_row.get(question.row.qa_index, ())
        if names := {
            found.relation for found in own if _answers(found, question, declared, found.relation in built_in)
        }:
            answered_by[question.shape] |= names
        else:
            left.append(question)
    return left, answered_by


def _answers(candidate: Candidate, question: SourceQuestion, declared: Vocabulary, is_built_in: bool) -> bool:
    """Whether the cue found what the question asks for, and not something that the row mentions in passing."""
    relation, want = declared.relations[candidate.relation], question.asked.want
    if candidate.span is None or candidate.span.field == "question" or candidate.value in question.text:
        return False
    if want in ("time", "year", "number", "identifier", "place"):
        types = {"number": ("number",), "time": ("date", "year"), "year": ("date", "year", "number")}
        if relation.type not in types.get(want, ("name", "text")):
            return False
    if not is_built_in:
        return question.alone or is_about(question.text, candidate.relation, relation)
    return is_about(question.text, candidate.relation, relation) and asks_for(
        question.asked.head, candidate.relation, relation
    )
