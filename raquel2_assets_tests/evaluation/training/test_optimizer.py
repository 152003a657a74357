import pytest

torch = pytest.importorskip("torch", reason="torch is not installed; see the extra 'train'")


def test_small_steps_move_bfloat16_weights_as_far_as_float32_ones():
    from raquel2_assets.evaluation.training.optimizer import StochasticAdamW

    torch.manual_seed(0)
    start = (torch.randn(4000) * 0.02).bfloat16()
    gradients = (torch.randn(100, 4000) + 1).bfloat16()

    def moved(optimizer, dtype):
        weight = start.to(dtype, copy=True).requires_grad_()
        adamw = optimizer([weight], 1e-5, weight_decay=0.01)
        for gradient in gradients:
            weight.grad = gradient.to(dtype)
            adamw.step()
        return float((start.float() - weight.detach().float()).mean())

    exact = moved(torch.optim.AdamW, torch.float32)
    assert moved(StochasticAdamW, torch.bfloat16) == pytest.approx(exact, rel=0.03)
    assert moved(torch.optim.AdamW, torch.bfloat16) < 0.4 * exact
