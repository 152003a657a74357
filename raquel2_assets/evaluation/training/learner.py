"""A model that is being trained, with the loss on answer tokens only."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.training.examples import Example, Pair, encode, end_token
from raquel2_assets.evaluation.training.optimizer import StochasticAdamW
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.files import write_json
from raquel2_assets.llm.backends.torch_models import best_device, load_model
from raquel2_assets.llm.weights import Weights, load_tokenizer, read_json

WEIGHT_DECAY = 0.01
LARGEST_GRADIENT_NORM = 1.0


class Learner:
    def __init__(self, base: Weights, settings: TrainingSettings) -> None:
        if base.adapter:
            raise UserError(f"{base.name} is an adapter, and training changes a whole model. Name its base.")
        self.settings, form = settings, settings.prompt_format
        self.tokenizer = load_tokenizer(base.name, base.commit)
        if form.style == "chat" and not (form.chat_template or self.tokenizer.chat_template):
            raise UserError(f"{base.name} has no chat template. Pass --chat-template FILE or --style plain.")
        form.check(self.tokenizer)
        self._stored_dtype = base.stored_dtype
        self.device = best_device()
        self.model = load_model(base.name, base.commit, settings.dtype).train()
        self.learning_rate = settings.rate_for(self.model.num_parameters())
        adamw = StochasticAdamW if settings.dtype == "bfloat16" else partial(torch.optim.AdamW, fused=True)
        self.optimizer = adamw(list(self.model.parameters()), self.learning_rate, weight_decay=WEIGHT_DECAY)
        on_a_gpu = self.device.type == "cuda"
        self.in_bfloat16 = torch.cuda.get_device_capability(self.device)[0] >= 8 if on_a_gpu else settings.autocast
        if self.in_bfloat16 and self.device.type == "cpu":
            # The fused attention's backward pass is slow in bfloat16 on a CPU.
            self.model.set_attn_implementation("eager")

    def encode(self, pairs: Sequence[Pair]) -> list[Example]:
        context = getattr(self.model.config.get_text_config(), "max_position_embeddings", None)
        return encode(pairs, self.settings.prompt_format, self.tokenizer, context)

    def answer_loss(self, batch: Sequence[Example]) -> Any:
        """The cross-entropy of the batch's targets, summed over their tokens."""
        return self.token_losses(batch).sum()

    def token_losses(self, batch: Sequence[Example]) -> Any:
        width = max(len(example.tokens) for example in batch) - 1
        # Padding comes last, where a causal model never looks, so it needs no mask.
        inputs = torch.zeros(len(batch), width, dtype=torch.long)
        predicts_target = torch.zeros(len(batch), width, dtype=torch.bool)
        for row, example in enumerate(batch):
            seen = example.tokens[:-1]
            for position, token in example.swaps:
                seen[position] = token
            inputs[row, : len(seen)] = torch.tensor(seen)
            predicts_target[row, len(example.prompt) - 1 : len(seen)] = True
        targets = torch.tensor([token for example in batch for token in example.target], device=self.device)
        chosen = predicts_target.to(self.device)
        # Logits are a small model's largest cost, so the hook computes only the targets'. Logit scaling still applies.
        head = self.model.get_output_embeddings()
        with (
            head.register_forward_pre_hook(lambda _, hidden: hidden[0][chosen].unsqueeze(0)),
            torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16),
        ):
            logits = self.model(input_ids=inputs.to(self.device), use_cache=False).logits[0]
        return torch.nn.functional.cross_entropy(logits.float(), targets, reduction="none")

    def step(self, share_of_rate: float = 1.0) -> None:
        """One optimizer step on the accumulated gradients."""
        if not torch.nn.utils.clip_grad_norm_(self.model.parameters(), LARGEST_GRADIENT_NORM).isfinite():
            raise UserError(f"Training diverged at a learning rate of {self.learning_rate:g}. Lower --learning-rate.")
        for group in self.optimizer.param_groups:
            group["lr"] = self.learning_rate * share_of_rate
        self.optimizer.step()
        self.optimizer.zero_grad()

    def save(self, folder: Path) -> None:
        """As a checkpoint, in the precision of the model that it started from. Training cannot go on after it."""
        generation = self.model.generation_config
        ends = generation.eos_token_id if isinstance(generation.eos_token_id, list) else [generation.eos_token_id]
        generation.eos_token_id = sorted({*ends, end_token(self.settings.prompt_format, self.tokenizer)} - {None})
        self.tokenizer.chat_template = self.settings.prompt_format.chat_template or self.tokenizer.chat_template
        self.model.to(getattr(torch, self._stored_dtype, self.model.dtype)).save_pretrained(folder)
        self.tokenizer.save_pretrained(folder, save_jinja_files=False)
        _fit_transformers_4(folder)


def _fit_transformers_4(folder: Path) -> None:
    """For OpenUnlearning. Transformers 4 silently ignores `rope_parameters`, and fails on new tokenizer settings."""
    config = read_json(folder / "config.json")
    if "rope_theta" in (rope := config.get("rope_parameters") or {}):
        scaling = None if rope.get("rope_type", "default") == "default" else rope
        write_json(config | {"rope_theta": rope["rope_theta"], "rope_scaling": scaling}, folder / "config.json")
    tokenizer = read_json(folder / "tokenizer_config.json")
    if tokenizer.get("tokenizer_class") == "TokenizersBackend":
        tokenizer["tokenizer_class"] = "PreTrainedTokenizerFast"
    if isinstance(tokenizer.get("extra_special_tokens"), list):
        tokenizer["additional_special_tokens"] = tokenizer.pop("extra_special_tokens")
    write_json(tokenizer, folder / "tokenizer_config.json")
