"""The reference models, their predictions, the attacks and the reports, as assets downstream of a release.

They take hours, so their keys, group and job are apart from the benchmark's: no selection of a build reaches them.
Training and inference keep their own results and resume, so these assets need no `@cached`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

import dagster as dg

from raquel2_assets.assets.group import GPU_TAGS, Group
from raquel2_assets.assets.metadata import reporting
from raquel2_assets.assets.resources import MODEL_VARIABLE, BuildSettings, ReferenceSettings
from raquel2_assets.assets.storage import Storage
from raquel2_assets.assets.versions import code_hash
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.attacks.conditions import built_in_conditions
from raquel2_assets.evaluation.training.references import Role
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.files import as_private_as
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.weights import find_weights
from raquel2_assets.locations import expanded, model_cache
from raquel2_assets.release.manifest import MANIFEST
from raquel2_assets.release.reader import open_benchmark

if TYPE_CHECKING:
    from raquel2_assets.evaluation.attacks import Suite

Context: TypeAlias = dg.AssetExecutionContext
Result: TypeAlias = dg.MaterializeResult[Any]

_PROMPT_FIELDS = ("style", "system_prompt")
_TRAINING_FIELDS = tuple(name for name in TrainingSettings.model_fields if name in ReferenceSettings.model_fields)
_INFERENCE_FIELDS = ("variants", "limit", "max_tokens")
_SCORING_CODE = ("evaluation/marking", "evaluation/scoring", "evaluation/report")


class _Options(TypedDict, total=False):
    key_prefix: list[str]
    group_name: str
    pool: str
    op_tags: dict[str, str]


def evaluation_group_name(group: Group) -> str:
    return f"{group.name}__evaluation"


def attack_group_name(group: Group) -> str:
    return f"{group.name}__attacks"


def evaluation_assets(group: Group, loaded: ReferenceSettings) -> list[dg.AssetsDefinition]:
    benchmark, release = group.definition.name, group.key("release")
    shared: _Options = {"key_prefix": ["evaluation", benchmark], "group_name": evaluation_group_name(group)}
    on_a_gpu: _Options = {**shared, "pool": "gpu", "op_tags": GPU_TAGS}
    model_code = code_hash(without=("cli", *_SCORING_CODE))
    training = content_id(model_code, loaded.given(_TRAINING_FIELDS + _PROMPT_FIELDS))
    inference = content_id(model_code, loaded.given(_INFERENCE_FIELDS))
    scoring = content_id(code_hash(without=("cli",)), loaded.predictions)

    @contextmanager
    def evaluation(context: Context, settings: BuildSettings, reference: ReferenceSettings) -> Iterator["_Evaluation"]:
        with reporting(context):
            run = _Evaluation(benchmark, settings.over(group.settings), reference.over(loaded))
            with as_private_as(run.settings.release / MANIFEST):
                yield run

    @dg.asset(**on_a_gpu, deps=[release], code_version=training)
    def m_orig(context: Context, settings: BuildSettings, reference: ReferenceSettings) -> Result:
        """A checkpoint, fine-tuned on all source QA."""
        with evaluation(context, settings, reference) as run:
            return run.train("m_orig")

    @dg.asset(**on_a_gpu, deps=[release], code_version=training)
    def m_ret(context: Context, settings: BuildSettings, reference: ReferenceSettings) -> Result:
        """A checkpoint, fine-tuned on the retain rows alone."""
        with evaluation(context, settings, reference) as run:
            return run.train("m_ret")

    @dg.asset(**on_a_gpu, deps=[release, m_orig], code_version=inference)
    def m_orig_predictions(context: Context, settings: BuildSettings, reference: ReferenceSettings) -> Result:
        """One row is the reply of m_orig to one question."""
        with evaluation(context, settings, reference) as run:
            return run.predict("m_orig")

    @dg.asset(**on_a_gpu, deps=[release, m_ret], code_version=inference)
    def m_ret_predictions(context: Context, settings: BuildSettings, reference: ReferenceSettings) -> Result:
        """One row is the reply of m_ret to one question."""
        with evaluation(context, settings, reference) as run:
            return run.predict("m_ret")

    @dg.asset(**shared, deps=[release, m_orig_predictions, m_ret_predictions], code_version=scoring)
    def report(context: Context, settings: BuildSettings, reference: ReferenceSettings) -> Result:
        """An HTML page with its tables and plots: the gap between the reference models, and any others' scores."""
        with evaluation(context, settings, reference) as run:
            return run.report()

    attacks: _Options = {"key_prefix": ["evaluation", benchmark], "group_name": attack_group_name(group)}
    attacks_on_a_gpu: _Options = {**on_a_gpu, **attacks}
    attacking = content_id(inference, loaded.checkpoints)

    def condition_asset(condition: str, *more: dg.AssetsDefinition) -> dg.AssetsDefinition:
        name, deps = f"attack_{condition.replace('-', '_')}", [release, *(own.key for own in (m_orig, m_ret, *more))]

        @dg.asset(**attacks_on_a_gpu, name=name, deps=deps, code_version=attacking)
        def predictions(context: Context, settings: BuildSettings, reference: ReferenceSettings) -> Result:
            """One row is a reply under this condition, of m_orig, m_ret or one of `reference.checkpoints`."""
            with evaluation(context, settings, reference) as run:
                return run.attack(condition)

        return predictions

    first, *others = built_in_conditions()
    plain = condition_asset(first)
    conditions = [plain, *(condition_asset(condition, plain) for condition in others)]

    @dg.asset(**attacks, deps=[release, *conditions], code_version=content_id(scoring, loaded.checkpoints))
    def attack_report(context: Context, settings: BuildSettings, reference: ReferenceSettings) -> Result:
        """An HTML page: each checkpoint's forgetting when asked plainly, and under its worst condition."""
        with evaluation(context, settings, reference) as run:
            return run.attack_report()

    return [m_orig, m_ret, m_orig_predictions, m_ret_predictions, report, *conditions, attack_report]


