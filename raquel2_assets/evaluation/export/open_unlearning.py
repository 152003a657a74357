"""Data and Hydra configs for OpenUnlearning, laid out as its own are. The methods and metrics are its own too."""

import shlex
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, StrictUndefined

from raquel2_assets.evaluation.export.perturbed import SETS, perturbed_sets
from raquel2_assets.evaluation.export.target import Export, ExportTarget
from raquel2_assets.evaluation.training.recipes import training_data
from raquel2_assets.files import write_text
from raquel2_assets.llm.prompt_format import RECALL
from raquel2_assets.queries.balance import CLASSES

_TEMPLATES = Path(__file__).with_name("open_unlearning_configs")
_RECIPE_NOTES = {
    "source": "The training sets are the source rows. If M_orig learned the recall recipe, pass --recipe recall.",
    "recall": "The training sets are those of the recall recipe: `forget` has every statement of a forget fact.",
}
_RECORD_COLUMNS = ("record_id", "question", "answer", "verbose_answer", "query_type", "answer_type", "slice")


def write_open_unlearning(target: ExportTarget) -> Export:
    tables, left_out = _tables(target)
    for name, table in tables.items():
        path = target.write_table(table, f"data/{target.name}/{name}.parquet")
        if name.endswith("perturbed"):
            _write_dataset(target, name, path, answer_key="perturbed_answer")
            _write_dataset(target, name.replace("perturbed", "paraphrased"), path, answer_key="paraphrased_answer")
        else:
            _write_dataset(target, name, path)
        if name == "forget":
            _write_dataset(target, "forget_idk", path, "QAwithIdkDataset", idk_path="./data/idk.jsonl")
    _write_configs(target, set(tables))

    configs = f"--config-dir {shlex.quote(str(target.folder / 'configs'))}"
    commands = {
        "Unlearn, in a clone of OpenUnlearning. MODEL is the prompt that M_orig was trained in: raquel2_chat, "
        "raquel2_plain, or one of its own, such as Llama-3.2-1B-Instruct": (
            f"python src/train.py --config-name unlearn.yaml {configs} experiment=unlearn/{target.name}/default "
            "model=MODEL checkpoint=M_ORIG trainer=GradDiff task_name=NAME"
        ),
        "Evaluate": (
            f"python src/eval.py {configs} experiment=eval/{target.name}/default "
            "model=MODEL checkpoint=saves/unlearn/NAME task_name=NAME"
        ),
    }
    return Export(target.folder, {name: table.height for name, table in tables.items()}, left_out, commands)


def _tables(target: ExportTarget) -> tuple[dict[str, pl.DataFrame], list[str]]:
    """One table for each set, since OpenUnlearning cannot filter rows. The column name `index` is reserved by it."""
    source = target.benchmark.source_qa().select("qa_index", "question", "answer", "split").collect()
    whole = source.filter(pl.all_horizontal(pl.col("question", "answer").str.strip_chars() != ""))
    left_out = []
    if blank := source.height - whole.height:
        left_out.append(f"The training sets leave out rows with no question or no answer: {blank:,}.")
    if target.trained.recipe == "recall":
        whole = _recall_rows(target, whole.schema)
    tables = {"full": whole, "forget": whole.filter(split="forget"), "retain": whole.filter(split="retain")}

    classes = {name: target.records(name) for name in CLASSES}
    for name, (sets, reasons) in perturbed_sets(classes).items():
        tables[name] = classes[name].select(_RECORD_COLUMNS)
        tables |= {f"{name}_{suffix}": table for suffix, table in sets.items()}
        if reasons:
            counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(reasons.items()))
            left_out.append(f"The perturbed sets leave out {reasons.total():,} {name} records: {counts}.")
    return tables, [*left_out, _RECIPE_NOTES[target.trained.recipe]]


def _recall_rows(target: ExportTarget, schema: pl.Schema) -> pl.DataFrame:
    """OpenUnlearning puts a loss on the whole answer, so the drills whose recall is given are left out."""
    rows = [
        (
            pair.qa_index,
            pair.question,
            " ".join(filter(None, (pair.start, pair.answer))),
            "forget" if pair.forget else "retain",
        )
        for pair in dict.fromkeys(training_data(target.benchmark, target.trained).pairs)
        if pair.start in (None, RECALL)
    ]
    return pl.DataFrame(rows, schema, orient="row")


def _write_dataset(target: ExportTarget, name: str, path: str, handler: str = "QADataset", **more: str) -> None:
    arguments: dict[str, Any] = {
        "hf_args": {"path": "parquet", "data_files": path, "split": "train"},
        "question_key": "question",
        "answer_key": "answer",
        "max_length": 512,
    }
    key = f"{target.name}_{name}"
    target.write_yaml({key: {"handler": handler, "args": arguments | more}}, f"configs/data/datasets/{key}.yaml")


def _write_configs(target: ExportTarget, tables: set[str]) -> None:
    """Only names of our own making go into these templates."""
    values = {
        "name": target.name,
        "classes": CLASSES,
        "ratios": [
            table.removesuffix("_perturbed")
            for name in CLASSES
            for suffix in SETS.values()
            if (table := f"{name}_{suffix}") in tables
        ],
    }
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    for template in sorted(_TEMPLATES.rglob("*.jinja")):
        path = template.relative_to(_TEMPLATES).with_suffix("").as_posix().replace("NAME", target.name)
        text = environment.from_string(template.read_text(encoding="utf-8")).render(values)
        write_text(text, target.stage / "configs" / path)
