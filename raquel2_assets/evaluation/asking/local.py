"""A hub model, a checkpoint or an adapter, run on this machine. Its replies are cached under its content."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from pydantic import ValidationError

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.asking.respondent import Respondent
from raquel2_assets.llm.backends import backend_name, start_backend
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Completion, Request
from raquel2_assets.llm.weights import Weights, find_weights, load_tokenizer, read_json
from raquel2_assets.progress import announce

_TRAINING_FILE = "raquel2-training.json"
# Questions are far shorter than a build's prompts.
_TRANSFORMERS_BATCH = 64


def local_respondent(settings: ModelSettings, given: PromptFormat, question: str, cache_dir: Path) -> Respondent:
    backend = backend_name(settings)
    announce(f"Reading {settings.name}")
    weights = find_weights(settings.name, settings.revision)
    whole, config = weights.whole_model, weights.config()
    tokenizer = load_tokenizer(whole.name, whole.commit, weights.adapter)
    form, notes = _prompt_format(given, weights, tokenizer)
    stored_dtype = config.get("dtype") or config.get("torch_dtype") or "auto"
    # The dtype is spelled out, since to vLLM "auto" means 16 bits for a 32-bit checkpoint.
    run = settings.model_copy(
        update={
            "name": whole.name,
            "revision": whole.commit,
            "backend": backend,
            "dtype": stored_dtype if settings.dtype == "auto" else settings.dtype,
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
    return Respondent(
        model, form, str(keyed.reply_settings), description, _render(form, question, tokenizer), notes=notes
    )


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


def _prompt_format(given: PromptFormat, weights: Weights, tokenizer: Any) -> tuple[PromptFormat, list[str]]:
    """What the user set, over the format that the model was trained in."""
    chosen, notes = given.model_dump(exclude_unset=True), []
    if given.chat_template:
        chosen.setdefault("style", "chat")
    trained = _trained_format(weights) or _trained_format(weights.whole_model)
    form = (trained or PromptFormat()).model_copy(update=chosen)
    if trained and form != trained:
        changed = ", ".join(name for name, value in form if value != getattr(trained, name))
        notes.append(f"The prompt differs from the one in training ({changed}), which can look like forgetting.")
    if form.style == "chat" and not (form.chat_template or tokenizer.chat_template):
        if "style" in chosen:
            raise UserError(f"{weights.name} has no chat template. Pass --chat-template FILE or --style plain.")
        form = form.model_copy(update={"style": "plain"})
        notes.append("The model has no chat template, so it is asked in the plain form.")
    return form, notes


def _trained_format(weights: Weights) -> PromptFormat | None:
    path = weights.folder / _TRAINING_FILE
    try:
        return PromptFormat.model_validate(read_json(path).get("prompt_format")) if path.is_file() else None
    except ValidationError as error:
        raise UserError(f"{path}, prompt_format: {first_problem(error)}. Mend the file, or remove it.") from None


def _render(form: PromptFormat, question: str, tokenizer: Any) -> str:
    try:
        return form.text(question, tokenizer)
    except (TemplateError, TypeError, ValueError) as error:
        advice = "Mend it, or ask without a system prompt" if form.system_prompt else "Mend it"
        raise UserError(f"The chat template fails: {str(error).rstrip('.')}. {advice}.") from None
