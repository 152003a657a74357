"""Named files of a hub model, through the hub's own cache."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any


def download_files(name: str, revision: str | None, files: Sequence[str]) -> Path:
    """The commit's folder in the cache, with those of the files that the model has."""
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, RemoteEntryNotFoundError, RepositoryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    class Silent(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(files), tqdm_class=Silent))
    except (HfHubHTTPError, FileNotFoundError) as error:
        answer = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if not isinstance(answer, HfHubHTTPError) or isinstance(answer, RepositoryNotFoundError):
            raise
        if answer.response.status_code != 404:
            raise
        # Some mirrors serve a model's files but no list of them, and that is enough for Transformers.
        folder = None
        for file in files:
            with suppress(RemoteEntryNotFoundError):
                folder = Path(hf_hub_download(name, file, revision=revision, tqdm_class=Silent)).parent
                revision = folder.name
        if folder is None:
            raise
        return folder
