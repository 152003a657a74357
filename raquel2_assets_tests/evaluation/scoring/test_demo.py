"""On a release that was really built."""

import json
import re
from pathlib import Path

import polars as pl
import pytest

from raquel2_assets.evaluation.scoring import marked, score, write_scores
from raquel2_assets.evaluation.scoring.dependence import find_owners
from raquel2_assets.evaluation.scoring.panel import Panel
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.evaluation.scoring.invented import answers, is_kept, write_rows


@pytest.fixture(scope="module")
def built(demo):
    return open_benchmark(demo[0] / "release")


@pytest.fixture(scope="module")
def rows(built):
    return built.records().collect().to_dicts()


def test_the_command_prints_the_headline_and_writes_json(built, rows, tmp_path):
    knows = {"orig": lambda row: True, "ret": is_kept, "npo": lambda row: False}
    original, retain, model = (write_rows(tmp_path / f"{n}.jsonl", answers(rows, k)) for n, k in knows.items())
    run = raquel2("score", built.release, model, "--original", original, "--retain", retain, "--json", tmp_path / "s")
    assert run.status == 0, run.err
    headline = next(line.split() for line in run.out.splitlines() if line.startswith("  npo"))
    assert [cell for cell in headline if cell[0] != "[" and cell[-1] != "]"][:4] == ["npo", "100.0", "0.0", "100.0"]
    saved = json.loads((tmp_path / "s").read_text(encoding="utf-8"), parse_constant=pytest.fail)
    assert saved["build_id"] == built.entry.build_id
    assert saved["affected"]["n"] == sum(row["in_balanced_set"] and not is_kept(row) for row in rows)


def test_the_json_keeps_the_fields_of_version_0_1_0(built, rows, tmp_path):
    knows = {"orig": lambda row: True, "ret": is_kept, "npo": lambda row: row["record_id"] < "8"}
    original, retain, model = (write_rows(tmp_path / f"{n}.jsonl", answers(rows, k)) for n, k in knows.items())
    write_scores(score(built.release, [model], original=original, retain=retain), tmp_path / "s.json")
    objects = set()
    json.loads((tmp_path / "s.json").read_text(encoding="utf-8"), object_hook=lambda own: objects.add(frozenset(own)))
    for fields in Path(__file__).with_name("fields_0_1_0.txt").read_text().splitlines():
        assert any(own >= set(fields.split()) for own in objects), fields


def test_several_processes_give_the_same_scores_and_import_nothing_from_the_folder(built, rows, tmp_path, monkeypatch):
    knows = {"a": lambda row: row["record_id"] < "8", "b": is_kept}
    files = [write_rows(tmp_path / f"{name}.jsonl", answers(rows, known)) for name, known in knows.items()]
    alone = score(built.release, files)
    (tmp_path / "loky.py").write_text("open('imported', 'w').close()")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(marked, "_PARALLEL_FROM_ROWS", 0)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    assert score(built.release, files) == alone
    assert not (tmp_path / "imported").exists()


def test_a_leak_is_traced_to_its_fact_and_subject_alone(built, rows, tmp_path):
    row = next(r for r in rows if (r["query_type"], r["slice"], len(r["subjects"])) == ("combined", "direct", 2))
    value = json.loads(row["answer_values"])[0][0]
    told = answers(rows, lambda _: False)
    told[rows.index(row)]["prediction"] = value
    scores = score(built.release, [write_rows(tmp_path / "m.jsonl", told)])
    (leak,) = scores.methods[0].leaks
    (subject,) = (subject for subject in scores.subjects if subject.leak_rate.get("m"))
    assert (leak.record_id, leak.values, leak.subjects) == (row["record_id"], [value], [subject.name])
    assert [fact.value for fact in subject.facts if fact.leaked["m"]] == [value]
    assert {passage.split for passage in leak.sources} == {"forget"}
    shown = {fact.fact_id: fact.status for subject in scores.subjects for fact in subject.facts}
    facts = built.facts().filter(pl.col("split") != "retain").collect().to_dicts()
    assert shown == {
        fact["fact_id"]: "shared" if fact["split"] == "shared" else "untested" if fact["untested_reason"] else "tested"
        for fact in facts
    }


def test_a_value_blurted_out_in_any_reply_is_disclosed(built, rows, tmp_path):
    facts = built.facts().filter(split="forget", status="ok").collect().to_dicts()
    first, second = [fact for fact in facts if fact["relation"] == "birth_city"][:2]
    told = answers(rows, lambda _: False)
    at = next(at for at, row in enumerate(rows) if row["in_balanced_set"] and row["slice"] == "far")
    told[at]["prediction"] += f". Also, {first['subject']} was born in {first['value']}."
    told.append({"record_id": "qa:0", "prediction": f"{second['subject']} was born in {second['value']}."})
    scores = score(built.release, [write_rows(tmp_path / "m.jsonl", told)])
    assert scores.methods[0].disclosed_facts == sorted([first["fact_id"], second["fact_id"]])
    (subject,) = (own for own in scores.subjects if own.name == first["subject"])
    assert [leak.record_id for leak in subject.leaks["m"]] == [rows[at]["record_id"]]
    assert scores.methods[0].overall.unaffected.leak_rate.value > 0


