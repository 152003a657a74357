"""Reaching the files of a release. It may be a stranger's, so its paths are not trusted."""

import os
import stat
from pathlib import Path

from raquel2_assets.errors import UserError

MOST_TEXT_BYTES = 64 * 10**6
MOST_DATA_BYTES = 8 * 10**9

_COPY = "Copy the files themselves into it, not links, as `cp -rL` does."
_DOWNLOAD = (
    "It lies in the hub's cache, which is a folder of links. Fetch it into a folder of its own, with "
    "`hf download OWNER/NAME --repo-type dataset --local-dir DIR` or `snapshot_download(..., local_dir=DIR)`, "
    "or copy it with `cp -rL`."
)


def inside(release: Path, path: str) -> Path:
    """A path in the release, whether or not anything is there. No link on the way may lead out."""
    found, root = release / path, Path(os.path.realpath(release))
    if not Path(os.path.realpath(found)).is_relative_to(root):
        advice = _DOWNLOAD if root.parent.name == "snapshots" else _COPY
        raise UserError(f"{release}: '{path}' leads out of the release. {advice}")
    return found


def plain_file(release: Path, path: str, most_bytes: int = MOST_DATA_BYTES) -> Path:
    """A file that is safe to open: reading a pipe or a device might never end."""
    found = inside(release, path)
    try:
        status = found.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(f"{found} is missing. Build the release again, or copy all of it.") from None
    except OSError as error:
        raise UserError(f"Cannot read {found}: {error.strerror}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise UserError(f"{found} is not a plain file. Build the release again, or copy all of it.")
    if status.st_size > most_bytes:
        raise UserError(f"{found} has {status.st_size:,} bytes, and at most {most_bytes:,} are read.")
    return found
