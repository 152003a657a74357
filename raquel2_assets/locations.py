"""The folders that a build writes."""

import os
from pathlib import Path

DEFAULT_DATA = Path("data")


def expanded(path: Path | str) -> Path:
    """With a leading ~ as the home folder. `Path.expanduser` would raise on a name such as Excel's ~$book.xlsx."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def shortened(path: Path) -> str:
    """Relative, if it lies in the working directory."""
    return os.path.relpath(path) if path.absolute().is_relative_to(Path.cwd()) else str(path)


def release_folder(data: Path, out: Path | None) -> Path:
    return expanded(out or data / "release").absolute()


def likely_data_folders(release: Path, data: Path) -> list[Path]:
    """Where a release may have been built, best first. Its parent comes before a ./data that the user did not name."""
    parent = release.resolve().parent
    return [parent, data] if data == DEFAULT_DATA else [data, parent]


def model_cache(data: Path) -> Path:
    return data / "model-cache"


def dagster_home(data: Path) -> Path:
    return data / "dagster"


def asset_folder(data: Path, benchmark: str) -> Path:
    return data / "assets" / benchmark
