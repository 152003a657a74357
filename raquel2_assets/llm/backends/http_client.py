"""The HTTP client for one endpoint: which key it gets, and whether a proxy may stand between."""

import ipaddress
import os
import socket
from typing import Any
from urllib.parse import urlsplit

import openai

from raquel2_assets.benchmarks.model import KEY_VARIABLE, ModelSettings
from raquel2_assets.llm.request import ModelError

_CONNECT_SECONDS = 10.0
_NEUTRAL_HEADERS = {"accept", "accept-encoding", "connection", "content-length", "content-type", "host", "user-agent"}


def is_openai(url: str) -> bool:
    """Whether the OPENAI_* variables are meant for this server. OPENAI_BASE_URL says that they are for another."""
    parts = urlsplit(url)
    if declared := os.environ.get("OPENAI_BASE_URL"):
        return parts[:2] == urlsplit(declared.strip())[:2]
    return parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")


def api_key(url: str) -> str:
    for name in ("OPENAI_API_KEY", KEY_VARIABLE) if is_openai(url) else (KEY_VARIABLE,):
        if key := os.environ.get(name, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise ModelError(f"The key in {name} has a character that no key has. Set it again.")
            return key
    return ""


def is_local(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".endswith(".localhost") or host == socket.gethostname().lower()
    return address.is_loopback or address.is_unspecified


def open_client(url: str, settings: ModelSettings) -> openai.AsyncOpenAI:
    key = api_key(url)

    async def keep_own_headers(request: Any) -> None:
        # The library adds an organization, a project and custom headers from the environment.
        for name in set(request.headers) - _NEUTRAL_HEADERS:
            del request.headers[name]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    http = openai.DefaultAsyncHttpxClient(
        trust_env=not is_local(url),
        # A redirect would send the corpus to a host that the user never named.
        follow_redirects=False,
        event_hooks={"request": [] if is_openai(url) else [keep_own_headers]},
    )
    timeout = openai.Timeout(None, connect=_CONNECT_SECONDS)
    return openai.AsyncOpenAI(
        base_url=url, api_key=key or "none", timeout=timeout, max_retries=settings.retries, http_client=http
    )
