"""What scoring needs of a release, whether we built it or it has only the published set's columns."""

import json
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.evaluation.scoring.published import find_files, read_records, read_source_qa
from raquel2_assets.release.manifest import GENERATOR, MANIFEST, read_manifest
from raquel2_assets.release.paths import MOST_TEXT_BYTES, inside, plain_file
from raquel2_assets.release.reader import open_benchmark

_WITHOUT = {
    "subjects": "Figures by subject. Intervals treat facts of one subject as independent, so they may be too narrow.",
    "slice": "The slices of unaffected records (shared, near, far).",
    "null_answer_values": "Which values of a mixed record are retained. Any counts as a leak, so its rate may be high.",
    "answer_type": "Each answer's stated type. It is inferred from the question and its values.",
    "options": "The chance level of choices.",
}


@dataclass(frozen=True)
class BenchmarkTables:
    name: str
    records: pl.DataFrame
    """Of every split. A column that the release lacks is absent."""
    facts: pl.DataFrame | None
    source_qa: pl.DataFrame | None

    @property
    def build_id(self) -> str | None:
        return self.records["build_id"][0] if "build_id" in self.records.columns else None

    @property
    def not_computed(self) -> list[str]:
        lacking = [what for column, what in _WITHOUT.items() if column not in self.records.columns]
        if self.facts is None:
            lacking.append("The source sentences of leaks, and which facts were not tested.")
        return lacking


def read_benchmarks(release: Path, name: str | None) -> list[BenchmarkTables]:
    """The named one, or all."""
    if not release.is_dir():
        raise UserError(f"{release} is not a folder. Name the release first, then the prediction files.")
    if not _is_ours(release):
        found = find_files(release)
        return [
            BenchmarkTables(each, read_records(found[each], release), None, read_source_qa(found[each]))
            for each in _wanted(list(found), name, release)
        ]
    ours = (open_benchmark(release, each) for each in _wanted(list(read_manifest(release).benchmarks), name, release))
    return [BenchmarkTables(own.name, *pl.collect_all([own.records(), own.facts(), own.source_qa()])) for own in ours]


def _is_ours(release: Path) -> bool:
    if not inside(release, MANIFEST).exists():
        return False
    try:
        content = json.loads(plain_file(release, MANIFEST, MOST_TEXT_BYTES).read_bytes())
    except (ValueError, RecursionError):
        return True  # so that the manifest's reader says what is wrong with it
    return isinstance(content, dict) and content.get("generator") == GENERATOR


def _wanted(names: list[str], name: str | None, release: Path) -> list[str]:
    if not names:
        raise UserError(
            f"{release} holds no benchmark. Name a folder that `raquel2 build` wrote, "
            "or one whose card lists `affected` and `unaffected` splits, or that has NAME/affected.parquet."
        )
    if name is None:
        return names
    if alike := [each for each in names if each.replace("_", "-") == name.replace("_", "-")]:
        return [name] if name in names else alike[:1]
    raise UserError(f"{release} has no benchmark '{name}'. {suggestion(name, names)}")
