import tomllib
from pathlib import Path

import pytest

from raquel2_assets_tests.facts.cues.corpora import triples

CASES = {
    f"{path.stem}: {title}": case
    for path in sorted((Path(__file__).parent / "cases").glob("*.toml"))
    for title, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("title", CASES)
def test_rows_give_exactly_these_facts(title):
    case = CASES[title]
    expected = [fact if ":" in fact.split(" = ")[0] else f"Nora Quill: {fact}" for fact in case["facts"]]
    assert triples(case["rows"]) == sorted(expected)
