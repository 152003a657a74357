"""A hub model, a checkpoint or an adapter, run on this machine. Its replies are cached by a hash of its files."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.evaluation.inference.model_under_test import ModelUnderTest
from raquel2_assets.evaluation.inference.prompts import FormatChoice
from raquel2_assets.evaluation.inference.thinking import FENCE
from raquel2_assets.llm.backends import backend_name, start_backend
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.request import Completion, Request
from raquel2_assets.llm.weights import Weights, find_weights, load_tokenizer
from raquel2_assets.progress import announce

# Questions are far shorter than a build's prompts.
_TRANSFORMERS_BATCH = 64


def local_model(settings: ModelSettings, choice: FormatChoice, question: str, cache_dir: Path) -> ModelUnderTest:
    backend_name(settings)  # Fails before any download if nothing can run a model.
    announce(f"Reading {settings.name}")
    weights = find_weights(settings.name, settings.revision)
    whole, backend = weights.whole_model, backend_name(settings, weights.adapter)
    tokenizer = load_tokenizer(whole.name, whole.commit, weights.adapter)
    template = str(tokenizer.chat_template) if tokenizer.chat_template else None
    form, notes = choice.resolve(settings.name, [weights.folder, whole.folder], template)
    form.check(tokenizer)
    run = settings.model_copy(
        update={
            "name": whole.name,
            "revision": whole.commit,
            "backend": backend,
            # vLLM refuses a context longer than the model's.
            "context_tokens": min(settings.context_tokens, weights.context_tokens or settings.context_tokens),
            "dtype": _automatic_dtype(weights, backend) if settings.dtype == "auto" else settings.dtype,
            "concurrency": settings.concurrency or (_TRANSFORMERS_BATCH if backend == "transformers" else None),
        }
    )
    # Version 0.1.0 dropped special tokens from replies. If they mark this model's thinking, its cache is not used.
    fenced = any(token.special and FENCE.search(token.content) for token in tokenizer.added_tokens_decoder.values())
    keyed = run.model_copy(update={"name": f"{backend}:{weights.content}" + ":raw" * fenced, "revision": None})
    # Left to itself, vLLM takes 16 bits for LoRA, which needs them, and float16 on a GPU without bfloat16.
    if backend == "vllm" and settings.dtype == "auto" and (weights.adapter or run.dtype == "bfloat16"):
        run = run.model_copy(update={"dtype": "auto"})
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
        from raquel2_assets.llm.backends.torch_models import inference_dtype

        if (dtype := inference_dtype("auto")) != "auto":
            return dtype
    return weights.stored_dtype


class _Watched:
    """A back end that raises if the checkpoint changes during inference."""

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
