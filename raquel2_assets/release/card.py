"""README.md of a release: the header that `datasets` reads, and the card that people do."""

import re
from pathlib import Path

import yaml
from jinja2 import Environment, StrictUndefined

from raquel2_assets.release.layout import FACTS_CONFIG, SOURCE_CONFIG
from raquel2_assets.release.manifest import Manifest

CARD = "README.md"

_TEMPLATE = Path(__file__).parent / "card.md.jinja"
_MARKUP = re.compile(r"[\\`*\[\]<>|&#]|(?<!\w)_|_(?!\w)")
# The hub refuses a header whose licence it does not know.
_HUB_LICENCE = re.compile(r"mit|apache-2\.0|cc0-1\.0|odc-by|odbl|unknown|cc-by(?:-nc)?(?:-sa|-nd)?-4\.0")


def render_card(manifest: Manifest) -> str:
    configs: dict[str, list[dict[str, str]]] = {
        name: [] for name in (*manifest.benchmarks, SOURCE_CONFIG, FACTS_CONFIG)
    }
    for benchmark in manifest.benchmarks.values():
        for file in benchmark.files:
            configs[file.config].append({"split": file.split, "path": file.path})
    licences = {str(benchmark.definition["about"]["license"]).lower() for benchmark in manifest.benchmarks.values()}
    header = {
        "pretty_name": "RAQUEL2 unlearning benchmarks",
        "license": sorted({name if _HUB_LICENCE.fullmatch(name) else "other" for name in licences}),
        "language": ["en"],
        "task_categories": ["question-answering"],
        "tags": ["machine-unlearning"],
        "configs": [{"config_name": name, "data_files": files} for name, files in configs.items()],
    }
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, finalize=_as_text, keep_trailing_newline=True
    )
    body = environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(benchmarks=manifest.benchmarks)
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{body}"


def _as_text(value: object) -> str:
    """Whatever is put into the card stays text, on one line."""
    if isinstance(value, int):
        return f"{value:,}"
    return _MARKUP.sub(lambda mark: f"\\{mark[0]}", " ".join(str(value).split()))
