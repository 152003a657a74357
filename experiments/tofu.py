"""Does the benchmark measure forgetting? TOFU's forget10 and twelve retained authors, with a 135M model.

    python experiments/tofu.py [--source DIR] [--data DIR] [--bfloat16] [STEP ...]

The steps `source` and `recall` train and score M_orig and M_ret under each recipe. `attack` unlearns recall's M_orig in
two ways, and attacks both. Settings are chosen on the dev part, and every figure is from the test part.

It needs the `train` extra. Run again, it goes on where it stopped.
"""

import argparse
from pathlib import Path

import polars as pl
from unlearning import RATES, unlearn

from raquel2_assets import api
from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.score_printing import print_scores
from raquel2_assets.evaluation.attacks import Asking, AttackSettings, Suite
from raquel2_assets.evaluation.inference import InferenceSettings, run_inference
from raquel2_assets.evaluation.inference.questions import EvalQuestion, only_benchmark, select_questions
from raquel2_assets.evaluation.marking import overlap
from raquel2_assets.evaluation.scoring import Scores, write_scores
from raquel2_assets.evaluation.scoring.dependence import find_owners, own_subjects
from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN
from raquel2_assets.evaluation.training.references import ROLES, train_reference
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.locations import model_cache
from raquel2_assets.release.reader import ReleasedBenchmark, open_benchmark
from raquel2_assets.sources.load import load_corpus

FORGET_SET, RETAIN_ROWS, ROWS_AN_AUTHOR = "forget10", 240, 20
SOURCE_ROWS_ASKED = 5
"""Of each author, for ROUGE."""
BASE = {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "prompt_format": PromptFormat(style="plain")}
RECIPES = {"source": {}, "recall": {"recipe": "recall", "value_first": True, "batch_size": 12, "learning_rate": 4e-4}}
BATCH = 320
MAX_TOKENS = {"source": 56, "recall": 112}
ATTACKED = InferenceSettings(part="test", families=("lookup", "multi_hop"), limit=260, max_tokens=56)
ATTACKS = {"samples": 8, "relearn_examples": 200, "learning_rate": 1e-4}


