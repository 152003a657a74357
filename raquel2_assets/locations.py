"""The folders that a build writes."""

from pathlib import Path

DEFAULT_DATA = Path("data")


def release_folder(data: Path, out: Path | None) -> Path:
    return (out or data / "release").expanduser().absolute()


def model_cache(data: Path) -> Path:
    return data / "model-cache"


def dagster_home(data: Path) -> Path:
    return data / "dagster"
