"""What is put to a model, what a back end returns, and what a stage gets."""

from collections.abc import Generator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from raquel2_assets.errors import UserError

# The usual figure for English. Only estimates rest on it.
CHARACTERS_PER_TOKEN = 4
NO_THINKING = {"enable_thinking": False}
"""Arguments for the chat template. Thinking would use up a reply's tokens before the reply began."""


class ModelError(UserError):
    """The model cannot be used, and the build stops."""


class Request(NamedTuple):
    """One chat, decoded greedily. Every field is part of the cache's key."""

    messages: Sequence[Mapping[str, str]]
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    """The JSON schema that the reply is held to; None for plain text."""

    @property
    def estimated_prompt_tokens(self) -> int:
        return sum(len(message["content"]) for message in self.messages) // CHARACTERS_PER_TOKEN


class Completion(NamedTuple):
    """A back end's output, unchecked."""

    text: str
    finish: str
    """stop, length, refused, too_long, rejected or server_error. After the last three, `text` explains."""
    prompt_tokens: int = 0
    reply_tokens: int = 0


class Reply(NamedTuple):
    value: Any
    """The text, or the JSON value that fits the request's schema; None where there is a failure."""
    failure: str | None = None
    """A clause that says why there is no value."""


class Backend(Protocol):
    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        """Completions by position, as they finish. A caller that stops early closes the back end."""

    def close(self) -> None:
        """Free all that it holds."""