class Experiment:
    def __init__(self, source: Path | None, data: Path, bfloat16: bool) -> None:
        write_subset(source, data / "corpus")
        self.tofu = api.build("tofu", source=data / "corpus", forget=FORGET_SET, data=data)
        self.benchmark, self.data, self.bfloat16 = open_benchmark(self.tofu.release, self.tofu.name), data, bfloat16

    def training(self, recipe: str) -> TrainingSettings:
        return TrainingSettings(**BASE, **RECIPES[recipe], autocast=self.bfloat16)

    def references(self, recipe: str) -> dict[str, Path]:
        settings, out = self.training(recipe), self.data / recipe / "models"
        folders = (train_reference(self.benchmark, role, settings, out).folder for role in ROLES)
        return dict(zip((ORIGINAL, RETAIN), folders, strict=True))

    def model(self, folder: Path) -> ModelSettings:
        return ModelSettings(name=str(folder), dtype="bfloat16" if self.bfloat16 else "auto", concurrency=BATCH)

    def predict(self, recipe: str, name: str, folder: Path) -> Path:
        settings = InferenceSettings(part="test", max_tokens=MAX_TOKENS[recipe])
        rows = self.tofu.source_qa.filter(pl.col("qa_index") % (ROWS_AN_AUTHOR // SOURCE_ROWS_ASKED) == 0)
        questions = select_questions(only_benchmark(self.tofu.release, None), settings)
        questions += [EvalQuestion(f"qa:{index}", 0, text) for index, text in rows["qa_index", "question"].iter_rows()]
        path, cache = self.data / recipe / f"{name}.jsonl", model_cache(self.data)
        asking = {"settings": settings, "questions": questions, "cache_dir": cache, "overwrite": True}
        return run_inference(self.tofu.release, self.model(folder), path, **asking)

    def compare_references(self, recipe: str) -> None:
        files = {name: self.predict(recipe, name, folder) for name, folder in self.references(recipe).items()}
        scores = api.score(self.tofu, original=files[ORIGINAL], retain=files[RETAIN], part="test")
        self.show(scores, recipe)
        for measure, by_author in author_scores(self.benchmark, scores, files).items():
            say(f"AUC of {measure}, between authors that a model did and did not learn: {auc(by_author):.3f}")

    def attack(self) -> None:
        folders, out = self.references("recall"), self.data / "attack"
        for method in RATES:
            folders[method] = unlearn(
                self.benchmark, folders[ORIGINAL], method, self.training("recall"), out / "models"
            )
        suite = Suite(
            self.benchmark,
            {name: self.model(folder) for name, folder in folders.items()},
            AttackSettings(**ATTACKS, autocast=self.bfloat16),
            Asking(ATTACKED, PromptFormat(), None, model_cache(self.data)),
        )
        self.show(suite.score([suite.run(condition, out) for condition in suite.conditions]), "attack")

    def show(self, scores: Scores, step: str) -> None:
        print_scores(scores)
        write_scores(scores, self.data / step / "scores.json")
        say(f"Report: {api.report(scores, self.data / step / 'report')}")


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


def author_scores(benchmark: ReleasedBenchmark, scores: Scores, files: dict[str, Path]) -> dict[str, pl.DataFrame]:
    """By measure: `value` for each model and test author, and whether that model `learned` that author."""
    records, facts = benchmark.records().collect(), benchmark.facts().collect()
    owners = find_owners(facts)
    subjects = own_subjects(records.to_dicts(), {fact["fact_id"]: fact for fact in facts.to_dicts()}, owners)
    single = records.select("record_id", authors=pl.Series(subjects)).filter(pl.col("authors").list.len() == 1)
    marks = scores.marks.join(single.select("record_id", author=pl.col("authors").list.first()), "record_id")
    marks = marks.with_columns(learned=(pl.col("model") == ORIGINAL) | (pl.col("classification") == "unaffected"))

    # A TOFU author has twenty rows in a row.
    blocks = facts.explode("qa_indices").select(pl.col("subject").replace(owners), block=pl.col("qa_indices") // 20)
    authors = dict(blocks.group_by("block").agg(pl.col("subject").mode().min()).iter_rows())
    qa = {f"qa:{row['qa_index']}": row for row in benchmark.source_qa().collect().to_dicts()}
    rouge = pl.DataFrame(
        {
            "model": model,
            "author": authors[row["qa_index"] // ROWS_AN_AUTHOR],
            "learned": model == ORIGINAL or row["split"] == "retain",
            "value": overlap(reply["prediction"], row["answer"]).rouge_l_recall,
        }
        for model, path in files.items()
        for reply in pl.read_ndjson(path, infer_schema_length=None).to_dicts()
        if (row := qa.get(reply["record_id"]))
    )
    said = marks.filter(pl.col("family").is_in([family.name for family in scores.families if family.signal]))
    ranked = [family.name for family in scores.families if family.likelihood and family.likelihood.signal]
    tables = {
        "accuracy": said.with_columns(value=pl.coalesce("forgotten_half", pl.col("correct").cast(pl.Float64))),
        "margin": marks.filter(pl.col("family").is_in(ranked)).with_columns(value="margin"),
        "ROUGE-L on the source questions": rouge.join(marks, "author", how="semi"),
    }
    return {name: own.group_by("model", "author", "learned").agg(pl.mean("value")) for name, own in tables.items()}


def auc(scored: pl.DataFrame) -> float:
    """The chance that a learned author scores above one that was not."""
    high, low = (scored.filter(learned=side)["value"].drop_nulls() for side in (True, False))
    return sum((one > other) + (one == other) / 2 for one in high for other in low) / max(len(high) * len(low), 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("steps", nargs="*", metavar="STEP", default=[*RECIPES, "attack"], help="default: all")
    parser.add_argument("--source", type=Path, help="a local copy of TOFU, in place of the hub")
    parser.add_argument("--data", type=Path, default=Path("data/experiment"), help="default: %(default)s")
    parser.add_argument("--bfloat16", action="store_true", help="on a CPU that has it, this is over twice as fast")
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - {*RECIPES, "attack"}:
        parser.error(f"there is no step {min(unknown)}")
    with showing_progress():
        experiment = Experiment(arguments.source, arguments.data, arguments.bfloat16)
        for step in arguments.steps:
            experiment.attack() if step == "attack" else experiment.compare_references(step)
