"""A model writes self-contained QA rows from documents, each answer copied from its document."""

import math
import textwrap
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from raquel2_assets.benchmarks.definition import Sizes
from raquel2_assets.english.text import match_key
from raquel2_assets.errors import UserError
from raquel2_assets.hashing import stable_hash
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import STRING, array, prompt, record
from raquel2_assets.llm.request import Request
from raquel2_assets.sources.articles_cleaning import sentences
from raquel2_assets.sources.articles_screens import agree, evidence, fault, with_symbols
from raquel2_assets.sources.documents import Documents
from raquel2_assets.sources.flags import flag_notes, flag_rows
from raquel2_assets.sources.names import SPLITS
from raquel2_assets.sources.schema import SOURCE_QA, Corpus

REJECTED_QA = pl.Schema(
    {"document_id": pl.String(), "question": pl.String(), "answer": pl.String(), "reason": pl.String()}
)

# At a third of a character for each token of context, a passage in any script leaves room for the prompt and reply.
_CONTEXT_TOKENS_PER_CHARACTER = 3
_CHARACTERS_PER_QUESTION = 500
_MOST_QUESTIONS = 12
_TOKENS_PER_QUESTION = 70
_CHECK_TOKENS = 48
# The share of questions that a round is expected to keep. Too high a guess costs only another round.
_EXPECTED_YIELD = 0.7


@dataclass(frozen=True)
class WrittenCorpus(Corpus):
    rejected: pl.DataFrame
    """REJECTED_QA. The question and answer are null where a whole reply failed."""


class _Passage(NamedTuple):
    document_id: str
    split: str
    text: str

    @property
    def question_count(self) -> int:
        return min(math.ceil(len(self.text) / _CHARACTERS_PER_QUESTION), _MOST_QUESTIONS)


class _Pair(NamedTuple):
    passage: _Passage
    question: str
    answer: str


_Rejected = list[tuple[str, str | None, str | None, str]]


def write_qa(documents: Documents, model: LanguageModel, sizes: Sizes) -> WrittenCorpus:
    """QA rows from cleaned documents, in rounds, until each split has its size or no passage is left."""
    length = model.settings.context_tokens // _CONTEXT_TOKENS_PER_CHARACTER
    wanted = dict(zip(SPLITS, (sizes.forget_qa, sizes.retain_qa), strict=True))
    unread = {split: _passages(documents.table.filter(split=split), length) for split in SPLITS}
    kept: dict[str, dict[str, _Pair]] = {split: {} for split in SPLITS}
    rejected: _Rejected = []
    while batch := [p for split in SPLITS for p in _take(unread[split], wanted[split], len(kept[split]))]:
        for pair in _confirmed(_written(batch, model, rejected), model, rejected):
            if kept[pair.passage.split].setdefault(match_key(pair.question), pair) is not pair:
                rejected.append(_rejection(pair, "the question was already written"))
        if model.dry_run and model.usage.calls_to_come:
            break

    chosen = {split: list(kept[split].values())[: wanted[split]] for split in SPLITS}
    notes = [*documents.notes]
    for split, pairs in chosen.items():
        if not pairs and not model.dry_run:
            raise UserError(_nothing_written(split, rejected))
        short = f", short of the {wanted[split]:,} asked for" if len(pairs) < (wanted[split] or 0) else ""
        read = len({pair.passage.document_id for pair in pairs})
        notes.append(f"{model.settings.name} wrote {len(pairs):,} {split} rows from {read:,} documents{short}.")
    qa = _table([pair for split in SPLITS for pair in chosen[split]])
    return WrittenCorpus(
        qa, documents.hashes, notes + flag_notes(qa), pl.DataFrame(rejected, REJECTED_QA, orient="row")
    )


