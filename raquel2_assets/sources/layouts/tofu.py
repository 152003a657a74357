"""TOFU: `full`, a named forget set, and the official paraphrases."""

import polars as pl

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.sources.layouts.assembly import Rows, divided, joined, read_rows
from raquel2_assets.sources.layouts.part import (
    HubPart,
    Part,
    Parts,
    Reading,
    existing_folder,
    local_parts,
    named_tables,
)
from raquel2_assets.sources.messages import listed_rows, row_label

REPOSITORY = "locuslab/TOFU"
FORGET_SETS = ("forget01", "forget05", "forget10")
ROWS_PER_AUTHOR = 20
_PARAPHRASE_FILES = ("forget10_perturbed", "retain_perturbed")
_PARAPHRASE_COLUMNS = ("paraphrased_question", "paraphrased_answer", "paraphrase_source")
_KEY = ["question", "answer"]


def locate(source: Source) -> Parts:
    forget_set = _named_set(source)
    parts = {name: _find(source, name) for name in ("full", *filter(None, [forget_set]), *_PARAPHRASE_FILES)}
    for name, found in parts.items():
        if not found and name not in _PARAPHRASE_FILES:
            raise UserError(f"{source.path} has no {name}.json. Point --source at a copy of {REPOSITORY}.")
    return parts


def read(source: Source, parts: Parts) -> Reading:
    rows = _with_paraphrases(_rows(parts["full"], source), source, parts)
    # TOFU has no author column, but gives each author a block of rows.
    table = rows.table.with_columns(author=(pl.int_range(pl.len()) // ROWS_PER_AUTHOR).cast(pl.String))
    if forget_set := _named_set(source):
        members = _members(rows.qa, _rows(parts[forget_set], source).qa, parts[forget_set][0])
        table = table.with_columns(set=pl.when(members).then(pl.lit(forget_set)).otherwise(pl.lit("retain")))
        source = source.model_copy(update={"forget": f"set={forget_set}"})
    reading = divided(Rows(rows.qa, table, rows.notes), source)
    if not source.forget_subjects:
        return reading
    # Many of an author's rows leave out the name.
    most = (pl.col("split") == "forget").mean().over(table["author"]) > 0.5
    qa = reading.qa.with_columns(split=pl.when(most).then(pl.lit("forget")).otherwise("split"))
    added = qa["split"] != reading.qa["split"]
    notes = [f"Forgotten with the rest of their author's block: {listed_rows(added)}."] * added.any()
    return Reading(qa, reading.notes + notes)


def _named_set(source: Source) -> str | None:
    if source.forget is None:
        return None if source.forget_subjects else FORGET_SETS[-1]
    if "=" in source.forget:
        return None
    if (name := source.forget.strip().lower()) not in FORGET_SETS:
        hint = suggestion(name, FORGET_SETS)
        sets = f" The sets are {', '.join(FORGET_SETS)}." if hint.startswith("Did") else ""
        raise UserError(f"TOFU has no forget set '{source.forget}'. {hint}{sets}")
    return name


def _find(source: Source, name: str) -> list[Part]:
    if source.path is None:
        return [HubPart(source.repository or REPOSITORY, source.revision, name, "train")]
    folder = existing_folder(source.path, "TOFU's full.json and its forget sets")
    return local_parts(folder, named_tables(folder, name) or named_tables(folder / name, "train"))


def _rows(parts: list[Part], source: Source) -> Rows:
    credited = source.model_copy(update={"repository": source.repository or REPOSITORY})
    return joined([read_rows(part, credited) for part in parts])


def _members(full: pl.DataFrame, forget: pl.DataFrame, where: Part) -> pl.Series:
    strays = forget.with_row_index().join(full, on=_KEY, how="anti", nulls_equal=True, maintain_order="left")
    if strays.height:
        row = row_label(where, strays["index"][0], strays["question"][0])
        raise UserError(f"{row} is not in `full`. Take all the files from one revision of {REPOSITORY}.")
    marked = forget.select(*_KEY, member=True).unique()
    return full.join(marked, on=_KEY, how="left", nulls_equal=True, maintain_order="left")["member"].fill_null(False)


def _with_paraphrases(rows: Rows, source: Source, parts: Parts) -> Rows:
    notes = [
        f"There is no {name}.json, so its paraphrases are missing." for name in _PARAPHRASE_FILES if not parts[name]
    ]
    if not (found := [part for name in _PARAPHRASE_FILES for part in parts[name]]):
        return Rows(rows.qa, rows.table, [*rows.notes, *notes])
    # Two authors can share a question, so the answer is part of the key.
    official = _rows(found, source).qa.select(*_KEY, *_PARAPHRASE_COLUMNS).unique(_KEY, keep="first")
    qa = rows.qa.drop(_PARAPHRASE_COLUMNS).join(official, on=_KEY, how="left", maintain_order="left")
    notes.append(f"Rows with an official paraphrase: {qa['paraphrased_question'].count():,}.")
    if strays := official.join(qa, on=_KEY, how="anti").height:
        notes.append(f"Paraphrases that match no row of `full`, and are passed over: {strays:,}.")
    return Rows(qa, rows.table, [*rows.notes, *notes])
