import socket
import threading
import time
from contextlib import closing

import pytest

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm import replies
from raquel2_assets.llm.backends import start_backend
from raquel2_assets.llm.backends.http_client import api_key, is_local
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import STRING, record
from raquel2_assets.llm.request import ModelError, Request
from raquel2_assets_tests.llm.stand_in import HANG_UP, Raw, StandIn, completion

SCHEMA = record(echo=STRING)


@pytest.fixture
def dead_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


def said(body):
    return body["messages"][-1]["content"]


def echo(body):
    return {"echo": said(body)}


def ask(folder, urls, count=3, **settings):
    requests = [Request([{"role": "user", "content": str(n)}], 20, SCHEMA) for n in range(count)]
    with closing(
        LanguageModel(ModelSettings(name="m", endpoints=urls, **settings), folder, start=start_backend)
    ) as model:
        return [reply.failure or reply.value["echo"] for reply in model.ask(requests, "Echoing")]


def test_a_request_is_greedy_bounded_constrained_and_does_not_think(tmp_path):
    with StandIn(echo) as server:
        assert ask(tmp_path, [server.url], 1) == ["0"]
    assert server.requests == [
        {
            "model": "m",
            "messages": [{"role": "user", "content": "0"}],
            "max_tokens": 20,
            "temperature": 0,
            "repetition_penalty": 1.0,
            "chat_template_kwargs": {"enable_thinking": False},
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": SCHEMA, "strict": True},
            },
            "reasoning_effort": "none",
        }
    ]


def test_concurrency_is_reached_and_not_passed(tmp_path):
    together, inside, counts = threading.Barrier(3, timeout=20), [], []

    def respond(body):
        inside.append(1)
        counts.append(len(inside))
        together.wait()
        inside.pop()
        return echo(body)

    with StandIn(respond) as server:
        assert ask(tmp_path, [server.url], 12, concurrency=3) == list(map(str, range(12)))
    assert max(counts) == 3


def test_two_servers_share_the_work(tmp_path):
    together = threading.Barrier(2, timeout=20)

    def respond(body):
        together.wait()
        return echo(body)

    with StandIn(respond) as one, StandIn(respond) as two:
        assert ask(tmp_path, [one.url, two.url], 6, concurrency=1) == list("012345")
    assert len(one.requests) == len(two.requests) == 3


def test_a_live_server_takes_over_from_a_dead_one(tmp_path, dead_url):
    with StandIn(echo) as server:
        assert ask(tmp_path, [dead_url, server.url], 9, concurrency=2) == list("012345678")


@pytest.mark.parametrize("loss", [HANG_UP, Raw(503), Raw(404)])
def test_a_server_that_is_lost_midway_loses_no_request(tmp_path, loss):
    dropped, was_lost = [], threading.Event()

    def failing(body):
        if len(lost.requests) <= 4:
            return echo(body)
        dropped.append(said(body))
        was_lost.set()
        return loss

    # The survivor waits, so that there is work in flight on the other when it goes.
    with StandIn(failing) as lost, StandIn(lambda body: was_lost.wait(20) and echo(body)) as survivor:
        assert ask(tmp_path, [lost.url, survivor.url], 20, concurrency=2) == list(map(str, range(20)))
    assert {text for text in dropped if text.isdigit()} & set(map(said, survivor.requests))
    assert len(survivor.requests) < 20


def test_a_server_that_comes_back_is_used_again(tmp_path):
    back, used = threading.Event(), threading.Event()

    def returning(body):
        # It is probed only once it has been given up.
        if not said(body).isdigit():
            back.set()
        elif back.is_set():
            used.set()
        return echo(body) if back.is_set() else HANG_UP

    with StandIn(returning) as one, StandIn(lambda body: used.wait(20) and echo(body)) as other:
        assert ask(tmp_path, [one.url, other.url], 8, concurrency=1) == list("01234567")
    assert used.is_set()


def test_a_dead_server_stops_the_build(tmp_path, dead_url):
    with pytest.raises(ModelError, match=f"No server is answering: {dead_url} cannot be reached"):
        ask(tmp_path, [dead_url], 500)


def test_a_server_that_dies_midway_leaves_its_replies_in_the_cache(tmp_path):
    with StandIn(lambda body: echo(body) if int(said(body)) < 4 else Raw(503)) as server:
        with pytest.raises(ModelError, match="HTTP 503"):
            ask(tmp_path, [server.url], 9, concurrency=1)
        server.respond, server.requests = echo, []
        assert ask(tmp_path, [server.url], 9) == list("012345678")
    assert sorted(map(said, server.requests)) == list("45678")


