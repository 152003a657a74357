"""Datasets on the Hugging Face hub.

`datasets` says which files a config has, and the readers of local files read them. `load_dataset` itself would turn
"007" in a CSV file into 7, and without the hub it serves whichever revision it cached last.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.files import write_json
from raquel2_assets.hashing import content_id
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.records import stack
from raquel2_assets.sources.hub_errors import dataset_state, hub_problem, one_line
from raquel2_assets.sources.names import SPLITS
from raquel2_assets.sources.tables import SUFFIXES, read_table

_COMMIT = re.compile(r"[0-9a-f]{40}")
_LISTING_FORMAT = 1

Files = dict[str, list[str]]
"""By split."""


def commit_of(repository: str, revision: str | None) -> str:
    if revision and _COMMIT.fullmatch(revision):
        return revision

    from huggingface_hub import constants, snapshot_download

    # Only when asked to: a passing fault of the network must not bring back rows that were since deleted.
    if constants.HF_HUB_OFFLINE:
        with suppress(OSError, ValueError):
            return Path(snapshot_download(repository, repo_type="dataset", revision=revision)).name
    return _ask_for_commit(repository, revision)


def read_dataset(repository: str, commit: str, config: str | None, split: str | None, notes: list[str]) -> pl.DataFrame:
    """One split, or all of them with a column `split` (`hub_split`, where the data has a `split` of its own)."""
    where = "/".join(filter(None, (repository, config)))
    files = _listing(repository, commit, config, split)
    paths = _fetch(repository, commit, _chosen(files, split, where))
    tables = [(_label(path, name), read_table(path, notes=notes)) for name, path in paths]
    column = "hub_split" if any("split" in table.columns for _, table in tables) else "split"
    table = stack([table.with_columns(pl.lit(label).alias(column)) for label, table in tables])
    limits.check_shape(*table.shape, where)
    return table


def _label(path: Path, split: str) -> str:
    """The hub puts forget.csv and retain.csv together in "train"."""
    return path.stem.lower() if path.stem.lower() in SPLITS else split


def _chosen(files: Files, split: str | None, where: str) -> Files:
    if split and split not in files:
        raise UserError(f"{where} has no split '{split}'. {suggestion(split, files)}")
    return {split: files[split]} if split else files


def _ask_for_commit(repository: str, revision: str | None) -> str:
    """Also the test of whether the hub answers. A download would retry for minutes, whatever timeout it is given."""
    from huggingface_hub import HfApi

    with _explained(repository, revision):
        return str(dataset_state(HfApi(), repository, revision).sha)


def _listing(repository: str, commit: str, config: str | None, split: str | None) -> Files:
    """The files of a config. A commit never changes, so the answer is kept, and serves without the hub."""
    from huggingface_hub import constants

    kept = Path(constants.HF_ASSETS_CACHE, "raquel2", f"{content_id(_LISTING_FORMAT, repository, commit, config)}.json")
    try:
        return dict(json.loads(kept.read_bytes()))
    except (OSError, ValueError):
        if cached := _cached_files(repository, commit, config, split):
            return cached
        _ask_for_commit(repository, commit)

    from datasets import load_dataset_builder

    with _explained(repository, commit):
        # With the prefix, a local folder of the same name is not taken for the dataset.
        urls = load_dataset_builder(f"hf://datasets/{repository}", config, revision=commit).config.data_files
        if not urls:  # it fell back on its cache
            raise ConnectionError
    inside = f"hf://datasets/{repository}@{commit}/"
    if not all(url.startswith(inside) for split in urls for url in urls[split]):
        raise UserError(f"The card of {repository} lists files outside it. Download them, and pass them with --source.")
    files = {str(split): [url.removeprefix(inside) for url in urls[split]] for split in urls}
    with suppress(OSError):  # a cluster's shared cache may be read-only
        write_json(files, kept)
    return files


def _fetch(repository: str, commit: str, files: Files) -> list[tuple[str, Path]]:
    from huggingface_hub import HfApi, try_to_load_from_cache

    api = HfApi()
    names = [name for found in files.values() for name in found]
    cached = {name: try_to_load_from_cache(repository, name, revision=commit, repo_type="dataset") for name in names}
    paths = {name: Path(path) for name, path in cached.items() if isinstance(path, str)}
    if missing := [name for name in names if name not in paths]:
        _ask_for_commit(repository, commit)
        with _explained(repository, commit):
            size = 0
            for name in missing:
                about = api.hf_hub_download(repository, name, revision=commit, repo_type="dataset", dry_run=True)
                size += about.file_size or 0
                limits.check_bytes(size, repository)
            for name in missing:
                paths[name] = Path(api.hf_hub_download(repository, name, revision=commit, repo_type="dataset"))
    return [(split, paths[name]) for split in files for name in files[split]]


def _cached_files(repository: str, commit: str, config: str | None, split: str | None) -> Files:
    """Those that `snapshot_download` or `load_dataset` left in the cache, if they are known to be all."""
    from huggingface_hub import DatasetCard, errors, get_cached_repo_tree, snapshot_download

    at: dict[str, Any] = {"repo_type": "dataset", "revision": commit}
    try:
        folder, is_whole = Path(snapshot_download(repository, **at, local_files_only=True)), True
    except errors.IncompleteSnapshotError as error:
        folder, is_whole = Path(error.snapshot_path), False
    except (OSError, ValueError):
        return {}
    try:
        get_cached_repo_tree(repository, **at)
    except errors.CachedRepoTreeNotFoundError:
        is_whole = False  # with no list of its files, the library returns whatever is there

    from datasets.data_files import get_data_patterns, resolve_pattern, sanitize_patterns
    from datasets.utils.metadata import MetadataConfigs

    with suppress(OSError, ValueError, LookupError):
        card = folder / "README.md"
        if card.is_file() and (configs := MetadataConfigs.from_dataset_card_data(DatasetCard.load(card).data)):
            own = configs[config or configs.get_default_config_name()]
            base, patterns = folder / own.get("data_dir", ""), sanitize_patterns(own["data_files"])
        elif is_whole and config in (None, "default"):
            base, patterns = folder, get_data_patterns(str(folder))
        else:
            return {}
        files: Files = {}
        for name in [split] if split else patterns:
            for pattern in patterns[name]:
                found = sorted(resolve_pattern(pattern, str(base), allowed_extensions=[*SUFFIXES, ".gz"]))
                shards = re.search(r"-\d+-of-(\d+)", Path(found[0]).name)
                is_counted = int(shards[1]) == len(found) if shards else not re.search(r"[*?\[]", pattern)
                if not (is_whole or is_counted):
                    return {}
                files.setdefault(str(name), []).extend(Path(file).relative_to(folder).as_posix() for file in found)
        return files
    return {}


@contextmanager
def _explained(repository: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except UserError:
        raise
    except errors.RevisionNotFoundError:
        raise UserError(f"{repository} has no revision '{revision}'. Correct `revision` under [source].") from None
    except Exception as error:  # the libraries raise their HTTP client's errors, and many kinds of their own
        missing = isinstance(error, errors.RepositoryNotFoundError) and not isinstance(error, errors.GatedRepoError)
        if missing or isinstance(error, errors.HFValidationError):
            raise UserError(
                f"The hub has no dataset '{repository}' that you may read. Check its name, "
                "run `hf auth login` if it is private, or pass a local copy with --source."
            ) from None
        problem = hub_problem(error)
        if problem is None and not isinstance(error, ConnectionError | errors.LocalEntryNotFoundError):
            raise UserError(
                f"Cannot read {repository}: {one_line(str(error).partition('Example of usage')[0])}. "
                "Check `config` under [source], or pass a copy with --source."
            ) from None
        pinned = revision and _COMMIT.fullmatch(revision)
        cache = "the cache does not have it" if pinned else "the cache serves a branch only with HF_HUB_OFFLINE=1"
        raise UserError(
            f"Cannot get {repository} from the Hugging Face hub, and {cache}. {problem or 'Check the connection.'} "
            "Or pass a local copy with --source."
        ) from None