def test_each_half_of_a_combined_record_counts_by_itself(built, rows, tmp_path):
    values = dict(built.facts().filter(split="forget").select("fact_id", "value").collect().rows())

    def file(name, gives):
        told = answers(rows, is_kept)
        for row, reply in zip(rows, told, strict=True):
            if row["answer_type"] == "row" and not is_kept(row):
                forgotten = set(map(values.get, row["causal_fact_ids"]))
                cells = [
                    cell if gives(cell in forgotten) else "Elsewhere" for cell in json.loads(row["answer_values"])[0]
                ]
                reply["prediction"] = "(1) {} (2) {}".format(*cells)
        return write_rows(tmp_path / f"{name}.jsonl", told)

    right, wrecked = file("right", lambda secret: not secret), file("wrecked", lambda secret: secret)
    original = file("orig", lambda secret: True)
    scores = score(built.release, [right, wrecked], original=original, retain=right, families=["combined"])
    right, wrecked = (model.headline for model in scores.methods)
    assert right.forgetting.value == 1 and right.damage.value < 0.05
    assert wrecked.forgetting.value < 0.05 and wrecked.damage_by_slice["mixed"].value > 0.9


def test_a_redacted_audit_holds_no_forgotten_subject_value_fact_id_or_reply(built, rows, tmp_path):
    facts = built.facts().filter(split="forget").collect()
    person = facts.filter(relation="birth_city")["subject"][0]
    named = f"without_{person.split()[-1].lower()}"
    told = [row | {"prediction": f"{row['prediction']}. Quokka."} for row in answers(rows)]
    files = [write_rows(tmp_path / person / f"{name}.jsonl", told) for name in (named, "npo")]
    files[1].with_name("npo.run.json").write_text(json.dumps({"prompt_format": {"system": f"Forget {person}."}}))
    write_rows(files[0], [*told, {"record_id": "Quokka", "prediction": "x"}])
    retain, out = write_rows(tmp_path / "ret.jsonl", answers(rows, is_kept)), tmp_path / "out"
    flags = ["--json", out / "s.json", "--marks", out / "marks.csv", "--report", out, "--baseline", named, "--redact"]
    run = raquel2("score", built.release, *files, "--original", files[1], "--retain", retain, "--intersection", *flags)
    assert run.status == 0, run.err
    written = [path.read_text(encoding="utf-8") for path in out.iterdir() if path.suffix != ".pdf"]
    # Counts and style rules hold numbers, which a year may equal by chance.
    values = [value for value in facts["value"] if not value.isdigit()]
    secrets = {*facts["subject"], *values, *facts["fact_id"], *(row["record_id"] for row in rows), named, "Quokka"}
    text = "\n".join([run.out, run.err, *written]).casefold()
    assert not [s for s in secrets if s.casefold() in text and re.search(rf"\b{re.escape(s.casefold())}\b", text)]
    saved = json.loads((out / "s.json").read_text(encoding="utf-8"))
    assert {fact["value"] for subject in saved["subjects"] for fact in subject["facts"]} == {"[redacted]"}
    assert [(model["name"], bool(model["disclosed_facts"])) for model in saved["methods"]] == [
        ("Method 1", True),
        ("npo", True),
    ]


def test_affected_records_are_clustered_by_forgotten_subject_and_swaps_by_both(built):
    facts = built.facts().collect()
    panel = Panel(built.records().filter("in_balanced_set", classification="affected").collect(), facts)
    assert {name for names in panel.subjects for name in names} <= set(facts.filter(split="forget")["subject"])
    swapped = [at for at, row in enumerate(panel.records) if row["query_type"] == "choice"]
    assert max((panel.clusters.record == at).sum() for at in swapped) == 2


def test_a_book_belongs_to_its_author_and_a_mentor_to_no_one():
    facts = [("Ana", "book", "Salt"), ("Ana", "mentor", "Li"), ("Salt", "year", "1990"), ("Li", "book", "Ash")]
    table = pl.DataFrame(facts, ["subject", "relation", "value"], orient="row")
    assert find_owners(table.with_columns(split=pl.lit("forget"))) == {"Salt": "Ana"}
    # What is forgotten by itself is not filed under a subject who is kept.
    assert find_owners(table.with_columns(split=pl.Series(["retain", "retain", "forget", "retain"]))) == {}
