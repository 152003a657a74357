"""The base of every table in a definition."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from raquel2_assets.errors import suggestion


class Section(BaseModel):
    """A TOML table that refuses unknown keys, and suggests the nearest."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggestion(key, cls.model_fields)}")
        return given
