"""Training and generation against Transformers' own: python perf/models.py RELEASE [--model NAME] [--rows N]

Both sides get the same model, examples, batch size and precision, and take turns. Tokens exclude padding, and times are
CPU seconds, or wall time on a GPU.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import DataCollatorForSeq2Seq, Trainer, TrainingArguments

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.evaluation.training.examples import Example, source_pairs
from raquel2_assets.evaluation.training.learner import Learner
from raquel2_assets.evaluation.training.loop import fine_tune
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.llm.backends.torch_models import best_device, load_model
from raquel2_assets.llm.backends.transformers_model import TransformersModel
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Request
from raquel2_assets.llm.weights import find_weights, load_tokenizer
from raquel2_assets.release.reader import open_benchmark

FORM, MAX_TOKENS, GENERATION_BATCH = PromptFormat(style="plain"), 48, 32
clock = time.process_time if best_device().type == "cpu" else time.perf_counter


def speed(work: Callable[[], int]) -> float:
    start = clock()
    return work() / (clock() - start)


def training(settings: TrainingSettings, release: Path, rows: int, folder: Path) -> tuple[float, float]:
    learner = Learner(find_weights(settings.model), settings)
    examples: list[Example] = learner.encode(source_pairs(open_benchmark(release).source_qa().collect(), False)[:rows])
    tokens = sum(len(example.tokens) for example in examples)
    trainer = Trainer(
        load_model(settings.model, None, "float32"),
        TrainingArguments(
            str(folder),
            per_device_train_batch_size=settings.batch_size,
            num_train_epochs=1,
            learning_rate=learner.learning_rate,
            bf16=learner.in_bfloat16,
            use_cpu=learner.device.type == "cpu",
            save_strategy="no",
            disable_tqdm=True,
        ),
        DataCollatorForSeq2Seq(learner.tokenizer),
        [{"input_ids": own.tokens, "labels": [-100] * len(own.prompt) + own.target} for own in examples],
    )
    return speed(lambda: fine_tune(learner, examples, folder / "state", "") and tokens), speed(
        lambda: trainer.train() and tokens
    )


def generation(name: str, questions: list[str]) -> tuple[float, float]:
    backend = TransformersModel(ModelSettings(name=name, dtype="float32", concurrency=GENERATION_BATCH))
    model, tokenizer = load_model(name, None, "float32").eval(), load_tokenizer(name, None)

    def ours() -> int:
        batches = backend.complete([Request.to_write(FORM, question, MAX_TOKENS) for question in questions])
        return sum(completion.reply_tokens for batch in batches for completion in batch.values())

    def theirs() -> int:
        written = 0
        for start in range(0, len(questions), GENERATION_BATCH):
            prompts = [FORM.text(question) for question in questions[start : start + GENERATION_BATCH]]
            given = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt").to(model.device)
            replies = model.generate(**given, max_new_tokens=MAX_TOKENS, do_sample=False)[:, given.input_ids.shape[1] :]
            ends = torch.tensor([tokenizer.eos_token_id, tokenizer.pad_token_id], device=model.device)
            written += int((~torch.isin(replies, ends)).sum())
        return written

    return speed(ours), speed(theirs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--rows", type=int, default=96)
    parser.add_argument("--autocast", action="store_true")
    arguments = parser.parse_args()
    chosen = TrainingSettings(model=arguments.model, epochs=1, autocast=arguments.autocast, prompt_format=FORM)
    with tempfile.TemporaryDirectory() as scratch:
        speeds = {"Training, against Trainer": training(chosen, arguments.release, arguments.rows, Path(scratch))}
    asked = open_benchmark(arguments.release).records().head(arguments.rows).collect()["question"].to_list()
    speeds["Generation, against generate"] = generation(arguments.model, asked)
    for label, (own, other) in speeds.items():
        print(f"{label}: {own:,.0f} tokens a second to {other:,.0f}, a ratio of {own / other:.2f}")
