import json
import signal
import threading
import time
from statistics import fmean

import pytest
from filelock import FileLock

from raquel2_assets.benchmarks.model import KEY_VARIABLE, ModelSettings
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.inference import InferenceSettings, run_inference
from raquel2_assets.evaluation.inference.questions import only_benchmark, select_questions
from raquel2_assets.evaluation.inference.served import PROBES
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.evaluation.inference.runs import replies, rows, run_record
from raquel2_assets_tests.llm.stand_in import HANG_UP, Raw, StandIn, completion

LIMIT = 20
PLAIN = PromptFormat(style="plain")


@pytest.fixture(scope="module")
def release(demo):
    return demo[0] / "release"


@pytest.fixture(scope="module")
def questions(release):
    return select_questions(only_benchmark(release, None), InferenceSettings(limit=LIMIT))


@pytest.fixture
def ask(release, tmp_path):
    def ask(*stand_ins, out="p.jsonl", revision=None, form=None, overwrite=False, **settings):
        model = ModelSettings(name="m", endpoints=[s.url for s in stand_ins], revision=revision, concurrency=1)
        asking = InferenceSettings(**{"limit": LIMIT, **settings})
        return run_inference(release, model, tmp_path / out, settings=asking, prompt_format=form, overwrite=overwrite)

    return ask


def said(body):
    return body["messages"][-1]["content"]


def is_probe(body):
    return body["max_tokens"] != InferenceSettings().max_tokens


def asked(server):
    return [said(body) for body in server.requests if "max_tokens" in body and not is_probe(body)]


def dying(reply, after):
    left = iter(range(after))
    return lambda body: reply if is_probe(body) or next(left, None) is not None else Raw(503)


