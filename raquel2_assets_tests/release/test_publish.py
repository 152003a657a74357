"""The real client, against a hub on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time

import pytest
from huggingface_hub import constants

from raquel2_assets.errors import UserError
from raquel2_assets.release import publish, publish_hub
from raquel2_assets.release.manifest import read_manifest, write_manifest
from raquel2_assets.release.publish import publish_release
from raquel2_assets.sources import hub_errors
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.release.stored import write_copy
from raquel2_assets_tests.release.writable_hub import READ_ONLY_TOKEN, TOKEN, add_commit, head_files, writable_hub

REPO = "jo/bench"


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Every test has it, so that none can reach the real one."""
    look_up = socket.getaddrinfo

    def on_loopback(host, *arguments, **options):
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    with writable_hub() as server:
        monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
        monkeypatch.setattr(hub_errors, "RETRIES", 0)
        # The library has read the environment already, and made its address for downloads from it.
        settings = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(
                constants.ENDPOINT, server.url
            ),
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_OFFLINE": False,
            "HF_TOKEN_PATH": str(tmp_path / "no-token"),
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        for name in [name for name in os.environ if name.upper().startswith(("HF_", "HUGGING"))]:
            monkeypatch.delenv(name)
        for name, value in {"HF_ENDPOINT": server.url, "HF_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def release(demo, tmp_path):
    return shutil.copytree(demo[0] / "release", tmp_path / "release")


@pytest.fixture
def trusted(release, monkeypatch):
    """Verifying takes seconds, and has tests of its own."""
    monkeypatch.setattr(publish, "verify_release", lambda release: [])
    return release


def own_files(release):
    paths = ["README.md", "manifest.json", *read_manifest(release).benchmarks["demo"].paths]
    return {path: (release / path).read_bytes() for path in paths}


def rename_a_table(release):
    """As a rebuild does. Returns the old path."""
    manifest = read_manifest(release)
    file = manifest.benchmarks["demo"].files[0]
    old, file.path = file.path, file.path.replace(".parquet", "0.parquet")
    (release / old).rename(release / file.path)
    write_manifest(manifest, release)
    return old


def existing(hub, files, private=True):
    hub.private[REPO] = private
    add_commit(hub, REPO, files)


def writes(hub):
    return [request for request in hub.requests if request.startswith(("POST", "PUT"))]


ROUND_TRIP = """
import json, sys

def stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        raise SystemExit(f"looked up {arguments[0]}")

sys.addaudithook(stay_on_loopback)
from pathlib import Path
from raquel2_assets.release.publish import publish_release
from raquel2_assets.release.verify import verify_release
from datasets import load_dataset
from huggingface_hub import snapshot_download

release, repository, copy = sys.argv[1:]
publish_release(Path(release), repository, tag="v1")
snapshot_download(repository, repo_type="dataset", revision="v1", local_dir=copy)
rows = len(load_dataset(repository, "demo", split="affected", revision="v1"))
print(json.dumps([rows, [finding.outcome.passed for finding in verify_release(Path(copy))]]))
"""


def test_a_release_goes_up_by_xet_and_comes_back_by_its_tag(hub, release, tmp_path):
    arguments = [sys.executable, "-c", ROUND_TRIP, release, REPO, tmp_path / "copy"]
    done = subprocess.run(arguments, env=os.environ | {"HF_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows, passed = json.loads(done.stdout)
    assert hub.xorbs
    assert own_files(tmp_path / "copy") == own_files(release)
    assert rows == read_manifest(release).benchmarks["demo"].files[0].rows
    assert set(passed) == {True}
    assert TOKEN not in done.stderr


def test_only_the_manifests_files_go_in_one_private_tagged_commit(hub, trusted):
    (trusted / "notes.txt").write_text("mine")
    (trusted / "data" / "demo" / "extra.parquet").write_text("mine")
    run = raquel2("publish", trusted, REPO)
    [first, (commit, files)] = hub.repositories[REPO].items()
    [((_, tag), tagged)] = hub.tags.items()
    assert files == first[1] | own_files(trusted)
    assert (run.status, tagged, hub.private[REPO]) == (0, commit, True)
    assert "facts that are to be forgotten" in run.out
    assert f'revision="{tag}"' in run.out


def test_of_several_benchmarks_only_the_named_are_sent_and_they_are_listed_first(hub, trusted, first_town):
    write_copy(first_town, trusted)
    assert "holds demo, town. Name each" in raquel2("publish", trusted, REPO, "--public").err
    requests = []
    publish_release(trusted, REPO, benchmarks=["town"], announce=lambda planned: requests.append(len(hub.requests)))
    sent = head_files(hub, REPO)
    assert requests == [0]
    assert sent["manifest.json"] == (first_town / "manifest.json").read_bytes()
    assert not [path for path in sent if "demo" in path]
    refused = raquel2("publish", trusted, REPO, "--benchmark", "demo")
    assert "databases/demo/aligned.duckdb" in refused.out
    assert "holds 'town', which this would take out" in refused.err


def test_publishing_again_writes_nothing(hub, trusted):
    first = publish_release(trusted, REPO)
    hub.requests.clear()
    again = publish_release(trusted, REPO)
    assert (again.tag, again.upload.commit, again.upload.sent, writes(hub)) == (first.tag, first.upload.commit, [], [])


def test_a_later_release_removes_only_our_stale_files_and_the_old_tag_stays(hub, trusted):
    first, before = publish_release(trusted, REPO), own_files(trusted)
    add_commit(hub, REPO, head_files(hub, REPO) | {"data/demo/theirs.parquet": b"theirs"})
    stale = rename_a_table(trusted)
    second = publish_release(trusted, REPO)
    assert (second.upload.removed, len(second.upload.sent)) == ([stale], 2)
    assert set(head_files(hub, REPO)) == {".gitattributes", "data/demo/theirs.parquet", *own_files(trusted)}
    assert second.tag != first.tag
    assert before.items() <= hub.repositories[REPO][hub.tags[REPO, first.tag]].items()


def test_a_tag_is_never_moved(hub, trusted):
    publish_release(trusted, REPO, tag="v1")
    rename_a_table(trusted)
    hub.requests.clear()
    with pytest.raises(UserError, match="a tag is never moved"):
        publish_release(trusted, REPO, tag="v1")
    assert writes(hub) == []


def test_a_database_with_other_bytes_is_the_same_release(hub, trusted):
    first = publish_release(trusted, REPO)
    with (trusted / "databases" / "demo" / "null.duckdb").open("ab") as database:
        database.write(b"\0")
    assert publish_release(trusted, REPO).upload.commit == first.upload.commit == hub.tags[REPO, first.tag]


@pytest.mark.parametrize("step", ["/commit/", "/tag/"])
def test_a_publication_that_broke_off_is_finished_by_the_next(hub, trusted, step):
    hub.faults[step] = [(502, {})]
    with pytest.raises(UserError, match="The hub is failing"):
        publish_release(trusted, REPO)
    assert hub.tags == {}
    done = publish_release(trusted, REPO)
    assert list(hub.repositories[REPO])[1:] == [hub.tags[REPO, done.tag]]


def test_public_only_when_asked(hub, trusted):
    publish_release(trusted, REPO, public=True)
    assert hub.private == {REPO: False}


REFUSALS = {
    "a public repository": ({}, False, {}, "is public, so nothing was sent"),
    "a private one with --public": ({}, True, {"public": True}, "is private, so nothing was sent"),
    "another's card": ({"README.md": b"# Mine"}, True, {}, "has a README.md that raquel2 did not publish"),
    "another's manifest": ({"manifest.json": b"{}"}, True, {}, "has a manifest.json that raquel2 did not publish"),
    "a branch's name": ({}, True, {"tag": "draft"}, "has a branch 'draft'"),
}


@pytest.mark.parametrize(("files", "private", "options", "message"), REFUSALS.values(), ids=REFUSALS)
def test_a_repository_that_does_not_suit_gets_nothing(hub, trusted, files, private, options, message):
    existing(hub, files, private)
    with pytest.raises(UserError, match=message):
        publish_release(trusted, REPO, **options)
    assert writes(hub) == []


def test_a_public_repository_that_appears_meanwhile_gets_nothing(hub, trusted):
    existing(hub, {}, private=False)
    hub.faults[REPO] = [(404, {"X-Error-Code": "RepoNotFound"})]
    with pytest.raises(UserError, match="is public"):
        publish_release(trusted, REPO)
    assert writes(hub) == ["POST /api/repos/create"]


def test_a_commit_that_lands_meanwhile_is_not_overwritten(hub, trusted):
    hub.before_commit = lambda: add_commit(hub, REPO, {"README.md": b"theirs"})
    with pytest.raises(UserError, match="Someone else committed"):
        publish_release(trusted, REPO)
    assert head_files(hub, REPO) == {"README.md": b"theirs"}


def test_files_that_the_repository_ignores_stop_the_tag(hub, trusted):
    existing(hub, {".gitignore": b"*.duckdb"})
    with pytest.raises(UserError, match=r"did not take databases/demo/aligned\.duckdb"):
        publish_release(trusted, REPO)
    assert hub.tags == {}


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("", "needs a hub token"),
        ("hf_Expired", "does not accept the token"),
        ("hf_Pasted\N{ZERO WIDTH SPACE}", "has a character that no token has"),
        (READ_ONLY_TOKEN, "refuses permission"),
    ],
)
def test_a_token_that_will_not_do_is_explained_and_never_shown(hub, trusted, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    run = raquel2("publish", trusted, REPO)
    assert (run.status, hub.repositories) == (2, {})
    assert message in run.err
    assert "hf_" not in run.out + run.err


def test_a_hub_that_cannot_be_reached_is_explained(trusted, monkeypatch):
    monkeypatch.setattr(hub_errors, "TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(UserError, match=r"does not answer \(ReadTimeout\)"):
            publish_release(trusted, REPO)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(UserError, match="Offline mode is on"):
            publish_release(trusted, REPO)


def test_a_hub_that_falls_silent_is_given_up(hub, trusted, monkeypatch):
    publish_release(trusted, REPO)
    rename_a_table(trusted)
    given_up = threading.Event()
    hub.before_commit = given_up.wait
    monkeypatch.setattr(publish_hub, "SILENCE_SECONDS", 1)
    with pytest.raises(UserError, match="does not answer"):
        publish_release(trusted, REPO)
    given_up.set()


def test_a_hub_that_falls_silent_while_listing_files_is_given_up(hub, trusted, monkeypatch):
    given_up, answer = threading.Event(), hub.RequestHandlerClass.answer

    def hanging(handler, url, body):
        if "/tree/" not in url.path or not given_up.wait(10):
            answer(handler, url, body)

    monkeypatch.setattr(hub.RequestHandlerClass, "answer", hanging)
    monkeypatch.setattr(publish_hub, "SILENCE_SECONDS", 0.5)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with pytest.raises(UserError, match=r"does not answer \(ReadTimeout\)"):
        publish_release(trusted, REPO)
    given_up.set()
    assert any("/tree/" in request for request in hub.requests)


def test_an_error_page_in_place_of_the_check_of_the_card_is_blamed_on_the_hub(hub, trusted, monkeypatch):
    answer = hub.RequestHandlerClass.answer

    def failing(handler, url, body):
        if url.path == "/api/validate-yaml":
            return handler._send(502, b"<html>Bad gateway</html>", {})
        return answer(handler, url, body)

    monkeypatch.setattr(hub.RequestHandlerClass, "answer", failing)
    with pytest.raises(UserError, match=r"answer is not JSON\. Try again"):
        publish_release(trusted, REPO)


def test_a_dry_run_needs_no_token_and_makes_no_request(hub, trusted, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    run = raquel2("publish", trusted, REPO, "--dry-run", "--tag", "v1.0")
    assert (run.status, hub.requests) == (0, [])
    assert all(text in run.out for text in (*own_files(trusted), "(private), tagged v1.0"))


def test_a_release_that_fails_verify_is_not_sent(hub, release):
    (release / read_manifest(release).benchmarks["demo"].files[0].path).write_bytes(b"damaged")
    with pytest.raises(UserError, match="fails `raquel2 verify`"):
        publish_release(release, REPO)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("repository", "tag"),
    [
        ("bench", None),
        ("jo/a/b", None),
        ("jo/a b", None),
        *((REPO, tag) for tag in ("", "main", "a..b", "v 1", "a" * 40)),
    ],
)
def test_a_name_that_the_hub_would_refuse_or_misread(hub, tmp_path, repository, tag):
    with pytest.raises(UserError, match="OWNER/NAME" if tag is None else "cannot be a tag"):
        publish_release(tmp_path, repository, tag=tag)
    assert hub.requests == []
