"""What a command line or the UI changes about a definition, without editing its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.loading import merge
from raquel2_assets.errors import UserError
from raquel2_assets.locations import expanded


@dataclass(frozen=True)
class Overrides:
    source: Path | None = None
    forget: str | None = None
    forget_subjects: Sequence[str] = ()
    question_column: str | None = None
    answer_column: str | None = None
    subject_column: str | None = None
    facts: Path | None = None
    model: str | None = None
    endpoints: Sequence[str] = ()
    backend: str | None = None
    extractor: str | None = None
    seed: int | None = None
    reader: str | None = None

    def apply(self, definition: Definition) -> Definition:
        if self == Overrides():
            return definition
        if (self.endpoints or self.backend) and not (self.model or definition.model):
            raise UserError("--endpoint and --backend say how to run a model, and none is named. Add --model NAME.")
        if self.facts and self.extractor:
            raise UserError("--facts takes the place of an extractor. Leave out either it or --extractor.")
        table, own = self.as_table(), definition.source
        # Subjects on the command line add to a user's own forget set, but replace a built-in layout's default one.
        if own.layout == "file" and "forget" in table.get("source", {}):
            table["source"]["forget"] = own.forget if self.forget is None else self.forget
            table["source"]["forget_subjects"] = list(dict.fromkeys((*own.forget_subjects, *self.forget_subjects)))
        return Definition.checked(**merge(definition.model_dump(), table))

    def as_table(self) -> dict[str, Any]:
        """In the shape of a definition. None unsets a key."""
        source = _given(
            path=_absolute(self.source),
            question_column=self.question_column,
            answer_column=self.answer_column,
            subject_column=self.subject_column,
        )
        if self.forget is not None or self.forget_subjects:
            source |= {"forget": self.forget, "forget_subjects": list(self.forget_subjects)}
        model = _given(name=self.model)
        if self.endpoints or self.backend:
            model |= {"endpoints": list(self.endpoints), "backend": self.backend or "auto"}
        reader = _absolute(Path(self.reader)) if self.reader and expanded(self.reader).is_dir() else self.reader
        table = _given(
            seed=self.seed, reader=reader, facts=_absolute(self.facts), source=source or None, model=model or None
        )
        return table | ({"extractor": self.extractor, "facts": None} if self.extractor else {})


def _given(**values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _absolute(path: Path | None) -> str | None:
    return None if path is None else str(expanded(path).absolute())
