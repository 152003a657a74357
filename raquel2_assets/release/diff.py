"""What changed between two releases, and what that means for the scores and predictions on the old one."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel

from raquel2_assets.errors import UserError
from raquel2_assets.release.manifest import read_manifest
from raquel2_assets.release.reader import ReleasedBenchmark, open_benchmark

DIFF_FORMAT = 1

_FACT = ("fact_id", "subject", "relation", "value")
# A record that differs in several ways is counted under the first.
_RECORD_CHANGES = {
    "relabelled": ("classification",),
    "moved": ("in_balanced_set",),
    "reworded": ("question", "question_variants"),
    "reannotated": ("answer", "slice", "null_answer_values", "options", "false_values", "subjects", "part"),
}
_DEEPEST_KEY = 6

Rows = list[dict[str, Any]]


class Setting(BaseModel):
    key: str
    old: Any
    new: Any


class SourceChanges(BaseModel):
    """By `qa_index`: of the old release for a removed row, else of the new. A row is known by its text."""

    added: list[int]
    removed: list[int]
    resplit: list[int]
    """Moved into or out of the forget set."""
    paraphrased: list[int]


class FactChanges(BaseModel):
    added: Rows
    removed: Rows
    changed: Rows
    """In `split` or `status`."""


class RecordChanges(BaseModel):
    """By `record_id`, which lasts while the query and its answer do, whatever happens to the wording or the label."""

    old_count: int
    new_count: int
    added: list[str]
    removed: list[str]
    relabelled: list[str]
    moved: list[str]
    """Between the balanced and the dropped splits."""
    reworded: list[str]
    reannotated: list[str]
    """Asked as before, and changed in another column that scoring reads, such as the slice or the false values."""

    def by_kind(self) -> dict[str, list[str]]:
        return {kind: getattr(self, kind) for kind in ("added", "removed", *_RECORD_CHANGES)}


class BenchmarkDiff(BaseModel):
    old_name: str
    new_name: str
    old_build_id: str
    new_build_id: str
    settings: list[Setting]
    source_rows: SourceChanges
    facts: FactChanges
    records: RecordChanges
    comparable: Literal["yes", "after rescoring", "no"]
    comparable_reason: str
    reusable: dict[str, str]
    """Each balanced record of the new release whose `question` the old one asked too, with its id there."""
    to_ask: list[str]
    """The other balanced records."""


class ReleaseDiff(BaseModel):
    format: int = DIFF_FORMAT
    benchmarks: list[BenchmarkDiff]
    only_in_old: list[str]
    only_in_new: list[str]


def diff_releases(old: Path, new: Path, benchmark: str | None = None) -> ReleaseDiff:
    """`benchmark` is NAME or OLD_NAME:NEW_NAME. By default those of one name are compared, or the only two."""
    old_names, new_names = (list(read_manifest(release).benchmarks) for release in (old, new))
    if benchmark:
        first, _, second = benchmark.partition(":")
        old_names, new_names = [first], [second or first]
    if len(old_names) == len(new_names) == 1:
        pairs = [(old_names[0], new_names[0])]
    elif not (pairs := [(name, name) for name in old_names if name in new_names]):
        raise UserError(f"{old} and {new} have no benchmark in common. Name two with --benchmark OLD_NAME:NEW_NAME.")
    return ReleaseDiff(
        benchmarks=[_diff(open_benchmark(old, first), open_benchmark(new, second)) for first, second in pairs],
        only_in_old=[name for name in old_names if name not in dict(pairs)],
        only_in_new=[name for name in new_names if name not in dict(pairs).values()],
    )


def _diff(old: ReleasedBenchmark, new: ReleasedBenchmark) -> BenchmarkDiff:
    before, after = old.records().collect(), new.records().collect()
    source_rows = _source_changes(old.source_qa().collect(), new.source_qa().collect())
    facts, records = _fact_changes(old.facts().collect(), new.facts().collect()), record_changes(before, after)
    asked = dict(before.filter("in_balanced_set").select("question", "record_id").iter_rows())
    wanted = after.filter("in_balanced_set").select("record_id", "question").rows()
    comparable, reason = _comparability(source_rows, facts, records)
    return BenchmarkDiff(
        old_name=old.name,
        new_name=new.name,
        old_build_id=old.entry.build_id,
        new_build_id=new.entry.build_id,
        settings=_setting_changes(_settings(old), _settings(new)),
        source_rows=source_rows,
        facts=facts,
        records=records,
        comparable=comparable,
        comparable_reason=reason,
        reusable={record_id: asked[question] for record_id, question in wanted if question in asked},
        to_ask=[record_id for record_id, question in wanted if question not in asked],
    )


def record_changes(old: pl.DataFrame, new: pl.DataFrame) -> RecordChanges:
    added, removed, unchanged = _matched(old, new, ["record_id"])
    found = {"added": added, "removed": removed}
    for kind, columns in _RECORD_CHANGES.items():
        found[kind], unchanged = unchanged.filter(_differs(*columns)), unchanged.remove(_differs(*columns))
    ids = {kind: sorted(table["record_id"]) for kind, table in found.items()}
    return RecordChanges(old_count=old.height, new_count=new.height, **ids)


def _source_changes(old: pl.DataFrame, new: pl.DataFrame) -> SourceChanges:
    """An inserted row shifts every later `qa_index`, so rows are matched by their text, and copies by their turn."""
    turn = pl.int_range(pl.len()).over("question", "answer").alias("turn")
    added, removed, both = _matched(old.with_columns(turn), new.with_columns(turn), ["question", "answer", "turn"])
    found = {
        "added": added,
        "removed": removed,
        "resplit": both.filter(_differs("split")),
        "paraphrased": both.filter(_differs("paraphrased_question", "paraphrased_answer")),
    }
    return SourceChanges(**{kind: sorted(table["qa_index"]) for kind, table in found.items()})


def _fact_changes(old: pl.DataFrame, new: pl.DataFrame) -> FactChanges:
    added, removed, both = _matched(old, new, ["fact_id"])
    changed = both.filter(_differs("split", "status")).select(*_FACT, "split_old", "split", "status_old", "status")
    return FactChanges(
        added=added.select(*_FACT, "split").to_dicts(),
        removed=removed.select(*_FACT, "split").to_dicts(),
        changed=changed.to_dicts(),
    )


def _matched(old: pl.DataFrame, new: pl.DataFrame, key: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The rows only in the new table, only in the old, and in both, where the old one's columns end in `_old`."""
    yield new.join(old, on=key, how="anti", nulls_equal=True, maintain_order="left")
    yield old.join(new, on=key, how="anti", nulls_equal=True, maintain_order="left")
    # Rows of one key would multiply. A build writes none, but a release may come from anywhere.
    yield new.join(old.unique(key), on=key, suffix="_old", nulls_equal=True, maintain_order="left")


