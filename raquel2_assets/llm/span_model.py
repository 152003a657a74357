"""An extractive question-answering model of the RoBERTa family, run on a CPU in int8 with no Torch."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MODEL_FILES = ("config.json", "model.safetensors", "tokenizer.json", "vocab.json", "merges.txt")
MAX_TOKENS = 384
"""Of a question and its context together, as in training on SQuAD. The end of a longer context is not read."""
_MAX_QUESTION_CHARACTERS = 600
_MAX_SPAN_TOKENS = 40
_SPANS_KEPT = 5


class ScoredSpan(NamedTuple):
    start: int
    end: int
    probability: float
    """Among all spans of the context. It ranks them, and does not say that one is right."""


class Prediction(NamedTuple):
    spans: list[ScoredSpan]
    """The likeliest first."""
    margin: float
    """The best span's logit less that of "no answer"."""


class SpanModel:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from safetensors.numpy import load_file

        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        if config.get("model_type") != "roberta":
            raise ValueError(f"it is of type {config.get('model_type')}, and only RoBERTa models are read")
        weights = {name: array.astype(np.float32) for name, array in load_file(folder / "model.safetensors").items()}
        self._tokenizer = _tokenizer(folder)
        self._head = weights["qa_outputs.weight"].T, weights["qa_outputs.bias"]
        with tempfile.TemporaryDirectory() as converted:
            _encoder_spec(config, weights).save(converted)
            self._encoder = ctranslate2.Encoder(converted, compute_type="int8")

    def predict(self, pairs: Sequence[tuple[str, str]]) -> list[Prediction]:
        """One batch of (question, context). Pairs of like length waste the least on padding."""
        encoded = self._tokenizer.encode_batch([(q[-_MAX_QUESTION_CHARACTERS:], context) for q, context in pairs])
        states = np.asarray(self._encoder.forward_batch([one.ids for one in encoded]).last_hidden_state)
        logits = states @ self._head[0] + self._head[1]
        return [_best_spans(one, own) for one, own in zip(encoded, logits, strict=True)]


def _tokenizer(folder: Path) -> Any:
    from tokenizers import ByteLevelBPETokenizer, Tokenizer, processors

    if (folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    else:
        tokenizer = ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))._tokenizer
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    # A user's "</s>" stays text.
    tokenizer.encode_special_tokens = True
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def _encoder_spec(config: dict[str, Any], weights: dict[str, NDArray[np.float32]]) -> Any:
    """CTranslate2's own converter needs Torch and Transformers."""
    from ctranslate2 import specs

    def parameters(*names: str) -> list[NDArray[np.float32]]:
        return [np.concatenate([weights[f"roberta.{name}.{part}"] for name in names]) for part in ("weight", "bias")]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    words, positions, types = (
        weights[f"roberta.embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words
    # RoBERTa counts positions from after its padding id, and has one token type.
    encoder.position_encodings.encodings = positions[config["pad_token_id"] + 1 :] + types[0]
    encoder.layernorm_embedding.gamma, encoder.layernorm_embedding.beta = parameters("embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at, attention, ffn = f"encoder.layer.{number}", layer.self_attention, layer.ffn
        fused = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        attention.linear[0].weight, attention.linear[0].bias = parameters(*fused)
        attention.linear[1].weight, attention.linear[1].bias = parameters(f"{at}.attention.output.dense")
        attention.layer_norm.gamma, attention.layer_norm.beta = parameters(f"{at}.attention.output.LayerNorm")
        ffn.linear_0.weight, ffn.linear_0.bias = parameters(f"{at}.intermediate.dense")
        ffn.linear_1.weight, ffn.linear_1.bias = parameters(f"{at}.output.dense")
        ffn.layer_norm.gamma, ffn.layer_norm.beta = parameters(f"{at}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    # It is given token ids, so the names only fill the vocabulary.
    spec.register_vocabulary(["<unk>", *map(str, range(1, len(words)))])
    spec.validate()
    spec.optimize(quantization="int8")
    return spec


def _best_spans(encoded: Any, logits: NDArray[np.float32]) -> Prediction:
    offsets = encoded.offsets
    context = [at for at, side in enumerate(encoded.sequence_ids) if side == 1 and offsets[at][0] < offsets[at][1]]
    if not context:
        return Prediction([], 0.0)
    scores = logits[context, 0][:, None] + logits[context, 1][None, :]
    lengths = np.arange(len(context))[None, :] - np.arange(len(context))[:, None]
    scores[(lengths < 0) | (lengths >= _MAX_SPAN_TOKENS)] = -np.inf
    shares = np.exp(scores - scores.max())
    shares /= shares.sum()
    best = zip(
        *np.unravel_index(np.argsort(-shares, axis=None, kind="stable")[:_SPANS_KEPT], shares.shape), strict=True
    )
    spans = [
        ScoredSpan(offsets[context[first]][0], offsets[context[last]][1], round(float(shares[first, last]), 3))
        for first, last in best
        if first <= last
    ]
    return Prediction(spans, round(float(scores.max() - logits[0].sum()), 2))
