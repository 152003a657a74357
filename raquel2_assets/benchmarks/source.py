"""The part of a definition that says where the QA rows are, and which to forget."""

from pathlib import Path
from typing import Literal

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.errors import UserError


class RetainDataset(Section):
    """A second hub dataset, which holds the retain set."""

    repository: str
    revision: str | None = None
    configs: tuple[str, ...]


class Source(Section):
    layout: Literal["file", "tofu", "muse-news", "wmdp"] = "file"
    """The default is a user's table, folder or hub dataset; the others are the files of those datasets."""
    path: Path | None = None
    """A local file or folder. It takes the place of the hub."""
    repository: str | None = None
    revision: str | None = None
    """A commit, tag or branch of the repository."""
    config: str | None = None
    split: str | None = None
    """The config and split of a user's hub dataset (default: its only config, and all splits)."""
    retain: RetainDataset | None = None
    """For the layout "wmdp": the MMLU subjects."""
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