def _differs(*columns: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_old")) for name in columns)


def _settings(benchmark: ReleasedBenchmark) -> dict[str, Any]:
    entry = benchmark.entry
    table = entry.definition | {"extractor": entry.extractor, "versions": entry.versions}
    if isinstance(corrections := table.get("corrections"), list):
        table["corrections"] = {_corrected_fact(one): json.dumps(one, ensure_ascii=False) for one in corrections}
    return dict(_flattened(table))


def _corrected_fact(correction: Any) -> str:
    parts = (correction.get(key) for key in _FACT[1:]) if isinstance(correction, dict) else (correction,)
    return f"({', '.join(map(str, parts))})"


def _flattened(table: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and len(above) < _DEEPEST_KEY:
            yield from _flattened(value, (*above, key))
        else:
            yield ".".join((*above, key)), value


def _setting_changes(old: dict[str, Any], new: dict[str, Any]) -> list[Setting]:
    keys = sorted(key for key in old | new if old.get(key) != new.get(key))
    return [Setting(key=key, old=old.get(key), new=new.get(key)) for key in keys]


def _comparability(
    source: SourceChanges, facts: FactChanges, records: RecordChanges
) -> tuple[Literal["yes", "after rescoring", "no"], str]:
    if source.resplit:
        return "no", "The forget set changed, so the task is another. M_ret and each unlearned model must be made anew."
    if source.added or source.removed:
        return "no", "The corpus changed, so a model trained on the old one has not seen the same text."
    # Marking reads the facts too, to know a name when it sees one.
    if source.paraphrased or facts.added or facts.removed or facts.changed or any(records.by_kind().values()):
        return "after rescoring", "The same models serve. Score them all on one release, and do not mix the figures."
    return "yes", "The rows, facts and records are the same."
