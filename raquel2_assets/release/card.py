"""README.md of a release: the header that `datasets` reads, and the card that people do."""

import hashlib
import re
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined, TemplateError

from raquel2_assets.errors import UserError
from raquel2_assets.files import write_text
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.release.layout import FACTS_CONFIG, SOURCE_CONFIG
from raquel2_assets.release.manifest import CardFile, Manifest, write_manifest
from raquel2_assets.release.paths import MOST_TEXT_BYTES, plain_file
from raquel2_assets.release.review.sample import PROPOSERS
from raquel2_assets.release.trust import review_statement

CARD = "README.md"

_TEMPLATE = Path(__file__).parent / "card.md.jinja"
_RENDERERS = (_TEMPLATE.name, "card.py", "trust.py", "review/sample.py")
_HEADER = re.compile(r"---\n(.*?\n)---\n", re.DOTALL)
_LONGEST_HEADER = 10**6
_MARKUP = re.compile(r"[\\`*\[\]<>|&#]|(?<!\w)_|_(?!\w)")
# The hub refuses a header whose licence it does not know.
_HUB_LICENCE = re.compile(r"mit|apache-2\.0|cc0-1\.0|odc-by|odbl|unknown|cc-by(?:-nc)?(?:-sa|-nd)?-4\.0")


def write_card_and_manifest(manifest: Manifest, folder: Path) -> None:
    """Always together, since the manifest holds the card's hash."""
    card = render_card(manifest)
    manifest.card = card_entry(card)
    write_manifest(manifest, folder)
    write_text(card, folder / CARD)


def render_card(manifest: Manifest) -> str:
    try:
        return _render(manifest)
    except (LookupError, TypeError, AttributeError, TemplateError) as error:
        raise UserError(f"The manifest lacks what the card shows ({error}). Restore it, or use a new folder.") from None


def card_entry(text: str) -> CardFile:
    """What the manifest says of a card that this version rendered."""
    return CardFile(
        sha256=hashlib.sha256(text.encode()).hexdigest(),
        template=content_id(*(file_sha256(_TEMPLATE.parent / name) for name in _RENDERERS)),
    )


def read_card(release: Path) -> str:
    """With the line ends that a build wrote, which Git may have changed."""
    return plain_file(release, CARD, MOST_TEXT_BYTES).read_text(encoding="utf-8-sig", errors="replace")


def is_card_edited(release: Path, manifest: Manifest) -> bool:
    return not manifest.card or card_entry(read_card(release)).sha256 != manifest.card.sha256


def header_configs(manifest: Manifest) -> list[dict[str, Any]]:
    configs: dict[str, list[dict[str, str]]] = {
        name: [] for name in (*manifest.benchmarks, SOURCE_CONFIG, FACTS_CONFIG)
    }
    for benchmark in manifest.benchmarks.values():
        for file in benchmark.files:
            configs.setdefault(file.config, []).append({"split": file.split, "path": file.path})
    return [{"config_name": name, "data_files": files} for name, files in configs.items()]


def split_card(text: str) -> tuple[dict[str, Any], str]:
    """Its header, empty where there is none to read, and the rest."""
    found = _HEADER.match(text)
    try:
        header = yaml.safe_load(found[1]) if found and len(found[1]) <= _LONGEST_HEADER else None
    except (yaml.YAMLError, ValueError, RecursionError):
        header = None
    return (header, text[found.end() :]) if found and isinstance(header, dict) else ({}, text)


def _render(manifest: Manifest) -> str:
    licences = {str(benchmark.definition["about"]["license"]).lower() for benchmark in manifest.benchmarks.values()}
    header = {
        "pretty_name": "RAQUEL2 unlearning benchmarks",
        "license": sorted({name if _HUB_LICENCE.fullmatch(name) else "other" for name in licences}),
        "language": ["en"],
        "task_categories": ["question-answering"],
        "tags": ["machine-unlearning"],
        "configs": header_configs(manifest),
    }
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, finalize=_as_text, keep_trailing_newline=True
    )
    template = environment.from_string(_TEMPLATE.read_text(encoding="utf-8"))
    body = template.render(benchmarks=manifest.benchmarks, proposers=PROPOSERS, review_statement=review_statement)
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{body}"


def _as_text(value: object) -> str:
    """Whatever is put into the card stays text, on one line."""
    if isinstance(value, int):
        return f"{value:,}"
    return _MARKUP.sub(lambda mark: f"\\{mark[0]}", " ".join(str(value).split()))
