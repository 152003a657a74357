"""Writing a set of files into a folder of the user's, without harm to anything else in it."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from raquel2_assets.errors import UserError
from raquel2_assets.files import replacing, require_replaceable, write_json
from raquel2_assets.hashing import file_sha256

LEDGER = ".raquel2-files.json"


class _Ledger(BaseModel):
    format: Literal[1] = 1
    written: dict[str, list[tuple[str, str]]] = {}
    """By set of files: each one's path and hash."""


@contextmanager
def staged(folder: Path, set_name: str) -> Iterator[Path]:
    """An empty folder to write in. If the block ends well, its files replace the last set of that name in `folder`.

    A file is replaced or removed only if it is still as we wrote it. Where another is in the way, nothing is written.
    """
    with tempfile.TemporaryDirectory(prefix="raquel2-") as temporary:
        yield Path(temporary)
        _install(Path(temporary), folder, set_name)


def _install(stage: Path, folder: Path, set_name: str) -> None:
    ledger = _read_ledger(folder / LEDGER)
    files = sorted(path.relative_to(stage).as_posix() for path in stage.rglob("*") if path.is_file())
    new = {name: file_sha256(stage / name) for name in files}
    ours = {*new.items(), *(entry for entries in ledger.written.values() for entry in entries)}

    def is_ours(name: str) -> bool:
        path = folder / name
        return path.is_file() and not path.is_symlink() and (name, file_sha256(path)) in ours

    for name in new:
        path = folder / name
        require_replaceable(path, is_ours(name), "name another folder")
        if blocking := next((parent for parent in path.parents if parent.is_file()), None):
            raise UserError(f"{blocking} is a file, where a folder is needed. Move it away, or name another folder.")

    # Both sets are listed first, so that the run after a killed one knows every file.
    old = ledger.written.get(set_name, [])
    ledger.written[set_name] = sorted({*old, *new.items()})
    write_json(ledger.model_dump(), folder / LEDGER)
    for name in new:
        with replacing(folder / name) as temporary:
            shutil.copyfile(stage / name, temporary)
    ledger.written[set_name] = list(new.items())
    needed = {name for entries in ledger.written.values() for name, _ in entries}
    for name in {name for name, _ in old} - needed:
        if (folder / name).resolve().is_relative_to(folder.resolve()) and is_ours(name):
            (folder / name).unlink()
    write_json(ledger.model_dump(), folder / LEDGER)


def _read_ledger(path: Path) -> _Ledger:
    if not path.exists():
        return _Ledger()
    try:
        return _Ledger.model_validate_json(path.read_bytes())
    except ValidationError:
        raise UserError(f"{path} is damaged, or from a later version. Remove it, or name another folder.") from None
