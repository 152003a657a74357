"""The cache tells apart weights that share a name, and knows whose replies it holds."""

import os
import shutil
from types import SimpleNamespace

import pytest

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.hashing import content_id
from raquel2_assets.llm import identity
from raquel2_assets.llm.cache import CACHE_FILE, SERVER_CACHES, ReplyCache, cache_key
from raquel2_assets.llm.model import open_model
from raquel2_assets.llm.request import Completion, ModelError, Request
from raquel2_assets_tests.llm.stand_in import Raw, ScriptedModel, StandIn


def requests(*texts):
    return [Request([{"role": "user", "content": text}], 9) for text in texts]


def ask(cache, *servers, name="default", texts=("a", "b"), dry_run=False):
    with open_model(ModelSettings(name=name, endpoints=[s.url for s in servers], retries=0), cache, dry_run) as model:
        return {reply.value for reply in model.ask(requests(*texts), "")}, model.weights_id


def unprobed(server):
    return [body for body in server.requests if "response_format" not in body]


def test_each_server_s_weights_keep_their_own_replies_wherever_they_move(tmp_path):
    with StandIn(lambda _: "A") as a, StandIn(lambda _: "B") as b, StandIn(lambda _: "A") as moved:
        found = [ask(tmp_path, server) for server in (a, b, a, moved)]
    assert [replies for replies, _ in found] == [{"A"}, {"B"}, {"A"}, {"A"}]
    assert found[0][1] == found[3][1] != found[1][1]
    assert (len(a.requests), unprobed(moved)) == (len(identity.probes()) + 2, [])


@pytest.mark.parametrize(
    ("before", "after", "probes_differ"),
    [({"created": 1}, {"created": 2}, True), ({"root": "/step-1"}, {"root": "/step-2"}, False)],
)
def test_weights_that_are_swapped_at_one_address_are_noticed(tmp_path, before, after, probes_differ):
    with StandIn(lambda _: "old", listed={"id": "default", **before}) as server:
        ask(tmp_path, server)
        server.listed = {"id": "default", **after}
        server.respond = lambda body: "new" if probes_differ or "response_format" not in body else "old"
        assert ask(tmp_path, server)[0] == {"new"}


def test_a_copied_cache_answers_for_the_server_that_is_named_or_was_last_used(tmp_path):
    with StandIn(lambda _: "A") as a, StandIn(lambda _: "B") as b, StandIn() as never_used:
        found = [ask(tmp_path / "here", server) for server in (a, b)]
        assert ask(tmp_path / "here", never_used, dry_run=True)[0] == {None}
        assert not never_used.requests
    copy = shutil.copytree(tmp_path / "here", tmp_path / "there")
    assert [ask(copy, a), ask(copy, b), ask(copy)] == [*found, found[1]]
    with pytest.raises(ModelError, match="No server is answering"):
        ask(copy, never_used)


def test_the_first_release_s_replies_go_to_the_first_weights_alone(tmp_path):
    (request,) = requests("a")
    ReplyCache(tmp_path).add({cache_key(ModelSettings(name="default"), request): Completion("cached", "stop")})
    with StandIn(lambda _: "A") as a, StandIn(lambda _: "B") as b:
        assert [ask(tmp_path, *at, texts="a")[0] for at in ([], [a], [b])] == [{"cached"}, {"cached"}, {"B"}]


def test_two_models_are_not_mixed_in_one_build(tmp_path):
    with StandIn(lambda _: "A") as a, StandIn(lambda _: "B") as b:
        with pytest.raises(ModelError, match="answer unlike"):
            ask(tmp_path, a, b)
        ask(tmp_path, a)
        a.respond, a.listed = lambda _: Raw(503), {"id": "default", "created": 2}
        with open_model(ModelSettings(name="default", endpoints=[a.url], retries=0), tmp_path) as model:
            assert model.ask(requests("a"), "")[0].value == "A"
            a.respond = b.respond
            with pytest.raises(ModelError, match="other weights"):
                model.ask(requests("c"), "")
        assert ask(tmp_path, a, texts="ac")[0] == {"B"}


def test_a_folder_is_known_by_its_content(tmp_path, monkeypatch):
    weights = tmp_path / "model" / "model.safetensors"
    weights.parent.mkdir()
    (weights.parent / "config.json").write_text("{}")
    calls = []

    def complete(asked):
        calls.append(weights.read_text())
        yield dict.fromkeys(range(len(asked)), Completion(calls[-1], "stop"))

    monkeypatch.setattr(identity, "start_backend", lambda _: SimpleNamespace(complete=complete, close=list))
    for time, content in enumerate("ABA"):
        weights.write_text(content)
        os.utime(weights, (time, time))
        assert ask(tmp_path, name=str(weights.parent))[0] == {content}
    shutil.rmtree(weights.parent)
    assert (ask(tmp_path, name=str(weights.parent))[0], calls) == ({"A"}, ["A", "B"])


def test_the_probes_are_those_that_stored_caches_were_made_with():
    assert (
        content_id([(probe.messages, probe.schema, probe.max_tokens) for probe in identity.probes()])
        == "73b42565d7f30270"
    )


def test_removing_a_benchmark_leaves_none_of_its_text_and_all_of_the_others(tmp_path):
    served = tmp_path / SERVER_CACHES / "one"
    for folder, benchmark, texts in [
        (tmp_path, None, ["Ownerless"]),
        (tmp_path, "hr", ["Private", "Shared"]),
        (tmp_path, "clinic", ["Shared"]),
        (served, "hr", ["Private"]),
    ]:
        model = ScriptedModel(folder, lambda body: body["messages"][0]["content"] * 999)
        model.benchmark = benchmark
        model.ask(requests(*texts), "")

    def left():
        return [word for word in (b"Ownerless", b"Private", b"Shared") if word in (tmp_path / CACHE_FILE).read_bytes()]

    assert ReplyCache(tmp_path).remove_benchmark("hr") == 2
    assert (left(), served.exists()) == ([b"Ownerless", b"Shared"], False)
    assert (ReplyCache(tmp_path).remove_benchmark("hr", unowned=True), left()) == (1, [b"Shared"])
