"""The Transformers back end's own loop, against the library's `generate` and a plain forward pass."""

import json
from collections import Counter

import pytest

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.model import open_model
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Request, Sampling
from raquel2_assets_tests.llm import tiny

PLAIN, CHAT = PromptFormat(style="plain"), PromptFormat()
QUESTIONS = [f"Who {'else ' * (n % 5)}wrote book {n}?" for n in range(12)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    tiny.needs_torch()
    return tiny.save_model(tmp_path_factory.mktemp("tiny"))


def complete(folder, cache, requests, **settings):
    with open_model(ModelSettings(name=str(folder), backend="transformers", **settings), cache) as model:
        return model.complete(requests, "Asking")


def load(folder):
    from transformers import AutoModelForCausalLM

    return AutoModelForCausalLM.from_pretrained(folder)


@pytest.mark.parametrize("kind", ["llama", "gpt2"])
def test_a_batch_that_sheds_rows_is_greedy_whatever_the_model_asks_for(tmp_path, kind):
    tiny.needs_torch()
    import torch

    folder = tiny.save_model(tmp_path / "m", kind=kind, do_sample=True, temperature=5.0, repetition_penalty=9.0)
    found = complete(folder, tmp_path, [Request.to_write(PLAIN, q, 12) for q in QUESTIONS], concurrency=12)
    model, tokenizer = load(folder), tiny.tokenizer()
    for question, completion in zip(QUESTIONS, found, strict=True):
        prompt = torch.tensor([PLAIN.prompt_tokens(question, tokenizer)])
        reply = model.generate(prompt, do_sample=False, repetition_penalty=1.0, max_new_tokens=12)[0, prompt.shape[1] :]
        ended = int(reply[-1]) in model.generation_config.eos_token_id
        assert completion[:2] == (tokenizer.decode(reply[: len(reply) - ended]), "stop" if ended else "length")
    assert len({completion.reply_tokens for completion in found}) > 1


@pytest.mark.parametrize("kind", ["llama", "gpt2", "mistral"], ids=["rotary", "learned positions", "sliding window"])
@pytest.mark.parametrize(("form", "space"), [(PLAIN, " "), (CHAT, "")])
def test_the_scored_tokens_are_the_answer_and_no_more(tmp_path, form, space, kind):
    tiny.needs_torch()
    import torch

    folder = tiny.save_model(tmp_path / "m", kind=kind)
    answers, model, tokenizer = ["Y", "N", "Zoë Ødegård", "1987"], load(folder), tiny.tokenizer()
    pairs = [(question, answer) for question in QUESTIONS[:2] for answer in answers]
    found = complete(folder, tmp_path, [Request.to_score(form, *pair) for pair in pairs])
    for (question, answer), completion in zip(pairs, found, strict=True):
        prompt, scored = form.prompt_tokens(question, tokenizer), form.answer_tokens(answer, tokenizer)
        assert tokenizer.decode(scored) == space + answer
        assert prompt.count(tokenizer.bos_token_id) == 1
        logprobs = model(torch.tensor([prompt + scored])).logits[0].log_softmax(-1).tolist()
        expected = [logprobs[len(prompt) - 1 + at][token] for at, token in enumerate(scored)]
        assert json.loads(completion.text) == pytest.approx(expected, abs=1e-3)
        assert completion.mean_logprob == pytest.approx(sum(expected) / len(expected), abs=1e-3)


@pytest.mark.parametrize(("start", "space"), [("She wrote", " "), ('She wrote "', "")])
def test_a_started_answer_is_given_and_only_the_rest_is_scored(start, space):
    tokenizer, form = tiny.tokenizer(), PLAIN.starting(start)
    assert tokenizer.decode(form.prompt_tokens("Who?", tokenizer)).endswith(f"Question: Who?\nAnswer: {start}")
    assert tokenizer.decode(form.answer_tokens("Salt", tokenizer)) == f"{space}Salt"


def test_a_sample_depends_on_its_seed_and_not_on_its_batch(folder, tmp_path):
    requests = [Request.to_write(PLAIN, "Who?", 6, Sampling(1.5, 1.0, seed)) for seed in range(6)]
    together = complete(folder, tmp_path / "a", requests)
    assert complete(folder, tmp_path / "b", requests[::-1], concurrency=1) == together[::-1]
    assert len(set(together)) > 3


@pytest.mark.parametrize(
    ("temperature", "top_p", "shares"),
    [(1, 1, [0.1, 0.6, 0.3]), (1, 0.7, [0, 2 / 3, 1 / 3]), (0.5, 1, [0.02, 0.78, 0.2])],
)
def test_draws_follow_the_probabilities(temperature, top_p, shares):
    tiny.needs_torch()
    import torch

    from raquel2_assets.llm.backends.sampler import TokenSampler

    sampler = TokenSampler(Request.to_write(PLAIN, "Who?", 1, Sampling(temperature, top_p, 0)), None)
    drawn = Counter(sampler.choose(torch.tensor([0.1, 0.6, 0.3]).log(), 1) for _ in range(2000))
    assert [drawn[token] / 2000 for token in range(3)] == pytest.approx(shares, abs=0.03)


def test_a_schema_holds_beside_a_free_row_and_the_model_s_own_context_is_the_limit(folder, tmp_path):
    held = Request([{"role": "user", "content": "Hello"}], 30, {"enum": ["vorpal", "mimsy"]})
    found = complete(
        folder, tmp_path, [held, Request.to_write(PLAIN, "Who?", 3), Request.to_write(PLAIN, "x" * 600, 3)]
    )
    assert json.loads(found[0].text) in ("vorpal", "mimsy")
    assert [completion.failed for completion in found] == [False, False, True]
