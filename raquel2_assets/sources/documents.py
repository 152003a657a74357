"""Running text, from which a model writes the QA rows: MUSE's articles, or a user's folder of documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.columns import named_column
from raquel2_assets.sources.formats.delimited import has_header
from raquel2_assets.sources.formats.encoding import read_text
from raquel2_assets.sources.layouts import muse_news
from raquel2_assets.sources.layouts.part import (
    LocalPart,
    Parts,
    entries,
    fingerprint,
    identities,
    local_parts,
    tables_in,
)
from raquel2_assets.sources.load import LAYOUTS
from raquel2_assets.sources.names import SPLITS
from raquel2_assets.sources.naming import NameSearch
from raquel2_assets.sources.tables import cleaned, unreadable

DOCUMENTS = pl.Schema(
    {
        "document_id": pl.String(),  # a file's place in its folder, or an article's split and position
        "split": pl.String(),  # forget or retain
        "text": pl.String(),
    }
)

_SUFFIXES = (".txt", ".md", ".markdown")
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Documents:
    table: pl.DataFrame
    """DOCUMENTS, in the order of the source. Empty files and repeated documents are among them."""
    hashes: dict[str, str]
    notes: list[str]


def reads_documents(source: Source, has_model: bool) -> bool:
    """Whether a model writes the QA rows from documents. It looks only at local files' names and first lines."""
    if source.layout == "muse-news":
        return has_model and source.config != muse_news.QA_CONFIG
    if source.layout != "file" or source.path is None or not _holds_documents(source.path):
        return False
    if not has_model:
        raise UserError(
            f"{source.path} holds text documents, and only a model can write questions from those. "
            "Pass --model, or give tables of questions and answers, such as forget.csv and retain.csv."
        )
    return True


def load_documents(source: Source) -> Documents:
    parts = _locate(source)
    hashes = identities(parts)
    notes: list[str] = []
    table = _articles(parts, notes) if source.layout == "muse-news" else _files(parts, notes)
    where = source.path or source.repository
    table = _divided(table, source, where, notes)
    for split in SPLITS:
        if not table.filter(pl.col("split") == split, pl.col("text") != "").height:
            raise UserError(
                f"{where}: the {split} set is empty. It needs documents of both kinds: "
                "put them in forget/ and retain/, or choose some with --forget-subject NAME."
            )
    counts = table["split"].value_counts().sort("split").iter_rows()
    notes.append(f"Documents read: {', '.join(f'{count:,} {split}' for split, count in counts)}.")
    return Documents(table, hashes, notes)


def documents_fingerprint(source: Source) -> str:
    """Changes when the documents do. A caller that reuses them must also compare the rest of `source`."""
    return fingerprint(_locate(source))


def source_parts(source: Source, has_model: bool) -> Parts:
    """What a build reads, whether documents or tables."""
    return _locate(source) if reads_documents(source, has_model) else LAYOUTS[source.layout].locate(source)


def _holds_documents(folder: Path) -> bool:
    tables = [file for file in tables_in(folder) if file.suffix.lower() != ".txt" or has_header(file)]
    if any(file.name.lower().startswith(SPLITS) for file in tables):
        return False
    # Beside other tables, a lone README is no corpus.
    places = [entry for entry in entries(folder) if not tables or _label(entry.name)]
    return any(next(_text_files(place), None) for place in places)


def _text_files(place: Path, depth: int = 0) -> Iterator[Path]:
    if place.is_dir():
        if depth > limits.MAX_NESTING:  # also ends a loop of links
            raise UserError(f"{place} is over the limit of {limits.MAX_NESTING} folders deep. Move its files up.")
        for entry in entries(place):
            yield from _text_files(entry, depth + 1)
    elif place.suffix.lower() in _SUFFIXES:
        yield place


def _label(name: str) -> str | None:
    """The split that forget/a.txt or Retain.txt stands in."""
    top = Path(Path(name).parts[0]).stem.lower()
    return top if top in SPLITS else None


def _locate(source: Source) -> Parts:
    if source.layout == "muse-news":
        return muse_news.locate_articles(source)
    folder = source.path
    if folder is None or not (files := list(islice(_text_files(folder), limits.MAX_DOCUMENTS + 1))):
        raise UserError(f"{folder or source.repository} holds no .txt or .md document. Name a folder that does.")
    if len(files) > limits.MAX_DOCUMENTS:
        raise UserError(f"{folder} is over the limit of {limits.MAX_DOCUMENTS:,} documents. Name a smaller folder.")
    try:
        limits.check_bytes(sum(file.stat().st_size for file in files), folder)
    except OSError as error:
        raise unreadable(Path(error.filename), error) from None
    return {"all": local_parts(folder, files)}


def _articles(parts: Parts, notes: list[str]) -> pl.DataFrame:
    rows: list[tuple[str, str, str]] = []
    for split, found in parts.items():
        tables = [(part, part.read(notes)) for part in found]
        texts = [text for part, table in tables for text in table[named_column(table, "text", part)]]
        rows += [(f"{split}/{position}", split, text or "") for position, text in enumerate(texts)]
    notes += [f"The {split} articles are those of {found[0].name}." for split, found in parts.items()]
    return pl.DataFrame(rows, DOCUMENTS, orient="row")


def _files(parts: Parts, notes: list[str]) -> pl.DataFrame:
    files = [part for part in parts["all"] if isinstance(part, LocalPart)]
    guesses: list[str] = []
    rows = [(file.name, _label(file.name), _text(file.path, guesses)) for file in files]
    notes += guesses[:_NAMES_SHOWN]
    return pl.DataFrame(rows, DOCUMENTS, orient="row").with_columns(cleaned(pl.col("text")))


def _text(path: Path, notes: list[str]) -> str:
    try:
        return read_text(path, notes)
    except OSError as error:
        raise unreadable(path, error) from None


def _divided(table: pl.DataFrame, source: Source, where: object, notes: list[str]) -> pl.DataFrame:
    """The forget set is the documents in forget/, and those whose text or file name names a forget subject."""
    if source.forget:
        raise UserError(
            f"{where}: --forget chooses rows of a table, and these are documents. "
            "Put them in forget/ and retain/, or choose some with --forget-subject NAME."
        )
    if not source.forget_subjects:
        if strays := table.filter(pl.col("split").is_null())["document_id"].to_list():
            notes.append(f"Passed over, as they are in neither forget/ nor retain/: {_some(strays)}.")
        return table.drop_nulls("split")
    forget = (table["split"] == "forget").fill_null(False)
    search = NameSearch(table.select("document_id", "text"), where, "document")
    for subject in source.forget_subjects:
        found = search.find(subject)
        notes.append(f"Forget '{subject}': named in {_some(table['document_id'].filter(found.rows).to_list())}.")
        notes += found.notes
        forget |= found.rows
    return table.with_columns(split=pl.when(forget).then(pl.lit("forget")).otherwise(pl.lit("retain")))


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
