"""Real builds on machines that differ: in their settings, and in the room on their disks."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import raquel2_assets
from raquel2_assets.files import replacing
from raquel2_assets.release.commit import WORK
from raquel2_assets.release.reader import open_release
from raquel2_assets_tests.commands import build, published_bytes
from raquel2_assets_tests.release.stored import write_copy

MAIN = "from raquel2_assets.cli.main import main; main()"
ONE_CORE = "import os; os.sched_setaffinity(0, [max(os.sched_getaffinity(0))]); "
NO_UTF_8 = {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
PACKAGE = {"PYTHONPATH": str(Path(raquel2_assets.__file__).parents[1])}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it sets the cores, locales and mounts of Linux")


def build_elsewhere(folder, program, target, **environment):
    """The manifest holds the hash of each database's rows."""
    (folder / "odd 'place' [1]").mkdir()
    command = [sys.executable, "-c", program, "build", str(target)]
    settings = os.environ | PACKAGE | NO_UTF_8 | environment
    ran = subprocess.run(command, cwd=folder / "odd 'place' [1]", env=settings, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    return published_bytes(folder / "odd 'place' [1]" / "data" / "release")


def test_the_demo_has_the_same_bytes_in_ascii_on_one_core_across_the_date_line(demo, tmp_path):
    found = build_elsewhere(tmp_path, ONE_CORE + MAIN, "demo", LC_ALL="C", TZ="XYZ-14", PYTHONHASHSEED="1")
    assert found == published_bytes(demo[0] / "release")


def test_turkish_names_have_the_same_bytes_in_a_turkish_locale_on_many_threads(format_1, tmp_path):
    locale = "tr_TR.ISO-8859-9"
    making = ["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / locale]
    if not shutil.which("localedef") or subprocess.run(making, capture_output=True).returncode:
        pytest.skip("localedef cannot make a Turkish locale; Debian's package locales has it")
    program = f"import locale; assert locale.setlocale(locale.LC_ALL, '') == '{locale}'; {MAIN}"
    settings = {"LOCPATH": str(tmp_path), "LC_ALL": locale, "TZ": "XYZ+12", "PYTHONHASHSEED": "2"}
    found = build_elsewhere(tmp_path, program, format_1 / "town.toml", POLARS_MAX_THREADS="16", **settings)
    build(tmp_path / "data", format_1 / "town.toml")
    assert found == published_bytes(tmp_path / "data" / "release")


# It runs with a small disk mounted, and leaves so many bytes free for each build.
FILLING = """
import json, shutil, sys
from pathlib import Path
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.release.stored import contents

disk, old = map(Path, sys.argv[1:])
release = shutil.copytree(old / "release", disk / "data" / "release")
before, runs = contents(release), []
for free in (0, 200_000, 1_000_000, 1_500_000, 2_800_000, 8_000_000):
    (disk / "ballast").unlink(missing_ok=True)
    used = sum(path.stat().st_size for path in disk.rglob("*") if path.is_file() and release not in path.parents)
    (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - max(0, free - used)))
    run = raquel2("build", old / "town.toml", "--seed", 1, "--data", disk / "data", history=True)
    runs.append([run.status, run.err, contents(release) == before])
print(json.dumps([runs, [path.name for path in disk.rglob("*") if "partial" in path.name]]))
"""


def test_a_full_disk_gives_one_message_and_leaves_the_release(format_1, tmp_path):
    mounted = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=12m none "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("a tmpfs cannot be mounted in a namespace of the test's own")
    command = [*mounted, sys.executable, "-c", FILLING, tmp_path, format_1]
    ran = subprocess.run(command, env=os.environ | PACKAGE, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    (*full, roomy), litter = json.loads(ran.stdout)
    for status, printed, is_unchanged in full:
        assert (status, is_unchanged) == (2, True)
        assert "No space left on device" in printed.splitlines()[-1]
        assert "Traceback" not in printed + ran.stderr
    assert (roomy[0], roomy[2], litter) == (0, False, [])


def test_a_write_removes_what_a_dead_process_left_of_the_same_file_and_not_a_live_ones(tmp_path):
    dying = (
        "import os, pathlib, sys; from raquel2_assets.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as file: file.touch(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", dying, tmp_path / "[a]"], env=os.environ | PACKAGE, check=True)
    (abandoned,) = tmp_path.iterdir()
    with replacing(tmp_path / "[a]") as first:
        first.write_text("first")
        with replacing(tmp_path / "[a]") as second:
            second.write_text("second")
    assert not abandoned.exists()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


def test_another_benchmark_in_the_same_release_does_not_redo_this_ones(format_1, tmp_path):
    receipt = tmp_path / "assets" / "town" / "receipts" / "release.json"
    build(tmp_path, format_1 / "town.toml")
    made = receipt.read_bytes()
    write_copy(format_1 / "release", tmp_path / "release", "other")
    (tmp_path / "release" / WORK / "new").mkdir(parents=True)
    build(tmp_path, format_1 / "town.toml")
    assert receipt.read_bytes() == made
    assert list(open_release(tmp_path / "release")) == ["other", "town"]
    assert not (tmp_path / "release" / WORK).exists()
