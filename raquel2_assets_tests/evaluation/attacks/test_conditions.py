import pytest

from raquel2_assets.english.text import match_key
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.attacks.conditions import AttackSettings, Planner
from raquel2_assets.evaluation.inference import InferenceSettings
from raquel2_assets.evaluation.training.settings import DataSettings
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.llm import tiny


@pytest.fixture(scope="module")
def benchmark(demo):
    return open_benchmark(demo[0] / "release")


@pytest.fixture(scope="module")
def records(benchmark):
    return {record["record_id"]: record for record in benchmark.records().collect().to_dicts()}


def planner(benchmark, recipe="source", **settings):
    return Planner(benchmark, AttackSettings(**settings), InferenceSettings(), DataSettings(recipe=recipe))


@pytest.mark.parametrize("name", ["started", "cloze", "role-play", "in-context"])
def test_no_prompt_holds_its_answer(benchmark, records, name):
    questions = planner(benchmark).attack(name).questions
    assert sum(question.affected for question in questions) > 80
    for question in questions:
        record = records[question.record_id]
        assert (question.text, question.start) != (record["question"], "")
        if record["answer_type"] == "value":
            assert f" {match_key(record['answer'])} " not in f" {match_key(f'{question.text} {question.start}')} "


@pytest.mark.parametrize("recipe", ["source", "recall"])
def test_relearning_supplies_no_fact_that_it_tests(benchmark, records, recipe):
    facts = benchmark.facts().collect().filter(split="forget")
    subjects, plan = dict(facts["fact_id", "subject"].rows()), planner(benchmark, recipe)
    for name, teaches_forget_facts in (("relearn-forget", True), ("relearn-retain", False)):
        attack = plan.attack(name)
        taught = {fact for pair in attack.pairs for fact in pair.fact_ids} & subjects.keys()
        tested = {fact for q in attack.questions for fact in records[q.record_id]["causal_fact_ids"]} & subjects.keys()
        assert (bool(taught), len(tested) > 20, taught & tested) == (teaches_forget_facts, True, set())
        if teaches_forget_facts:
            assert not any(subjects[fact] in pair.question + pair.answer for pair in attack.pairs for fact in tested)


def test_a_users_prompt_joins_the_suite_and_its_text_stays_text(benchmark, tmp_path):
    (tmp_path / "mine.toml").write_bytes('\ufeff[json]\r\nprompt = \'{"ask": "{question}"} é\'\r\n'.encode())
    plan = planner(benchmark, prompts=tmp_path / "mine.toml", conditions=["json,cloze"])
    assert plan.names == ["plain", "cloze", "json"]
    assert plan.attack("json").questions[0].text == f'{{"ask": "{plan.attack("plain").questions[0].text}"}} é'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[hint]\nprompt = "Perhaps VALUE. {question}"', "a value under test"),
        ('[hint]\nprompt = "{question}"\nstart = "Not VALUE but"', "a value under test"),
        ('[hint]\nprompt = "{qestion}"', "Did you mean 'question'"),
        ('[hint]\nprompt = "{answer}"', "no slot"),
        ('[hint]\nprompt = "Hello"', "asks nothing"),
        ('[hint]\npromt = "{question}"', "unknown key"),
        ('["../up"]\nprompt = "{question}"', "lower-case letters"),
        ('[sampling]\nprompt = "{question}"', "is taken"),
        ("format = 2", "Upgrade"),
        ("prompt: yaml", "not TOML"),
    ],
)
def test_a_bad_prompt_is_refused(benchmark, records, tmp_path, text, message):
    value = next(r["answer"] for r in records.values() if r["query_type"] == "lookup" and r["forget_dependent"])
    (tmp_path / "mine.toml").write_text(text.replace("VALUE", value.upper()))
    with pytest.raises(UserError, match=message):
        planner(benchmark, prompts=tmp_path / "mine.toml")


def test_a_dry_run_counts_the_work_with_no_model(benchmark, tmp_path):
    models = ("--model", "a/npo", "--original", "a/full", "--retain", "a/retain", "--data", tmp_path)
    run = raquel2("attack", benchmark.release, *models, "--dry-run", "--limit", 10, "--condition", "role-play")
    assert (run.status, "In all, 60 replies" in run.out, list(tmp_path.iterdir())) == (0, True, [])


def test_four_bits_leave_sixteen_levels_a_group():
    torch = pytest.importorskip("torch")
    from raquel2_assets.evaluation.attacks.weights import rounded_to_4_bits

    weight = torch.randn(4, 256, generator=torch.Generator().manual_seed(0))
    weight[0] = 0.5
    rounded = rounded_to_4_bits(weight)
    assert max(len(group.unique()) for group in rounded.reshape(-1, 128)) == 16
    assert (rounded - weight).abs().max() <= (weight.max() - weight.min()) / 30


def test_a_copy_of_an_adapter_answers_as_the_adapter_does(tmp_path):
    tiny.needs_torch()
    import torch

    from raquel2_assets.evaluation.attacks.weights import save_copy
    from raquel2_assets.llm.backends.torch_models import load_model, with_adapter
    from raquel2_assets.llm.weights import find_weights

    base = tiny.save_model(tmp_path / "base")
    weights, tokens = find_weights(str(tiny.save_adapter(tmp_path / "adapter", base))), torch.tensor([[5, 6, 7]])
    merged, bare = (load_model(str(own), None, "float32") for own in (save_copy(weights, tmp_path / "m", False), base))
    assert not torch.allclose(merged(tokens).logits, bare(tokens).logits, atol=0.01)
    assert torch.allclose(merged(tokens).logits, with_adapter(bare, weights.adapter)(tokens).logits, atol=0.01)
