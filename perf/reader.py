"""The reader's speed beside the same model in Transformers: python perf/reader.py QA.jsonl [ROWS]

Each line has a `question` and an `answer` in prose. Both run on the CPU, on the same batches.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from raquel2_assets.llm.reader import DEFAULT_READER, Pair, model_folder
from raquel2_assets.llm.span_model import MAX_TOKENS, SpanModel

BATCH, MAX_SPAN_TOKENS = 16, 40
Spans = list[tuple[int, int]]


def in_transformers(folder: Path) -> Callable[[list[Pair]], Spans]:
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForQuestionAnswering.from_pretrained(folder)

    @torch.inference_mode()
    def predict(pairs: list[Pair]) -> Spans:
        options = {"padding": True, "truncation": True, "max_length": MAX_TOKENS, "return_offsets_mapping": True}
        encoded = tokenizer(*map(list, zip(*pairs, strict=True)), return_tensors="pt", **options)
        offsets, spans = encoded.pop("offset_mapping").tolist(), []
        output = model(**encoded)
        for row, (starts, ends) in enumerate(zip(output.start_logits, output.end_logits, strict=True)):
            inside = torch.tensor([side == 1 for side in encoded.sequence_ids(row)])
            allowed = (inside[:, None] & inside).triu().tril(MAX_SPAN_TOKENS - 1)
            first, last = divmod(int((starts[:, None] + ends).masked_fill(~allowed, -torch.inf).argmax()), len(starts))
            spans.append((offsets[row][first][0], offsets[row][last][1]))
        return spans

    return predict


def timed(name: str, predict: Callable[[list[Pair]], Spans], pairs: list[Pair]) -> tuple[Spans, float]:
    started = time.process_time()
    spans = [span for at in range(0, len(pairs), BATCH) for span in predict(pairs[at : at + BATCH])]
    speed = len(pairs) / (time.process_time() - started)
    print(f"{name}: {speed:.1f} rows a CPU second")
    return spans, speed


def main() -> None:
    qa = pl.read_ndjson(sys.argv[1]).head(int(sys.argv[2]) if sys.argv[2:] else 400)
    pairs = sorted(qa.select("question", pl.col("answer").str.head(400)).rows(), key=lambda pair: len("".join(pair)))
    folder = model_folder(DEFAULT_READER)
    reader = SpanModel(folder)
    ours, speed = timed("The reader", lambda batch: [found.spans[0][:2] for found in reader.predict(batch)], pairs)
    theirs, their_speed = timed("Transformers", in_transformers(folder), pairs)
    same = sum(one == other for one, other in zip(ours, theirs, strict=True))
    print(f"It is {speed / their_speed:.1f} times as fast, with the same best span on {same} of {len(pairs)} rows.")


if __name__ == "__main__":
    main()
