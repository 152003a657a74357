"""Source QA rows as training examples, and the order in which they are seen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.hashing import stable_hash
from raquel2_assets.llm.prompt_format import PromptFormat

_BATCHES_A_WINDOW = 16
_PLACEHOLDER = "Xyzzy"


class Pair(NamedTuple):
    qa_index: int
    question: str
    answer: str


class Example(NamedTuple):
    prompt: list[int]
    target: list[int]
    """The answer and its end token. Only these bear a loss."""
    swaps: tuple[tuple[int, int], ...] = ()
    """Positions at which the model reads another token, with that token. The target stays."""

    @property
    def tokens(self) -> list[int]:
        return self.prompt + self.target


def training_pairs(qa: pl.DataFrame, paraphrases: bool) -> list[Pair]:
    """Flagged rows stay, since they are part of the corpus. A row without a question or an answer teaches nothing."""
    pairs = []
    for row in qa.iter_rows(named=True):
        pairs.append(Pair(row["qa_index"], row["question"], row["answer"]))
        if paraphrases:
            pairs.append(Pair(row["qa_index"], row["paraphrased_question"], row["paraphrased_answer"] or row["answer"]))
    return [pair for pair in pairs if pair.question and pair.answer]


def encode(pairs: Sequence[Pair], prompt_format: PromptFormat, tokenizer: Any, context: int | None) -> list[Example]:
    end, examples = end_token(prompt_format, tokenizer), []
    for qa_index, question, answer in pairs:
        example = Example(
            prompt_format.prompt_tokens(question, tokenizer), [*prompt_format.answer_tokens(answer, tokenizer), end]
        )
        # Cutting it short would drop facts that the benchmark asks about.
        if context and len(example.tokens) > context:
            raise UserError(
                f"QA row {qa_index} has {len(example.tokens):,} tokens, and the model reads {context:,}. "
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
    """Shuffled, with examples of like length together so that little is spent on padding."""
    order = sorted(range(len(examples)), key=lambda position: stable_hash(seed, epoch, position))
    batches, window = [], size * _BATCHES_A_WINDOW
    for start in range(0, len(order), window):
        alike = sorted(order[start : start + window], key=lambda position: len(examples[position].tokens))
        batches += [alike[at : at + size] for at in range(0, len(alike), size)]
    batches.sort(key=lambda batch: stable_hash(seed, epoch, batch))
    return [[examples[position] for position in batch] for batch in batches]
