"""The base of every table in a definition."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from raquel2_assets.errors import UserError, suggestion


class Section(BaseModel):
    """A TOML table that refuses unknown keys, and suggests the nearest."""

    model_config = ConfigDict(frozen=True)

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """From a user's arguments."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise UserError(first_problem(error)) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggestion(key, cls.model_fields)}")
        return given


def first_problem(error: ValidationError) -> str:
    """The key and what is wrong with it. The value is left out, since it may be a secret."""
    first = error.errors()[0]
    key = "".join(f" number {part + 1}: " if isinstance(part, int) else f".{part}" for part in first["loc"])
    return ": ".join(filter(None, (key.replace(" .", " ").strip(".: "), first["msg"].removeprefix("Value error, "))))
