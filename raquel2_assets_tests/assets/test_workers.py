"""Builds on a real Redis and real Celery workers."""

import json
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from raquel2_assets import extras
from raquel2_assets_tests.assets.machines import PATIENCE, SECRET, Cluster, HeldModel, environment, kill_all, wait_for
from raquel2_assets_tests.commands import build, published_bytes, raquel2
from raquel2_assets_tests.worlds import write_town

pytestmark = pytest.mark.skipif(not extras.is_installed("celery"), reason="needs the 'celery' extra")


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster, monkeypatch):
    """Builds go to its Redis. `workers(count)` starts as many as are missing."""
    monkeypatch.setenv("RAQUEL2_BROKER", running_cluster.url)
    monkeypatch.setattr("raquel2_assets.assets.workers.PATIENCE_SECONDS", 6)
    return running_cluster


def write_definition(folder, **model):
    """Of a town in that folder, whose facts a model helps to read."""
    write_town(folder)
    settings = "".join(f"{key} = {json.dumps(value)}\n" for key, value in {"name": "stand-in", **model}.items())
    (folder / "own.toml").write_text(f'extractor = "model"\n[source]\npath = "town.jsonl"\n[model]\n{settings}')
    return folder / "own.toml"


def test_two_workers_give_the_same_bytes_though_one_is_lost_in_a_step(cluster, tmp_path, monkeypatch):
    workers, town = cluster.workers(2), [*write_town(tmp_path, size=9), "--seed", 3, "--model", "m", "--endpoint"]
    with HeldModel() as server:
        server.on_first_request = lambda: kill_all(server.caller_among(workers)) or server.released.set()
        run = build(tmp_path / "shared", *town, server.url, history=True)
        assert sorted(worker.poll() is None for worker in workers) == [False, True]
        monkeypatch.delenv("RAQUEL2_BROKER")
        build(tmp_path / "alone", *town, server.url)
    assert published_bytes(tmp_path / "shared/release") == published_bytes(tmp_path / "alone/release")

    written = [path.read_bytes() for path in (tmp_path / "shared").rglob("*") if path.is_file()]
    said = [text.encode() for text in (run.out, run.err, *map(cluster.log, workers))]
    assert not any(SECRET.encode() in content for content in written + said)


def test_a_users_mistake_is_the_same_message_as_in_process(cluster, tmp_path, monkeypatch):
    cluster.workers(1)
    arguments = ("build", *write_town(tmp_path), "--forget", "colour=red", "--data", tmp_path / "data")
    on_workers = raquel2(*arguments, history=True)
    monkeypatch.delenv("RAQUEL2_BROKER")
    assert on_workers == raquel2(*arguments)
    assert on_workers.status == 2 and "colour" in on_workers.err


def test_a_worker_with_other_code_is_named(cluster, tmp_path, monkeypatch):
    cluster.workers(1)
    monkeypatch.setattr("raquel2_assets.assets.workers.code_hash", lambda: "later")
    run = raquel2("build", *write_town(tmp_path), "--data", tmp_path / "data", history=True)
    assert run.status == 2
    assert run.err.startswith("Error: The worker ") and "has other code" in run.err
    assert not list((tmp_path / "data").rglob("*.parquet"))


def test_a_step_that_loads_a_model_needs_a_gpu_worker(cluster, tmp_path):
    cluster.workers(1)
    run = raquel2("build", write_definition(tmp_path), "--data", tmp_path / "data", history=True)
    assert run.status == 2
    assert "No worker takes the step own/" in run.err and run.err.endswith("raquel2 worker --gpu\n")


def test_dagsters_own_command_brings_its_settings_outlives_a_killed_step_and_can_be_stopped(cluster, tmp_path):
    workers, own = cluster.workers(1), write_definition(tmp_path, concurrency=1)
    command = [sys.executable, "-m", "dagster", "asset", "materialize", "-m", "raquel2_assets.definitions"]
    with HeldModel() as server, (tmp_path / "log").open("wb") as log:
        variables = {"BROKER": cluster.url, "DATA": "data", "BENCHMARKS": own.name, "ENDPOINTS": server.url}
        settings = environment(**{f"RAQUEL2_{name}": text for name, text in variables.items()})
        run = subprocess.Popen([*command, "--select", '+key:"own/paraphrases"'], cwd=tmp_path, env=settings, stderr=log)
        try:
            wait_for(lambda: server.requests or run.poll() is not None)
            (step,) = psutil.Process(server.caller_among(workers).pid).children()
            step.kill()
            wait_for(lambda: len(server.requests) > 1)
            run.terminate()
            assert run.wait(PATIENCE)
            wait_for(lambda: not server.caller_among(workers))
        finally:
            kill_all(run)
    assert SECRET not in (tmp_path / "log").read_text()


def test_a_worker_refuses_storage_that_it_does_not_share(tmp_path):
    from raquel2_assets.assets.workers import Origin

    origin = Origin.here(tmp_path / "data")
    elsewhere = origin.model_copy(update={"machine": "another"})
    assert origin.mismatch(history_in_sqlite=True) is elsewhere.mismatch(history_in_sqlite=False) is None
    assert "PostgreSQL" in elsewhere.mismatch(history_in_sqlite=True)
    assert "does not see" in origin.model_copy(update={"data": tmp_path}).mismatch(history_in_sqlite=False)


@pytest.fixture
def closed_port():
    """Ours while the test lasts, with nothing listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        (" ", "Set RAQUEL2_BROKER"),
        ("{secret}@127.0.0.1:{port}", "must be an address such as"),
        ("amqp://me:{secret}@127.0.0.1:{port}", "must be an address such as"),
        ("redis://me:{secret}/x@127.0.0.1:{port}/0", "Percent-encode"),
        ("redis://127.0.0.1:{port}?{secret}@127.0.0.1:{port}/0", "Percent-encode"),
        ("redis://127.0.0.1:{port}#{secret}@127.0.0.1:{port}/0", "Percent-encode"),
        ("redis://127.0.0.1:{port}/0?{secret}=1", "an option after '?'"),
        ("redis://:{secret}@127.0.0.1:{port}/0", "Cannot use Redis at 127.0.0.1:"),
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(address, message, closed_port, monkeypatch):
    monkeypatch.setenv("RAQUEL2_BROKER", address.format(secret=SECRET, port=closed_port))
    run = raquel2("worker")
    assert run.status == 2 and message in run.err and SECRET not in run.err


def test_a_wrong_password_stops_a_build_at_once(cluster, monkeypatch, tmp_path):
    monkeypatch.setenv("RAQUEL2_BROKER", f"redis://:wrong@127.0.0.1:{cluster.port}")
    run = raquel2("build", "--data", tmp_path)
    assert run == (2, "", f"Error: Redis at 127.0.0.1:{cluster.port} refused the password. Check RAQUEL2_BROKER.\n")


def test_celerys_own_variable_cannot_send_steps_elsewhere(closed_port, monkeypatch):
    for name in ("RAQUEL2_BROKER", "CELERY_BROKER_URL"):
        monkeypatch.setenv(name, f"redis://127.0.0.1:{closed_port}")
    assert "Unset CELERY_BROKER_URL" in raquel2("worker").err
