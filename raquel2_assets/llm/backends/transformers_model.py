"""Hugging Face Transformers, for a machine without vLLM. llguidance holds replies to their schemas."""

import gc
from collections.abc import Generator, Sequence
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.request import NO_THINKING, Completion, ModelError, Request

DEFAULT_CONCURRENCY = 8
# As vLLM writes it, and as the prompts' examples have it.
_JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ",", "key_separator": ":"}


class TransformersModel:
    def __init__(self, settings: ModelSettings) -> None:
        if settings.quantization:
            raise ModelError("`quantization` is a setting of vLLM. Remove it, or name a quantized model.")
        self._settings = settings
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(settings.name, revision=settings.revision)
            if not self._tokenizer.chat_template:
                raise ModelError(f"{settings.name} has no chat template. Use an instruction-tuned model.")
            model = AutoModelForCausalLM.from_pretrained(
                settings.name, revision=settings.revision, dtype=settings.dtype
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise ModelError(f"Cannot load {settings.name}: {cause}. Check the model's name.") from None
        self._model: Any = model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        ends = self._model.generation_config.eos_token_id
        self._ends = sorted({self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None})
        width = max(self._model.get_output_embeddings().out_features, len(self._tokenizer))
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=width)

    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        prompts = {}
        for position, request in enumerate(requests):
            tokens = self._tokenizer.apply_chat_template(
                list(request.messages), add_generation_prompt=True, return_dict=True, **NO_THINKING
            )["input_ids"]
            if len(tokens) + request.max_tokens > self._settings.context_tokens:
                yield {position: Completion(f"The prompt has {len(tokens):,} tokens.", "too_long")}
            else:
                prompts[position] = tokens
        # Prompts of like length waste least on padding.
        order = sorted(prompts, key=lambda position: len(prompts[position]))
        size = self._settings.concurrency or DEFAULT_CONCURRENCY
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            completions = self._generate([requests[at] for at in batch], [prompts[at] for at in batch])
            yield dict(zip(batch, completions, strict=True))

    def close(self) -> None:
        self._model = None
        gc.collect()
        torch.cuda.empty_cache()

    def _generate(self, requests: list[Request], prompts: list[list[int]]) -> list[Completion]:
        padded = self._tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt")
        output = self._model.generate(
            **padded.to(self._model.device),
            do_sample=False,
            max_new_tokens=max(request.max_tokens for request in requests),
            eos_token_id=self._ends,
            pad_token_id=self._tokenizer.pad_token_id,
            logits_processor=[_Schemas(requests, self._vocabulary)],
        )
        completions = []
        for request, prompt, row in zip(requests, prompts, output[:, max(map(len, prompts)) :].tolist(), strict=True):
            reply = row[: request.max_tokens]
            end = next((at for at, token in enumerate(reply) if token in self._ends), None)
            text = self._tokenizer.decode(reply[:end], skip_special_tokens=True)
            completions.append(Completion(text, "length" if end is None else "stop", len(prompt), len(reply[:end])))
        return completions


class _Schemas:
    """A logits processor that leaves each row only the tokens that its schema allows."""

    def __init__(self, requests: list[Request], vocabulary: Any) -> None:
        self._matchers = {
            row: llguidance.LLMatcher(
                vocabulary,
                llguidance.LLMatcher.grammar_from_json_schema(dict(request.schema), _JSON_STYLE),
                log_level=0,
            )
            for row, request in enumerate(requests)
            if request.schema is not None
        }
        self._mask = llguidance.numpy.allocate_token_bitmask(1, vocabulary.vocab_size)
        self._started = False

    def __call__(self, tokens: Any, scores: Any) -> Any:
        allowed = scores.float().cpu().numpy()
        for row, matcher in self._matchers.items():
            if self._started and not matcher.is_stopped():
                matcher.consume_token(int(tokens[row, -1]))
            llguidance.numpy.fill_next_token_bitmask(matcher, self._mask)
            llguidance.numpy.apply_token_bitmask_inplace(allowed[row], self._mask)
        self._started = True
        return torch.from_numpy(allowed).to(scores.device)