@pytest.mark.parametrize(
    "fault",
    [
        Raw(500),
        Raw(502),
        Raw(429),
        Raw(408),
        Raw(200, "<html>"),
        Raw(200, {"choices": []}),
        Raw(200, {"choices": [{"message": {}}]}),
    ],
)
def test_a_passing_fault_is_retried(tmp_path, fault):
    faults = [fault, fault]
    with StandIn(lambda body: faults.pop() if faults else echo(body)) as server:
        assert ask(tmp_path, [server.url], 1) == ["0"]
    assert len(server.requests) == 3


@pytest.mark.parametrize("headers", [{"Retry-After": "0.3"}, {"retry-after-ms": "300"}])
def test_retry_after_is_waited_out(tmp_path, headers):
    times = []

    def respond(body):
        times.append(time.monotonic())
        return echo(body) if len(times) > 1 else Raw(429, headers=headers)

    with StandIn(respond) as server:
        assert ask(tmp_path, [server.url], 1) == ["0"]
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    ("limit", "seconds"),
    [
        (Raw(429, headers={"Retry-After": 86400}), 300),
        (Raw(429, {"error": {"code": "insufficient_quota"}}), 300),
        (Raw(429), 2),
    ],
)
def test_a_limit_that_does_not_pass_stops_the_build(tmp_path, limit, seconds):
    with StandIn(lambda _: limit) as server, pytest.raises(ModelError, match="HTTP 429"):
        ask(tmp_path, [server.url], 1, timeout_seconds=seconds, retries=0)


def test_a_rate_limit_does_not_use_up_the_retries(tmp_path):
    with StandIn(lambda body: Raw(429) if len(server.requests) < 9 else echo(body)) as server:
        assert ask(tmp_path, [server.url], 1, retries=1) == ["0"]


@pytest.mark.parametrize("trickles", [False, True])
def test_a_silent_or_trickling_server_times_out(tmp_path, trickles):
    released = threading.Event()
    server = StandIn(lambda _: Raw(200, " " * 9999, seconds_a_byte=0.01) if trickles else released.wait(60))
    with server, pytest.raises(ModelError, match=r"no reply in 0\.2 seconds"):
        ask(tmp_path, [server.url], 1, timeout_seconds=0.2)
    released.set()
    assert len(server.requests) <= 2


def test_a_wrong_key_stops_at_once_and_is_not_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("RAQUEL2_API_KEY", "wrong-secret")
    with StandIn(echo, key="right") as server, pytest.raises(ModelError, match="RAQUEL2_API_KEY") as caught:
        ask(tmp_path, [server.url], 200, concurrency=2)
    assert "wrong-secret" not in str(caught.value)
    assert len(server.requests) <= 2


def test_the_key_is_sent_and_never_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("RAQUEL2_API_KEY", "right-secret\n")
    quoting = Raw(400, {"error": {"message": "right-secret may not ask this"}})
    with StandIn(lambda body: quoting if said(body) == "1" else echo(body), key="right-secret") as server:
        assert ask(tmp_path, [server.url]) == ["0", replies.REJECTED, "2"]
    assert not any(b"right-secret" in file.read_bytes() for file in tmp_path.iterdir())


def test_nothing_meant_for_openai_goes_to_another_server(tmp_path, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret")
    with StandIn(echo) as server:
        ask(tmp_path, [server.url], 1)
    (headers,) = server.headers
    assert "secret" not in str(headers) and "Authorization" not in headers


@pytest.mark.parametrize(
    ("url", "declared", "key"),
    [
        ("https://api.openai.com/v1", "", "theirs"),
        ("https://eu.api.openai.com/v1", "", "theirs"),
        ("http://api.openai.com/v1", "", "ours"),
        ("https://api.openai.com.example/v1", "", "ours"),
        ("https://gateway.example/v1", "https://gateway.example/v1", "theirs"),
        ("https://api.openai.com/v1", "https://gateway.example/v1", "ours"),
    ],
)
def test_which_key_an_address_gets(monkeypatch, url, declared, key):
    for name, value in {"OPENAI_API_KEY": "theirs", "RAQUEL2_API_KEY": "ours", "OPENAI_BASE_URL": declared}.items():
        monkeypatch.setenv(name, value)
    assert api_key(url) == key


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(tmp_path, monkeypatch):
    with StandIn(echo) as server, StandIn() as proxy:
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url.removesuffix("/v1"))
        assert ask(tmp_path, [server.url], 1) == ["0"]
    assert not proxy.headers
    hosts = ("localhost", "[::1]", "127.0.0.2", "0.0.0.0", "localhost.example")
    assert [is_local(f"http://{host}:1/v1") for host in hosts] == [True, True, True, True, False]


