"""The bodies of OpenAI's protocol: what a request becomes, and what a response says."""

import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from raquel2_assets.hashing import content_id
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Completion, Request

# Strict servers refuse these, in the words given. Unless they are sent, a model's generation_config applies.
_OPTIONAL_FIELDS = {
    **{name: name for name in ("chat_template_kwargs", "repetition_penalty", "top_k", "min_p", "skip_special_tokens")},
    "reasoning_effort": "reasoning.?(?:effort|value)|think value",
    "max_tokens": "max_completion_tokens",
}
NO_LOGPROBS = Completion("The server gives no log-probabilities of a prompt", "rejected")
NO_COMPLETION = Completion("answered with something that is no completion", "server_error")

_FINISHES = {
    "length": "length",
    "repetition": "length",
    "content_filter": "refused",
    "abort": "server_error",
    "error": "server_error",
}
_UNREADABLE = (TypeError, LookupError, AttributeError, ValueError)


class Listing(NamedTuple):
    """A model's entry in a server's /models."""

    files: str | None
    """A hash of the path (vLLM) or the size (llama.cpp) of its weights."""
    created: object


def prompt_fields(request: Request) -> dict[str, Any]:
    form = request.prompt_format or PromptFormat()
    if form.style == "plain":
        return {"prompt": form.text(request.question)}
    template = {"chat_template": form.dated(form.chat_template)} if form.chat_template else {}
    fields: dict[str, Any] = {"messages": request.messages, "chat_template_kwargs": form.template_arguments, **template}
    if form.answer_start:
        fields["messages"] = [*request.messages, {"role": "assistant", "content": form.answer_start}]
        fields |= {"continue_final_message": True, "add_generation_prompt": False}
    return fields


def generation_body(request: Request) -> dict[str, Any]:
    body = prompt_fields(request) | {"max_tokens": request.max_tokens, "temperature": 0, "repetition_penalty": 1.0}
    if "messages" in body and not (request.prompt_format and request.prompt_format.thinking):
        # Ollama and OpenAI ignore `chat_template_kwargs`.
        body["reasoning_effort"] = "none"
    if request.keeps_special_tokens:
        body["skip_special_tokens"] = False
    if request.sampling:
        body |= request.sampling._asdict() | {"top_k": -1, "min_p": 0.0}
    if request.schema is not None:
        # Without `strict`, OpenAI takes a schema as a hint.
        schema = {"name": "reply", "schema": request.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def refused_fields(error: str) -> set[str]:
    """The optional fields that a server's error names."""
    return {name for name, pattern in _OPTIONAL_FIELDS.items() if re.search(pattern, error, re.IGNORECASE)}


def is_from_ollama(body: Any) -> bool:
    return isinstance(body, dict) and body.get("system_fingerprint") == "fp_ollama"


def read_listing(body: Any, name: str) -> Listing:
    try:
        named = [model for model in body["data"] if model["id"] in (name, f"{name}:latest")]
        # llama.cpp serves its one model under any name.
        (model,) = named or body["data"]
        path, size = model.get("root"), (model.get("meta") or {}).get("size")
        return Listing(content_id(path, size) if size or path not in (None, name) else None, model.get("created"))
    except _UNREADABLE:
        return Listing(None, None)


def echo_body(prompt: str | list[int]) -> dict[str, Any]:
    # Some servers refuse 0 for either count.
    return {"prompt": prompt, "echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}


def read_completion(body: Any) -> Completion:
    try:
        choice, usage = body["choices"][0], body.get("usage") or {}
        message = choice["message"] if "message" in choice else {"content": choice["text"]}
        finish = "refused" if message.get("refusal") else _FINISHES.get(choice.get("finish_reason"), "stop")
        if finish == "stop" and not message.keys() & {"content", "reasoning", "reasoning_content"}:
            return NO_COMPLETION
        text = "broke off its reply" if finish == "server_error" else _message_text(message)
        return Completion(text, finish, *(int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens")))
    except _UNREADABLE:
        return NO_COMPLETION


def _message_text(message: Mapping[str, Any]) -> str:
    """Thinking that the server split off is put back, since it can leak what the answer hides."""
    text = message.get("refusal") or message.get("content") or ""
    if not isinstance(text, str):
        text = "".join(part.get("text", "") for part in text)
    thinking = message.get("reasoning") or message.get("reasoning_content")
    return f"<think>{thinking}</think>{text}" if thinking else text


def read_echoed_tokens(body: Any, start: int, end: int) -> Completion:
    """Of a prompt that was sent as `end` tokens, the answer being those from `start`."""
    try:
        logprobs = body["choices"][0]["logprobs"]["token_logprobs"]
        return Completion.scored(logprobs[start:end], start) if len(logprobs) >= end else NO_LOGPROBS
    except _UNREADABLE:
        return NO_LOGPROBS


def read_echoed_text(body: Any, prompt: str) -> Completion:
    """Of a prompt and an answer that were sent as one text. If a token spans both, the answer is not scored."""
    try:
        end, last_line = body["usage"]["prompt_tokens"], prompt[prompt.rindex("\n") :]
        # Offsets cannot be used: they count a start token's text, and half a character as a whole one.
        texts = accumulate(body["choices"][0]["logprobs"]["tokens"][:end])
        start = max(count for count, text in enumerate(texts, 1) if text.endswith(last_line))
    except _UNREADABLE:
        return NO_LOGPROBS
    return read_echoed_tokens(body, start, end)
