"""The optional parts of the install, and commands as they must be typed for this install."""

import json
import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote, urlsplit

from raquel2_assets.errors import UserError
from raquel2_assets.locations import shortened

_DISTRIBUTION = "raquel2-assets"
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
        raise UserError(f"{purpose} needs the '{extra}' extra. Install it with: {install_command(extra)}")


def install_command(extra: str) -> str:
    """It names the checkout, wheel or commit that this install came from, since no index has the project."""
    from importlib.metadata import PackageNotFoundError, distribution

    pip = f"{script(Path(sys.executable).name)} -m pip install"
    try:
        installed = distribution(_DISTRIBUTION)
    except PackageNotFoundError:
        return f"{pip} {shlex.quote(f'{Path(__file__).parents[1]}[{extra}]')}"
    if (installed.read_text("INSTALLER") or "").strip() == "uv" and not find_spec("pip"):
        pip = f"uv pip install --python {shlex.quote(sys.executable)}"
    return f"{pip} {shlex.join(_requirement(installed.read_text('direct_url.json'), extra))}"


def script(name: str) -> str:
    """A program of this environment. One that `make` installs is not on the PATH, and another of its name may be."""
    own, found = Path(sys.executable).with_name(name), shutil.which(name)
    if not own.exists() or (found and Path(found).parent.resolve() == own.parent.resolve()):
        return name
    return shlex.quote(_short(own))


def _requirement(direct_url: str | None, extra: str) -> list[str]:
    named, origin = f"{_DISTRIBUTION}[{extra}]", json.loads(direct_url or "{}")
    url = origin.get("url", "")
    local = Path(unquote(urlsplit(url).path)) if url.startswith("file:") else None
    if not url or (local and not local.exists()):
        # The installed copy satisfies the name, so only the extra's packages are fetched.
        return [named]
    if local and "dir_info" in origin:
        return [*["--editable"] * origin["dir_info"].get("editable", False), f"{_short(local)}[{extra}]"]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return [f"{named} @ {url}"]


def _short(path: Path) -> str:
    """Always with a dot or a slash, or a shell and pip would look for it by name."""
    short = shortened(path)
    return short if short == "." or os.sep in short else f".{os.sep}{short}"
