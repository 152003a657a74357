"""Random tokens in place of ordinary words, so that a model ties a fact to a name and not to one row's wording."""

from collections.abc import Sequence
from typing import Any

from rapidfuzz.distance import Postfix, Prefix

from raquel2_assets.evaluation.training.examples import Example
from raquel2_assets.hashing import stable_hash
from raquel2_assets.llm.prompt_format import PromptFormat

_SCALE = 2**32


class TokenNoise:
    """Capitalized words, which hold the names, and the prompt template get no noise."""

    def __init__(self, rate: float, prompt_format: PromptFormat, tokenizer: Any) -> None:
        self._rate, self._tokenizer = rate, tokenizer
        one, other = (prompt_format.starting(None).prompt_tokens(question, tokenizer) for question in ("Who?", "7"))
        self._before, self._after = Prefix.similarity(one, other), Postfix.similarity(one, other)
        self._ordinary = sorted(set(range(len(tokenizer))) - set(tokenizer.added_tokens_decoder))

    def add(self, examples: Sequence[Example], seed: int, epoch: int) -> Sequence[Example]:
        if not self._rate:
            return examples
        return [
            example._replace(swaps=self._swaps(example, stable_hash(seed, epoch, number)))
            for number, example in enumerate(examples)
        ]

    def _swaps(self, example: Example, draw: int) -> tuple[tuple[int, int], ...]:
        tokens, swaps = example.tokens, []
        for span in (
            range(self._before, len(example.prompt) - self._after),
            range(len(example.prompt), len(tokens) - 1),
        ):
            in_name = False
            for position in span:
                piece = self._tokenizer.convert_ids_to_tokens(tokens[position])
                # Byte-level and SentencePiece vocabularies mark the start of a word with these.
                if position == span.start or piece.startswith(("Ġ", "▁")):
                    in_name = self._tokenizer.decode(tokens[position : position + 5]).strip(" \"'“‘(")[:1].isupper()
                which, chance = divmod(stable_hash(draw, position), _SCALE)
                if not in_name and chance < self._rate * _SCALE:
                    swaps.append((position, self._ordinary[which % len(self._ordinary)]))
        return tuple(swaps)
