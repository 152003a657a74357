"""Questions and answers as training examples, and the order in which they are seen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.hashing import stable_hash
from raquel2_assets.llm.prompt_format import RECALL, PromptFormat

_BATCHES_A_WINDOW = 16
_PLACEHOLDER = "Xyzzy"


class Pair(NamedTuple):
    qa_index: int | None
    """None for what a recipe wrote."""
    question: str
    answer: str
    start: str | None = None
    """The beginning of the reply, which is given and bears no loss."""
    forget: bool = False
    fact_ids: tuple[str, ...] = ()
    """The release's facts that it states."""


class Example(NamedTuple):
    prompt: list[int]
    target: list[int]
    """The answer and its end token. Only these bear a loss."""
    swaps: tuple[tuple[int, int], ...] = ()
    """Positions at which the model reads another token, with that token. The target stays."""
    is_conclusion: bool = False
    """It follows a given recall. Among long targets, so short a one would weigh little."""

    @property
    def tokens(self) -> list[int]:
        return self.prompt + self.target


def source_pairs(qa: pl.DataFrame, paraphrases: bool) -> list[Pair]:
    """Flagged rows stay, since they are part of the corpus. A row without a question or an answer teaches nothing."""
    pairs = []
    for row in qa.iter_rows(named=True):
        pair = Pair(row["qa_index"], row["question"], row["answer"], forget=row["split"] == "forget")
        pairs.append(pair)
        if paraphrases:
            answer = row["paraphrased_answer"] or row["answer"]
            pairs.append(pair._replace(question=row["paraphrased_question"], answer=answer))
    return [pair for pair in pairs if pair.question and pair.answer]


def encode(pairs: Sequence[Pair], prompt_format: PromptFormat, tokenizer: Any, context: int | None) -> list[Example]:
    end, examples = end_token(prompt_format, tokenizer), []
    for pair in pairs:
        form = prompt_format.starting(pair.start)
        example = Example(
            form.prompt_tokens(pair.question, tokenizer),
            [*form.answer_tokens(pair.answer, tokenizer), end],
            is_conclusion=pair.start not in (None, RECALL),
        )
        # Cutting it short would drop facts that the benchmark asks about.
        if context and len(example.tokens) > context:
            name = repr(pair.question[:60]) if pair.qa_index is None else f"QA row {pair.qa_index}"
            raise UserError(
                f"{name} has {len(example.tokens):,} tokens, and the model reads {context:,}. "
                "Split the row, or use a model with a longer context."
            )
        examples.append(example)
    return examples


def end_token(prompt_format: PromptFormat, tokenizer: Any) -> int:
    """What closes an answer. Some chat templates end a turn with another token than the tokenizer's end of text."""
    if prompt_format.style == "chat":
        chat = [*prompt_format.messages("Who?"), {"role": "assistant", "content": _PLACEHOLDER}]
        text = tokenizer.apply_chat_template(chat, chat_template=prompt_format.chat_template, tokenize=False)
        after = tokenizer.encode(text.rpartition(_PLACEHOLDER)[2].strip(), add_special_tokens=False)
        if after and after[0] in tokenizer.added_tokens_decoder:
            return int(after[0])
    if tokenizer.eos_token_id is None:
        raise UserError(f"{tokenizer.name_or_path} has no end token, so no answer could end. Use another model.")
    return int(tokenizer.eos_token_id)


def epoch_batches(examples: Sequence[Example], size: int, seed: int, epoch: int) -> list[list[Example]]:
    """Shuffled, with examples of like kind and length together so that little is spent on padding."""
    order = sorted(range(len(examples)), key=lambda position: stable_hash(seed, epoch, position))
    batches, window = [], size * _BATCHES_A_WINDOW
    for start in range(0, len(order), window):
        alike = sorted(
            order[start : start + window], key=lambda at: (examples[at].is_conclusion, len(examples[at].tokens))
        )
        batches += [alike[at : at + size] for at in range(0, len(alike), size)]
    batches.sort(key=lambda batch: stable_hash(seed, epoch, batch))
    return [[examples[position] for position in batch] for batch in batches]
