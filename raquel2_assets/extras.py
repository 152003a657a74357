"""The optional parts of the install."""

from importlib.util import find_spec

from raquel2_assets.errors import UserError

_MODULES = {
    "vllm": ("vllm",),
    "transformers": ("torch", "transformers", "llguidance", "peft"),
    "train": ("torch", "transformers"),
    "celery": ("dagster_celery", "redis"),
}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def install_command(extra: str) -> str:
    return f'pip install ".[{extra}]"'


def require(extra: str, purpose: str) -> None:
    if not is_installed(extra):
        raise UserError(f"{purpose} needs the '{extra}' extra. Install it with: {install_command(extra)}")
