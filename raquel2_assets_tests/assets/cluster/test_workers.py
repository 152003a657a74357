import itertools
import json
import subprocess
import sys
import threading

import dagster as dg
import pytest

from raquel2_assets_tests.assets.cluster.machines import PATIENCE, RAQUEL2, SECRET, environment, wait_for
from raquel2_assets_tests.commands import build, published_bytes, raquel2
from raquel2_assets_tests.llm.stand_in import Raw, StandIn, obliging
from raquel2_assets_tests.worlds import write_town


def write_definition(folder, **model):
    """Of the town in that folder, with a model."""
    settings = "".join(f"{key} = {json.dumps(value)}\n" for key, value in {"name": "stand-in", **model}.items())
    text = f'name = "with-model"\nfacts = "facts.jsonl"\n[source]\npath = "town.jsonl"\n[model]\n{settings}'
    (folder / "with-model.toml").write_text(text, encoding="utf-8")
    return folder / "with-model.toml"


def steps_of_last_run(data):
    """The benchmark, worker, start and end of each."""
    with dg.DagsterInstance.from_config(str(data / "dagster")) as instance:
        run = instance.get_runs(limit=1)[0].run_id
        events = instance.all_logs(run, of_type=dg.DagsterEventType.ENGINE_EVENT)
        notes = ((event.step_key, event.dagster_event.engine_event_data.metadata) for event in events)
        workers = {step: note["Celery worker"].value for step, note in notes if "Celery worker" in note}
        return [
            (step.step_key.split("__")[0], workers[step.step_key], step.start_time, step.end_time)
            for step in instance.get_run_step_stats(run)
        ]


def dies_after(server, replies):
    count = itertools.count()

    def respond(body):
        if (at := next(count)) == replies:
            server.__exit__()
        return obliging(body) if at < replies else Raw(503)

    return respond


def test_two_workers_build_two_benchmarks_at_once_and_outlive_a_server(cluster, tmp_path, monkeypatch):
    workers, (corpus, *facts) = cluster.workers(2), write_town(tmp_path)
    with StandIn() as steady, StandIn() as doomed:
        doomed.respond = dies_after(doomed, 3)
        own = write_definition(tmp_path, endpoints=[doomed.url, steady.url], retries=1, concurrency=2)
        run = build(tmp_path / "shared", corpus, own, *facts, "--seed", 3, history=True)
        assert len(steady.requests) > len(doomed.requests) > 3

        monkeypatch.delenv("RAQUEL2_BROKER")
        build(tmp_path / "alone", corpus, write_definition(tmp_path, endpoints=[steady.url]), *facts, "--seed", 3)

    assert published_bytes(tmp_path / "shared/release") == published_bytes(tmp_path / "alone/release")
    assert "town: " in run.out and "with-model: " in run.out
    steps = steps_of_last_run(tmp_path / "shared")
    assert {int(worker.partition("@")[0]) for _, worker, _, _ in steps} == {worker.pid for worker in workers}
    at_once = {(a[0], b[0]) for a, b in itertools.permutations(steps, 2) if a[2] < b[3] and b[2] < a[3]}
    assert at_once == {("town", "with_model"), ("with_model", "town")}

    written = [path.read_bytes() for path in (tmp_path / "shared").rglob("*") if path.is_file()]
    said = [text.encode() for text in (run.out, run.err, *map(cluster.log, workers))]
    assert not any(SECRET.encode() in content for content in written + said)


def test_a_users_mistake_is_the_same_message_as_in_process(cluster, tmp_path, monkeypatch):
    cluster.workers(2)
    arguments = ("build", *write_town(tmp_path), "--forget", "colour=red", "--data", tmp_path / "data")
    on_workers = raquel2(*arguments, history=True)
    monkeypatch.delenv("RAQUEL2_BROKER")
    assert on_workers == raquel2(*arguments)
    assert on_workers.status == 2 and "colour" in on_workers.err


