"""The part of a definition that names a language model and says how to run it."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, field_validator, model_validator

from raquel2_assets.benchmarks.section import Section

KEY_VARIABLE = "RAQUEL2_API_KEY"
"""The key of the endpoints. A definition never holds one."""
_IN_FLIGHT = {"vllm": 128, "server": 32, "transformers": 8}


class ModelSettings(Section):
    # A refused endpoint may hold a password.
    model_config = ConfigDict(hide_input_in_errors=True, str_strip_whitespace=True)

    name: str = Field(min_length=1)
    """A hub name, a local folder, or the name that a server knows the model by."""
    revision: str | None = None
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    quantization: str | None = None
    context_tokens: int = Field(default=4096, ge=2048)
    """The longest prompt and reply together. Documents are cut to fit it."""

    backend: Literal["auto", "vllm", "server", "transformers"] = "auto"
    """"auto" is the servers if there are endpoints, else vLLM if it is installed, else Transformers."""
    endpoints: tuple[str, ...] = ()
    concurrency: int | None = Field(default=None, gt=0, le=4096)
    """Requests in flight (default: 128 in vLLM, 32 for each server, 8 in Transformers)."""
    timeout_seconds: float = Field(default=300, gt=0, allow_inf_nan=False)
    retries: int = Field(default=4, ge=0, le=100)
    tensor_parallel_size: int = Field(default=1, gt=0)
    gpu_memory_utilization: float | None = Field(default=None, gt=0, le=1)
    """By default vLLM decides."""
    enforce_eager: bool = False
    """Skip vLLM's compilation: a faster start, and slower generation."""

    @field_validator("endpoints")
    @classmethod
    def _check_endpoints(cls, endpoints: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(_base_url, endpoints)))

    @model_validator(mode="after")
    def _check_backend(self) -> Self:
        if self.backend == "server" and not self.endpoints:
            raise ValueError("the 'server' back end needs `endpoints`. Add one, or pass --endpoint URL.")
        if self.endpoints and self.backend not in ("auto", "server"):
            raise ValueError(f"the '{self.backend}' back end takes no `endpoints`. Remove one or the other.")
        return self

    def in_flight(self, backend: str) -> int:
        return self.concurrency or _IN_FLIGHT[backend]

    @property
    def reply_settings(self) -> dict[str, str | int | None]:
        """What decides a reply, besides its request and the weights behind the name."""
        return self.model_dump(include={"name", "revision", "dtype", "quantization", "context_tokens"})


def _base_url(endpoint: str) -> str:
    """The address in front of /chat/completions. No message repeats it, since it may hold a secret."""
    try:
        parts = urlsplit(endpoint)
        well_formed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        well_formed = False
    if not well_formed or any(character.isspace() for character in endpoint):
        raise ValueError("an endpoint must be an address such as http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"an endpoint may hold no password or query. Put the key in {KEY_VARIABLE}.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    usual = "/openai/v1" if str(parts.hostname).endswith(".azure.com") else "/v1"
    return parts._replace(path=path or usual).geturl()
