"""Any number of OpenAI-compatible servers that hold the same model."""

import os
import queue
import threading
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

import openai

from raquel2_assets.benchmarks.model import KEY_VARIABLES, ModelSettings
from raquel2_assets.llm.request import NO_THINKING, Completion, ModelError, Request

DEFAULT_CONCURRENCY = 32
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30.0
LONGEST_RETRY_AFTER_SECONDS = 600.0
_CONNECT_SECONDS = 10.0
# Timeouts in which the server answered no one. Each is minutes long, so they are not given all the retries.
_MOST_SILENCES = 2
_MESSAGE_LENGTH = 300
_PROBE = Request([{"role": "user", "content": "Say yes."}], max_tokens=1)
_FINISHES = {"length": "length", "content_filter": "refused", "abort": "server_error", "error": "server_error"}


class _ServerDownError(Exception):
    """One server has stopped answering. The others take its work."""


@dataclass
class _Server:
    url: str
    client: openai.OpenAI
    down: str | None = None
    answered: int = 0
    quiet_until: float = 0.0
    """A Retry-After holds for every request to the server."""
    extras: dict[str, Any] = field(default_factory=lambda: {"chat_template_kwargs": NO_THINKING})


class Servers:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._key = next(filter(None, (os.environ.get(name, "").strip() for name in KEY_VARIABLES)), "")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"The key in {' or '.join(KEY_VARIABLES)} has a character that no key has. Set it again.")
        timeout = openai.Timeout(settings.timeout_seconds, connect=min(_CONNECT_SECONDS, settings.timeout_seconds))
        self._servers = [
            _Server(url, openai.OpenAI(base_url=url, api_key=self._key or "none", timeout=timeout, max_retries=0))
            for url in settings.endpoints
        ]
        self._closed = threading.Event()

    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        waiting: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        finished: queue.SimpleQueue[tuple[int, Completion | Exception]] = queue.SimpleQueue()
        for position in range(len(requests)):
            waiting.put(position)

        def work(server: _Server) -> None:
            while (position := waiting.get()) is not None and not self._closed.is_set():
                try:
                    finished.put((position, self._with_retries(server, requests[position])))
                except _ServerDownError as error:
                    server.down = server.down or str(error)
                    waiting.put(position)
                    if all(other.down for other in self._servers):
                        finished.put((position, self._all_down()))
                    return
                except Exception as error:
                    finished.put((position, error))
                    return

        lanes = [server for server in self._servers if not server.down]
        lanes *= min(self._settings.concurrency or DEFAULT_CONCURRENCY, len(requests))
        for server in lanes:
            # Daemons, so that an interrupted build does not wait for a slow reply.
            threading.Thread(target=work, args=(server,), daemon=True).start()
        try:
            left = len(requests)
            while left:
                arrived = [finished.get(), *(finished.get() for _ in range(finished.qsize()))]
                yield {position: found for position, found in arrived if isinstance(found, Completion)}
                if error := next((found for _, found in arrived if isinstance(found, Exception)), None):
                    raise error
                left -= len(arrived)
        finally:
            for _ in lanes:
                waiting.put(None)

    def close(self) -> None:
        self._closed.set()
        for server in self._servers:
            server.client.close()

    def _all_down(self) -> ModelError:
        faults = "; ".join(f"{server.url} {server.down}" for server in self._servers)
        return ModelError(
            f"No server is answering: {faults}. Check the server and run again; the replies so far stay in the cache."
        )

    def _with_retries(self, server: _Server, request: Request) -> Completion:
        pause, fault, own_fault, tries, silences = 0.0, "", False, 0, 0
        answered = server.answered
        while tries <= self._settings.retries and silences < _MOST_SILENCES:
            if self._closed.wait(max(pause, server.quiet_until - time.monotonic())) or server.down:
                raise _ServerDownError(fault)
            pause, own_fault = min(FIRST_PAUSE_SECONDS * 2**tries, LONGEST_PAUSE_SECONDS), False
            tries += 1
            try:
                completion = self._post(server, request)
                if completion.finish != "server_error":
                    server.answered += 1
                    return completion
                fault, own_fault = completion.text, True
            except openai.APITimeoutError:
                fault = f"gave no reply in {self._settings.timeout_seconds:g} seconds (see `timeout_seconds`)"
                silences += server.answered == answered
            except openai.APIConnectionError:
                fault = "cannot be reached"
            except openai.APIStatusError as error:
                fault, own_fault = self._describe(error), error.status_code == 500
                asked = _retry_after(error.response.headers.get("retry-after", ""))
                if asked > LONGEST_RETRY_AFTER_SECONDS:
                    raise _ServerDownError(f"{fault} and asks for a wait of {asked:,.0f} seconds") from None
                server.quiet_until = max(server.quiet_until, time.monotonic() + asked)
                # Under a rate limit that lets others through, this request's turn will come.
                if error.status_code == 429 and server.answered != answered:
                    tries = 0
            answered = server.answered
        # One row that breaks a healthy server must not stop every build.
        if own_fault and self._is_healthy(server):
            return Completion(fault, "server_error")
        raise _ServerDownError(fault)

    def _is_healthy(self, server: _Server) -> bool:
        try:
            return self._post(server, _PROBE).finish != "server_error"
        except openai.APIError:
            return False

    def _post(self, server: _Server, request: Request) -> Completion:
        """One try. It raises the client's error only where another try may help."""
        body = {"model": self._settings.name, "messages": request.messages, "max_tokens": request.max_tokens}
        body |= {"temperature": 0, **server.extras}
        if request.schema is not None:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": request.schema},
            }
        try:
            return _read_body(server.client.post("/chat/completions", body=body, cast_to=object))
        except ValueError:
            return _read_body(None)
        except openai.APIStatusError as error:
            status, fault = error.status_code, self._describe(error)
            if status in (408, 409, 429) or status >= 500:
                raise
            if status in (401, 403):
                raise ModelError(f"{server.url} {fault}. Put the server's key in {KEY_VARIABLES[0]}.") from None
            if status not in (400, 413, 422):
                hint = f"Check that the address ends in /v1 and that it serves '{self._settings.name}'."
                raise ModelError(f"{server.url} {fault}. {hint}") from None
            # Thinking is switched off in vLLM's and SGLang's way, which strict servers do not know.
            if "chat_template_kwargs" in body and "chat_template_kwargs" in error.message:
                server.extras = {}
                return self._post(server, request)
            return Completion(fault, "too_long" if status == 413 or "context" in fault.lower() else "rejected")

    def _describe(self, error: openai.APIStatusError) -> str:
        said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or "")
        # A server may quote the key back, whole or in part.
        if error.status_code in (401, 403):
            return f"refused the key (HTTP {error.status_code})"
        said = " ".join((said.replace(self._key, "***") if self._key else said).split())
        return f"answered HTTP {error.status_code}" + (f" ({said[:_MESSAGE_LENGTH]})" if said else "")


def _read_body(body: Any) -> Completion:
    try:
        choice, usage = body["choices"][0], body.get("usage") or {}
        message = choice["message"]
        finish = "refused" if message.get("refusal") else _FINISHES.get(choice.get("finish_reason"), "stop")
        text = "broke off its reply" if finish == "server_error" else message.get("refusal") or message.get("content")
        counts = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
        return Completion(text if isinstance(text, str) else "", finish, *counts)
    except (TypeError, LookupError, AttributeError, ValueError):
        return Completion("answered with something that is no chat completion", "server_error")


def _retry_after(header: str) -> float:
    """Seconds to wait. The header holds a number or a date."""
    try:
        return max(0.0, float(header))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
        except ValueError:
            return 0.0
