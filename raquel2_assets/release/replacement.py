"""Whether a build may take the place of the benchmark that has its name in the release."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.saved import last_source
from raquel2_assets.benchmarks.targets import Target
from raquel2_assets.errors import UserError
from raquel2_assets.locations import asset_folder
from raquel2_assets.release.commit import locked
from raquel2_assets.release.ownership import existing_manifest
from raquel2_assets.release.reader import ReleasedBenchmark
from raquel2_assets.sources.documents import reads_documents, source_parts
from raquel2_assets.sources.layouts.part import identities
from raquel2_assets.sources.load import load_corpus

_ROW = ("question", "answer")


def check_replacement(target: Target, data: Path, release: Path) -> list[str]:
    """Refuses if that benchmark is of another corpus. Returns what the user should be told if it is replaced."""
    own = target.definition
    if own.name not in existing_manifest(release, own.name).benchmarks:
        return []
    # Another build may be replacing the tables.
    with locked(release):
        if not (entry := existing_manifest(release, own.name).benchmarks.get(own.name)):
            return []
        earlier = ReleasedBenchmark(release, own.name, entry)
        if not _is_same_corpus(own, earlier, data):
            last = last_source(data, own.name)
            origin = f" ({last})" if last and last != own.source.path else ""
            raise UserError(
                f"{release} holds a benchmark '{own.name}' of another corpus{origin}, so nothing was built. "
                f"Give this one a --name, or first run `raquel2 remove {own.name}`."
            )
    before, now = (_choices(settings) for settings in (entry.definition, own.model_dump(mode="json")))
    if before == now:
        return []
    return [
        f"This replaces the '{own.name}' that had {before}; it now has {now}. Predictions on the earlier one do not "
        "fit it. To keep both, build each with its own --name."
    ]


def _choices(definition: dict[str, object]) -> str:
    """The settings that give other records from the same corpus."""
    source = found if isinstance(found := definition.get("source"), dict) else {}
    chosen = [str(each) for each in (source.get("forget"), *source.get("forget_subjects", ())) if each]
    seed = f" and the seed {definition['seed']}" if definition.get("seed") else ""
    return (f"the forget set {', '.join(chosen)}" if chosen else "the marked forget set") + seed


def _is_same_corpus(own: Definition, earlier: ReleasedBenchmark, data: Path) -> bool:
    """A corpus may be edited where it lies, or be moved. The release holds no path, so its rows must tell."""
    source, hashes = own.source, earlier.entry.source_hashes
    before = earlier.entry.definition.get("source", {})
    place = ("repository", "config", "split") if source.layout == "file" else ("repository",)
    if source.repository and all(getattr(source, key) == before.get(key) for key in place):
        return True
    if source.path is None:
        return False
    try:
        released = earlier.source_qa().select(_ROW).collect()
    except (UserError, pl.exceptions.PolarsError):
        released = None  # the build keeps a damaged table as a backup
    last = last_source(data, own.name)
    if last == source.path.resolve():
        # The data folder may have served another release since.
        with suppress(OSError, pl.exceptions.PolarsError):
            built = pl.read_parquet(asset_folder(data, own.name) / "source_qa.parquet", columns=list(_ROW), glob=False)
            if released is None or _mostly_equal(built, released):
                return True
    if reads_documents(source, has_model=own.model is not None):
        found = identities(source_parts(source, has_model=True))
        return len(found.items() & hashes.items()) * 2 > max(len(found), len(hashes))
    corpus = load_corpus(source)
    if set(corpus.hashes.values()) <= set(hashes.values()):
        return True
    is_elsewhere = last is not None and last != source.path.resolve() and last.exists()
    return not is_elsewhere and (released is None or _mostly_equal(corpus.qa.select(_ROW), released))


def _mostly_equal(one: pl.DataFrame, other: pl.DataFrame) -> bool:
    return one.join(other, on=_ROW, how="semi").height * 2 > max(one.height, other.height)
