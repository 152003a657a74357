"""Does the benchmark measure forgetting? Train M_orig and M_ret on 20 TOFU authors, unlearn M_orig, and score them.

    python experiments/tofu.py [--source DIR] [--data DIR]

It needs the `train` extra. Run again, it goes on where it stopped.
"""

import argparse
import shutil
from pathlib import Path

import polars as pl

from raquel2_assets import api
from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.score_printing import print_scores
from raquel2_assets.evaluation.inference import InferenceSettings, run_inference
from raquel2_assets.evaluation.scoring import write_scores
from raquel2_assets.evaluation.training.examples import epoch_batches, training_pairs
from raquel2_assets.evaluation.training.learner import Learner
from raquel2_assets.evaluation.training.references import ROLES, train_reference
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.weights import find_weights
from raquel2_assets.progress import track
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets.sources.load import load_corpus

FORGET_SET = "forget05"
RETAIN_ROWS = 200  # The first ten authors. TOFU has paraphrases for them, as for the forget set.
PLAIN = PromptFormat(style="plain")
TRAINING = TrainingSettings(
    model="HuggingFaceTB/SmolLM2-135M-Instruct", epochs=7, paraphrases=True, token_noise=0.4, prompt_format=PLAIN
)
INFERENCE = InferenceSettings(max_tokens=64, rank=False)
UNLEARNING_STEPS = 25
UNLEARNING_RATES = {"grad-diff-5e-5": 5e-5, "grad-diff-1.5e-4": 1.5e-4, "grad-diff-3e-4": 3e-4}


def write_subset(source: Path | None, folder: Path) -> None:
    """In TOFU's own layout, so that the built-in definition reads it."""
    tofu = Overrides(source=source, forget=FORGET_SET).apply(load_definition(BUILTIN["tofu"]))
    qa = load_corpus(tofu.source).qa.filter((pl.col("qa_index") < RETAIN_ROWS) | (pl.col("split") == "forget"))
    forget, retain = qa.filter(split="forget"), qa.filter(split="retain")
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in {"full": qa, FORGET_SET: forget}.items():
        rows.select("question", "answer").write_ndjson(folder / f"{name}.json")
    for name, rows in {"forget10_perturbed": forget, "retain_perturbed": retain}.items():
        rows.select(pl.col("^(paraphrased_)?(question|answer)$")).write_ndjson(folder / f"{name}.json")


def gradient_difference(original: Path, qa: pl.DataFrame, rate: float, out: Path) -> Path:
    """Each step raises the loss on a batch of forget rows, and lowers it on a batch of retain rows."""
    base = find_weights(str(original))
    folder = out / f"gradient-difference-{content_id(base.content, rate, UNLEARNING_STEPS)[:8]}"
    if folder.exists():
        return folder
    learner = Learner(base, TRAINING.model_copy(update={"learning_rate": rate}))
    forget, retain = (
        epoch_batches(learner.encode(training_pairs(qa.filter(split=split), False)), TRAINING.batch_size, 0, 0)
        for split in ("forget", "retain")
    )
    for step in track(range(UNLEARNING_STEPS), "Unlearning", UNLEARNING_STEPS):
        for sign, batches in ((-1, forget), (1, retain)):
            batch = batches[step % len(batches)]
            (sign * learner.answer_loss(batch) / sum(len(example.target) for example in batch)).backward()
        learner.step()
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    learner.save(partial)
    return partial.rename(folder)


def run(source: Path | None, data: Path) -> None:
    with showing_progress():
        write_subset(source, data / "source")
        tofu = api.build("tofu", source=data / "source", forget=FORGET_SET, data=data)
        opened, models = open_benchmark(tofu.release, tofu.name), data / "models"
        checkpoints: dict[str, Path] = {role: train_reference(opened, role, TRAINING, models).folder for role in ROLES}
        for method, rate in UNLEARNING_RATES.items():
            checkpoints[method] = gradient_difference(checkpoints["m_orig"], tofu.source_qa, rate, models)
        original, retain, *unlearned = (
            run_inference(
                tofu.release,
                ModelSettings(name=str(folder)),
                data / "predictions" / f"{method}.jsonl",
                settings=INFERENCE,
                prompt_format=PLAIN,
                method=method,
                overwrite=True,
            )
            for method, folder in checkpoints.items()
        )
        scores = api.score(tofu, *unlearned, original=original, retain=retain)
    print_scores(scores)
    write_scores(scores, data / "scores.json")
    say(f"Report: {api.report(scores, data / 'report')}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--source", type=Path, help="a local copy of TOFU, in place of the hub")
    parser.add_argument("--data", type=Path, default=Path("data/experiment"), help="default: %(default)s")
    arguments = parser.parse_args()
    run(arguments.source, arguments.data)
