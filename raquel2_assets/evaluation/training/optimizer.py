"""AdamW for weights that are kept in bfloat16."""

import torch

_BETAS, _EPSILON = (0.9, 0.999), 1e-8


class StochasticAdamW(torch.optim.Optimizer):  # type: ignore[misc]
    """Computes each update in float32, and rounds it at random so that it is right on average.

    Rounded to the nearest bfloat16, a step of 1e-5 would leave most weights as they were.
    """

    def __init__(self, parameters: list[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._update(weight, group["lr"], group["weight_decay"])

    def _update(self, weight: torch.Tensor, lr: float, weight_decay: float) -> None:
        state, gradient = self.state[weight], weight.grad.float()
        if not state:
            state.update(step=0, mean=torch.zeros_like(weight), square=torch.zeros_like(weight))
        state["step"] += 1
        mean = state["mean"].float().lerp_(gradient, 1 - _BETAS[0])
        square = state["square"].float().lerp_(gradient.square(), 1 - _BETAS[1])
        _store(mean, state["mean"])
        _store(square, state["square"])
        mean_bias, square_bias = (1 - beta ** state["step"] for beta in _BETAS)
        scale = (square / square_bias).sqrt_().add_(_EPSILON)
        _store(
            weight.data.float().mul_(1 - lr * weight_decay).addcdiv_(mean, scale, value=-lr / mean_bias), weight.data
        )


def _store(exact: torch.Tensor, into: torch.Tensor) -> None:
    """A bfloat16 is the upper half of a float32. Random bits added to the lower half decide whether it rounds up."""
    if into.dtype == torch.bfloat16:
        bits = exact.view(torch.int32)
        exact = torch.randint_like(bits, 1 << 16).add_(bits).bitwise_and_(-(1 << 16)).view(torch.float32)
    into.copy_(exact)
