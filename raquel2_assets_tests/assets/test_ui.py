"""The real UI, in headless Chromium."""

import json
import re
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import dagster as dg
import pytest

from raquel2_assets.assets.group import LOCATION
from raquel2_assets.assets.instance import open_instance
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.ui import Watcher
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.assets.machines import PATIENCE, HeldModel, environment, free_port, wait_for
from raquel2_assets_tests.commands import PROGRAM
from raquel2_assets_tests.sources.stand_in_hub import card, serving
from raquel2_assets_tests.worlds import write_town

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def ui(folder, **variables):
    """Gives its address, and stops it as Ctrl-C does."""

    def is_up():
        assert server.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    port = free_port()
    with subprocess.Popen([*PROGRAM, "ui", "--port", str(port)], cwd=folder, env=environment(**variables)) as server:
        try:
            wait_for(is_up)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.send_signal(signal.SIGINT)


def launch(page, editor, config, button):
    editor.evaluate("(element, text) => element.CodeMirror.setValue(text)", json.dumps(config))
    button.click()
    page.wait_for_url(re.compile("/runs/"))


def materialize_all(page, address, settings):
    page.goto(f"{address}/locations/{LOCATION}/jobs/build_town")
    page.get_by_text("source_qa").first.wait_for()
    page.get_by_role("button", name="Materialize all").click(modifiers=["Shift"])
    dialog, config = page.get_by_role("dialog"), {"resources": {"settings": {"config": settings}}}
    launch(page, dialog.locator(".CodeMirror"), config, dialog.get_by_role("button", name="Materialize"))


def wait_for_success(page):
    page.get_by_text(re.compile("^(Success|Failure)$")).first.wait_for()
    assert not page.get_by_text("Failure", exact=True).count(), page.inner_text("body")


def visit(page, path):
    """Within the loaded application, which is far quicker than loading it again."""
    page.evaluate("path => { history.pushState({}, '', path); dispatchEvent(new PopStateEvent('popstate')) }", path)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_build_from_the_hub_with_a_model_after_a_killed_run_then_read_and_trace(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    (folder := tmp_path / "run [v2]").mkdir()
    write_town(folder, size=9)
    files = {"README.md": card({"default": {"train": "town.jsonl"}}), "town.jsonl": (folder / "town.jsonl").read_text()}
    # With a model and no endpoint in its definition, its runs take the GPU pool's one place.
    (folder / "town.toml").write_text(
        'facts = "facts.jsonl"\n[source]\nrepository = "jo/town"\n[sizes]\nscale = 0.2\n[model]\nname = "stand-in"\n'
    )
    hosts = set()
    with playwright.sync_playwright() as driver, HeldModel() as model, serving({"jo/town": {"a" * 40: files}}) as hub:
        # A request for another host is recorded, and goes nowhere.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=arguments)
        page = browser.new_page(viewport={"width": 1400, "height": 1000}, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE * 1000)
        page.context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.on("websocket", lambda opened: hosts.add(urlsplit(opened.url).hostname))
        variables = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "0"}
        variables |= {"no_proxy": "127.0.0.1", "RAQUEL2_BENCHMARKS": "town.toml"}

        with ui(folder, **variables) as address:
            materialize_all(page, address, {"endpoints": [model.url]})
            wait_for(lambda: model.requests)
        model.released.set()

        with ui(folder, **variables) as address:
            materialize_all(page, address, {"endpoints": [model.url], "seed": 3})
            wait_for_success(page)
            benchmark = open_benchmark(folder / "data" / "release")
            assert (benchmark.entry.model, benchmark.entry.definition["seed"]) == ("stand-in", 3)
            assert "town.jsonl" in hub.downloads
            query = {"query": "{ instance { info } }"}
            assert "enabled: false" in page.request.post(f"{address}/graphql", data=query, timeout=0).text()

            short = next(check for check in benchmark.entry.checks if not check.passed)
            visit(page, f"/assets/town/balanced_splits?view=checks&checkDetail={short.name}")
            page.get_by_text(short.figures).first.wait_for()
            page.get_by_text("A warning on quality").wait_for()
            visit(page, "/assets/town/candidate_queries")
            for text in ("facts.subject", "made by run", "hold for one run"):
                page.get_by_text(text).first.wait_for()

            record = benchmark.records().filter(query_type="lookup").collect().row(0, named=True)
            page.get_by_role("link", name="explain", exact=True).click()
            editor = page.locator(".CodeMirror").filter(has_text=re.compile(r'benchmark: "town"'))
            config = {"ops": {"look_up": {"config": {"id": record["record_id"]}}}}
            launch(page, editor, config, page.get_by_role("button", name="Launch Run"))
            wait_for_success(page)
            page.get_by_text(f"Fact {record['causal_fact_ids'][0]}").first.wait_for()
    assert hosts - {None} == {"127.0.0.1"}
    with open_instance(folder / "data") as instance:
        assert instance.get_runs()[-1].status in (dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED)


def test_the_ui_is_reloaded_once_for_a_new_definition_or_a_changed_source(tmp_path):
    def reloads():
        calls = []
        for _ in range(4):
            watcher.look(lambda: calls.append(1))
        return len(calls)

    watcher = Watcher(BuildSettings(data=str(tmp_path / "data")))
    write_town(tmp_path)
    assert reloads() == 0
    (tmp_path / "data/definitions").mkdir(parents=True)
    (tmp_path / "data/definitions/town.toml").write_text('[source]\npath = "../../town.jsonl"\n')
    assert reloads() == 1
    (tmp_path / "town.jsonl").write_text("")
    assert reloads() == 1
