"""Migration of cached facts from the first release, which asked for each fact as a [subject, relation, value] array."""

import json
from collections.abc import Mapping
from typing import Any

from raquel2_assets.llm.prompt import STRING, compact_json
from raquel2_assets.llm.replies import read_reply
from raquel2_assets.llm.request import Completion, Request

_FIELDS = ("subject", "relation", "value")
_OLD_MAX_TOKENS = 512
_INSTRUCTION = "A fact has a subject, a relation and a value."
_OLD_INSTRUCTION = "A fact is [subject, relation, value]."


def old_request(request: Request) -> Request | None:
    """The same request for facts as that release made it. None for any other request."""
    if request.schema is None or not (facts := request.schema.get("properties", {}).get("facts")):
        return None
    names = facts["items"]["properties"]["relation"].get("enum")
    parts = [STRING, {"enum": names} if names else STRING, STRING]
    triple = {"type": "array", "prefixItems": parts, "items": False, "minItems": 3, "maxItems": 3}
    schema = {**request.schema, "properties": {"facts": facts | {"items": triple}}}
    return Request(
        [{**message, "content": _old_text(message)} for message in request.messages], _OLD_MAX_TOKENS, schema
    )


def upgraded(old: Request, completion: Completion) -> Completion:
    """A failed reply stays as it is, and fails again."""
    value = read_reply(old, completion).value
    if value is None:
        return completion
    facts = [dict(zip(_FIELDS, triple, strict=True)) for triple in value["facts"]]
    return completion._replace(text=compact_json({"facts": facts}))


def _old_text(message: Mapping[str, Any]) -> str:
    text: str = message["content"]
    if message["role"] == "assistant":
        return compact_json({"facts": [list(fact.values()) for fact in json.loads(text)["facts"]]})
    return text.replace(_INSTRUCTION, _OLD_INSTRUCTION) if message["role"] == "system" else text
