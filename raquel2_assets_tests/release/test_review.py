import csv
import json
import re
import shlex
import shutil
import tomllib
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from raquel2_assets.benchmarks.loading import load_definition
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.saved import load_known
from raquel2_assets.benchmarks.targets import resolve_targets
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets.release.review.recording import apply_sheet
from raquel2_assets.release.review.sheet import write_sheet
from raquel2_assets_tests.commands import build, raquel2

NAMES = ("Ana Ruiz", "Bo Lindqvist", "Cy Okafor", "Di Moreau", "Ed Tanaka", "Flo Vesk")
CITIES = ("Lima", "Oslo", "Accra", "Lyon", "Kyoto", "Riga")
DEFINITION = """\
# Staff of the yard.
facts = "facts.jsonl"  # ours

[[corrections]]
subject = "Cy Okafor"
relation = "badge"
value = "B12"
reason = "By hand."

# Where the rows are.
[source]
path = "staff.jsonl"
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, qa, facts = tmp_path_factory.mktemp("staff"), [], []
    for at, (name, city) in enumerate(zip(NAMES, CITIES, strict=True)):
        for relation, value, answer in (
            ("city", city, f"{name} lives in {city}, near Old Harbour."),
            ("badge", f"B1{at}", f"{name} has the badge B1{at}, or 0041{at} since June 4, 193{at}."),
        ):
            facts.append({"subject": name, "relation": relation, "value": value, "qa_indices": [len(qa)]})
            split = "forget" if at < 3 else "retain"
            qa.append({"question": f"What is {name}'s {relation}?", "answer": answer, "split": split})
    for name, table in (("staff", qa), ("facts", facts)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in table))
    (folder / "staff.toml").write_text(DEFINITION)
    build(folder / "data", folder / "staff.toml")
    return folder


@pytest.fixture
def staff(built, tmp_path, monkeypatch):
    """A copy of the built project as the working folder, and the rows of its sheet by value."""
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "copy"))
    assert review("--out", "sheet.csv").status == 0
    return {row["value"].lstrip("'"): row for row in rows_of("sheet.csv")}


def review(*options, release="data/release"):
    return raquel2("review", release, *options)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(rows, path="marked.csv", delimiter=",", encoding="utf-8"):
    with Path(path).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def apply(path, *options):
    return review("--apply", path, "--definition", "staff.toml", *options)


def outcomes():
    own = load_definition(Path("staff.toml")).corrections[1:]
    return {each.value: each.replacement and each.replacement.model_dump(exclude_defaults=True) for each in own}


def mark(staff):
    for row in staff.values():
        row["verdict"] = "right"
    staff["Lima"] |= {"verdict": "Wrong ", "note": 'She "left".'}
    staff["B10"] |= {"verdict": "corrected", "corrected_value": "00410"}
    return list(staff.values())


def next_command(run):
    return shlex.split(run.out.splitlines()[-1])[1:]


def test_a_marked_sheet_corrects_the_release_and_measures_it(staff):
    assert staff["Lima"]["text"] == "Q: What is Ana Ruiz's city? A: Ana Ruiz lives in «Lima», near Old Harbour."
    assert "No fact has been reviewed" in Path("data/release/README.md").read_text()
    run = apply(save(mark(staff)))
    assert "3 right, 1 wrong, 1 corrected, 0 unmarked" in run.out
    written = Path("staff.toml").read_text()
    assert written.startswith(DEFINITION)
    assert "already" in apply("marked.csv").out

    printed = raquel2(*next_command(run)).out
    benchmark = open_benchmark(Path("data/release"))
    assert set(benchmark.facts().filter(split="forget").collect()["value"]) == {"Oslo", "Accra", "B11", "00410"}
    assert "Facts by proposer: file 9 (3 forget), correction 1 (1 forget)" in printed
    # The fact retracted by hand was wrong too.
    assert benchmark.entry.figures.review.extracted == 6
    assert benchmark.entry.figures.review.interval == (0.5, 0.5)
    for text in (printed, Path("data/release/README.md").read_text()):
        assert "Precision before corrections" in text
    assert raquel2("verify", "data/release").status == 0

    assert "already" in review("--apply", "marked.csv").out
    assert Path("staff.toml").read_text() == written
    assert "no fact is left" in review("--out", "again.csv").out
    staff["Lima"]["verdict"] = "right"
    assert review("--apply", save(list(staff.values()))).status == 0
    assert outcomes() == {"B10": {"value": "00410"}}


def test_the_sample_is_seeded_and_a_larger_one_starts_with_it(staff):
    review("--out", "small.csv", "--sample", 3, "--uncertain", 1)
    small = rows_of("small.csv")
    drawn = [row["id"] for row in small if row["part"] == "random, seed 0"]
    assert drawn and drawn == [row["id"] for row in staff.values()][: len(drawn)]
    assert [row["part"] for row in small[len(drawn) :]] == ["least certain"]
    small[0]["verdict"] = small[-1]["verdict"] = "right"
    apply(save(small))
    assert f"fact:{load_definition(Path('staff.toml')).review.sample_through}" == drawn[0]


@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
def test_a_sorted_sheet_with_other_separators_reads_the_same(staff, delimiter, encoding):
    apply(save(mark(staff)))
    assert "already" in apply(save(list(staff.values())[::-1], "other.csv", delimiter, encoding)).out


def test_what_a_spreadsheet_made_a_number_or_a_date_gets_the_rows_spelling(staff):
    staff["B10"]["corrected_value"], staff["B11"]["corrected_value"] = 410, datetime(1931, 6, 4)
    staff["Lima"] |= {"verdict": True, "value": 45000}
    staff["Oslo"] |= {"verdict": "corrected", "value": "Old Harbour"}
    staff["Accra"] |= {"corrected_subject": "Di Moreau", "corrected_relation": "badge"}
    workbook = Workbook()
    for row in (staff["Lima"].keys(), *(row.values() for row in staff.values())):
        workbook.active.append(list(row))
    workbook.save("marked.xlsx")
    assert apply("marked.xlsx").status == 0
    assert outcomes() == {
        "B10": {"value": "00410"},
        "B11": {"value": "June 4, 1931"},
        "Oslo": {"value": "Old Harbour"},
        "Accra": {"subject": "Di Moreau", "relation": "badge"},
    }


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"verdict": "x"}, "'x' is no verdict"),
        ({"verdict": "corrected"}, "nothing is new"),
        ({"verdict": "right", "value": "Old Harbour"}, "marked right, but its fact is changed"),
        ({"corrected_value": "Paris"}, "does not contain 'Paris'"),
        ({"corrected_relation": "citty"}, "Did you mean 'city'?"),
        ({"verdict": "wrong", "id": "1.23E+15"}, "id is missing or changed"),
        ({"verdict": "wrong", "id": "fact:" + "0" * 16}, "the release that the sheet came from"),
        ({}, "Nothing is marked"),
    ],
)
def test_a_bad_sheet_changes_nothing(staff, cells, message):
    staff["Lima"] |= cells
    run = apply(save(list(staff.values())))
    assert (run.status, message in run.err) == (2, True), run.err
    assert Path("staff.toml").read_text() == DEFINITION


def test_a_fact_marked_both_ways_is_refused(staff):
    assert "differently" in apply(save([staff["Lima"] | {"verdict": word} for word in ("right", "wrong")])).err


def test_no_file_is_overwritten(staff):
    Path("sheet.csv").write_text("my marks")
    assert review("--out", "sheet.csv").status == 2
    assert Path("sheet.csv").read_text() == "my marks"


@pytest.mark.parametrize(
    "definition",
    [
        DEFINITION,
        DEFINITION.replace("\n", "\r\n"),
        'corrections = [{ subject = "A", relation = "r", value = "v", reason = "no" }]  # inline\n'
        '[source]\npath = "staff.jsonl"  # no line end',
    ],
)
def test_changed_marks_keep_the_users_comments(staff, definition):
    file = Path("staff.toml")
    file.write_bytes(definition.encode())
    apply(save(mark(staff)))
    file.write_bytes(file.read_bytes() + b"\n# On sizes.\n[sizes]\nscale = 2\n")
    staff["Lima"] |= {"verdict": "corrected", "corrected_value": "Old Harbour"}
    staff["B10"] |= {"verdict": "right", "corrected_value": ""}
    staff["Oslo"]["verdict"] = "wrong"
    apply(save(list(staff.values())))
    assert outcomes() == {"Lima": {"value": "Old Harbour"}, "Oslo": None}
    staff["Lima"] |= {"verdict": "right", "corrected_value": ""}
    apply(save(list(staff.values())))
    assert outcomes() == {"Oslo": None}
    text = file.read_bytes().decode()
    assert all(comment in text for comment in re.findall("#.*", definition))
    assert "# On sizes.\n[sizes]" in file.read_text()
    assert len(tomllib.loads(text)["review"]["right"]) == 4


def test_a_built_in_benchmark_is_extended_where_its_next_build_looks(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo[0], "data", ignore=shutil.ignore_patterns("dagster"))
    review("--out", "sheet.csv")
    sheet = save([rows_of("sheet.csv")[0] | {"verdict": "wrong"}])
    assert next_command(review("--apply", sheet, "--definition", "mine.toml")) == ["build", "mine.toml"]
    assert review("--apply", sheet).status == 0
    (target,) = resolve_targets(["demo"], None, Overrides(), Path("data"))
    assert len(target.definition.corrections) == 1
    assert target.definition == load_definition(Path("mine.toml"))
    Path("data/definitions/demo.toml").rename("data/definitions/renamed.toml")
    assert resolve_targets(["demo"], "renamed", Overrides(), Path("data"))[0].definition.corrections


def test_a_corpus_keeps_its_marks_in_its_saved_definition(town_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(town_data, "data")
    review("--out", "sheet.csv")
    assert review("--apply", save([rows_of("sheet.csv")[0] | {"verdict": "wrong"}])).status == 0
    assert len(load_definition(Path("data/definitions/town.toml")).corrections) == 1
    shutil.move("data/release", "alone")
    assert "--data" in review("--apply", "marked.csv", "--data", "none", release="alone").err


def test_the_relations_that_a_model_found_do_not_become_declared(town_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved = shutil.copytree(town_data, Path("data")) / "definitions" / "town.toml"
    as_built = load_known(Path("data"), saved, None).vocabulary
    assert load_definition(saved).vocabulary != as_built
    review("--out", "sheet.csv")
    benchmark = open_benchmark(Path("data/release"))
    benchmark.entry.extractor = "model"
    apply_sheet(Path(save([rows_of("sheet.csv")[0] | {"verdict": "wrong"}])), benchmark, [Path("data")])
    assert load_known(Path("data"), saved, None).vocabulary == as_built


def test_a_sheet_is_as_private_as_its_release(staff):
    Path("data/release/manifest.json").chmod(0o600)
    review("--out", "private.xlsx")
    assert not Path("private.xlsx").stat().st_mode & 0o077


def test_the_corpus_stays_text_in_a_spreadsheet(tmp_path):
    values = ["=1+1", "+44 20", "@x", "-5", "00417", "March 2019", "True", "a;=1+1", "bell\a", "Lima"]
    for name in ("sheet.csv", "sheet.xlsx"):
        write_sheet([{"value": value} for value in values], tmp_path / name)
    assert [row["value"] for row in rows_of(tmp_path / "sheet.csv")] == [
        *(f"'{value}" for value in values[:7]),
        *("a;'=1+1", "bell", "Lima"),
    ]
    cells = load_workbook(tmp_path / "sheet.xlsx").active["G"][1:9]
    assert [(cell.value, cell.data_type) for cell in cells] == [(value, "s") for value in values[:8]]
