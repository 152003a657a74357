"""Checking a completion. Servers may ignore a schema in silence, so none is trusted."""

import json
import re

from jsonschema import Draft202012Validator

from raquel2_assets.llm.request import Completion, Reply, Request

TRUNCATED = "the reply was cut off at its token limit"
EMPTY = "the reply was empty"
MALFORMED = "the reply was not in the form asked for"
REFUSED = "the model refused"
TOO_LONG = "the prompt is longer than the model's context"
REJECTED = "the server rejected the request"
SERVER_ERROR = "the server kept failing on this request"
NOT_ASKED = "a dry run asks nothing"

_FAILED_FINISHES = {
    "length": TRUNCATED,
    "refused": REFUSED,
    "too_long": TOO_LONG,
    "rejected": REJECTED,
    "server_error": SERVER_ERROR,
}
_REFUSAL = re.compile(
    r"[^.?]{0,40}\bI(?: can['’]?t| cannot| won['’]t| will not|(?:['’]m| am) (?:unable|not able) to)"
    r" (?:help|assist|provide|comply|fulfil|answer|do that|re(?:write|word|phrase)|paraphrase|generate|extract)"
    r"|I must decline|As an AI\b"
)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


def read_reply(request: Request, completion: Completion) -> Reply:
    if failure := _FAILED_FINISHES.get(completion.finish):
        return Reply(None, failure)
    # Some servers think although told not to.
    text = completion.text.rpartition("</think>")[2].strip()
    if not text:
        return Reply(None, EMPTY)
    if _REFUSAL.match(text):
        return Reply(None, REFUSED)
    if request.schema is None:
        return Reply(None, MALFORMED) if text.startswith("<think>") else Reply(text)
    fenced = _FENCED.fullmatch(text)
    try:
        value = json.loads(fenced[1] if fenced else text)
        # JSON can spell half a surrogate pair, which no file can hold.
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return Reply(None, MALFORMED)
    if not Draft202012Validator(request.schema).is_valid(value):
        return Reply(None, MALFORMED)
    # Held to a schema, a model refuses inside it.
    fields = value.values() if isinstance(value, dict) else ()
    return Reply(None, REFUSED) if any(_REFUSAL.match(f) for f in fields if isinstance(f, str)) else Reply(value)
