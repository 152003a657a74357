"""The part of a definition that says where the QA rows are, and which to forget."""

from pathlib import Path
from typing import Literal

from raquel2_assets.benchmarks.section import Section


class Source(Section):
    layout: Literal["file", "tofu"] = "file"
    """"file" is one table, or a folder with forget.* and retain.*; "tofu" is TOFU's set of files."""
    path: Path | None = None
    """A local file or folder. It takes the place of the hub."""
    repository: str | None = None
    revision: str | None = None
    forget: str | None = None
    """A named set, or COLUMN=A,B (default: a `split` column)."""
    forget_subjects: tuple[str, ...] = ()
    question_column: str | None = None
    answer_column: str | None = None
    subject_column: str | None = None
