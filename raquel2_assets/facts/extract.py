"""The stage's entry point: find each row's subject, propose candidate facts, validate them, and resolve them.

Proposers run in this order, and the later ones are given the candidates accepted so far:

1. the user's facts file;
2. cues, which are the patterns that a declared relation lists for its values, such as "born in {value}";
3. answers: for a question that no cue answered, the part of its answer that rules or the reader model pick out;
4. a language model;
5. the correct choice of a multiple-choice row.
"""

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
from raquel2_assets.facts.proposers.llm.found_relations import describe_relations
from raquel2_assets.facts.proposers.llm.propose import propose_with_llm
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

# The relation types that can answer a question, by the kind of value that it asks for. Other questions take any type.
_FITTING_TYPES = {
    "number": ("number",),
    "time": ("date", "year"),
    "year": ("date", "year", "number"),
    "identifier": ("name", "text"),
    "place": ("name", "text"),
}


def chosen_extractor(definition: Definition) -> str:
    """file, rules, reader, model or both."""
    if definition.facts is not None:
        return "file"
    if definition.extractor:
        return definition.extractor
    if definition.model:
        return "both"
    return "reader" if definition.discover_relations else "rules"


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
    """The candidates that pass the validators, and the reason for each one that does not."""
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
        unanswered, by_template = _unanswered_by_cues(subjects, accepted.candidates, declared, built_in)
        answers = propose_answers(unanswered, None if extractor == "rules" else reader)
        accepted.rejected += answers.rejected
        accept(discover_relations(answers.statements, subjects.kinds, by_template, accepted.candidates, declared))
    if extractor in ("model", "both"):
        if model is None:
            raise UserError(f"The '{extractor}' extractor needs a model. Pass --model NAME, or use --extractor reader.")
        known = accepted.added_to(declared)
        accept(propose_with_llm(rows, subjects.topics, accepted, known, model, discover=discovers))
        accepted.add_notes(describe_relations(accepted.candidates, known, model))
    if extractor != "file":
        choices = propose_choices(rows, accepted.candidates)
        accepted.drop_rows({found.qa_index for found in choices.candidates} | {r.qa_index for r in choices.rejected})
        accept(choices)
    # A row that gave a fact needs no reason for what it did not give, unless a reader could have given more.
    factless = rows.keys() - {candidate.qa_index for candidate in accepted.candidates}
    accepted.rejected = [r for r in accepted.rejected if r.relation or r.qa_index in factless or r.reason == UNREAD]
    return accepted


def unread_rows(extraction: Extraction) -> list[int]:
    """The rows that needed the reader model, in a build that ran without it."""
    return extraction.rejected.filter(reason=UNREAD)["qa_index"].unique().sort().to_list()


def _unanswered_by_cues(
    subjects: Subjects, cued: list[Candidate], declared: Vocabulary, built_in: Container[str]
) -> tuple[list[SourceQuestion], dict[str, set[str]]]:
    """The questions that no cue answered, and for the others, the relations that answered each question template.

    A template (`question.shape`) is a question with a slot for its subject: "Where was {subject} born?".
    """
    of_row: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in cued:
        of_row[candidate.qa_index].append(candidate)
    unanswered = []
    by_template: dict[str, set[str]] = defaultdict(set)
    for question in subjects.questions:
        answers = [c for c in of_row[question.row.qa_index] if _is_answer_to(question, c, declared, built_in)]
        if answers:
            by_template[question.shape].update(candidate.relation for candidate in answers)
        else:
            unanswered.append(question)
    return unanswered, by_template


def _is_answer_to(question: SourceQuestion, cued: Candidate, declared: Vocabulary, built_in: Container[str]) -> bool:
    """Whether a cue found what the question asks for, and not something that the row mentions in passing."""
    name, relation = cued.relation, declared.relations[cued.relation]
    if cued.span is None or cued.span.field == "question" or cued.value in question.text:
        return False
    fitting_types = _FITTING_TYPES.get(question.asked.want)
    if fitting_types and relation.type not in fitting_types:
        return False
    if name in built_in:
        return is_about(question.text, name, relation) and asks_for(question.asked.head, name, relation)
    # The user's own relation is trusted, unless the row asks several things and the value may answer another of them.
    return question.alone or is_about(question.text, name, relation)
