"""A hub model, a checkpoint or an adapter, run on this machine. Its replies are cached under its content."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.evaluation.inference.model_under_test import ModelUnderTest
from raquel2_assets.evaluation.inference.prompts import choose_format
from raquel2_assets.llm.backends import backend_name, start_backend
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Completion, Request
from raquel2_assets.llm.weights import Weights, find_weights, load_tokenizer
from raquel2_assets.progress import announce

# Questions are far shorter than a build's prompts.
_TRANSFORMERS_BATCH = 64


def local_model(settings: ModelSettings, given: PromptFormat, question: str, cache_dir: Path) -> ModelUnderTest:
    backend = backend_name(settings)
    announce(f"Reading {settings.name}")
    weights = find_weights(settings.name, settings.revision)
    whole = weights.whole_model
    tokenizer = load_tokenizer(whole.name, whole.commit, weights.adapter)
    form, notes = choose_format(given, [weights.folder, whole.folder], bool(tokenizer.chat_template))
    form.check(tokenizer)
    run = settings.model_copy(
        update={
            "name": whole.name,
            "revision": whole.commit,
            "backend": backend,
            # vLLM refuses a context longer than the model's.
            "context_tokens": min(settings.context_tokens, weights.context_tokens or settings.context_tokens),
            "dtype": _automatic_dtype(whole, backend) if settings.dtype == "auto" else settings.dtype,
            "concurrency": settings.concurrency or (_TRANSFORMERS_BATCH if backend == "transformers" else None),
        }
    )
    keyed = run.model_copy(update={"name": f"{backend}:{weights.content}", "revision": None})
    description = {
        "name": settings.name,
        "content_hash": weights.content,
        "commit": weights.commit,
        "base": weights.base and {"name": whole.name, "content_hash": whole.content, "commit": whole.commit},
        **run.model_dump(include={"backend", "dtype", "quantization", "context_tokens", "tensor_parallel_size"}),
        "batch_size": run.in_flight(backend),
    }
    model = LanguageModel(keyed, cache_dir, start=lambda _: _Watched(run, weights))
    return ModelUnderTest(
        model, form, str(keyed.reply_settings), description, form.text(question, tokenizer), notes=notes
    )


def _automatic_dtype(weights: Weights, backend: str) -> str:
    """Spelled out for the run's record, and since to vLLM "auto" means 16 bits for a 32-bit checkpoint."""
    if backend == "transformers":
        from raquel2_assets.llm.backends.precision import is_better_in_float32

        if is_better_in_float32(weights.name, weights.commit):
            return "float32"
    return weights.stored_dtype


class _Watched:
    """A back end that stops if its files are written to."""

    def __init__(self, settings: ModelSettings, weights: Weights) -> None:
        self._weights = weights
        self._backend = start_backend(settings, weights.adapter)

    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        with closing(self._backend.complete(requests)) as batches:
            for batch in batches:
                self._weights.check_unchanged()
                yield batch

    def close(self) -> None:
        self._backend.close()
