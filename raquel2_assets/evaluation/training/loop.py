"""The epochs of one fine-tuning, which goes on from its last whole epoch if it is stopped."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch

from raquel2_assets.evaluation.training.examples import Example, epoch_batches
from raquel2_assets.evaluation.training.learner import Learner
from raquel2_assets.evaluation.training.noise import TokenNoise
from raquel2_assets.files import replacing
from raquel2_assets.hashing import stable_hash
from raquel2_assets.progress import track

WARM_UP_SHARE = 0.05


def fine_tune(learner: Learner, examples: Sequence[Example], state_file: Path, label: str) -> list[float]:
    """Returns each epoch's mean loss for a token."""
    settings = learner.settings
    losses = _resume(learner, state_file) if state_file.exists() else []
    noise = TokenNoise(settings.token_noise, settings.prompt_format, learner.tokenizer)
    for epoch in range(len(losses), settings.epochs):
        # For dropout and rounding, so that a resumed run equals one that was never stopped.
        torch.manual_seed(stable_hash(settings.seed, epoch))
        batches = epoch_batches(noise.add(examples, settings.seed, epoch), settings.batch_size, settings.seed, epoch)
        steps, summed = math.ceil(len(batches) / settings.accumulation), 0.0
        state = f"{label} on {learner.device}, epoch {epoch + 1} of {settings.epochs}" + (
            f", loss {losses[-1]:.2f}" if losses else ""
        )
        for step in track(range(steps), state, steps):
            together = batches[step * settings.accumulation : (step + 1) * settings.accumulation]
            tokens = sum(len(example.target) for batch in together for example in batch)
            for batch in together:
                loss = learner.answer_loss(batch)
                (loss / tokens).backward()
                summed += loss.item()
            learner.step(share_of_rate(epoch * steps + step, settings.epochs * steps))
        losses.append(round(summed / sum(len(example.target) for example in examples), 4))
        if len(losses) < settings.epochs:
            _save_state(learner, losses, state_file)
    return losses


def share_of_rate(step: int, steps: int) -> float:
    """The learning-rate schedule: linear warm-up to 1, then linear decay towards 0."""
    rising = math.ceil(WARM_UP_SHARE * steps)
    return min((step + 1) / rising, (steps - step) / (steps - rising + 1))


def _save_state(learner: Learner, losses: list[float], path: Path) -> None:
    state = {"weights": learner.model.state_dict(), "optimizer": learner.optimizer.state_dict(), "losses": losses}
    with replacing(path) as temporary, temporary.open("wb") as file:
        torch.save(state, file)


def _resume(learner: Learner, path: Path) -> list[float]:
    state = torch.load(path, map_location="cpu", weights_only=True)
    learner.model.load_state_dict(state["weights"])
    learner.optimizer.load_state_dict(state["optimizer"])
    return list(state["losses"])
