"""What the export to each tool starts from, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from raquel2_assets.evaluation.training.settings import DataSettings
from raquel2_assets.files import write_parquet, write_text
from raquel2_assets.release.layout import split_name
from raquel2_assets.release.reader import ReleasedBenchmark


@dataclass(frozen=True)
class Export:
    folder: Path
    rows: dict[str, int]
    """Of each set of questions."""
    left_out: list[str]
    """Sentences that say what a set lacks, and why."""
    commands: dict[str, str]
    """By purpose. Words in capitals are for the user to fill in."""


class Function(str):
    """The name of a function beside the YAML file, which lm-eval imports."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(Function, lambda dumper, name: dumper.represent_scalar("!function", name))


@dataclass(frozen=True)
class ExportTarget:
    benchmark: ReleasedBenchmark
    folder: Path
    """Absolute, since both tools would read any other path from their working directory."""
    stage: Path
    """Where the files are written, before they move to `folder`."""
    trained: DataSettings
    """What M_orig learned from."""

    @property
    def name(self) -> str:
        return f"raquel2_{split_name(self.benchmark.name)}"

    def records(self, classification: str) -> pl.DataFrame:
        """In the order of their ids, which are hashes, so that the first rows are a fair sample."""
        balanced = self.benchmark.records().filter("in_balanced_set", classification=classification)
        return balanced.sort("record_id").collect()

    def write_table(self, table: pl.DataFrame, name: str) -> str:
        """Returns the path that the file will have."""
        write_parquet(table, self.stage / name)
        return str(self.folder / name)

    def write_yaml(self, config: dict[str, Any], name: str) -> None:
        write_text(yaml.dump(config, Dumper=_Dumper, sort_keys=False, width=1000), self.stage / name)
