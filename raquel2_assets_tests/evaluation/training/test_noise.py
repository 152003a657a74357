import pytest

from raquel2_assets.evaluation.training.examples import Pair, encode
from raquel2_assets.evaluation.training.noise import TokenNoise
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.weights import load_tokenizer
from raquel2_assets_tests.tiny_model import save_tiny_model

PAIR = Pair(0, "Where was Ana Ruiz born", 'She wrote "Salt Roads" in old Lima')


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    """It has no merges, so each letter is a token."""
    return load_tokenizer(str(save_tiny_model(tmp_path_factory.mktemp("letters"), [])), None)


def noisy(tokenizer, rate, form, copies=1, epoch=0):
    return TokenNoise(rate, form, tokenizer).add(encode([PAIR] * copies, form, tokenizer, None), 0, epoch)


@pytest.mark.parametrize(
    ("style", "left"),
    [
        ("plain", 'Question: Where Ana Ruiz\nAnswer: She "Salt Roads" Lima</s>'),
        ("chat", '<s>user: Where Ana Ruiz<turn>\nassistant: She "Salt Roads" Lima<turn>'),
    ],
)
def test_names_and_the_frame_are_spared(tokenizer, style, left):
    (example,) = noisy(tokenizer, 1, PromptFormat(style=style))
    swapped = dict(example.swaps)
    assert tokenizer.decode([token for at, token in enumerate(example.tokens) if at not in swapped]) == left
    assert not set(swapped.values()) & set(tokenizer.all_special_ids)


def test_the_share_is_as_asked_and_each_epoch_draws_anew(tokenizer):
    form = PromptFormat(style="plain")
    ordinary = len(noisy(tokenizer, 1, form)[0].swaps)
    first, again, second = (noisy(tokenizer, 0.4, form, 200, epoch) for epoch in (0, 0, 1))
    assert sum(len(example.swaps) for example in first) / (200 * ordinary) == pytest.approx(0.4, abs=0.03)
    assert first == again != second
