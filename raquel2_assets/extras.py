"""The optional parts of the install, and commands as they must be typed for this install."""

import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from raquel2_assets.errors import UserError
from raquel2_assets.locations import shortened

_MODULES = {
    "vllm": ("vllm",),
    "transformers": ("torch", "transformers", "llguidance", "peft"),
    "train": ("torch", "transformers"),
    "celery": ("dagster_celery", "redis"),
}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require(extra: str, purpose: str) -> None:
    if not is_installed(extra):
        raise UserError(f"{purpose} needs the '{extra}' extra. In the project's checkout, run {install_command(extra)}")


def install_command(extra: str) -> str:
    return f"{script(Path(sys.executable).name)} -m pip install '.[{extra}]'"


def script(name: str) -> str:
    """How to call a program of this environment: by name if the PATH leads to it, and otherwise by its path."""
    own, found = Path(sys.executable).with_name(name), shutil.which(name)
    if not own.exists() or (found and Path(found).parent.resolve() == own.parent.resolve()):
        return name
    # Without a slash, a shell would look for it on the PATH.
    short = shortened(own)
    return shlex.quote(short if os.sep in short else f".{os.sep}{short}")
