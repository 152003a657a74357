"""Loading a model onto a device, and freeing it, for inference and for training."""

import gc
import os
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import torch
from filelock import BaseFileLock, FileLock, Timeout
from transformers import AutoModelForCausalLM

from raquel2_assets.hashing import content_id
from raquel2_assets.llm.request import ModelError
from raquel2_assets.llm.weights import Adapter, cannot_load

_gpu_locks: list[BaseFileLock] = []


@cache
def best_device() -> torch.device:
    """Of several GPUs, the first that no other run of this user has taken. The process keeps it until it ends."""
    visible = content_id(os.getuid(), os.environ.get("CUDA_VISIBLE_DEVICES"))
    for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
        lock = FileLock(Path(tempfile.gettempdir(), f"raquel2-gpu-{visible}-{index}.lock"), thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            continue
        _gpu_locks.append(lock)
        return torch.device("cuda", index)
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def inference_dtype(asked: str) -> str:
    """Most CPUs only emulate 16 bits, several times more slowly."""
    return "float32" if asked == "auto" and best_device().type == "cpu" else asked


def load_model(name: str, revision: str | None, dtype: str) -> Any:
    model: Any
    try:
        model, report = AutoModelForCausalLM.from_pretrained(
            name, revision=revision, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
        model.to(best_device())
    except torch.OutOfMemoryError:
        raise ModelError(f"{name} does not fit in the GPU's memory. Free it, or pass --dtype bfloat16.") from None
    except Exception as error:
        raise cannot_load(name, error) from None
    # Transformers fills them at random and goes on. Such a model would seem to have forgotten everything.
    if missing := sorted(report["missing_keys"]):
        raise ModelError(f"{name} lacks {len(missing)} weights, such as {missing[0]}. Save the model again.")
    return model


def with_adapter(model: Any, adapter: Adapter) -> Any:
    """The adapter is not merged: in 16 bits, a small change to a weight would be rounded away."""
    from peft import PeftModel

    try:
        with warnings.catch_warnings():
            # The adapter would do nothing, and the base model be scored in its name.
            warnings.filterwarnings("error", "Found missing adapter keys")
            return PeftModel.from_pretrained(model, str(adapter.folder))
    except Exception as error:
        raise cannot_load(str(adapter.folder), error) from None


def free_gpu_memory() -> None:
    """Torch keeps the memory of dropped tensors for itself, and vLLM would then find no room."""
    if torch.cuda.is_initialized():
        gc.collect()
        torch.cuda.empty_cache()
