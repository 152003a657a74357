"""Hashes that stay the same across runs, machines and library versions."""

import hashlib
from pathlib import Path

_SEPARATOR = "\x1f"


def _sha256(parts: tuple[object, ...]) -> bytes:
    return hashlib.sha256(_SEPARATOR.join(map(str, parts)).encode()).digest()


def content_id(*parts: object) -> str:
    """Sixteen hex digits that identify the parts."""
    return _sha256(parts)[:8].hex()


def stable_hash(*parts: object) -> int:
    """A 64-bit hash of the parts. With a seed among them, it is a random sort key that no other item affects."""
    return int.from_bytes(_sha256(parts)[:8])


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
