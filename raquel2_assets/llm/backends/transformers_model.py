"""Hugging Face Transformers, for a machine without vLLM.

It has its own loop in place of `generate`, which keeps finished rows in the batch until the longest one ends,
applies the model's generation_config, and draws every row's samples from one generator.
"""

import inspect
import warnings
from collections.abc import Generator, Sequence
from functools import cached_property
from typing import Any

import torch

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.backends.sampler import TokenSampler, schema_vocabulary
from raquel2_assets.llm.backends.tokens import Encoded, encode
from raquel2_assets.llm.backends.torch_models import free_gpu_memory, inference_dtype, load_model
from raquel2_assets.llm.request import Completion, ModelError, Request
from raquel2_assets.llm.weights import Adapter, cannot_load, load_tokenizer

# Dropping rows copies the whole cache, so it waits until this share of them has finished.
_FINISHED_SHARE = 0.125


class TransformersModel:
    def __init__(self, settings: ModelSettings, adapter: Adapter | None = None) -> None:
        if settings.quantization:
            raise ModelError("`quantization` is a setting of vLLM. Remove it, or name a quantized model.")
        self._batch_size = settings.in_flight("transformers")
        self._tokenizer = load_tokenizer(settings.name, settings.revision, adapter)
        model = load_model(settings.name, settings.revision, inference_dtype(settings.dtype))
        self._model = (_with_adapter(model, adapter) if adapter else model).eval()
        self._accepted = set(inspect.signature(self._model.forward).parameters)
        # Transformers renamed it within version 5. A model that takes neither reads its whole row at each step.
        self._cache_name = "cache" if "cache" in self._accepted else "past_key_values"
        ends = self._model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        positions = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        self._context_tokens = min(settings.context_tokens, positions or settings.context_tokens)

    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        found = dict(enumerate(encode(request, self._tokenizer, self._context_tokens) for request in requests))
        if unfit := {at: failure for at, failure in found.items() if isinstance(failure, Completion)}:
            yield unfit
        rows = {at: row for at, row in found.items() if isinstance(row, Encoded)}
        # Rows of like length waste least on padding. The longest go first, so that memory runs out early or never.
        order = sorted(rows, key=lambda at: (-len(rows[at].prompt) - len(rows[at].answer), rows[at].prompt))
        for run, scoring in ((self._generate, False), (self._score, True)):
            alike = [at for at in order if bool(rows[at].answer) == scoring]
            for start in range(0, len(alike), self._batch_size):
                batch = alike[start : start + self._batch_size]
                try:
                    completions = run([rows[at] for at in batch])
                except torch.OutOfMemoryError:
                    raise ModelError(
                        f"A batch of {len(batch)} does not fit in memory. Lower --batch-size (`concurrency` in a "
                        "definition) and run again; the replies so far stay in the cache."
                    ) from None
                yield dict(zip(batch, completions, strict=True))

    def close(self) -> None:
        self._model = None
        free_gpu_memory()

    @cached_property
    def _vocabulary(self) -> Any:
        return schema_vocabulary(self._tokenizer, self._model.get_output_embeddings().out_features)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _generate(self, rows: list[Encoded]) -> list[Completion]:
        schemas = any(row.request.schema is not None for row in rows)
        samplers = [TokenSampler(row.request, self._vocabulary if schemas else None) for row in rows]
        replies: list[list[int]] = [[] for _ in rows]
        finishes: dict[int, str] = {}
        tokens, mask = self._padded([row.prompt for row in rows])
        running, cache = list(range(len(rows))), None
        while len(finishes) < len(rows):
            output = self._forward(tokens, mask, 1, use_cache=True, **{self._cache_name: cache})
            logits, cache = output.logits[:, -1], output.get(self._cache_name)
            chosen = logits.argmax(-1).tolist()
            for place, at in enumerate(running):
                if at in finishes:
                    continue
                chosen[place] = token = samplers[at].choose(logits[place], chosen[place])
                if token in self._ends:
                    finishes[at] = "stop"
                    continue
                replies[at].append(token)
                if len(replies[at]) >= rows[at].request.max_tokens:
                    finishes[at] = "length"
            step = tokens.new_tensor(chosen)[:, None]
            tokens = torch.cat([tokens, step], 1) if cache is None else step
            # A finished row's position stands still, so that it cannot run past the model's last one.
            mask = torch.cat([mask, mask.new_tensor([at not in finishes for at in running])[:, None]], 1)
            kept = [place for place, at in enumerate(running) if at not in finishes]
            if 0 < len(kept) <= (1 - _FINISHED_SHARE) * len(running):
                running, tokens, mask = [running[place] for place in kept], tokens[kept], mask[kept]
                if cache is not None:
                    cache.reorder_cache(tokens.new_tensor(kept))
        texts = [
            self._tokenizer.decode(
                reply, skip_special_tokens=not row.request.keeps_special_tokens, clean_up_tokenization_spaces=False
            )
            for row, reply in zip(rows, replies, strict=True)
        ]
        return [Completion(texts[at], finishes[at], len(row.prompt), len(replies[at])) for at, row in enumerate(rows)]

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _score(self, rows: list[Encoded]) -> list[Completion]:
        # An answer's last token is never read, so "Yes" and "No" share one row.
        inputs = [(*row.prompt, *row.answer[:-1]) for row in rows]
        distinct = list(dict.fromkeys(inputs))
        longest = max(len(row.answer) for row in rows)
        logits = self._forward(*self._padded(distinct), longest, use_cache=False).logits
        completions = []
        for row, given in zip(rows, inputs, strict=True):
            logprobs = logits[distinct.index(given), -len(row.answer) :].float().log_softmax(-1)
            completions.append(
                Completion.scored(logprobs[range(len(row.answer)), row.answer].tolist(), len(row.prompt))
            )
        return completions

    def _padded(self, rows: Sequence[Sequence[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        width, device = max(map(len, rows)), self._model.device
        tokens = torch.tensor([[0] * (width - len(row)) + list(row) for row in rows], device=device)
        return tokens, torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=device)

    def _forward(self, tokens: torch.Tensor, mask: torch.Tensor, last: int, **more: Any) -> Any:
        """The logits hold at least the `last` positions."""
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        optional = {"position_ids": positions, "logits_to_keep": last, **more}
        accepted = {name: value for name, value in optional.items() if name in self._accepted}
        return self._model(input_ids=tokens, attention_mask=mask, **accepted)


def _with_adapter(model: Any, adapter: Adapter) -> Any:
    """The adapter is not merged: in 16 bits, a small change to a weight would be rounded away."""
    from peft import PeftModel

    try:
        with warnings.catch_warnings():
            # The adapter would do nothing, and the base model be scored in its name.
            warnings.filterwarnings("error", "Found missing adapter keys")
            return PeftModel.from_pretrained(model, str(adapter.folder)).get_base_model()
    except Exception as error:
        raise cannot_load(str(adapter.folder), error) from None
