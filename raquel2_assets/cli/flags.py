"""Settings from a command's flags."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError

Settings = TypeVar("Settings", bound=BaseModel)
_FLAG_OF_FIELD = {"name": "model", "endpoints": "endpoint", "concurrency": "batch_size", "families": "family"}


def from_flags(kind: type[Settings], **given: object) -> Settings:
    """A flag that was left out keeps the field's default. An error names the flag."""
    try:
        return kind.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        problem = first_problem(error)
        for name in map(str, error.errors()[0]["loc"][:1]):
            problem = problem.replace(name, "--" + _FLAG_OF_FIELD.get(name, name).replace("_", "-"), 1)
        raise UserError(problem) from None
