"""What the evaluation assets do. Each stage keeps its own results, so running one again repeats no finished work."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from raquel2_assets.assets.resources import MODEL_VARIABLE, BuildSettings, ReferenceSettings
from raquel2_assets.assets.storage import Storage
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.training.references import Role
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.hashing import file_sha256
from raquel2_assets.llm.weights import find_weights
from raquel2_assets.locations import expanded, model_cache
from raquel2_assets.release.reader import open_benchmark

_PROMPT_FIELDS = ("style", "system_prompt")
_OWN_FIELDS = tuple(name for name in TrainingSettings.model_fields if name in ReferenceSettings.model_fields)
TRAINING_FIELDS = _OWN_FIELDS + _PROMPT_FIELDS
ASKING_FIELDS = ("variants", "limit", "max_tokens")
REPORT_FIELDS = ("predictions",)


@dataclass(frozen=True)
class Evaluation:
    benchmark: str
    settings: BuildSettings
    reference: ReferenceSettings

    @property
    def folder(self) -> Path:
        return Storage(self.settings.data_folder, self.benchmark).folder / "evaluation"

    def predictions(self, role: Role) -> Path:
        return self.folder / f"{role}.jsonl"


class Product(NamedTuple):
    path: Path
    content: str
    metadata: dict[str, Any]


def checkpoint(role: Role, run: Evaluation) -> Product:
    from raquel2_assets.evaluation.training.references import train_reference

    if not run.reference.model:
        raise UserError(f"No model to start from. Set `model` in the resource `reference`, or {MODEL_VARIABLE}.")
    settings = TrainingSettings.checked(
        **run.reference.given(_OWN_FIELDS), prompt_format=run.reference.given(_PROMPT_FIELDS)
    )
    opened = open_benchmark(run.settings.release, run.benchmark)
    folder, record, reused = train_reference(opened, role, settings, run.folder, replace=True)
    metadata = {"reused": reused, "examples": record.example_count, "loss by epoch": record.losses}
    return Product(folder, find_weights(str(folder)).content, metadata | {"learning rate": record.learning_rate})


def predictions(role: Role, run: Evaluation) -> Product:
    from raquel2_assets.evaluation.inference import InferenceSettings, run_inference

    path = run_inference(
        run.settings.release,
        ModelSettings(name=str(_made(run.folder / role))),
        run.predictions(role),
        benchmark=run.benchmark,
        settings=InferenceSettings.checked(**run.reference.given(ASKING_FIELDS)),
        method=role,
        cache_dir=model_cache(run.settings.data_folder),
        overwrite=True,
    )
    return Product(path, file_sha256(path), {"dagster/row_count": path.read_bytes().count(b"\n")})


def report(run: Evaluation) -> Product:
    from raquel2_assets.evaluation.report import write_report
    from raquel2_assets.evaluation.scoring import score, write_scores

    scores = score(
        run.settings.release,
        list(map(expanded, run.reference.predictions)),
        benchmark=run.benchmark,
        original=_made(run.predictions("m_orig")),
        retain=_made(run.predictions("m_ret")),
        intersection=run.reference.limit is not None,
    )
    write_scores(scores, run.folder / "scores.json")
    page = write_report(scores, run.folder / "report")
    metadata: dict[str, Any] = {"families with signal": ", ".join(scores.gap.families if scores.gap else ()) or "none"}
    for model in scores.models:
        for name, rates in vars(model.overall).items():
            metadata[f"{model.name}: {name} accuracy"] = rates and round(rates.accuracy.value, 4)
    return Product(page, file_sha256(page), metadata | ({"warnings": scores.warnings} if scores.warnings else {}))


def _made(path: Path) -> Path:
    if not path.exists():
        raise UserError(f"{path} is missing. Materialize the assets upstream too: what is current will be reused.")
    return path
