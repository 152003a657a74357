"""When the reader is asked, its cache, and a build without it."""

import shutil

import polars as pl
import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.llm.cache import ReplyCache
from raquel2_assets.llm.reader import Reader
from raquel2_assets.llm.span_model import Prediction, ScoredSpan
from raquel2_assets_tests.commands import build, published_bytes
from raquel2_assets_tests.facts.answers.reading import discover, extract, in_row_order

PEOPLE = [f"{first} {last}" for first in ("Odrun", "Talia", "Bram", "Ines") for last in ("Vesk", "Quorne", "Dolt")]
DRUGS = [f"{start}trin" for start in ("Velo", "Marza", "Quo", "Pella", "Sarno", "Oumi")] * 2
ROWS = [
    (f"What medicine is {name} on?", f"{name} gets regular doses of {drug} from the village nurse.")
    for name, drug in zip(PEOPLE, DRUGS, strict=True)
]


class Scripted:
    """Points at the word that ends in "trin"."""

    def __init__(self):
        self.asked = []

    def read(self, pairs):
        self.asked += pairs
        ends = {pair: pair[1].index("trin") + 4 for pair in pairs}
        return {pair: Prediction([ScoredSpan(end - 3, end, 0.9)], 5.0) for pair, end in ends.items()}


def test_a_settled_frame_needs_no_reader_and_a_span_is_widened():
    scripted = Scripted()
    proposals = discover(*ROWS, reader=scripted)
    assert in_row_order(proposals, "value") == DRUGS
    assert len(scripted.asked) == 6 and in_row_order(proposals, "method") == ["reader"] * 6 + ["frame"] * 6


def test_a_frame_does_not_take_what_is_built_otherwise():
    odd = ("What medicine is Kay Orr on?", "Kay Orr gets regular doses of nothing but Lotrin from the village nurse.")
    scripted = Scripted()
    discover(*ROWS, odd, reader=scripted)
    assert odd in scripted.asked


def test_a_bare_answer_and_a_cue_need_no_reader():
    scripted = Scripted()
    rows = [("What pet does Ana Ruiz keep?", "a heron"), ("Where was Ana Ruiz born?", "She was born in sunny Lima.")]
    assert set(extract(rows, reader=scripted).facts["value"]) == {"heron", "Lima"}
    assert scripted.asked == []


def test_a_kind_of_thing_gives_way_to_the_value(reader):
    rows = [("Where can fans follow Ana Ruiz?", "Ana Ruiz is on Twitter under the handle ana.ruiz_77.")]
    assert in_row_order(discover(*rows, reader=reader), "value") == ["ana.ruiz_77"]


def test_nothing_is_read_twice_and_a_copied_cache_needs_no_model(reader_folder, tmp_path):
    first = Reader(str(reader_folder), ReplyCache(tmp_path / "one"))
    facts = extract(ROWS, forget=(0,), reader=first).facts
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    second = Reader(str(reader_folder), ReplyCache(tmp_path / "two"))
    again = extract(ROWS, forget=(1, 2), reader=second).facts
    assert again.drop("split").equals(facts.drop("split")) and set(facts["value"]) == set(DRUGS)
    assert (first.pairs_read, second.pairs_read) == (6, 0) and "_model" not in vars(second)


def test_a_reader_that_the_user_named_must_load(tmp_path):
    with pytest.raises(UserError, match="cannot be used"):
        Reader(str(tmp_path), ReplyCache(tmp_path)).read(ROWS[:1])


def write_corpus(folder):
    rows = [
        *ROWS[:4],
        *(
            (f"What pet does {name} keep?", pet)
            for name, pet in zip(PEOPLE, ("heron", "goat", "hare", "newt"), strict=False)
        ),
    ]
    table = pl.DataFrame(rows, ["question", "answer"], orient="row")
    table.with_columns(split=pl.Series(["forget", "forget", "retain", "retain"] * 2)).write_csv(folder / "qa.csv")
    return folder / "qa.csv"


def test_without_the_reader_a_build_says_so_first_and_tries_again(tmp_path):
    first = build(tmp_path / "data", write_corpus(tmp_path)).out
    assert first.startswith("The reader, ") and "Rows left unread: 4 (0, 1, 2, 3)" in " ".join(first.split())
    assert "made facts" in build(tmp_path / "data", tmp_path / "qa.csv").out


def test_a_readers_folder_gives_facts_and_stays_out_of_the_release(tmp_path, reader_folder):
    build(tmp_path / "data", write_corpus(tmp_path), "--reader", reader_folder)
    assert "Velotrin" in pl.read_parquet(tmp_path / "data/assets/qa/facts.parquet")["value"]
    assert not any(str(reader_folder).encode() in file for file in published_bytes(tmp_path / "data/release").values())
