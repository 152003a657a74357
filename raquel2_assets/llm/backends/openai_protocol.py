"""The bodies of OpenAI's protocol: what a request becomes, and what a response says."""

import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from itertools import accumulate
from typing import Any

from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Completion, Request

EXTENSIONS = ("chat_template_kwargs", "repetition_penalty", "top_k", "min_p")
"""Fields of vLLM and SGLang, which strict servers refuse. Unless they are sent, a model's generation_config applies."""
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


def prompt_fields(request: Request) -> dict[str, Any]:
    form = request.prompt_format or PromptFormat()
    if form.style == "plain":
        return {"prompt": form.text(request.question)}
    template = {"chat_template": form.dated(form.chat_template)} if form.chat_template else {}
    return {"messages": request.messages, "chat_template_kwargs": form.template_arguments, **template}


def writing_body(request: Request) -> dict[str, Any]:
    body = prompt_fields(request) | {"max_tokens": request.max_tokens, "temperature": 0, "repetition_penalty": 1.0}
    if request.sampling:
        body |= request.sampling._asdict() | {"top_k": -1, "min_p": 0.0}
    if request.schema is not None:
        # Without `strict`, OpenAI takes a schema as a hint.
        schema = {"name": "reply", "schema": request.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def echo_body(prompt: str | list[int]) -> dict[str, Any]:
    # Some servers refuse 0 for either count.
    return {"prompt": prompt, "echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}


def read_completion(body: Any) -> Completion:
    try:
        choice, usage = body["choices"][0], body.get("usage") or {}
        message = choice["message"] if "message" in choice else {"content": choice["text"]}
        finish = "refused" if message.get("refusal") else _FINISHES.get(choice.get("finish_reason"), "stop")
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


def retry_after(headers: Mapping[str, str]) -> float:
    """Seconds to wait. The standard header holds a number or a date; OpenAI and Azure also send milliseconds."""
    header = headers.get("retry-after", "")
    try:
        return max(0.0, float(header) if header else float(headers.get("retry-after-ms", 0)) / 1000)
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
        except ValueError:
            return 0.0
