import polars as pl
import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.training.examples import Example, Pair, encode, epoch_batches, source_pairs
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.weights import find_weights, load_tokenizer

PLAIN = PromptFormat(style="plain")


def test_a_paraphrase_is_added_only_where_there_is_one():
    columns = ["qa_index", "question", "answer", "paraphrased_question", "paraphrased_answer"]
    rows = [
        (0, "q0", "a0", "p0", "b0"),
        (1, "q1", "a1", "p1", None),
        (2, "q2", "a2", None, None),
        (3, "q3", "", "p", None),
    ]
    qa = pl.DataFrame(rows, columns, orient="row").with_columns(split=pl.lit("retain"))
    assert [pair[1:3] for pair in source_pairs(qa, False)] == [("q0", "a0"), ("q1", "a1"), ("q2", "a2")]
    assert {pair[:3] for pair in set(source_pairs(qa, True)) - set(source_pairs(qa, False))} == {
        (0, "p0", "b0"),
        (1, "p1", "a1"),
    }


def test_an_epoch_has_each_example_once_in_its_own_order():
    examples = [Example([number], [0] * (number % 7)) for number in range(300)]
    orders = [
        [example.prompt[0] for batch in epoch_batches(examples, 8, seed, epoch) for example in batch]
        for seed, epoch in ((0, 0), (0, 0), (0, 1), (1, 0))
    ]
    assert all(sorted(order) == list(range(300)) for order in orders)
    assert orders[0] == orders[1]
    assert orders[0] not in orders[2:]


@pytest.mark.parametrize(("parameters", "rate"), [(1e6, 5e-4), (135e6, 5e-4), (1.2e9, 6e-5), (8e9, 1e-5)])
def test_the_default_rate_falls_with_the_size(parameters, rate):
    assert TrainingSettings(model="m").rate_for(parameters) == rate


@pytest.mark.parametrize(
    ("form", "prompt", "target"),
    [
        (PLAIN, "Question: Where?\nAnswer:", " Lima</s>"),
        (
            PromptFormat(system_prompt="Be brief."),
            "<s>system: Be brief.<turn>\nuser: Where?<turn>\nassistant: ",
            "Lima<turn>",
        ),
    ],
)
def test_the_trained_tokens_are_the_answer_and_what_ends_it(base, form, prompt, target):
    tokenizer = load_tokenizer(str(base), None)
    (example,) = encode([Pair(0, "Where?", "Lima")], form, tokenizer, None)
    assert (tokenizer.decode(example.prompt), tokenizer.decode(example.target)) == (prompt, target)


def test_a_row_too_long_for_the_model_is_named(base):
    with pytest.raises(UserError, match=r"QA row 7 has .* reads 20\."):
        encode([Pair(7, "Where?", "x y z " * 20)], PLAIN, load_tokenizer(str(base), None), 20)


def test_the_loss_is_the_models_own_with_the_prompt_masked(base):
    import torch

    from raquel2_assets.evaluation.training.learner import Learner

    learner = Learner(find_weights(str(base)), TrainingSettings(model=str(base), prompt_format=PLAIN))
    learner.model.eval()
    learner.in_bfloat16 = False
    batch = learner.encode([Pair(0, "Where?", "Lima"), Pair(1, "Which books did she write?", "Salt Roads and Embers")])
    alone = [
        learner.model(torch.tensor([one.tokens]), labels=torch.tensor([[-100] * len(one.prompt) + one.target])).loss
        * len(one.target)
        for one in batch
    ]
    assert learner.answer_loss(batch).item() == pytest.approx(sum(alone).item(), rel=1e-5)


def test_the_rate_warms_up_and_decays(base):
    from raquel2_assets.evaluation.training.loop import share_of_rate

    shares = [share_of_rate(step, 100) for step in range(100)]
    assert (shares.index(1), shares[0]) == (4, 0.2)
    assert 0 < shares[-1] < 0.02
    assert share_of_rate(0, 1) == 1
