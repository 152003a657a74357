"""The child process that holds a vLLM engine. It ends when its parent closes the connection, or dies."""

import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.request import NO_THINKING, Completion, Request

DEFAULT_CONCURRENCY = 128


def load_engine(settings: ModelSettings) -> Any:
    from vllm import LLM

    return LLM(
        model=settings.name,
        revision=settings.revision,
        tokenizer_revision=settings.revision,
        dtype=settings.dtype,
        quantization=settings.quantization,
        max_model_len=settings.context_tokens,
        max_num_seqs=settings.concurrency or DEFAULT_CONCURRENCY,
        tensor_parallel_size=settings.tensor_parallel_size,
        gpu_memory_utilization=settings.gpu_memory_utilization,
        enforce_eager=settings.enforce_eager,
        enable_prefix_caching=True,
        language_model_only=True,
        # Otherwise constrained JSON can loop on whitespace until its token limit.
        structured_outputs_config={"backend": "xgrammar", "disable_any_whitespace": True},
    )


def sampling_params(request: Request) -> Any:
    from vllm import SamplingParams
    from vllm.sampling_params import StructuredOutputsParams

    constraint = None if request.schema is None else StructuredOutputsParams(json=dict(request.schema))
    return SamplingParams(temperature=0, max_tokens=request.max_tokens, structured_outputs=constraint)


def _run_batch(llm: Any, requests: list[Request], connection: Connection) -> None:
    """`LLM.chat` returns only when all is done. This runs the same loop, and hands on each reply as it ends."""
    positions = {}
    for position, request in enumerate(requests):
        try:
            (queued,) = llm.enqueue_chat(
                list(request.messages), sampling_params(request), use_tqdm=False, chat_template_kwargs=NO_THINKING
            )
        except Exception as error:
            if "maximum context length" not in str(error) and "maximum model length" not in str(error):
                raise
            connection.send({position: Completion(str(error), "too_long")})
        else:
            # The id that is returned has a random suffix, which the outputs' ids lack.
            positions[queued.partition("-")[0]] = position
    while llm.llm_engine.has_unfinished_requests():
        ended = [output for output in llm.llm_engine.step() if output.finished]
        if ended:
            connection.send({positions[output.request_id]: _completion(output) for output in ended})


def _completion(output: Any) -> Completion:
    (only,) = output.outputs
    finish = only.finish_reason if only.finish_reason in ("stop", "length") else "server_error"
    return Completion(only.text, finish, len(output.prompt_token_ids), len(only.token_ids))


def serve(connection: Connection) -> None:
    with suppress(EOFError, ConnectionResetError, BrokenPipeError):
        llm = load_engine(connection.recv()[0])
        connection.send({})
        while True:
            _run_batch(llm, connection.recv(), connection)


if __name__ == "__main__":
    # An orderly exit lets vLLM stop its workers and release their shared memory.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Connection(int(sys.argv[1])) as parent:
        serve(parent)
