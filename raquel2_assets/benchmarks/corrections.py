"""The part of a definition in which a user retracts or replaces wrong facts."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from raquel2_assets.benchmarks.review import FactId
from raquel2_assets.benchmarks.section import Section


def _as_text(given: Any) -> Any:
    """TOML reads an unquoted 1983 as a number and 1983-05-11 as a date."""
    return given if isinstance(given, bool | list | tuple | dict) or given is None else " ".join(str(given).split())


Text = Annotated[str, BeforeValidator(_as_text), Field(min_length=1)]


class Replacement(Section):
    """What is left out stays as in the wrong fact."""

    subject: Text | None = None
    relation: Text | None = None
    value: Text | None = None
    qa_indices: tuple[NonNegativeInt, ...] = ()
    """The rows that state it (default: those of the wrong fact that contain the value)."""

    @model_validator(mode="after")
    def _check_something_changes(self) -> Self:
        if not (self.subject or self.relation or self.value):
            raise ValueError("give a new subject, relation or value. To retract the fact, leave out `replacement`.")
        return self


class Correction(Section):
    """A wrong fact, as the facts table has it. It is retracted, and the replacement, if any, takes its place."""

    subject: Text
    relation: Text
    value: Text
    reason: Text
    replacement: Replacement | None = None
    optional: bool = False
    """It is no error if the extractor does not find the wrong fact, as when several extractors are in use."""
    fact_id: FactId | None = Field(default=None, exclude_if=lambda fact_id: fact_id is None)
    """Set by `raquel2 review`, which finds its own corrections by it."""
