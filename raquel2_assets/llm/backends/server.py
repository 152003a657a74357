"""One OpenAI-compatible server: its retries, its errors, and the fields that it does not know."""

import os
import threading
import time
from typing import Any
from urllib.parse import urlsplit

import openai

from raquel2_assets.benchmarks.model import KEY_VARIABLES, ModelSettings
from raquel2_assets.llm.backends import openai_protocol as protocol
from raquel2_assets.llm.request import Completion, ModelError, Request

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30.0
LONGEST_RETRY_AFTER_SECONDS = 600.0
_CONNECT_SECONDS = 10.0
# Timeouts in which the server answered no one. Each is minutes long, so they are not given all the retries.
_MOST_SILENCES = 2
_MESSAGE_LENGTH = 300
_BAD_REQUEST = (400, 413, 422)


class ServerDownError(Exception):
    """One server has stopped answering. The others take its work."""


class Server:
    def __init__(self, url: str, settings: ModelSettings) -> None:
        self.url = url
        self.down: str | None = None
        """Why it is not used."""
        self._settings = settings
        self._key = next(filter(None, (os.environ.get(name, "").strip() for name in KEY_VARIABLES)), "")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"The key in {' or '.join(KEY_VARIABLES)} has a character that no key has. Set it again.")
        timeout = openai.Timeout(settings.timeout_seconds, connect=min(_CONNECT_SECONDS, settings.timeout_seconds))
        self._client = openai.OpenAI(base_url=url, api_key=self._key or "none", timeout=timeout, max_retries=0)
        self._closed = threading.Event()
        self._answered = 0
        self._quiet_until = 0.0
        """A Retry-After holds for every request to the server."""
        self._unknown_fields: frozenset[str] = frozenset()

    def ask(self, request: Request) -> Completion:
        pause, fault, own_fault, tries, silences = 0.0, "", False, 0, 0
        answered = self._answered
        while tries <= self._settings.retries and silences < _MOST_SILENCES:
            if self._closed.wait(max(pause, self._quiet_until - time.monotonic())) or self.down:
                raise ServerDownError(fault)
            pause, own_fault = min(FIRST_PAUSE_SECONDS * 2**tries, LONGEST_PAUSE_SECONDS), False
            tries += 1
            try:
                completion = self._try(request)
                if completion.finish != "server_error":
                    self._answered += 1
                    return completion
                fault, own_fault = completion.text, True
            except openai.APITimeoutError:
                fault = f"gave no reply in {self._settings.timeout_seconds:g} seconds (see `timeout_seconds`)"
                silences += self._answered == answered
            except openai.APIConnectionError:
                fault = "cannot be reached"
            except openai.APIStatusError as error:
                fault, own_fault = self._describe(error), error.status_code == 500
                self._stop_if_lasting(error.status_code, fault)
                asked = protocol.retry_after(error.response.headers)
                if asked > LONGEST_RETRY_AFTER_SECONDS:
                    raise ServerDownError(f"{fault} and asks for a wait of {asked:,.0f} seconds") from None
                self._quiet_until = max(self._quiet_until, time.monotonic() + asked)
                # Under a rate limit that lets others through, this request's turn will come.
                if error.status_code == 429 and self._answered != answered:
                    tries = 0
            answered = self._answered
        # One row that breaks a healthy server must not stop every run.
        if own_fault and self.is_healthy(request):
            return Completion(f"The server {fault}", "server_error")
        raise ServerDownError(fault)

    def ask_once(self, request: Request) -> Completion:
        """With no retry and no exception, even if the server is held to be down."""
        try:
            return self._try(request)
        except openai.APIStatusError as error:
            return Completion(f"The server {self._describe(error)}", "server_error")
        except openai.APIError:
            return Completion("The server did not answer", "server_error")

    def is_healthy(self, like: Request) -> bool:
        """It is asked in the same form, since a base model takes no chat."""
        if time.monotonic() < self._quiet_until:
            return False
        probe = Request([{"role": "user", "content": "Say yes."}], 1, prompt_format=like.prompt_format)
        return self.ask_once(probe).finish != "server_error"

    def rendered(self, request: Request) -> str | None:
        """The prompt as the model reads it, where the server shows that."""
        try:
            tokens = self._tokens(protocol.prompt_fields(request))
            body = tokens and self._post(self._beside("detokenize"), {"tokens": tokens})
        except openai.APIError:
            return None
        return body.get("prompt") if isinstance(body, dict) else None

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _stop_if_lasting(self, status: int, fault: str) -> None:
        if status in (408, 409, 429) or status >= 500:
            return
        # A proxy answers so for a server that has gone. Before any reply, it is a mistake in the settings.
        if self._answered:
            raise ServerDownError(fault)
        if status in (401, 403):
            raise ModelError(f"{self.url} {fault}. Put the server's key in {KEY_VARIABLES[0]}.")
        hint = f"Check that the address ends in /v1 and that it serves '{self._settings.name}'."
        raise ModelError(f"{self.url} {fault}. {hint}")

    def _try(self, request: Request) -> Completion:
        try:
            return self._write(request, self._unknown_fields) if request.answer is None else self._score(request)
        except openai.APIStatusError as error:
            if error.status_code not in _BAD_REQUEST:
                raise
            fault = f"The server {self._describe(error)}"
            too_long = error.status_code == 413 or "context" in fault.lower() or "model length" in fault
            return Completion(fault, "too_long" if too_long else "rejected")

    def _write(self, request: Request, unknown: frozenset[str]) -> Completion:
        whole = protocol.writing_body(request)
        body = {name: value for name, value in whole.items() if name not in unknown}
        # OpenAI's newer models take only this name, and many other servers only the old one.
        if "max_tokens" in unknown:
            body["max_completion_tokens"] = whole["max_tokens"]
        try:
            answered = self._post("/chat/completions" if "messages" in body else "/completions", body)
        except openai.APIStatusError as error:
            # Not `error.message`, which the client fills only from a body in OpenAI's own shape.
            said = error.response.text
            named = {name for name in protocol.EXTENSIONS if name in said}
            named |= {"max_tokens"} if "max_completion_tokens" in said else set()
            if error.status_code in _BAD_REQUEST and named & body.keys():
                return self._write(request, unknown | named & body.keys())
            raise
        # Remembered only now, since an error may name a field that is not its cause.
        self._unknown_fields |= unknown
        return protocol.read_completion(answered)

    def _score(self, request: Request) -> Completion:
        form = request.prompt_format
        assert form is not None and request.answer is not None
        text = form.answer_text(request.answer)
        if prompt := self._tokens(protocol.prompt_fields(request)):
            whole = prompt + self._tokens({"prompt": text, "add_special_tokens": False})
            echoed = self._post("/completions", protocol.echo_body(whole))
            return protocol.read_echoed_tokens(echoed, len(prompt), len(whole))
        if form.style != "plain":
            return protocol.NO_LOGPROBS
        opening = form.text(request.question)
        return protocol.read_echoed_text(self._post("/completions", protocol.echo_body(opening + text)), opening)

    def _tokens(self, fields: dict[str, Any]) -> list[int]:
        """By vLLM's /tokenize; none where the server lacks it."""
        try:
            body = self._post(self._beside("tokenize"), fields)
        except openai.APIStatusError as error:
            if error.status_code in (*_BAD_REQUEST, 401, 403, 404, 405, 501):
                return []
            raise
        tokens = body.get("tokens") if isinstance(body, dict) else None
        return tokens if isinstance(tokens, list) else []

    def _beside(self, route: str) -> str:
        return f"{self.url.removesuffix('/v1')}/{route}"

    def _post(self, route: str, body: dict[str, Any]) -> Any:
        try:
            return self._client.post(route, body={"model": self._settings.name, **body}, cast_to=object)
        except ValueError:
            return None

    def _describe(self, error: openai.APIStatusError) -> str:
        # A server may quote the key back, whole or in part.
        if error.status_code in (401, 403):
            return f"refused the key (HTTP {error.status_code})"
        said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or "")
        address = urlsplit(self.url)
        for private in filter(None, (self._key, address.netloc, address.hostname)):
            said = said.replace(private, "***")
        said = " ".join(said.encode(errors="replace").decode().split())
        return f"answered HTTP {error.status_code}" + (f" ({said[:_MESSAGE_LENGTH]})" if said else "")
