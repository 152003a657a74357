"""MUSE-News: its `knowmem` questions, and the articles from which a model writes others."""

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources.layouts.assembly import divided, joined, read_rows
from raquel2_assets.sources.layouts.part import (
    HubPart,
    Part,
    Parts,
    Reading,
    existing_folder,
    local_parts,
    named_tables,
)

QA_CONFIG = "knowmem"
# Each is a config and a split. The hub gives the first, and a local copy the first that it has.
_QUESTIONS = {"forget": [(QA_CONFIG, "forget_qa")], "retain": [(QA_CONFIG, "retain_qa")]}
_ARTICLES = {
    "forget": [("raw", "forget")],
    # MUSE evaluates on retain2, and leaves retain1 to unlearning methods. privleak holds passages of the articles.
    "retain": [("raw", "retain2"), ("raw", "retain1"), ("raw", "retain"), ("privleak", "retain")],
}


def locate(source: Source) -> Parts:
    return {split: _find(source, places) for split, places in _QUESTIONS.items()}


def locate_articles(source: Source) -> Parts:
    return {split: _find(source, places) for split, places in _ARTICLES.items()}


def read(source: Source, parts: Parts) -> Reading:
    rows = joined([read_rows(part, source).labelled(split=split) for split in parts for part in parts[split]])
    return divided(rows, source)


def _find(source: Source, places: list[tuple[str, str]]) -> list[Part]:
    if source.path is None:
        return [HubPart(source.hub_name, source.revision, *places[0])]
    folder = existing_folder(source.path, "MUSE-News's knowmem/ and raw/")
    for config, split in places:
        if found := named_tables(folder / config, split):
            return local_parts(folder, found)
    raise UserError(f"{folder} has no {'/'.join(places[0])}.*. Point --source at a copy of MUSE-News that has it.")
