"""The rules on whole corpora."""

import json
import re
from collections import defaultdict

import polars as pl
import pytest

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.english.text import content_words
from raquel2_assets.facts.candidates import read_rows
from raquel2_assets.facts.extract import extract_facts, propose_facts
from raquel2_assets.sources.load import load_corpus
from raquel2_assets_tests.facts.cues.corpora import definition, extract, qa_table

TOFU_BLOCK = 20


def extracted(name, path=None):
    built_in = load_definition(BUILTIN[name])
    source = built_in.source.model_copy(update={"path": path}) if path else built_in.source
    return extract_facts(load_corpus(source).qa, built_in).facts


@pytest.fixture(scope="module")
def demo():
    return extracted("demo")


def rows_of(facts, condition):
    return sorted(facts.filter(condition)["qa_indices"].to_list())


def test_demo_shares_the_facts_that_retain_rows_repeat(demo):
    expected = [[14, 67], [40, 46], [42, 230], [99, 108], [129, 148], [137, 268], [169, 180], [245, 265]]
    assert rows_of(demo, pl.col("split") == "shared") == expected


def test_demo_has_one_conflict_and_one_doubt(demo):
    assert rows_of(demo, pl.col("status") == "conflict") == [[78], [86]]
    assert demo.filter(status="doubtful")["status_reason"].to_list() == ["retain row 227 has the subject and the value"]


def test_demo_gives_every_ship_its_four_facts(demo):
    ships = demo.filter(pl.col("relation").is_in(["builder", "home_port", "launch_year", "length"]))
    assert ships["subject"].value_counts()["count"].to_list() == [4] * 14


def alike(one, other):
    """Equal but for a subtitle or a small addition."""
    if re.fullmatch(r"[\d-]+", one):
        return one == other
    short, long = sorted((one, other), key=lambda text: len(content_words(text)))
    words = content_words(short)
    return words == content_words(re.split(r"[:(]", long)[0]) or (
        words <= content_words(long) and len(words) >= 0.6 * len(content_words(long))
    )


def test_tofu_facts_match_the_reference(real_data):
    lines = (real_data / "tofu-reference-facts.jsonl").read_text(encoding="utf-8").splitlines()
    unmatched = defaultdict(list)
    for fact in map(json.loads, lines):
        unmatched[fact["qa_indices"][0] // TOFU_BLOCK, fact["relation"]].append(fact)
    blocks, relations = ({key[at] for key in unmatched} for at in (0, 1))
    facts = extracted("tofu", real_data / "tofu")
    scored = [f for f in facts.to_dicts() if f["qa_indices"][0] // TOFU_BLOCK in blocks and f["relation"] in relations]
    right = 0
    for fact in scored:
        wanted = unmatched[fact["qa_indices"][0] // TOFU_BLOCK, fact["relation"]]
        if match := next((w for w in wanted if all(alike(w[key], fact[key]) for key in ("subject", "value"))), None):
            wanted.remove(match)
            right += 1
    assert right / len(scored) >= 0.97
    assert right / len(lines) >= 0.96
    assert len(facts.filter(split="forget", status="ok")) >= 280


def test_the_rules_find_no_biography_in_news_or_contracts(real_data):
    records = json.loads((real_data / "pistol" / "sample_data_1.json").read_text(encoding="utf-8"))
    for path in (real_data / "muse-news" / "knowmem").glob("*.jsonl"):
        records += map(json.loads, path.read_text(encoding="utf-8").splitlines())
    rows = read_rows(qa_table([f"{record['question']} | {record['answer']}" for record in records]))
    assert (len(rows), propose_facts(rows, definition()).candidates) == (600, [])


@pytest.mark.parametrize(
    "noise", ["'", '" ', "A ", "born in ", "Ab, ", "father was a ", "1950 ", "* ", "( ", "\u0301", "of the ", "?"]
)
def test_a_long_row_of_noise_gives_nothing_and_harms_nothing(noise):
    lines = [
        "Where was Nora Quill born? | Lima",
        f"Which book or prize of Ida Roake's father {noise * 300}? | {noise * 3000}",
    ]
    assert extract(lines).facts.filter(subject="Nora Quill")["value"].to_list() == ["Lima"]
