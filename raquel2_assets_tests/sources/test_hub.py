"""The hub's libraries read their settings on import, so each batch of sources is loaded in a process of its own."""

import json
import os
import socket
import subprocess
import sys

import pyarrow as pa
import pytest

from raquel2_assets.benchmarks.loading import BUILTIN, read_toml
from raquel2_assets_tests.sources.samples import ROWS, as_lines, as_parquet
from raquel2_assets_tests.sources.stand_in_hub import card, serving

LOADER = """
import json, sys, types

def stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        raise SystemExit(f"looked up {arguments[0]}")

sys.addaudithook(stay_on_loopback)
import huggingface_hub.utils._http
from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources import documents, hub_errors, load

hub_errors.TIMEOUT_SECONDS, hub_errors.RETRIES = float(sys.argv[1]), 2
waits = []
huggingface_hub.utils._http.time = types.SimpleNamespace(sleep=waits.append)

def outcome(name, settings):
    if name == "another program":
        import datasets
        return len(datasets.load_dataset(**settings))
    if name.startswith("snapshot"):
        return huggingface_hub.snapshot_download(**settings, repo_type="dataset")
    if name == "waits":
        return waits
    try:
        if name == "articles":
            return documents.load_documents(Source(**settings)).table.rows()
        return load.load_corpus(Source(**settings)).qa.select("question", "answer", "split").rows()
    except UserError as error:
        return str(error)

print(json.dumps({name: outcome(name, settings) for name, settings in json.load(sys.stdin).items()}))
"""

TOFU, MUSE, WMDP = (read_toml(BUILTIN[name])["source"] for name in ("tofu", "muse-news", "wmdp"))
OLD, NEW = "a" * 40, "b" * 40
PAIRS = [{"question": question, "answer": answer} for question, answer, _ in ROWS]
EXPECTED = [list(row) for row in ROWS]


def parquet_repository(configs):
    patterns = {name: {split: f"{name}/{split}-*" for split in splits} for name, splits in configs.items()}
    files = {
        f"{name}/{split}-00000-of-00001.parquet": as_parquet(rows)
        for name, splits in configs.items()
        for split, rows in splits.items()
    }
    return {"README.md": card(patterns), **files}


def quizzes(names):
    return {name: {"test": [{"question": "What?", "choices": ["no", name], "answer": 1}]} for name in names}


def tofu_repository(full):
    configs = {"full": full, "forget10": PAIRS[:2], "forget10_perturbed": PAIRS[:2], "retain_perturbed": PAIRS[2:]}
    files = {f"{name}.json": as_lines(rows) for name, rows in configs.items()}
    return {"README.md": card({name: {"train": f"{name}.json"} for name in configs}), **files}


def as_arrow(rows):
    table, sink = pa.Table.from_pylist(rows), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


COLUMNS = ("question", "answer", "split")
FAULTS = {
    "hiccup": [(503, {}), (429, {"ratelimit": '"api";r=0;t=200'})],
    "down": [(503, {})] * 3,
    "limited": [(429, {})] * 3,
    "expired": [(401, {"X-Error-Message": "Invalid credentials in Authorization header"})],
    "gated": [(403, {"X-Error-Code": "GatedRepo"})],
}
REPOSITORIES = {
    TOFU["repository"]: {TOFU["revision"]: tofu_repository(PAIRS), NEW: tofu_repository(PAIRS[:3])},
    MUSE["repository"]: {
        MUSE["revision"]: parquet_repository(
            {
                "knowmem": {"forget_qa": PAIRS[:2], "retain_qa": PAIRS[2:], "forget_qa_icl": PAIRS},
                "raw": {split: [{"text": split}] for split in ("forget", "retain1", "retain2")},
            }
        )
    },
    WMDP["repository"]: {WMDP["revision"]: parquet_repository(quizzes(["wmdp-bio", "wmdp-chem", "wmdp-cyber"]))},
    WMDP["retain"]["repository"]: {WMDP["retain"]["revision"]: parquet_repository(quizzes(WMDP["retain"]["configs"]))},
    "jo/files": {OLD: {"forget.csv": "q,a\nNumber?,007", "retain.csv": "q,a\nPets?,None"}},
    "jo/saved": {OLD: {"data-00000-of-00001.arrow": as_arrow([dict(zip(COLUMNS, row, strict=True)) for row in ROWS])}},
    **{f"jo/{name}": {OLD: {"forget.csv": "q,a\nOne?,1", "retain.csv": "q,a\nTwo?,2"}} for name in FAULTS},
    "jo/tofu": {OLD: tofu_repository(PAIRS)},
    "jo/plain": {OLD: {"forget.csv": "q,a\nOne?,1", "retain.csv": "q,a\nTwo?,2"}},
    "jo/part": {OLD: {"forget.csv": "q,a\nOne?,1", "retain.csv": "q,a\nTwo?,2"}},
    "jo/StaffQA": dict.fromkeys((OLD, NEW), parquet_repository({"staff": {"forget": PAIRS[:2], "retain": PAIRS[2:]}})),
}
STAFF = {"repository": "jo/StaffQA", "config": "staff"}