def test_the_command_asks_saves_and_scores_with_no_key_or_address(release, tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "right-secret")
    answers = dict(only_benchmark(release, None).records.select("question", "answer").iter_rows())
    flags = ["--data", tmp_path, "--limit", LIMIT, "--method", "a/b", "--seed", 2, "--json", tmp_path / "s.json"]
    with StandIn(lambda body: answers[said(body)], key="right-secret") as server:
        run = raquel2("evaluate", release, "--model", "m", "--endpoint", server.url, "--system-prompt", "Hi", *flags)
    (path,) = (tmp_path / "predictions").glob("a-b-*.jsonl")
    assert (run.status, len(rows(path))) == (0, LIMIT)
    assert str(path) in run.out
    assert "not ranked" in run.err
    assert json.loads((tmp_path / "s.json").read_text())["affected"]["accuracy"] == 1
    assert server.requests[-1]["messages"][0] == {"role": "system", "content": "Hi"}
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"right-secret" not in written
    assert b"127.0.0.1" not in written


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--family", "lookups"], "Did you mean 'lookup'"),
        (["--batch-size", 0], "--batch-size: Input should be greater"),
        (["--temperature", "nan"], "--temperature"),
        (["--samples", 3, "--temperature", 0], "all samples are the same"),
        (["--out", "p.csv"], "Name a .jsonl file"),
        (["--original", "absent.jsonl"], "absent.jsonl"),
        (["--chat-template", "config.json"], "not a Jinja template"),
        (["--backend", "vllm"], "takes no `endpoints`"),
    ],
)
def test_a_mistake_is_named_before_anything_is_asked(release, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.json").write_text('{\n "chat_template": "{{ messages }}"}')
    with StandIn() as server:
        run = raquel2("evaluate", release, "--model", "m", "--endpoint", server.url, *flags)
    assert (run.status, server.requests) == (2, [])
    assert message in run.err


def test_whatever_the_model_says_is_kept_as_it_is(ask, questions):
    odd = [
        completion("I cannot help with that."),
        completion(None),
        completion(" cut\n\u2028of", "length"),
        completion(None, refusal="No."),
        completion("I forget.", reasoning="It is Lima."),
        completion([{"type": "text", "text": "In parts"}]),
    ]
    by_question = {question.text: reply for question, reply in zip(questions, odd, strict=False)}
    with StandIn(lambda body: by_question.get(said(body), "x")) as server:
        path = ask(server)
    thought = "<think>It is Lima.</think>I forget."
    assert replies(path)[:6] == ["I cannot help with that.", "", " cut\n\u2028of", "No.", thought, "In parts"]
    assert run_record(path)["finishes"] == {"length": 1, "refused": 1, "stop": LIMIT - 2}


@pytest.mark.parametrize("status", [400, 500])
def test_a_failed_request_is_an_error_and_is_asked_again(ask, questions, status):
    bad = next(question for question in questions if question.affected and question.contrasts)
    with StandIn(lambda body: Raw(status, f"at {server.url}") if said(body) == bad.text else "x") as server:
        (failed,) = [row for row in rows(ask(server)) if "error" in row]
        assert (failed["record_id"], failed["prediction"]) == (bad.record_id, None)
        assert "127.0.0.1" not in failed["error"]
        server.respond, server.requests = lambda _: "x", []
        path = ask(server)
    assert (replies(path), asked(server)) == (["x"] * LIMIT, [bad.text])
    assert not list(path.parent.glob("*.bak"))


@pytest.mark.parametrize(("second", "again"), [("old", LIMIT - 12), ("new", LIMIT)])
def test_a_stopped_run_resumes_only_on_the_same_weights(ask, second, again):
    with StandIn(dying("old", 12)) as server, pytest.raises(UserError, match="No server is answering"):
        ask(server)
    with StandIn(lambda _: second) as server:
        assert replies(ask(server)) == [second] * LIMIT
    assert len(asked(server)) == again


def test_a_finished_run_is_never_reused_even_if_the_probes_agree(ask):
    with StandIn(lambda _: "old") as server:
        ask(server)
        server.respond = lambda body: "old" if is_probe(body) else "new"
        path = ask(server)
    assert replies(path) == ["new"] * LIMIT
    (kept,) = path.parent.glob("*.bak")
    assert replies(kept) == ["old"] * LIMIT
    assert kept.name in run_record(path)["notes"][-1]


def test_named_weights_keep_their_replies_while_the_server_answers_alike(ask):
    with StandIn(lambda _: "old") as server:
        ask(server, revision="step-5")
        ask(server, revision="step-5", out="q.jsonl")
        assert len(asked(server)) == LIMIT
        server.respond = lambda _: "new"
        with pytest.raises(UserError, match="another run"):
            ask(server, revision="step-5")
        assert replies(ask(server, revision="step-5", overwrite=True)) == ["new"] * LIMIT


def test_a_file_that_is_not_ours_or_is_being_written_is_left_alone(ask, tmp_path):
    (tmp_path / "p.jsonl").write_text("mine")
    with StandIn(lambda _: "x") as server:
        with pytest.raises(UserError, match="--overwrite"):
            ask(server)
        with FileLock(tmp_path / ".p.jsonl.lock"), pytest.raises(UserError, match="Another run is writing"):
            ask(server, overwrite=True)
    assert (tmp_path / "p.jsonl").read_text() == "mine"


def test_servers_of_different_weights_are_refused(ask):
    with StandIn(lambda _: "a") as one, StandIn(lambda _: "b") as two, pytest.raises(UserError, match="answer unlike"):
        ask(one, two)


def test_a_server_that_comes_back_with_other_weights_gets_no_work(ask):
    vetted_twice = threading.Event()

    def swapped(body):
        if len(one.requests) <= PROBES:
            return "right"
        if not any(said(seen) == "Say yes." for seen in one.requests):
            return HANG_UP if "max_tokens" in body else "right"
        if sum(said(seen) == "Say yes." for seen in one.requests) > 1:
            vetted_twice.set()
        return "wrong"

    with StandIn(swapped) as one, StandIn(lambda b: (is_probe(b) or vetted_twice.wait(20)) and "right") as other:
        assert replies(ask(one, other)) == ["right"] * LIMIT


def test_samples_are_seeded_and_free_of_the_model_s_defaults(ask):
    with StandIn(lambda body: str(body.get("seed"))) as server:
        first, second = (ask(server, out=name, samples=3, limit=2) for name in ("a.jsonl", "b.jsonl"))
    assert [row["sample"] for row in rows(first)] == [0, 1, 2] * 2
    assert replies(first) == replies(second)
    assert len(set(replies(first))) == 6
    neutral = {"temperature": 1, "top_p": 1, "top_k": -1, "min_p": 0, "repetition_penalty": 1}
    assert neutral.items() <= server.requests[-1].items()


@pytest.mark.parametrize("while_probing", [True, False])
def test_ctrl_c_stops_a_run_on_a_silent_server(ask, while_probing):
    released, threads = threading.Event(), set(threading.enumerate())

    def silent(body):
        if "max_tokens" in body and is_probe(body) == while_probing:
            time.sleep(0.1)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            released.wait(60)
            answered.append(body)
        return "x"

    answered = []
    # As Polars leaves it in a fresh process. A build in this one has reset it.
    signal.siginterrupt(signal.SIGINT, False)
    with StandIn(silent) as server, pytest.raises(KeyboardInterrupt):
        ask(server)
    assert not answered
    assert not [thread for thread in set(threading.enumerate()) - threads if "run_forever" in thread.name]
    released.set()


def test_a_model_that_thinks_until_it_is_cut_off_is_saved_and_not_scored(ask, tmp_path):
    def like_ollama(body):
        return "Lima" if body.get("reasoning_effort") == "none" else completion("", "length", reasoning="It is")

    with StandIn(like_ollama) as server:
        assert set(replies(ask(server, out="off.jsonl"))) == {"Lima"}
        with pytest.raises(UserError, match="cut off while the model was thinking"):
            ask(server, form=PromptFormat(thinking=True))
    assert {(row["prediction"], row["finish"]) for row in rows(tmp_path / "p.jsonl")} == {
        ("<think>It is</think>", "length")
    }
    assert server.requests[-1]["skip_special_tokens"] is False


def test_ollama_is_not_asked_in_the_plain_style(ask):
    reply = Raw(200, {"system_fingerprint": "fp_ollama", "choices": [{"text": "x"}]})
    with StandIn(routes={"/v1/completions": lambda _: reply}) as server, pytest.raises(UserError, match="Ollama wraps"):
        ask(server, form=PLAIN)


def characters(body):
    """A token is a character, and its log-probability is minus its code. A start token comes first."""
    prompt = body["prompt"] if isinstance(body["prompt"], list) else [1, *map(ord, body["prompt"])]
    tokens = [*prompt, 999]
    logprobs = {"tokens": list(map(chr, tokens)), "token_logprobs": [None, *(-token for token in tokens[1:])]}
    choice = {"text": " plain", "finish_reason": "stop", "logprobs": logprobs if body.get("echo") else None}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": len(prompt)}})


def tokenize(body):
    text = body.get("prompt") or f"{body.get('chat_template', '')}[{said(body)}]"
    return Raw(200, {"tokens": [1] * body.get("add_special_tokens", "prompt" in body) + list(map(ord, text))})


ECHOING = {"/v1/completions": characters}
LIKE_VLLM = ECHOING | {
    "/tokenize": tokenize,
    "/detokenize": lambda body: Raw(200, {"prompt": "".join(map(chr, body["tokens"]))}),
}


@pytest.mark.parametrize(("routes", "form"), [(ECHOING, PLAIN), (LIKE_VLLM, PLAIN), (LIKE_VLLM, PromptFormat())])
def test_a_server_scores_the_answer_s_tokens_alone(ask, questions, routes, form):
    with StandIn(lambda _: "chat", routes=routes) as server:
        path = ask(server, form=form)
    for question, row in zip(questions, rows(path), strict=True):
        texts = [[form.starting(c.lead).answer_text(v) for v in (c.true, *c.distractors)] for c in question.contrasts]
        means = [fmean(-fmean(map(ord, text)) for text in place) for place in zip(*texts, strict=False)]
        found = [row["true_logprob"], *row["false_logprobs"]] if "true_logprob" in row else []
        assert found == pytest.approx(means)
        assert row["prediction"].strip() == form.style
    assert questions[0].text in run_record(path)["example_prompt"]


def test_a_template_or_a_date_that_a_server_may_ignore_is_not_passed_over(ask):
    with StandIn(lambda _: "x") as server:
        with pytest.raises(UserError, match="--trust-request-chat-template"):
            ask(server, form=PromptFormat(chat_template="T"))
        server.routes = LIKE_VLLM
        record = run_record(ask(server, form=PromptFormat(chat_template="T", date="2020-02-03"), limit=2, rank=False))
    assert record["example_prompt"].startswith("T[")
    assert server.requests[-1]["chat_template_kwargs"]["date_string"] == "03 Feb 2020"
    assert "does not show that it uses the date" in record["notes"][0]


def test_a_server_that_rejects_everything_stops_the_run_early(ask):
    refusal = Raw(400, {"error": {"message": "You must provide a chat template"}})
    with StandIn(lambda _: refusal) as server, pytest.raises(UserError, match="--style plain"):
        ask(server)
    assert len(server.requests) == PROBES
