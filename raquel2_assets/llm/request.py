"""What is put to a model, what a back end returns, and what a stage gets."""

import json
import math
import signal
from collections.abc import Generator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from raquel2_assets.errors import UserError
from raquel2_assets.llm.prompt_format import PromptFormat

# The usual figure for English. Only estimates rest on it.
CHARACTERS_PER_TOKEN = 4
NO_THINKING = PromptFormat().template_arguments


class ModelError(UserError):
    """The model cannot be used, and the run stops."""


class Sampling(NamedTuple):
    temperature: float
    top_p: float
    seed: int


class Request(NamedTuple):
    """One chat. The model's own generation settings never apply. Every field is part of the cache's key."""

    messages: Sequence[Mapping[str, str]]
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    """The JSON schema that the reply is held to; None for plain text."""
    prompt_format: PromptFormat | None = None
    """How the last message is put to a model under test. Without it, the tokenizer's template takes all of them."""
    sampling: Sampling | None = None
    """None is greedy."""
    answer: str | None = None
    """With a `prompt_format`: nothing is written, and the completion is the log-probabilities of this text."""

    @classmethod
    def to_write(
        cls, form: PromptFormat, question: str, max_tokens: int, sampling: Sampling | None = None
    ) -> "Request":
        return cls(form.messages(question), max_tokens, prompt_format=form, sampling=sampling)

    @classmethod
    def to_score(cls, form: PromptFormat, question: str, answer: str) -> "Request":
        return cls(form.messages(question), 0, prompt_format=form, answer=answer)

    @property
    def question(self) -> str:
        return self.messages[-1]["content"]

    @property
    def keeps_special_tokens(self) -> bool:
        """In a model under test, they may be all that tells its thinking from its answer."""
        return self.prompt_format is not None

    @property
    def estimated_prompt_tokens(self) -> int:
        return sum(len(message["content"]) for message in self.messages) // CHARACTERS_PER_TOKEN


class Completion(NamedTuple):
    """A back end's output, unchecked."""

    text: str
    finish: str
    """stop, length, refused or scored; or too_long, rejected or server_error, after which `text` explains."""
    prompt_tokens: int = 0
    reply_tokens: int = 0

    @classmethod
    def scored(cls, logprobs: Sequence[float], prompt_tokens: int) -> "Completion":
        """One log-probability for each token of a request's `answer`."""
        if not logprobs or not all(map(math.isfinite, logprobs)):
            return cls("The model gave no finite log-probability. Try another `dtype`.", "rejected")
        return cls(json.dumps(list(logprobs)), "scored", prompt_tokens, len(logprobs))

    @property
    def mean_logprob(self) -> float | None:
        return math.fsum(json.loads(self.text)) / self.reply_tokens if self.finish == "scored" else None

    @property
    def failed(self) -> bool:
        """The model never got to answer."""
        return self.finish in ("too_long", "rejected", "server_error")


class Reply(NamedTuple):
    value: Any
    """The text, or the JSON value that fits the request's schema; None where there is a failure."""
    failure: str | None = None
    """A clause that says why there is no value."""


def let_ctrl_c_end_waits() -> None:
    """Polars' SIGINT handler restarts blocked system calls, so KeyboardInterrupt would never be raised."""
    signal.siginterrupt(signal.SIGINT, True)


class Backend(Protocol):
    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        """Completions by position, as they finish. A caller that stops early closes the back end."""

    def close(self) -> None:
        """Free all that it holds."""
