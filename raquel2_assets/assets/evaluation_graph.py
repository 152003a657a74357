"""The reference models, their predictions and the report, as assets downstream of a release.

They take hours, so their keys, group and job are apart from the benchmark's: no selection of a build reaches them.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import dagster as dg

from raquel2_assets.assets import evaluation_steps as steps
from raquel2_assets.assets.evaluation_steps import Evaluation, Product
from raquel2_assets.assets.graph import asset_key, logging_from
from raquel2_assets.assets.queues import ON_A_GPU
from raquel2_assets.assets.reporting import reporting
from raquel2_assets.assets.resources import BuildSettings, ReferenceSettings
from raquel2_assets.evaluation.training.references import Role
from raquel2_assets.hashing import content_id
from raquel2_assets.release.layout import split_name

_TRAINED_ON: dict[Role, str] = {"m_orig": "all source QA", "m_ret": "the retain rows alone"}


class _Stage(NamedTuple):
    name: str
    description: str
    make: Callable[[Evaluation], Product]
    fields: tuple[str, ...]
    """The settings that decide what it makes."""
    reads: tuple[str, ...] = ()
    loads_model: bool = True


def evaluation_definitions(
    benchmarks: Iterable[str], settings: BuildSettings, reference: ReferenceSettings
) -> dg.Definitions:
    assets, jobs = [], []
    for name in benchmarks:
        assets += [_asset(name, stage, settings, reference) for stage in _stages()]
        description = f"Train M_orig and M_ret on {name}, ask them and write the report. Set `reference.model` first."
        selection = dg.AssetSelection.groups(_group(name))
        jobs.append(
            dg.define_asset_job(
                f"evaluate_{split_name(name)}", selection, description=description, config=logging_from("INFO")
            )
        )
    return dg.Definitions(assets=assets, jobs=jobs, resources={"reference": reference})


def _group(benchmark: str) -> str:
    return f"{split_name(benchmark)}__evaluation"


def _stages() -> list[_Stage]:
    stages = []
    for role, rows in _TRAINED_ON.items():
        about = f"A checkpoint, fine-tuned on {rows}."
        stages.append(_Stage(role, about, partial(steps.checkpoint, role), steps.TRAINING_FIELDS))
        about = f"One row is the reply of {role} to one question."
        stages.append(
            _Stage(f"{role}_predictions", about, partial(steps.predictions, role), steps.ASKING_FIELDS, (role,))
        )
    about = "An HTML page with its tables and plots: the gap between the reference models, and any others' scores."
    reads = tuple(f"{role}_predictions" for role in _TRAINED_ON)
    stages.append(_Stage("report", about, steps.report, steps.REPORT_FIELDS, reads, loads_model=False))
    return stages


def _asset(
    benchmark: str, stage: _Stage, loaded: BuildSettings, loaded_reference: ReferenceSettings
) -> dg.AssetsDefinition:
    key, *upstream = (dg.AssetKey(["evaluation", benchmark, name]) for name in (stage.name, *stage.reads))

    @dg.asset(
        key=key,
        group_name=_group(benchmark),
        description=stage.description,
        deps=[asset_key(benchmark, "release"), *upstream],
        code_version=content_id(loaded_reference.given(stage.fields)),
        pool="gpu" if stage.loads_model else None,
        op_tags=ON_A_GPU if stage.loads_model else None,
    )
    def asset(
        context: dg.AssetExecutionContext, settings: BuildSettings, reference: ReferenceSettings
    ) -> dg.MaterializeResult:  # type: ignore[type-arg]
        with reporting(context):
            product = stage.make(Evaluation(benchmark, settings.over(loaded), reference.over(loaded_reference)))
        metadata = {"path": product.path, **product.metadata}
        return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(product.content))

    return asset
