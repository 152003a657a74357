"""Copies of a model with changed weights, as ordinary checkpoints that any back end can run."""

from math import gcd
from pathlib import Path
from typing import Any

import torch

from raquel2_assets.llm.backends.torch_models import free_gpu_memory, load_model, with_adapter
from raquel2_assets.llm.weights import Weights, load_tokenizer

_LEVELS = 2**4
_GROUP = 128


def save_copy(weights: Weights, folder: Path, quantize: bool) -> Path:
    """An adapter is merged in float32, since 16 bits would round a small change away."""
    whole, adapter = weights.whole_model, weights.adapter
    model = load_model(whole.name, whole.commit, "float32" if adapter else "auto")
    if adapter:
        model = with_adapter(model, adapter).merge_and_unload()
    if quantize:
        _quantize(model)
    model.save_pretrained(folder)
    load_tokenizer(whole.name, whole.commit, adapter).save_pretrained(folder)
    del model
    free_gpu_memory()
    return folder


def _quantize(model: Any) -> None:
    """As usual, embeddings, the output layer and norms keep their precision."""
    tables = [model.get_output_embeddings(), *(own for own in model.modules() if isinstance(own, torch.nn.Embedding))]
    for weight in model.parameters():
        if weight.ndim > 1 and all(weight is not table.weight for table in tables):
            weight.data.copy_(rounded_to_4_bits(weight.data))


def rounded_to_4_bits(weight: torch.Tensor) -> torch.Tensor:
    """Round to nearest: 16 even levels between the least and the greatest of each group of up to 128 weights."""
    groups = weight.float().reshape(-1, gcd(weight.shape[-1], _GROUP))
    low, high = groups.aminmax(dim=1, keepdim=True)
    step = ((high - low) / (_LEVELS - 1)).clamp(min=torch.finfo(torch.float32).tiny)
    return (((groups - low) / step).round() * step + low).reshape(weight.shape)
