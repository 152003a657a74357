"""Hugging Face Transformers, for a machine without vLLM.

It has its own loop in place of `generate`, which keeps finished rows in the batch until the longest one ends,
applies the model's generation_config, and draws every row's samples from one generator.
"""

import inspect
from collections.abc import Generator, Sequence
from functools import cached_property
from typing import Any

import torch
from transformers import DynamicLayer

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.backends.sampler import TokenSampler, schema_vocabulary
from raquel2_assets.llm.backends.tokens import Encoded, encode
from raquel2_assets.llm.backends.torch_models import free_gpu_memory, inference_dtype, load_model, with_adapter
from raquel2_assets.llm.request import Completion, ModelError, Request
from raquel2_assets.llm.weights import Adapter, load_tokenizer

# Dropping rows copies the whole cache, so it waits until this share of them has finished.
_FINISHED_SHARE = 0.125


class TransformersModel:
    def __init__(self, settings: ModelSettings, adapter: Adapter | None = None) -> None:
        if settings.quantization:
            raise ModelError("`quantization` is a setting of vLLM. Remove it, or name a quantized model.")
        self._batch_size = settings.in_flight("transformers")
        self._tokenizer = load_tokenizer(settings.name, settings.revision, adapter)
        model = load_model(settings.name, settings.revision, inference_dtype(settings.dtype))
        self._model = (with_adapter(model, adapter).get_base_model() if adapter else model).eval()
        self._accepted = set(inspect.signature(self._model.forward).parameters)
        # Transformers renamed it within version 5. A model that takes neither reads its whole row at each step.
        self._cache_name = "cache" if "cache" in self._accepted else "past_key_values"
        self._shares_prompts = self._cache_name in self._accepted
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
        order = sorted(rows, key=lambda at: (-len(rows[at].prompt), rows[at].prompt))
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
        logits = self._shares_prompts and self._after_shared_prompts(rows)
        if not logits:
            longest, inputs = max(len(row.answer) for row in rows), [row.prompt + row.answer[:-1] for row in rows]
            whole = self._forward(*self._padded(inputs), longest, use_cache=False).logits
            logits = [own[-len(row.answer) :] for own, row in zip(whole, rows, strict=True)]
        return [
            Completion.scored(own.float().log_softmax(-1)[range(len(row.answer)), row.answer].tolist(), len(row.prompt))
            for own, row in zip(logits, rows, strict=True)
        ]

    def _after_shared_prompts(self, rows: list[Encoded]) -> list[torch.Tensor]:
        """The logits for each answer's tokens. A true value and its distractors have one prompt, which is read once.

        Empty for a model with a recurrent state or a sliding window, whose cache may not go on by several tokens.
        """
        prompts = list(dict.fromkeys(tuple(row.prompt) for row in rows))
        tokens, mask = self._padded(prompts)
        output = self._forward(tokens, mask, 1, use_cache=True)
        cache = output.get(self._cache_name)
        self._shares_prompts = {type(layer) for layer in getattr(cache, "layers", ())} == {DynamicLayer}
        if not self._shares_prompts:
            return []
        places = [prompts.index(tuple(row.prompt)) for row in rows]
        logits = [output.logits[place, -1:] for place in places]
        if longer := [at for at, row in enumerate(rows) if row.answer[1:]]:
            own, width = tokens.new_tensor([places[at] for at in longer]), max(len(row.answer) for row in rows) - 1
            cache.reorder_cache(own)
            # Padding comes last here. It is masked, so that no position runs past the model's last one.
            rest, more = (each.flip(1) for each in self._padded([rows[at].answer[-2::-1] for at in longer]))
            later = self._forward(rest, torch.cat([mask[own], more], 1), width, **{self._cache_name: cache}).logits
            for at, found in zip(longer, later, strict=True):
                logits[at] = torch.cat([logits[at], found[: len(rows[at].answer) - 1]])
        return logits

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
