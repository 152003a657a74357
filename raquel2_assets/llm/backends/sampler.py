"""Choosing one row's next token from its logits: within its schema, and greedily or by seeded sampling."""

from typing import Any

import torch

from raquel2_assets.llm.request import Request, Sampling

# As vLLM writes it, and as the prompts' examples have it.
_JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ",", "key_separator": ":"}


def schema_vocabulary(tokenizer: Any, logits: int) -> Any:
    import llguidance.hf

    return llguidance.hf.from_tokenizer(tokenizer, n_vocab=max(logits, len(tokenizer)))


class TokenSampler:
    def __init__(self, request: Request, vocabulary: Any) -> None:
        self._sampling = request.sampling
        # Each row has its own generator, so that a sample does not depend on the rest of the batch.
        self._generator = torch.Generator().manual_seed(request.sampling.seed if request.sampling else 0)
        self._schema = None if request.schema is None else _Schema(dict(request.schema), vocabulary)

    def choose(self, logits: torch.Tensor, likeliest: int) -> int:
        if self._schema:
            logits = self._schema.allowed(logits)
            likeliest = int(logits.argmax())
        token = _sample(logits, self._sampling, self._generator) if self._sampling else likeliest
        if self._schema:
            self._schema.advance(token)
        return token


def _sample(logits: torch.Tensor, sampling: Sampling, generator: torch.Generator) -> int:
    probabilities = (logits.float() / sampling.temperature).softmax(-1)
    if sampling.top_p < 1:
        ranked, tokens = probabilities.sort(descending=True, stable=True)
        probabilities[tokens[ranked.cumsum(0) - ranked >= sampling.top_p]] = 0
    bounds = probabilities.cumsum(0)
    point = (1 - float(torch.rand((), generator=generator))) * bounds[-1]
    return min(int(torch.searchsorted(bounds, point)), len(bounds) - 1)


class _Schema:
    def __init__(self, schema: dict[str, Any], vocabulary: Any) -> None:
        import llguidance.numpy

        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, _JSON_STYLE)
        self._matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
        self._mask = llguidance.numpy.allocate_token_bitmask(1, vocabulary.vocab_size)

    def allowed(self, logits: torch.Tensor) -> torch.Tensor:
        import llguidance.numpy

        masked = logits.float().cpu().numpy()
        llguidance.numpy.fill_next_token_bitmask(self._matcher, self._mask)
        llguidance.numpy.apply_token_bitmask_inplace(masked, self._mask)
        return torch.from_numpy(masked)

    def advance(self, token: int) -> None:
        if not self._matcher.is_stopped():
            self._matcher.consume_token(token)
