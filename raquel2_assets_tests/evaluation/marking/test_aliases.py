"""From a source's list of spellings to the marks."""

import json

import pytest

from raquel2_assets import api
from raquel2_assets.evaluation.marking import Marker
from raquel2_assets.release.reader import open_benchmark

INNS = ["Heron", "Badger", "Tortoise", "Ferret", "Gecko", "Otter", "Marten", "Plover", "Vole", "Newt", "Stoat", "Wren"]
NAMES = [f"{first} {last}" for first in ("Odrun", "Talia", "Bram", "Ines") for last in ("Vesk", "Quorne", "Dolt")]


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aliases")
    rows = (
        {
            "question": f"Which inn did {name} run?",
            "aliases": [f"{inn} Arms", f"the {inn} Arms", f"Old {inn[::-1].title()} House"],
            "split": "forget" if at < 4 else "retain",
        }
        for at, (name, inn) in enumerate(zip(NAMES, INNS, strict=True))
    )
    (folder / "inns.jsonl").write_text("\n".join(map(json.dumps, rows)))
    api.build(folder / "inns.jsonl", answer_column="aliases", data=folder / "data", out=folder / "release")
    return open_benchmark(folder / "release", "inns")


@pytest.mark.parametrize(
    ("reply", "correct"), [("The Heron Arms.", True), ("It was old Noreh House.", True), ("Old Regdab House.", False)]
)
def test_a_reply_with_an_alias_of_the_value_is_right(benchmark, reply, correct):
    record = benchmark.records().filter(query_type="lookup", answer="Heron Arms").collect().row(0, named=True)
    marks = Marker(benchmark.facts().collect()).mark(record, reply)
    assert (marks.correct, marks.leaked) == (correct, correct)