def test_a_worker_with_other_code_is_named(cluster, tmp_path, monkeypatch):
    from raquel2_assets.assets.cluster import origin

    cluster.workers(2)
    versions = origin.installed_versions() | {"raquel2's code": "later"}
    monkeypatch.setattr(origin, "installed_versions", lambda: versions)
    run = raquel2("build", *write_town(tmp_path), "--data", tmp_path / "data", history=True)
    assert run.status == 2
    assert run.err.startswith("Error: The worker ") and "this run has later" in run.err
    assert not list((tmp_path / "data").rglob("*.parquet"))


def test_a_step_that_loads_a_model_needs_a_gpu_worker(cluster, tmp_path, monkeypatch):
    from raquel2_assets.assets.cluster import dispatch

    cluster.workers(2)
    monkeypatch.setattr(dispatch, "PATIENCE_SECONDS", 2)
    write_town(tmp_path)
    own = write_definition(tmp_path)
    own.write_text(own.read_text().replace('facts = "facts.jsonl"', 'extractor = "model"'))
    run = raquel2("build", own, "--data", tmp_path / "data", history=True)
    assert run.status == 2
    assert "No worker takes the step with_model/" in run.err and run.err.endswith("raquel2 worker --gpu\n")


class HeldModel(StandIn):
    """It answers no one until it is released."""

    def __init__(self):
        self.released = threading.Event()
        super().__init__(lambda body: self.released.wait() and obliging(body))

    def __exit__(self, *error):
        self.released.set()
        super().__exit__(*error)


def worker_in_mid_step(cluster, server):
    wait_for(lambda: server.requests)
    [claim] = cluster.redis.keys("raquel2:task:*")
    process_id = int(cluster.redis.get(claim).partition("@")[0])
    return claim, next(worker for worker in cluster.workers(2) if worker.pid == process_id)


@pytest.fixture
def start(cluster, tmp_path):
    started = []

    def start(*command, **settings):
        settings = environment(RAQUEL2_BROKER=cluster.url, RAQUEL2_DATA="data", **settings)
        with (tmp_path / "log").open("wb") as log:
            started.append(subprocess.Popen(command, cwd=tmp_path, env=settings, stdout=log, stderr=log))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_an_interrupted_build_frees_its_worker(cluster, tmp_path, start):
    cluster.workers(2)
    write_town(tmp_path)
    with HeldModel() as server:
        own = write_definition(tmp_path, endpoints=[server.url])
        own.write_text(own.read_text().replace('facts = "facts.jsonl"', 'extractor = "model"'))
        command = start(*RAQUEL2, "build", own)
        claim, worker = worker_in_mid_step(cluster, server)
        command.terminate()
        assert command.wait(PATIENCE) == 130
        wait_for(lambda: not cluster.redis.exists(claim))
    assert "its run was no longer heard from" in cluster.log(worker)
    assert "Traceback" not in (tmp_path / "log").read_text() + cluster.log(worker)


def test_dagsters_own_command_brings_its_settings_and_outlives_a_worker(cluster, tmp_path, start):
    cluster.workers(2)
    (tmp_path / "data/definitions").mkdir(parents=True)
    write_town(tmp_path / "data/definitions")
    write_definition(tmp_path / "data/definitions")
    with HeldModel() as server:
        materialize = ("-m", "dagster", "asset", "materialize", "-m", "raquel2_assets.definitions")
        selection = ("--select", '+key:"with-model/paraphrases"')
        command = start(sys.executable, *materialize, *selection, RAQUEL2_ENDPOINTS=server.url)
        claim, worker = worker_in_mid_step(cluster, server)
        worker.kill()
        worker.wait()
        # It would lapse by itself in half a minute, once the run has seen it.
        assert 0 < cluster.redis.ttl(claim) <= 30
        cluster.redis.expire(claim, 3)
        server.released.set()
        status = command.wait(PATIENCE)
    log = (tmp_path / "log").read_text()
    assert status == 0, log
    assert f"Sending the step again, because the worker {worker.pid}@" in log and SECRET not in log
    assert (tmp_path / "data/assets/with-model/paraphrases.parquet").exists()
