"""A definition's source becomes a corpus."""

from typing import Protocol

import polars as pl

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources.choice_rows import can_give_fact
from raquel2_assets.sources.flags import flag_notes, flag_rows
from raquel2_assets.sources.layouts import files, muse_news, tofu, wmdp
from raquel2_assets.sources.layouts.part import Parts, Reading, fingerprint, identities
from raquel2_assets.sources.schema import SOURCE_QA, Corpus


class Layout(Protocol):
    def locate(self, source: Source) -> Parts:
        """The tables to read. It opens none of them."""

    def read(self, source: Source, parts: Parts) -> Reading: ...


LAYOUTS: dict[str, Layout] = {"file": files, "tofu": tofu, "muse-news": muse_news, "wmdp": wmdp}


def load_corpus(source: Source) -> Corpus:
    """Read the QA rows, mark the forget set and flag the defects. No row is dropped but the empty ones."""
    layout = LAYOUTS[source.layout]
    parts = layout.locate(source)
    reading = layout.read(source, parts)
    qa = flag_rows(reading.qa.with_columns(pl.col("question", "answer").fill_null("")))
    usable = qa.select(can_give_fact(qa)).to_series()
    notes = flag_notes(qa, usable)
    if qa.filter(usable, split="forget").is_empty():
        where = source.path or source.repository
        raise UserError(f"{where}: no row of the forget set can give a fact. {' '.join(notes)}")
    unset = dict.fromkeys(set(SOURCE_QA) - {"qa_index", *qa.columns})
    qa = qa.with_row_index("qa_index").with_columns(**unset).select(SOURCE_QA.names()).cast(SOURCE_QA)
    return Corpus(qa, identities(parts), [*reading.notes, *notes])


def source_fingerprint(source: Source) -> str:
    """Changes when the content to be read does. It asks the hub only about a revision that is not a commit.

    It covers the files alone: a caller that reuses a corpus must also compare the rest of `source`.
    """
    return fingerprint(LAYOUTS[source.layout].locate(source))
