"""The real UI, in headless Chromium."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from raquel2_assets.assets.group import LOCATION
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.llm.stand_in import StandIn
from raquel2_assets_tests.worlds import write_town

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

PATIENCE_SECONDS = 600


@pytest.fixture
def address(tmp_path):
    (tmp_path / "data" / "definitions").mkdir(parents=True)
    (tmp_path / "data/definitions/town.toml").write_text('[source]\npath = "other.jsonl"\n[sizes]\nscale = 0.2\n')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from raquel2_assets.cli.main import main; main()", "ui", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path) as ui:
        try:
            for _ in range(PATIENCE_SECONDS * 2):
                assert ui.poll() is None
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.5)
            else:
                pytest.fail("The UI did not start.")
            yield f"http://127.0.0.1:{port}"
        finally:
            ui.terminate()


def launch(page, editor, config, button):
    """From a Launchpad, and wait for the run to end well."""
    editor.evaluate("(element, text) => element.CodeMirror.setValue(text)", json.dumps(config))
    button.click()
    page.wait_for_url(re.compile("/runs/"))
    page.get_by_text(re.compile("^(Success|Failure)$")).first.wait_for()
    assert not page.get_by_text("Failure", exact=True).count(), page.inner_text("body")


def visit(page, path):
    """Within the loaded application, which is far quicker than loading it again."""
    page.evaluate("path => { history.pushState({}, '', path); dispatchEvent(new PopStateEvent('popstate')) }", path)


def test_materialize_with_another_source_and_model_then_read_and_trace(address, tmp_path):
    corpus, _, facts = write_town(tmp_path, size=9)
    hosts = set()
    with playwright.sync_playwright() as driver, StandIn() as server:
        # A request for another host is recorded, and goes nowhere.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=arguments)
        page = browser.new_page(viewport={"width": 1400, "height": 1000}, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.on("websocket", lambda opened: hosts.add(urlsplit(opened.url).hostname))

        page.goto(f"{address}/locations/{LOCATION}/asset-groups/town")
        page.get_by_text("balanced_splits").first.wait_for()
        page.get_by_role("button", name="Materialize all").click(modifiers=["Shift"])
        dialog = page.get_by_role("dialog")
        settings = {"source": corpus, "facts": facts, "model": "stand-in", "endpoints": [server.url]}
        config = {"resources": {"settings": {"config": settings}}}
        launch(page, dialog.locator(".CodeMirror"), config, dialog.get_by_role("button", name="Materialize"))
        benchmark = open_benchmark(tmp_path / "data" / "release")
        assert benchmark.entry.model == "stand-in" and server.requests

        short = next(check for check in benchmark.entry.checks if check.name == "wording_share")
        visit(page, f"/assets/town/balanced_splits?view=checks&checkDetail={short.name}")
        page.get_by_text(short.figures).first.wait_for()
        page.get_by_text("A warning on quality").wait_for()

        visit(page, "/assets/town/facts")
        for text in ("source_qa.answer", "made by run", "hold for one run"):
            page.get_by_text(text).first.wait_for()

        record = benchmark.records().filter(query_type="lookup").collect().row(0, named=True)
        page.get_by_role("link", name="explain", exact=True).click()
        config = {"ops": {"look_up": {"config": {"id": record["record_id"]}}}}
        editor = page.locator(".CodeMirror").filter(has_text="look_up")
        launch(page, editor, config, page.get_by_role("button", name="Launch Run"))
        page.get_by_text(f"Fact {record['causal_fact_ids'][0]}").first.wait_for()
    assert hosts - {None} == {"127.0.0.1"}
