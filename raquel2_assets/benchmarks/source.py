"""The part of a definition that says where the QA rows are, and which to forget."""

from pathlib import Path
from typing import Literal

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.errors import UserError


class Source(Section):
    layout: Literal["file", "tofu"] = "file"
    """"file" is one table, or a folder with forget.* and retain.*; "tofu" is TOFU's set of files."""
    path: Path | None = None
    """A local file or folder. It takes the place of the hub."""
    repository: str | None = None
    revision: str | None = None
    """A commit, tag or branch of the repository. Only a commit can be read from the cache without the hub."""
    config: str | None = None
    split: str | None = None
    """The config and split of a user's hub dataset (default: its only config, and all splits)."""
    forget: str | None = None
    """A named set, or COLUMN=A,B (default: a `split` column)."""
    forget_subjects: tuple[str, ...] = ()
    question_column: str | None = None
    answer_column: str | None = None
    subject_column: str | None = None

    @property
    def hub_name(self) -> str:
        if not self.repository:
            raise UserError("[source] has neither `path` nor `repository`. Add one, or pass --source.")
        return self.repository
