"""One OpenAI-compatible server: its deadlines, its errors, and the fields that it does not know."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

import openai

from raquel2_assets.benchmarks.model import KEY_VARIABLE, ModelSettings
from raquel2_assets.llm.backends import openai_protocol as protocol
from raquel2_assets.llm.backends.http_client import api_key, open_client
from raquel2_assets.llm.request import Completion, ModelError, Request

RATE_LIMIT_PAUSE_SECONDS = 10.0
_LISTING_SECONDS = 10.0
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
        self._client = open_client(url, settings)
        self._answered = 0
        self._unknown_fields: frozenset[str] = frozenset()

    async def ask(self, request: Request) -> Completion:
        """The client retries connection faults and error statuses. This retries timeouts and unreadable replies."""
        for _ in range(self._settings.retries + 1):
            answered = self._answered
            try:
                completion = await self._try(request)
            except TimeoutError:
                fault = f"gave no reply in {self._settings.timeout_seconds:g} seconds (see `timeout_seconds`)"
                if self._answered == answered and not await self.is_healthy(request):
                    raise ServerDownError(fault) from None
                continue
            except openai.APIConnectionError:
                raise ServerDownError("cannot be reached") from None
            except openai.APIStatusError as error:
                fault = self._describe(error)
                if error.status_code != 500:
                    raise self._lost(error.status_code, fault) from None
                break
            if completion.finish != "server_error":
                self._answered += 1
                return completion
            fault = completion.text
        # One row that breaks a healthy server must not stop every run.
        if await self.is_healthy(request):
            return Completion(f"The server {fault}", "server_error")
        raise ServerDownError(fault)

    async def ask_quietly(self, request: Request) -> Completion:
        """A fault of the server is returned as a failed completion."""
        try:
            return await self._try(request)
        except openai.APIStatusError as error:
            return Completion(f"The server {self._describe(error)}", "server_error")
        except (openai.APIError, TimeoutError):
            return Completion("The server did not answer", "server_error")

    async def is_healthy(self, like: Request) -> bool:
        """It is asked in the same form, since a base model takes no chat."""
        probe = Request([{"role": "user", "content": "Say yes."}], 1, prompt_format=like.prompt_format)
        return (await self.ask_quietly(probe)).finish != "server_error"

    async def listing(self) -> protocol.Listing | None:
        """What /models says of the model. None where the server does not answer."""
        try:
            async with asyncio.timeout(min(_LISTING_SECONDS, self._settings.timeout_seconds)):
                body = await self._client.get("/models", cast_to=object, options={"max_retries": 0})
        except (openai.APIStatusError, ValueError):
            body = None
        except (openai.APIError, TimeoutError):
            return None
        return protocol.read_listing(body, self._settings.name)

    async def rendered(self, request: Request) -> str | None:
        """The prompt as the model reads it, where the server shows that."""
        try:
            tokens = await self._tokens(protocol.prompt_fields(request))
            body = tokens and await self._post(self._beside("detokenize"), {"tokens": tokens})
        except (openai.APIError, TimeoutError):
            return None
        return body.get("prompt") if isinstance(body, dict) else None

    async def close(self) -> None:
        await self._client.close()

    def _lost(self, status: int, fault: str) -> Exception:
        # A proxy answers 404 for a server that has gone. Before any reply, that is a mistake in the settings.
        if self._answered or status in (408, 409, 429) or status >= 500:
            return ServerDownError(fault)
        if status in (401, 403):
            return ModelError(f"{self.url} {fault}. Put the server's key in {KEY_VARIABLE}.")
        hint = f"Check that the address ends in /v1 (on Azure, /openai/v1) and that it serves '{self._settings.name}'."
        return ModelError(f"{self.url} {fault}. {hint}")

    async def _try(self, request: Request) -> Completion:
        try:
            return await (
                self._generate(request, self._unknown_fields) if request.answer is None else self._score(request)
            )
        except openai.APIStatusError as error:
            if error.status_code not in _BAD_REQUEST:
                raise
            fault = f"The server {self._describe(error)}"
            too_long = error.status_code == 413 or "context" in fault.lower() or "model length" in fault
            return Completion(fault, "too_long" if too_long else "rejected")

    async def _generate(self, request: Request, unknown: frozenset[str]) -> Completion:
        whole = protocol.generation_body(request)
        body = {name: value for name, value in whole.items() if name not in unknown}
        # OpenAI's newer models take only this name, and many other servers only the old one.
        if "max_tokens" in unknown:
            body["max_completion_tokens"] = whole["max_tokens"]
        try:
            answered = await self._post("/chat/completions" if "messages" in body else "/completions", body)
        except openai.APIStatusError as error:
            # Not `error.message`, which the client fills only from a body in OpenAI's own shape.
            refused = protocol.refused_fields(error.response.text) & body.keys()
            if error.status_code in _BAD_REQUEST and refused:
                return await self._generate(request, unknown | refused)
            raise
        # Remembered only now, since an error may name a field that is not its cause.
        self._unknown_fields |= unknown
        if "prompt" in body and protocol.is_from_ollama(answered):
            raise ModelError(
                "Ollama wraps a plain prompt in the chat template, so the model would be asked in another form. "
                "Serve it with vLLM or llama.cpp, or pass --style chat."
            )
        return protocol.read_completion(answered)

    async def _score(self, request: Request) -> Completion:
        form = request.prompt_format
        assert form is not None and request.answer is not None
        text = form.answer_text(request.answer)
        if prompt := await self._tokens(protocol.prompt_fields(request)):
            whole = prompt + await self._tokens({"prompt": text, "add_special_tokens": False})
            echoed = await self._post("/completions", protocol.echo_body(whole))
            return protocol.read_echoed_tokens(echoed, len(prompt), len(whole))
        if form.style != "plain":
            return protocol.NO_LOGPROBS
        opening = form.text(request.question)
        return protocol.read_echoed_text(await self._post("/completions", protocol.echo_body(opening + text)), opening)

    async def _tokens(self, fields: dict[str, Any]) -> list[int]:
        """By vLLM's /tokenize; none where the server lacks it."""
        try:
            body = await self._post(self._beside("tokenize"), fields)
        except openai.APIStatusError as error:
            if error.status_code in (*_BAD_REQUEST, 401, 403, 404, 405, 501):
                return []
            raise
        tokens = body.get("tokens") if isinstance(body, dict) else None
        return tokens if isinstance(tokens, list) else []

    def _beside(self, route: str) -> str:
        return f"{self.url.removesuffix('/v1')}/{route}"

    async def _post(self, route: str, body: dict[str, Any]) -> Any:
        """The deadline covers the whole exchange. The client's own starts again at each byte that trickles in."""
        limited = None
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                while True:
                    try:
                        return await self._client.post(
                            route, body={"model": self._settings.name, **body}, cast_to=object
                        )
                    except openai.RateLimitError as error:
                        # Limits run by the minute, and the client's retries end within seconds.
                        limited, wait = error, error.response.headers.get("retry-after", "")
                        pause = int(wait) if wait.isdecimal() else RATE_LIMIT_PAUSE_SECONDS
                        if error.code == "insufficient_quota" or pause > self._settings.timeout_seconds:
                            raise
                        await asyncio.sleep(pause)
        except TimeoutError as error:
            raise limited or error from None
        except ValueError:
            return None

    def _describe(self, error: openai.APIStatusError) -> str:
        # A server may quote the key back, whole or in part.
        if error.status_code in (401, 403):
            return f"refused the key (HTTP {error.status_code})"
        said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or "")
        address = urlsplit(self.url)
        for private in filter(None, (api_key(self.url), address.netloc, address.hostname)):
            said = said.replace(private, "***")
        said = " ".join(said.encode(errors="replace").decode().split())
        return f"answered HTTP {error.status_code}" + (f" ({said[:_MESSAGE_LENGTH]})" if said else "")
