"""The child process that holds a vLLM engine. It ends when its parent closes the connection, or dies."""

import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.backends.tokens import Encoded, encode
from raquel2_assets.llm.request import Completion, Request
from raquel2_assets.llm.weights import Adapter

# The only limits on an adapter's rank that vLLM takes.
_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
_PREFIX_MATCH_TOKENS = 16
_FINISHES = {"stop": "stop", "length": "length", "repetition": "length"}


def load_engine(settings: ModelSettings, adapter: Adapter | None = None, hybrid: bool = False) -> Any:
    import vllm

    options: dict[str, Any] = {"tokenizer_revision": settings.revision}
    if adapter and adapter.has_tokenizer:
        options = {"tokenizer": str(adapter.folder)}
    if adapter:
        from vllm.platforms import current_platform

        # On a CPU, a prompt's log-probabilities crash the engine if the output layer is prepared for adapters too.
        if current_platform.is_cpu():
            options["lora_target_modules"] = adapter.modules
        rank = next((rank for rank in _LORA_RANKS if rank >= adapter.rank), _LORA_RANKS[-1])
        options |= {"enable_lora": True, "max_lora_rank": rank}
    if settings.gpu_memory_utilization:
        options["gpu_memory_utilization"] = settings.gpu_memory_utilization
    # A hybrid model's cache block is longer than our prompts, so none would ever hit. Other models refuse these.
    if hybrid and hasattr(vllm.EngineArgs, "enable_mamba_shared_prefix_checkpoint"):
        options |= {"prefix_match_unit": _PREFIX_MATCH_TOKENS, "enable_mamba_shared_prefix_checkpoint": True}
    return vllm.LLM(
        model=settings.name,
        revision=settings.revision,
        dtype=settings.dtype,
        quantization=settings.quantization,
        max_model_len=settings.context_tokens,
        max_num_seqs=settings.in_flight("vllm"),
        tensor_parallel_size=settings.tensor_parallel_size,
        enforce_eager=settings.enforce_eager,
        enable_prefix_caching=True,
        language_model_only=True,
        # For Mistral models vLLM would take Mistral's own tokenizer, which has no chat template.
        tokenizer_mode="hf",
        # Otherwise constrained JSON can loop on whitespace until its token limit.
        structured_outputs_config={"backend": "xgrammar", "disable_any_whitespace": True},
        **options,
    )


def sampling_params(request: Request) -> Any:
    """Given in full, they take nothing from the model's generation_config but its end tokens."""
    from vllm import SamplingParams
    from vllm.sampling_params import StructuredOutputsParams

    if request.answer is not None:
        return SamplingParams(temperature=0, max_tokens=1, prompt_logprobs=0, detokenize=False)
    constraint = None if request.schema is None else StructuredOutputsParams(json=dict(request.schema))
    sampling = request.sampling._asdict() if request.sampling else {"temperature": 0}
    raw = {"skip_special_tokens": not request.keeps_special_tokens, "spaces_between_special_tokens": False}
    return SamplingParams(max_tokens=request.max_tokens, structured_outputs=constraint, **sampling, **raw)


class _Engine:
    def __init__(self, settings: ModelSettings, adapter: Adapter | None, hybrid: bool) -> None:
        self._llm = load_engine(settings, adapter, hybrid)
        self._tokenizer, self._context_tokens = self._llm.get_tokenizer(), settings.context_tokens
        self._lora = None
        if adapter:
            from vllm.lora.request import LoRARequest

            self._lora = LoRARequest("adapter", 1, str(adapter.folder))
            # vLLM skips weights whose names it does not know, and the base model would be scored in the adapter's name.
            if self._probe(self._lora) == self._probe(None):
                raise ValueError("the adapter changes nothing in vLLM. Pass --backend transformers")

    def _probe(self, lora: Any) -> list[float]:
        from vllm import SamplingParams

        tokens = self._tokenizer.encode("Where was the author of this book born?")
        scoring = SamplingParams(temperature=0, max_tokens=1, prompt_logprobs=0, detokenize=False)
        (output,) = self._llm.generate([{"prompt_token_ids": tokens}], scoring, lora_request=lora, use_tqdm=False)
        return [found[token].logprob for token, found in zip(tokens[1:], output.prompt_logprobs[1:], strict=True)]

    def run(self, requests: list[Request], connection: Connection) -> None:
        """`LLM.generate` returns only when all is done. This runs the same loop, and hands on each reply as it ends."""
        running = {}
        for position, request in enumerate(requests):
            # vLLM writes one token even after an answer that it only scores.
            row = encode(request, self._tokenizer, self._context_tokens - (request.answer is not None))
            if isinstance(row, Completion):
                connection.send({position: row})
                continue
            prompt = {"prompt_token_ids": row.prompt + row.answer}
            (queued,) = self._llm.enqueue([prompt], sampling_params(request), lora_request=self._lora, use_tqdm=False)
            # The id that is returned has a random suffix, which the outputs' ids lack.
            running[queued.partition("-")[0]] = position, row
        while self._llm.llm_engine.has_unfinished_requests():
            ended = [(*running[out.request_id], out) for out in self._llm.llm_engine.step() if out.finished]
            if ended:
                connection.send({position: _completion(row, output) for position, row, output in ended})


def _completion(row: Encoded, output: Any) -> Completion:
    (only,) = output.outputs
    if only.finish_reason not in _FINISHES:
        return Completion(f"vLLM ended the request with '{only.finish_reason}'.", "server_error")
    if row.answer:
        found = zip(row.answer, output.prompt_logprobs[len(row.prompt) :], strict=True)
        return Completion.scored([logprobs[token].logprob for token, logprobs in found], len(row.prompt))
    return Completion(only.text, _FINISHES[only.finish_reason], len(row.prompt), len(only.token_ids))


def serve(connection: Connection) -> None:
    with suppress(EOFError, ConnectionResetError, BrokenPipeError):
        engine = _Engine(*connection.recv())
        connection.send({})
        while True:
            engine.run(connection.recv(), connection)


if __name__ == "__main__":
    # An orderly exit lets vLLM stop its workers and release their shared memory.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Connection(int(sys.argv[1])) as parent:
        serve(parent)