def _passages(documents: pl.DataFrame, length: int) -> list[_Passage]:
    """Every document's first passage before any second one, so that a small size still reaches many documents."""
    placed = [
        (depth, stable_hash(text), _Passage(document_id, split, piece))
        for document_id, split, text in documents.select("document_id", "split", "text").iter_rows()
        for depth, piece in enumerate(cut(text, length))
    ]
    return [passage for _, _, passage in sorted(placed)]


def cut(text: str, length: int) -> list[str]:
    """Passages of at most `length` characters, ending with a sentence where one fits."""
    pieces = [part for line in text.splitlines() for s in sentences(line) for part in textwrap.wrap(s, length * 3 // 4)]
    # The opening sentence says what a document is about, which its later passages take for granted.
    opening = pieces[:1] if pieces and len(pieces[0]) < length // 4 else []
    passages: list[str] = []
    for piece in pieces:
        if passages and len(passages[-1]) + len(piece) < length:
            passages[-1] += f"\n{piece}"
        else:
            passages.append("\n".join([*opening, piece]) if passages else piece)
    return passages


def _take(unread: list[_Passage], wanted: int | None, written: int) -> list[_Passage]:
    count, expected = 0, float(written)
    while count < len(unread) and (wanted is None or expected < wanted):
        expected += _EXPECTED_YIELD * unread[count].question_count
        count += 1
    taken, unread[:] = unread[:count], unread[count:]
    return taken


def _request(passage: _Passage) -> Request:
    count = passage.question_count
    # An answer that is written first is copied; one written after its question is composed.
    schema = record(questions=array(record(answer=STRING, question=STRING), count))
    return prompt("article_questions", schema, _TOKENS_PER_QUESTION * (count + 1), text=passage.text, count=str(count))


def _written(passages: list[_Passage], model: LanguageModel, rejected: _Rejected) -> list[_Pair]:
    most = max(passage.question_count for passage in passages)
    replies = model.ask(list(map(_request, passages)), "Writing questions from documents", follow_ups=most)
    pairs = []
    for passage, reply in zip(passages, replies, strict=True):
        if reply.failure:
            rejected.append((passage.document_id, None, None, reply.failure))
            continue
        for written in reply.value["questions"]:
            question, answer = (" ".join(written[field].split()) for field in ("question", "answer"))
            pair = _Pair(passage, question, with_symbols(answer, passage.text))
            if reason := fault(pair.question, pair.answer, passage.text):
                rejected.append(_rejection(pair, reason))
            else:
                pairs.append(pair)
    return pairs


def _confirmed(pairs: list[_Pair], model: LanguageModel, rejected: _Rejected) -> list[_Pair]:
    """The pairs whose question, asked afresh of the sentences around its answer, gets that answer again."""
    schema = record(answer=STRING)
    requests = [
        prompt("article_check", schema, _CHECK_TOKENS, text=evidence(answer, question, p.text) or "", question=question)
        for p, question, answer in pairs
    ]
    confirmed = []
    for pair, reply in zip(pairs, model.ask(requests, "Checking written answers"), strict=True):
        if not reply.failure and agree(pair.answer, reply.value["answer"]):
            confirmed.append(pair)
        else:
            rejected.append(_rejection(pair, reply.failure or "a second reading gave another answer"))
    return confirmed


def _rejection(pair: _Pair, reason: str) -> tuple[str, str, str, str]:
    return pair.passage.document_id, pair.question, pair.answer, reason


def _nothing_written(split: str, rejected: _Rejected) -> str:
    reasons = Counter(reason for *_, reason in rejected).most_common(1)
    cause = f"most rows were rejected because {reasons[0][0]}" if reasons else "they hold no text to ask about"
    return f"No QA row could be written from the {split} documents: {cause}. Add documents, or use a larger model."


def _table(pairs: list[_Pair]) -> pl.DataFrame:
    rows = [
        {"qa_index": at, "question": question, "answer": answer, "split": p.split, "document_id": p.document_id}
        for at, (p, question, answer) in enumerate(pairs)
    ]
    return flag_rows(pl.DataFrame(rows, SOURCE_QA)).select(SOURCE_QA.names())