def load_all(sources, endpoint, home, timeout=30):
    inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith(("HF_", "HUGGING"))}
    settings = {"HF_ENDPOINT": endpoint, "HF_HOME": str(home), "HF_HUB_ETAG_TIMEOUT": "100000", "no_proxy": "127.0.0.1"}
    done = subprocess.run(
        [sys.executable, "-c", LOADER, str(timeout)],
        input=json.dumps(sources),
        env=inherited | settings,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("hub")


@pytest.fixture(scope="module")
def online(home):
    sources = {
        "tofu": TOFU,
        "muse-news": MUSE,
        "articles": MUSE,
        "wmdp": WMDP,
        "files": {"repository": "jo/files"},
        "no repository": {"repository": "jo/nothing"},
        "no revision": {"repository": "jo/files", "revision": "v9"},
        "no config": {"repository": MUSE["repository"]},
        "no split": {"repository": "jo/files", "split": "trian"},
        **{name: {"repository": f"jo/{name}"} for name in ("saved", *FAULTS)},
        "another program": {"path": "jo/StaffQA", "name": "staff", "revision": OLD},
        **{f"snapshot {name}": {"repo_id": f"jo/{name}"} for name in ("tofu", "plain")},
        "snapshot part": {"repo_id": "jo/part", "allow_patterns": "forget.csv"},
        "waits": {},
    }
    with serving(REPOSITORIES) as server:
        server.faults = {f"/jo/{name}": list(faults) for name, faults in FAULTS.items()}
        return load_all(sources, server.url, home) | {"downloads": server.downloads}


@pytest.fixture(scope="module")
def offline(home, online):
    sources = {
        "tofu": TOFU,
        "prepared": STAFF | {"revision": OLD},
        "downloaded": TOFU | {"repository": "jo/tofu", "revision": OLD},
        **{name: {"repository": f"jo/{name}", "revision": OLD} for name in ("plain", "part")},
        "another commit": STAFF | {"revision": NEW},
        "branch": STAFF,
        "cold": TOFU | {"revision": NEW},
    }
    with socket.create_server(("127.0.0.1", 0)) as silent:  # it takes connections, and never answers
        return load_all(sources, f"http://127.0.0.1:{silent.getsockname()[1]}", home, timeout=0.2)


def test_built_in_sources_are_read_at_their_pinned_revisions(online):
    assert online["tofu"] == online["muse-news"] == EXPECTED
    assert online["articles"] == [["forget/0", "forget", "forget"], ["retain/0", "retain", "retain2"]]
    assert [answer for _, answer, _ in online["wmdp"]] == ["wmdp-bio", "wmdp-chem", *WMDP["retain"]["configs"]]


def test_only_the_needed_files_are_downloaded(online):
    assert "full.json" in online["downloads"]
    assert not [file for file in online["downloads"] if "cyber" in file or "retain1" in file or "icl" in file]


def test_a_users_files_keep_their_exact_text(online):
    assert online["files"] == [["Number?", "007", "forget"], ["Pets?", "None", "retain"]]


def test_arrow_files_are_read(online):
    assert online["saved"] == EXPECTED


def test_a_passing_fault_is_waited_out(online):
    assert online["hiccup"] == [["One?", "1", "forget"], ["Two?", "2", "retain"]]
    assert max(online["waits"]) > 200  # until the rate limit's window ends


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("no repository", "no dataset 'jo/nothing'"),
        ("no revision", "no revision 'v9'"),
        ("no config", "['knowmem', 'raw']"),
        ("no split", "Did you mean 'train'?"),
        ("down", "The hub is failing (503). Try again"),
        ("limited", "The hub is limiting requests (429)"),
        ("expired", "does not accept the token"),
        ("gated", "Accept its terms"),
    ],
)
def test_mistakes(online, case, message):
    assert message in online[case]


def test_a_cached_commit_needs_no_hub(offline):
    assert offline["tofu"] == offline["prepared"] == offline["downloaded"] == EXPECTED
    assert offline["plain"] == [["One?", "1", "forget"], ["Two?", "2", "retain"]]


@pytest.mark.parametrize("case", ["another commit", "branch", "cold", "part"])
def test_a_silent_hub_is_given_up_and_no_other_revision_is_served(offline, case):
    assert "Cannot get" in offline[case]
    assert "--source" in offline[case]
