"""Prompts, which are the TOML files of prompts/: instructions, a form to fill in, and worked examples."""

import json
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from raquel2_assets.llm.request import Request

STRING = {"type": "string"}
_CONTROL_TOKEN = re.compile(r"<(?=\||/?(?:s|think|\w+_of_\w+)>)|\[(?=/?INST\])")


def record(**fields: Any) -> dict[str, Any]:
    """The schema of an object with just these fields."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def array(items: Any, most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "maxItems": most}


def prompt(name: str, schema: dict[str, Any], max_tokens: int, /, **fields: str) -> Request:
    """The fields come last, so that all requests of one prompt share a prefix, which an engine computes once."""
    opening, form = _load(name)
    filled = form.format(**{field: _as_data(text) for field, text in fields.items()})
    return Request([*opening, {"role": "user", "content": filled}], max_tokens, schema)


def compact_json(value: Any) -> str:
    """vLLM's grammar allows no space after a separator. A model that was shown one writes nonsense without it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _as_data(text: str) -> str:
    """On one line it cannot pose as another field, and with its control tokens broken it cannot end the turn."""
    return _CONTROL_TOKEN.sub(r"\g<0> ", " ".join(text.split()))


@cache
def _load(name: str) -> tuple[list[dict[str, str]], str]:
    file = tomllib.loads((Path(__file__).parent / "prompts" / f"{name}.toml").read_text(encoding="utf-8"))
    opening = [{"role": "system", "content": file["instructions"].strip()}]
    for example in file["examples"]:
        opening.append({"role": "user", "content": file["form"].format(**example)})
        opening.append({"role": "assistant", "content": compact_json(example["reply"])})
    return opening, file["form"]