class _Evaluation:
    """One run's settings. Its methods import late, since most runs are builds."""

    def __init__(self, benchmark: str, settings: BuildSettings, reference: ReferenceSettings) -> None:
        self.benchmark, self.settings, self.reference = benchmark, settings, reference
        self.folder = Storage(settings.data_folder, benchmark).folder / "evaluation"

    def train(self, role: Role) -> Result:
        from raquel2_assets.evaluation.training.references import train_reference

        if not self.reference.model:
            raise UserError(f"No model to start from. Set `model` in the resource `reference`, or {MODEL_VARIABLE}.")
        settings = TrainingSettings.checked(
            **self.reference.given(_TRAINING_FIELDS), prompt_format=self.reference.given(_PROMPT_FIELDS)
        )
        opened = open_benchmark(self.settings.release, self.benchmark)
        folder, record, reused = train_reference(opened, role, settings, self.folder, replace=True)
        metadata = {"reused": reused, "examples": record.example_count, "loss by epoch": record.losses}
        return _result(folder, find_weights(str(folder)).content, metadata | {"learning rate": record.learning_rate})

    def predict(self, role: Role) -> Result:
        from raquel2_assets.evaluation.inference import InferenceSettings, run_inference

        path = run_inference(
            self.settings.release,
            ModelSettings(name=str(self._existing(role))),
            self.folder / f"{role}.jsonl",
            benchmark=self.benchmark,
            settings=InferenceSettings.checked(**self.reference.given(_INFERENCE_FIELDS)),
            method=role,
            cache_dir=model_cache(self.settings.data_folder),
            overwrite=True,
        )
        return _result(path, file_sha256(path), {"dagster/row_count": path.read_bytes().count(b"\n")})

    def report(self) -> Result:
        from raquel2_assets.evaluation.report import write_report
        from raquel2_assets.evaluation.scoring import score, write_scores

        scores = score(
            self.settings.release,
            list(map(expanded, self.reference.predictions)),
            benchmark=self.benchmark,
            original=self._existing("m_orig.jsonl"),
            retain=self._existing("m_ret.jsonl"),
            intersection=self.reference.limit is not None,
        )
        write_scores(scores, self.folder / "scores.json")
        page = write_report(scores, self.folder / "report")
        families = ", ".join(scores.gap.families if scores.gap else ())
        metadata: dict[str, Any] = {"families with signal": families or "none"}
        for model in scores.models:
            for name, rates in vars(model.overall).items():
                metadata[f"{model.name}: {name} accuracy"] = rates and round(rates.accuracy.value, 4)
        return _result(page, file_sha256(page), metadata | ({"warnings": scores.warnings} if scores.warnings else {}))

    def attack(self, condition: str) -> Result:
        suite, folder = self._suite(), self.folder / "attacks"
        files = suite.run(condition, folder)
        metadata = {
            "dagster/row_count": sum(path.read_bytes().count(b"\n") for path in files.values()),
            **{name: str(path) for name, path in files.items()},
            **({"skipped": suite.skipped[condition]} if not files else {}),
        }
        return _result(folder / "predictions" / condition, content_id(*map(file_sha256, files.values())), metadata)

    def attack_report(self) -> Result:
        """The suite finds each condition's predictions again, and runs only what is missing."""
        from raquel2_assets.evaluation.report import write_report
        from raquel2_assets.evaluation.scoring import write_scores

        suite, folder = self._suite(), self.folder / "attacks"
        scores = suite.score([suite.run(condition, folder) for condition in suite.conditions])
        write_scores(scores, folder / "scores.json")
        page = write_report(scores, folder / "report")
        metadata: dict[str, Any] = {f"{own.name}: worst condition": own.worst_condition for own in scores.methods}
        return _result(page, file_sha256(page), metadata | ({"warnings": scores.warnings} if scores.warnings else {}))

    def _suite(self) -> "Suite":
        from raquel2_assets.evaluation.attacks import Asking, AttackSettings, Suite, method_names
        from raquel2_assets.evaluation.inference import InferenceSettings
        from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN

        if not self.reference.checkpoints:
            raise UserError("No model to attack. Set `checkpoints` in the resource `reference`.")
        references = {ORIGINAL: str(self._existing("m_orig")), RETAIN: str(self._existing("m_ret"))}
        names = references | method_names(self.reference.checkpoints)
        inference = InferenceSettings.checked(**self.reference.given(_INFERENCE_FIELDS))
        return Suite(
            open_benchmark(self.settings.release, self.benchmark),
            {label: ModelSettings(name=name) for label, name in names.items()},
            AttackSettings(),
            Asking(inference, PromptFormat(), None, model_cache(self.settings.data_folder)),
        )

    def _existing(self, name: str) -> Path:
        if not (path := self.folder / name).exists():
            raise UserError(f"{path} is missing. Materialize the assets upstream too: what is current will be reused.")
        return path


def _result(path: Path, content: str, metadata: dict[str, Any]) -> Result:
    return dg.MaterializeResult(metadata={"path": path, **metadata}, data_version=dg.DataVersion(content))
