import json
import re
from pathlib import Path

import pytest

from raquel2_assets.benchmarks.loading import load_definition
from raquel2_assets.release.layout import RECORD_COLUMNS, SOURCE_COLUMNS
from raquel2_assets.release.reader import open_release

ROOT = Path(__file__).parents[2]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def first_block(page, language):
    return re.search(rf"```{language}\n(.*?)```", text_of(page), re.S)[1]


def headings_of(page):
    lines = re.findall(r"^#+(.*)", text_of(page), re.M)
    return [re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-") for line in lines]


def test_the_readmes_record_is_real(demo):
    shown = json.loads(first_block("README.md", "json"))
    records = open_release(demo[0] / "release")["demo"].records()
    assert records.filter(record_id=shown["record_id"]).select(list(shown)).collect().to_dicts() == [shown]


def test_the_manuals_definition_loads(tmp_path):
    (tmp_path / "staff.toml").write_text(first_block("docs/corpus.md", "toml"))
    definition = load_definition(tmp_path / "staff.toml")
    assert {"employer", "birth_city"} <= set(definition.relations)
    assert definition.source.path == tmp_path.resolve() / "staff.csv"


def test_every_published_column_and_check_is_in_the_manual(demo):
    assert [
        name for name in (*RECORD_COLUMNS, *SOURCE_COLUMNS) if f"`{name}`" not in text_of("docs/reference.md")
    ] == []
    checks = open_release(demo[0] / "release")["demo"].entry.checks
    assert [check.name for check in checks if f"`{check.name}`" not in text_of("docs/pipeline.md")] == []


@pytest.mark.parametrize("page", ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))])
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = Path(page).parent / target if target else Path(page)
        assert (ROOT / linked).is_file(), target
        assert not heading or heading in headings_of(linked), (target, heading)