def test_a_redirect_is_not_followed(tmp_path):
    with StandIn(echo) as other:
        moved = Raw(307, headers={"Location": f"{other.url}/chat/completions"})
        with StandIn(lambda _: moved) as server, pytest.raises(ModelError, match="HTTP 307"):
            ask(tmp_path, [server.url], 1)
    assert not other.headers


@pytest.mark.parametrize("refusal", ["Unsupported value: 'reasoning_effort'", 'invalid reasoning value: "none"'])
def test_a_server_that_cannot_switch_reasoning_off_is_asked_without(tmp_path, refusal):
    with StandIn(lambda body: Raw(400, refusal) if "reasoning_effort" in body else echo(body)) as server:
        assert ask(tmp_path, [server.url], 1) == ["0"]


def test_a_wrong_path_is_explained(tmp_path):
    with StandIn(echo) as server, pytest.raises(ModelError, match=r"HTTP 404.*ends in /v1 .* and that it serves 'm'"):
        ask(tmp_path, [server.url + "/other"])


@pytest.mark.parametrize(
    "unknown",
    [
        Raw(400, {"error": {"message": "Unrecognized request argument: chat_template_kwargs"}}),
        Raw(422, {"message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "chat_template_kwargs"]}]}}),
        Raw(422, {"error": "unknown field `chat_template_kwargs`"}),
        Raw(400, "chat_template_kwargs is not allowed"),
    ],
)
def test_a_strict_server_is_asked_again_without_the_thinking_switch(tmp_path, unknown):
    with StandIn(lambda body: unknown if "chat_template_kwargs" in body else echo(body)) as server:
        assert ask(tmp_path, [server.url]) == list("012")


def test_a_server_that_names_one_unknown_field_at_a_time_is_learned(tmp_path):
    def respond(body):
        for name in sorted(body.keys() & {"chat_template_kwargs", "repetition_penalty"}):
            return Raw(400, {"error": {"message": f"Unknown parameter: '{name}'."}})
        renamed = Raw(400, {"error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens'."}})
        return renamed if "max_tokens" in body else echo(body)

    with StandIn(respond) as server:
        assert ask(tmp_path, [server.url], concurrency=1) == list("012")
    assert [body.get("max_completion_tokens") for body in server.requests] == [None] * 3 + [20] * 3


def test_an_error_that_quotes_the_request_switches_nothing_off(tmp_path):
    with StandIn(lambda body: Raw(400, str(body)) if said(body) == "0" else echo(body)) as server:
        assert ask(tmp_path, [server.url], 2, concurrency=1) == [replies.REJECTED, "1"]
    assert server.requests[-1]["repetition_penalty"] == 1


@pytest.mark.parametrize(
    ("response", "failure"),
    [
        (completion('{"echo": "1"}', "length"), replies.TRUNCATED),
        (completion(None), replies.EMPTY),
        (completion(None, refusal="No."), replies.REFUSED),
        (completion("", "content_filter"), replies.REFUSED),
        (completion('{"other": 1}'), replies.MALFORMED),
        (Raw(400, {"error": {"message": "This model's maximum context length is 9"}}), replies.TOO_LONG),
        (Raw(500), replies.SERVER_ERROR),
    ],
)
def test_one_failed_request_spoils_no_other(tmp_path, response, failure):
    with StandIn(lambda body: response if said(body) == "1" else echo(body)) as server:
        assert ask(tmp_path, [server.url]) == ["0", failure, "2"]
        server.respond = echo
        # Only the server's own fault is worth asking again.
        assert ask(tmp_path, [server.url])[1] == ("1" if failure == replies.SERVER_ERROR else failure)


def test_a_server_that_fails_everything_is_down(tmp_path):
    with StandIn(lambda _: Raw(500)) as server, pytest.raises(ModelError, match=r"No server is answering.*HTTP 500"):
        ask(tmp_path, [server.url], 500, concurrency=2)
    # Each of the two tries its request, and then the health check, five times.
    assert len(server.requests) <= 2 * (5 + 5)
