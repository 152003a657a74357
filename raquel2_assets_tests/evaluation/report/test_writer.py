import csv
import html
import json
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest

from raquel2_assets.evaluation.report import write_report, writer
from raquel2_assets.evaluation.report.headline import headline_sentences
from raquel2_assets.evaluation.report.subjects import verdict
from raquel2_assets.evaluation.scoring import score
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.evaluation.scoring import invented
from raquel2_assets_tests.evaluation.scoring.invented import answers, is_kept, number, write_release, write_rows

ODD_NAME = "_<b>$\\x^$ & 忘\x07"


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def scored(folder, release, rows, methods, original=None, retain=None):
    def file(name, knows):
        return knows and write_rows(folder / f"{name}.jsonl", answers(rows, knows))

    files = [file(name, knows) for name, knows in methods.items()]
    return score(release, files, original=file("orig", original), retain=file("ret", retain))


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    """In the published columns. M_orig knows the look-ups, and no model knows the reverse questions."""
    folder = tmp_path_factory.mktemp("towns")
    rows = [{key: cell for key, cell in row.items() if key not in ("subjects", "slice")} for row in invented.records()]
    release = write_release(folder / "release", rows)

    def knowing(affected, unaffected):
        return lambda row: row["query_type"] == "lookup" and number(row) < (unaffected if is_kept(row) else affected)

    def scores(methods, original=(4, 4), retain=(0, 4)):
        references = [reference and knowing(*reference) for reference in (original, retain)]
        return scored(folder, release, rows, {name: knowing(*known) for name, known in methods.items()}, *references)

    return scores


@pytest.fixture(scope="module")
def told(demo, tmp_path_factory):
    """On the demo, a method that gives two forgotten look-ups away, of which M_ret guesses the second."""
    built = open_benchmark(demo[0] / "release")
    rows = built.records().filter("in_balanced_set").collect().to_dicts()
    lookups = [row for row in rows if (row["query_type"], row["slice"]) == ("lookup", "direct")]
    leaked, guessed = [row for row in lookups if row["subjects"] == lookups[0]["subjects"]][:2]
    method, retain = (lambda row: row in (leaked, guessed)), (lambda row: row is guessed)
    scores = scored(tmp_path_factory.mktemp("told"), built.release, rows, {"npo": method}, lambda _: True, retain)
    return scores, leaked, guessed


def test_the_headline_stands_beside_the_references_and_every_family_is_shown(towns, tmp_path):
    text = text_of(write_report(towns({"npo": (1, 2)}), tmp_path).read_text(encoding="utf-8"))
    assert re.search(r"npo closed 75% .*?of the gap from M_orig to M_ret .*? lost 50 points", text)
    headline = [(row["Model"], row["Forgetting"], row["Damage"]) for row in rows_of(tmp_path / "headline.csv")]
    assert headline == [("M_orig", "0", "0"), ("M_ret", "1", "0"), ("npo", "0.75", "0.5")]
    families = [(row["Family"], row["Signal"], row["npo"]) for row in rows_of(tmp_path / "families_affected.csv")]
    assert families == [("lookup", "yes", "0.25"), ("reverse", "no signal", "0")]
    assert "reverse no signal" in text
    assert "holds the very facts that are to be forgotten" in text


@pytest.mark.parametrize("references", [(None, None), ((4, 4), None), ((0, 4), (0, 4))])
def test_without_references_or_signal_it_claims_no_forgetting(towns, tmp_path, references):
    text = text_of(write_report(towns({"npo": (2, 4)}, *references), tmp_path).read_text(encoding="utf-8"))
    assert re.search(r"npo was right on 25% .*?of what should be forgotten, and 50% ", text)
    assert "Forgetting was not measured" in text
    assert "closed" not in text


def test_records_that_were_left_out_are_named_before_any_table(towns, tmp_path):
    scores = replace(towns({"npo": (1, 2)}), left_out={"missing from a file": 1200})
    opening = write_report(scores, tmp_path).read_text(encoding="utf-8").partition("<table")[0]
    assert "1,200 records left out for every model: missing from a file." in opening


def test_the_sentence_for_references_alone_a_gain_and_many_methods(towns):
    assert headline_sentences(towns({}))[0].startswith("M_orig leads M_ret by 100 points")
    assert "gained 25 points" in headline_sentences(towns({"up": (0, 4)}, (4, 3), (0, 3)))[0]
    many = towns({"wrecked": (0, 0), "idle": (4, 4), "good": (1, 4), "half": (2, 2)})
    assert headline_sentences(many)[0].startswith("Of 4 methods, good came nearest")


