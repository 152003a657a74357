"""Where Torch computes, and in how many bits. Hardware that only emulates 16 is many times slower than in 32."""

import psutil
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from raquel2_assets.llm.weights import cannot_load

_MOST_OF_THE_MEMORY = 0.5


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def is_fast_in_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def is_better_in_float32(name: str, revision: str | None) -> bool:
    """It goes by all the memory, not the free part, so that one machine always gives one answer."""
    device = best_device()
    if device.type != "cpu" or is_fast_in_bfloat16(device):
        return False
    try:
        config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
        with torch.device("meta"):
            weights = AutoModelForCausalLM.from_config(config, trust_remote_code=False).num_parameters()
    except Exception as error:
        raise cannot_load(name, error) from None
    return bool(weights * torch.float32.itemsize <= _MOST_OF_THE_MEMORY * psutil.virtual_memory().total)
