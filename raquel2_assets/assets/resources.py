"""What a run is configured with: its folders, its overrides, its reference models and its language model."""

import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import dagster as dg
from filelock import FileLock
from pydantic import Field, PrivateAttr

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.errors import UserError
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.model import LanguageModel, open_model
from raquel2_assets.llm.request import ModelError
from raquel2_assets.locations import DEFAULT_DATA, expanded, model_cache, release_folder

MODEL_VARIABLE = "RAQUEL2_REFERENCE_MODEL"
BROKER_VARIABLE = "RAQUEL2_BROKER"


def uses_workers() -> bool:
    return bool(os.environ.get(BROKER_VARIABLE, "").strip())


class BuildSettings(dg.ConfigurableResource["BuildSettings"]):
    """Where a run writes, and what it changes about the benchmark's definition."""

    data: str | None = Field(default=None, description="The folder for assets and replies. Default: `data`.")
    out: str | None = Field(default=None, description="The release folder. Default: `release` in the data folder.")
    source: str | None = Field(default=None, description="A local copy of the source, in place of the hub.")
    forget: str | None = Field(default=None, description="A named forget set, or COLUMN=A,B.")
    facts: str | None = Field(default=None, description="A file of your own facts, in place of an extractor.")
    model: str | None = Field(default=None, description="A language model's name or folder.")
    endpoints: list[str] | None = Field(default=None, description="OpenAI-compatible servers that run the model.")
    extractor: str | None = Field(default=None, description="rules, reader, model or both.")
    reader: str | None = Field(default=None, description="A hub name or a folder, in place of the default reader.")
    seed: int | None = Field(default=None, description="Decides every random choice.")

    @classmethod
    def from_environment(cls, **fixed: str) -> Self:
        """Each field from RAQUEL2_<FIELD>, unless it is `fixed`. Endpoints are separated by commas."""
        given = {name: text for name in cls.model_fields if (text := os.environ.get(f"RAQUEL2_{name.upper()}"))}
        if not given.get("seed", "0").removeprefix("-").isdecimal():
            raise UserError("RAQUEL2_SEED must be a whole number.")
        readers = {"seed": int, "endpoints": lambda text: text.split(",")}
        return cls(**{name: readers.get(name, str)(text) for name, text in (given | fixed).items()})

    def over(self, loaded: "BuildSettings") -> Self:
        """Fills unset fields from `loaded`. Dagster does not merge: a run that set only `seed` would lose `data`."""
        given = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**{name: getattr(loaded, name) if own is None else own for name, own in given.items()})

    @property
    def data_folder(self) -> Path:
        return expanded(self.data or DEFAULT_DATA).absolute()

    @property
    def release(self) -> Path:
        return release_folder(self.data_folder, Path(self.out) if self.out else None)

    @property
    def overrides(self) -> Overrides:
        return Overrides(
            source=Path(self.source) if self.source else None,
            facts=Path(self.facts) if self.facts else None,
            endpoints=tuple(self.endpoints or ()),
            **{name: getattr(self, name) for name in ("forget", "model", "extractor", "reader", "seed")},
        )


class ReferenceSettings(dg.ConfigurableResource["ReferenceSettings"]):
    """How the reference models are trained and asked."""

    model: str | None = Field(default=None, description="The hub model or folder to start from.")
    recipe: str | None = Field(default=None, description="source, or recall for statements and drills too.")
    value_first: bool | None = Field(default=None, description="With recall, state facts from the value too.")
    epochs: int | None = Field(default=None, description="Passes over the rows.")
    learning_rate: float | None = Field(default=None, description="Default: by the model's size.")
    batch_size: int | None = Field(default=None, description="Rows in a batch.")
    accumulation: int | None = Field(default=None, description="Batches for each step.")
    paraphrases: bool = Field(default=False, description="Train on each row's paraphrase too.")
    token_noise: float | None = Field(default=None, description="The share of ordinary tokens read as random ones.")
    dtype: str | None = Field(default=None, description="Of the weights in training: float32 or bfloat16.")
    seed: int | None = Field(default=None, description="Decides the order of the rows.")
    style: str = Field(default="chat", description="The prompt: chat, or plain for `Question: ... Answer:`.")
    system_prompt: str | None = Field(default=None, description="Used in training and in asking.")
    variants: bool = Field(default=False, description="Ask every wording of a question.")
    limit: int | None = Field(default=None, description="Ask only so many records.")
    max_tokens: int | None = Field(default=None, description="The longest reply.")
    predictions: list[str] = Field(default=[], description="Other models' prediction files, for the report.")
    checkpoints: list[str] = Field(default=[], description="Unlearned models, for the attacks.")

    @classmethod
    def from_environment(cls) -> Self:
        return cls(model=os.environ.get(MODEL_VARIABLE) or None)

    def over(self, loaded: "ReferenceSettings") -> Self:
        """Takes `model` from `loaded` if it is unset. Dagster does not merge a run's config with the loaded one."""
        settings = self.given(tuple(type(self).model_fields))
        settings["model"] = self.model or loaded.model
        return type(self)(**settings)

    def given(self, fields: tuple[str, ...]) -> dict[str, Any]:
        return {name: value for name in fields if (value := getattr(self, name)) is not None}


class LanguageModels(dg.ConfigurableResource["LanguageModels"]):
    """Gives every asset of a run the same model, which is loaded at most once and freed when the run ends."""

    _stack: ExitStack = PrivateAttr(default_factory=ExitStack)
    _open: dict[ModelSettings, LanguageModel] = PrivateAttr(default_factory=dict)
    _failures: list[ModelError] = PrivateAttr(default_factory=list)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with self._stack:
            yield self
        self._open.clear()
        self._failures.clear()

    def give_up(self, error: ModelError) -> None:
        """Dagster goes on with a run's other branches. None of them should wait for a model that has failed."""
        self._failures.append(error)
        self._stack.close()

    def get(self, definition: Definition, data: Path) -> LanguageModel | None:
        if (settings := definition.model) is None:
            return None
        if self._failures:
            raise self._failures[0]
        if settings not in self._open:
            # Two engines would not fit on one GPU.
            self._stack.close()
            self._open.clear()
            if not settings.endpoints:
                # Dagster's pool orders the runs that the UI starts. This also holds for those of a command line.
                gpus = content_id(socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES", ""))
                self._stack.enter_context(FileLock(data / f".model.{gpus[:8]}.lock"))
            self._open[settings] = self._stack.enter_context(open_model(settings, model_cache(data)))
        self._open[settings].benchmark = definition.name
        return self._open[settings]