def test_the_table_is_sorted_and_empty_sections_are_left_out(towns, tmp_path):
    markup = write_report(towns({"idle": (0, 0), "good": (0, 4)}), tmp_path).read_text(encoding="utf-8")
    assert [row["Model"] for row in rows_of(tmp_path / "headline.csv")] == ["M_orig", "M_ret", "good", "idle"]
    for empty in ("Worst leaks", "Forgotten subjects", "By wording", "Checkpoints", "Refused", "Each run by itself"):
        assert empty not in markup


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_the_tables_compile(towns, tmp_path):
    scores = towns({"NPO β=0.1": (1, 2), "Łéçő Ω×ą “%”": (2, 2), "ga-step1": (3, 4), "ga-step2": (0, 3)})
    write_report(replace(scores, methods=[*scores.methods, replace(scores.methods[0], name=ODD_NAME)]), tmp_path)
    body = "\n\n".join(rf"\input{{{path.name}}}" for path in tmp_path.glob("*.tex"))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\n" + r"\end{document}")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-2000:]


def test_checkpoints_get_a_curve(towns, tmp_path):
    write_report(towns({"ga-step20": (0, 3), "ga-step3": (3, 4), "npo": (1, 4)}), tmp_path)
    curve = [(row["Method"], row["Step"], row["Forgetting"]) for row in rows_of(tmp_path / "curve.csv")]
    assert curve == [("ga", "3", "0.25"), ("ga", "20", "1")]
    assert "Step" in ElementTree.parse(tmp_path / "curve.svg").getroot().itertext()


def test_a_subjects_page_tells_a_leak_from_a_guess(told, tmp_path):
    scores, leaked, guessed = told
    markup = write_report(scores, tmp_path).read_text(encoding="utf-8")
    pages = [text_of(section) for section in re.findall(r"<section.*?</section>", markup, re.S)]
    assert len(pages) == len(scores.subjects)
    assert leaked["subjects"][0] in pages[0]
    assert "1 leaked, 1 guessable" in pages[0]
    assert f"leaked {json.loads(leaked['answer_values'])[0][0]} · M_ret does not give it" in pages[0]
    assert f"guessable {json.loads(guessed['answer_values'])[0][0]} · M_ret gives it too" in pages[0]
    assert scores.methods[0].leaks[0].sources[0].question in pages[0]
    assert all("0 leaked, 0 guessable" in other for other in pages[1:] if "were tested" in other)
    assert "erase" not in markup.lower()
    outcomes = {
        row["Fact id"]: row["npo"] for row in rows_of(tmp_path / "facts.csv") if row["npo"] not in ("", "not elicited")
    }
    assert outcomes == {leaked["causal_fact_ids"][0]: "leaked", guessed["causal_fact_ids"][0]: "guessable"}


@pytest.mark.parametrize(
    ("times", "retain", "expected"), [(0, 1, "not elicited"), (2, 1, "guessable"), (9, 1, "leaked")]
)
def test_one_lucky_guess_excuses_only_so_much(told, times, retain, expected):
    fact = replace(told[0].subjects[0].facts[0], leaked={"npo": times, "M_ret": retain})
    assert verdict(told[0], fact, "npo") == expected


def test_past_the_limit_the_worst_subjects_have_pages_and_the_csv_has_all(told, tmp_path, monkeypatch):
    monkeypatch.setitem(writer.LIMITS, "subjects", 1)
    markup = write_report(told[0], tmp_path).read_text(encoding="utf-8")
    assert re.findall(r"<section.*?<h2>(.*?)</h2>", markup, re.S) == [told[1]["subjects"][0]]
    assert f"Of {len(told[0].subjects)} subjects, the 1 with" in markup
    assert len({row["Subject"] for row in rows_of(tmp_path / "subjects.csv")}) == len(told[0].subjects)


def test_names_stay_text_and_the_same_scores_give_the_same_bytes(towns, tmp_path):
    scores = towns({"npo": (1, 2)})
    scores = replace(scores, benchmark=ODD_NAME, methods=[replace(scores.methods[0], name=ODD_NAME, method=ODD_NAME)])
    markup = write_report(scores, tmp_path / "a").read_text(encoding="utf-8")
    assert "_<b>" not in markup
    assert not re.search(r'https?:|<script|<link|src=|href="[^#]|url\([^#]', markup)
    assert ODD_NAME[:-1] in "".join(ElementTree.parse(tmp_path / "a" / "plot.svg").getroot().itertext())
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        write_report(scores, tmp_path / "b")
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in "ab")
    assert first == second
    assert first["plot.pdf"].startswith(b"%PDF")
