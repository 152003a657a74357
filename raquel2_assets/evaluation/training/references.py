"""Training a reference model of a release into a folder, unless it is there already."""

import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock

from raquel2_assets import __version__, extras
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.training.examples import Pair
from raquel2_assets.evaluation.training.recipes import TrainingData, training_data
from raquel2_assets.evaluation.training.record import TRAINING_RECORD, Recipe, TrainingRecord, read_training_record
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.files import require_replaceable, write_json
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.llm.prompt_format import RECALL
from raquel2_assets.llm.weights import Weights, find_weights
from raquel2_assets.release.reader import ReleasedBenchmark

Role = Literal["m_orig", "m_ret"]
ROLES: tuple[Role, ...] = ("m_orig", "m_ret")


class Reference(NamedTuple):
    folder: Path
    record: TrainingRecord
    reused: bool


def train_reference(
    benchmark: ReleasedBenchmark,
    role: Role,
    settings: TrainingSettings,
    out: Path,
    replace: bool = False,
    data: TrainingData | None = None,
) -> Reference:
    """Trains into `out/ROLE`. A model there with other settings may have taken hours: only `replace` removes it."""
    extras.require("train", "Training")
    data = data or training_data(benchmark, settings)
    form = settings.prompt_format.starting(RECALL if data.teaches_recall else None)
    settings = settings.model_copy(update={"prompt_format": form})
    return train_checkpoint(benchmark, role, data.of(role), settings, out, replace)


def train_checkpoint(
    benchmark: ReleasedBenchmark, role: str, pairs: list[Pair], settings: TrainingSettings, out: Path, replace: bool
) -> Reference:
    folder, work = out / role, out / f".{role}.partial"
    base = find_weights(settings.model, settings.revision)
    # The first release lost most updates in bfloat16, so those checkpoints are not reused.
    rounding = {"rounding": "stochastic"} if settings.dtype == "bfloat16" else {}
    recipe = Recipe(
        base_model=base.commit or base.content,
        examples=content_id(*(text for pair in pairs for text in (pair.question, pair.start, pair.answer) if text)),
        settings=settings.model_dump(mode="json", exclude={"prompt_format"}) | rounding,
        prompt_format=settings.prompt_format,
    )
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / f".{role}.lock"):
        earlier = read_training_record(folder)
        is_ours = earlier is not None or (folder.is_dir() and not any(folder.iterdir()))
        require_replaceable(folder, is_ours, "give --out another folder", "is no model that raquel2 trained")
        if earlier and not (mismatch := _mismatch(earlier, recipe, folder)):
            return Reference(folder, earlier, reused=True)
        if earlier and not replace:
            raise UserError(f"{folder} {mismatch}. Give --out another folder, or pass --replace.")
        from raquel2_assets.llm.backends.torch_models import free_gpu_memory

        outcome = _train(base, settings, pairs, work, work / f"{content_id(recipe.model_dump_json())}.pt", role)
        free_gpu_memory()
        origin = {"role": role, "benchmark": benchmark.name, "build_id": benchmark.entry.build_id}
        files = {path.name: file_sha256(path) for path in sorted((work / "checkpoint").iterdir()) if path.is_file()}
        record = TrainingRecord.model_validate(dict(recipe) | origin | outcome | {"files": files})
        write_json(record.model_dump(mode="json"), work / "checkpoint" / TRAINING_RECORD)
        _install(work / "checkpoint", folder, earlier)
        shutil.rmtree(work)
    return Reference(folder, record, reused=False)


def _mismatch(earlier: TrainingRecord, recipe: Recipe, folder: Path) -> str | None:
    if differences := recipe.differences(earlier):
        return f"was trained with other {', '.join(differences)}"
    for name, sha256 in earlier.files.items():
        if not (folder / name).is_file() or file_sha256(folder / name) != sha256:
            return f"is not as it was saved: {name} is changed or missing"
    return None


def _install(checkpoint: Path, folder: Path, earlier: TrainingRecord | None) -> None:
    """A user's own files beside an earlier model stay. The record comes last, so a mix of two models is not reused."""
    if not earlier:
        checkpoint.replace(folder)
        return
    for path in folder.iterdir():
        if path.name in earlier.files:
            path.unlink()
    for path in sorted(checkpoint.iterdir(), key=lambda path: path.name == TRAINING_RECORD):
        path.replace(folder / path.name)


def _train(
    base: Weights, settings: TrainingSettings, pairs: list[Pair], work: Path, state_file: Path, role: str
) -> dict[str, object]:
    """Leaves the checkpoint in `work`, and returns what its record says of the run."""
    import torch

    from raquel2_assets.evaluation.training.learner import Learner
    from raquel2_assets.evaluation.training.loop import fine_tune

    for left_by_another_run in set(work.glob("*.pt*")) - {state_file}:
        left_by_another_run.unlink()
    try:
        learner = Learner(base, settings)
        losses = fine_tune(learner, learner.encode(pairs), state_file, f"Training {role}")
    except torch.OutOfMemoryError:
        raise UserError(
            f"Training {settings.model} ran out of memory. "
            "Pass --dtype bfloat16, or a lower --batch-size with a higher --accumulation."
        ) from None
    shutil.rmtree(work / "checkpoint", ignore_errors=True)
    learner.save(work / "checkpoint")
    return {
        "example_count": len(pairs),
        "learning_rate": learner.learning_rate,
        "losses": losses,
        "device": learner.device.type,
        "bfloat16_autocast": learner.in_bfloat16,
        "versions": {"raquel2-assets": __version__, **{name: version(name) for name in ("torch", "transformers")}},
    }
