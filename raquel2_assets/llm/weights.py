"""Which weights a model's name stands for today: a folder by its content, a hub model by its commit."""

import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from raquel2_assets.errors import first_line
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.llm.request import ModelError
from raquel2_assets.locations import expanded

_CONFIG, _ADAPTER_CONFIG = "config.json", "adapter_config.json"
# What a model is loaded from. A trainer's state, logs and predictions may lie beside it, and change nothing.
_LOADED = (".safetensors", ".bin", ".json", ".jinja", ".model", ".tiktoken", "merges.txt", "vocab.txt")
_NOT_LOADED = (".run.json", "trainer_state.json", "training_args.bin", "optimizer.bin")
_WEIGHT_FILES = "model*.safetensors"
_INNER_LORA = re.compile(r"\.\d+\..+\.lora_[AB]\.weight$")
_ADAPTER_FILES = (
    *("adapter_model.safetensors", "adapter_model.bin", "chat_template.jinja"),
    *("tokenizer_config.json", "tokenizer.json", "tokenizer.model", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.json", "vocab.txt", "merges.txt"),
)


class Adapter(NamedTuple):
    """A LoRA adapter on disk."""

    folder: Path
    rank: int
    modules: list[str] | None
    """The last part of each changed module's name; None where a pattern chose them."""

    @property
    def has_tokenizer(self) -> bool:
        return (self.folder / "tokenizer_config.json").is_file()

    @property
    def runs_in_vllm(self) -> bool:
        """Only plain LoRA on the inner layers does. vLLM skips embeddings and the output layer with a mere warning."""
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(self.folder / "adapter_model.safetensors", "numpy") as tensors:
                names = tensors.keys()
        except (OSError, SafetensorError):
            return False
        per_layer_scale = read_json(self.folder / _ADAPTER_CONFIG).get("alpha_pattern")
        return not per_layer_scale and all(map(_INNER_LORA.search, names))


@dataclass(frozen=True)
class Weights:
    name: str
    """What a library loads: a folder's path, or a hub name."""
    commit: str | None
    folder: Path
    """Of a hub model it holds only what has been downloaded."""
    stamps: tuple[tuple[str, int, int], ...] = ()
    base: "Weights | None" = None
    """An adapter's base model."""

    @cached_property
    def content(self) -> str:
        """Changes whenever the weights, the configuration or the tokenizer do."""
        under = [self.base.content] if self.base else []
        if self.commit:
            return content_id(self.name, self.commit, *under)
        with ThreadPoolExecutor() as pool:
            hashes = list(pool.map(lambda stamp: (stamp[0], file_sha256(self.folder / stamp[0])), self.stamps))
        return content_id(*hashes, *under)

    @property
    def whole_model(self) -> "Weights":
        return self.base or self

    @property
    def adapter(self) -> Adapter | None:
        if self.base is None:
            return None
        config = read_json(self.folder / _ADAPTER_CONFIG)
        rank = max([config.get("r") or 1, *(config.get("rank_pattern") or {}).values()])
        targets = config.get("target_modules")
        modules = sorted({name.rpartition(".")[2] for name in targets}) if isinstance(targets, list) else None
        return Adapter(self.folder, rank, modules)

    @property
    def stored_dtype(self) -> str:
        config = self._config()
        return str(config.get("dtype") or config.get("torch_dtype") or "auto")

    @property
    def context_tokens(self) -> int | None:
        config = self._config()
        return config.get("max_position_embeddings") or config.get("n_positions")

    @property
    def has_linear_attention(self) -> bool:
        """As Qwen3.5 and later have, between their layers of full attention."""
        return set(self._config().get("layer_types") or ()) == {"linear_attention", "full_attention"}

    def download(self) -> None:
        """The weights of a hub model, with the hub's progress bars."""
        from huggingface_hub import snapshot_download

        if self.commit:
            snapshot_download(self.name, revision=self.commit, allow_patterns=_WEIGHT_FILES)

    def _config(self) -> dict[str, Any]:
        config = read_json(self.whole_model.folder / _CONFIG)
        return {**config, **{key: value for key, value in (config.get("text_config") or {}).items() if value}}

    def check_unchanged(self) -> None:
        """Replies of new weights must not be cached under the old ones' hash."""
        if self.commit is None and _stamps(self.folder) != self.stamps:
            raise ModelError(f"{self.name} changed while it was being asked. Run again once it is written.")
        if self.base:
            self.base.check_unchanged()


def find_weights(name: str, revision: str | None = None) -> Weights:
    folder, commit = _locate(name, revision)
    base = _base(name, folder) if (folder / _ADAPTER_CONFIG).is_file() else None
    if commit:
        return Weights(name, commit, folder, base=base)
    return Weights(str(folder), None, folder, _stamps(folder), base)


def is_checkpoint(folder: Path) -> bool:
    return (folder / _CONFIG).is_file() or (folder / _ADAPTER_CONFIG).is_file()


def is_on_disk(name: str, revision: str | None) -> bool:
    """Whether it is a folder, or a hub model whose weights were downloaded. The hub is not asked."""
    from huggingface_hub import try_to_load_from_cache

    if expanded(name).exists():
        return True
    try:
        config = try_to_load_from_cache(name, _CONFIG, revision=revision)
    except ValueError:
        return False
    return isinstance(config, str) and any(Path(config).parent.glob(_WEIGHT_FILES))


def load_tokenizer(name: str, revision: str | None, adapter: Adapter | None = None) -> Any:
    """An adapter that was saved with a tokenizer was trained with that one."""
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars
    from transformers import AutoTokenizer
    from transformers.utils.logging import disable_progress_bar

    # Transformers' progress bars would garble ours. Disabling them also disables the hub's, which we want to keep.
    downloads_shown = not are_progress_bars_disabled()
    disable_progress_bar()
    if downloads_shown:
        enable_progress_bars()
    if adapter and adapter.has_tokenizer:
        name, revision = str(adapter.folder), None
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    except Exception as error:
        raise cannot_load(name, error) from None
    # Where the files are missing, Transformers 5 makes an empty tokenizer in silence.
    if not tokenizer.encode("a", add_special_tokens=False):
        raise ModelError(f"Cannot load {name}: it has no tokenizer. Save the tokenizer into the same folder.")
    return tokenizer


def cannot_load(name: str, error: Exception) -> ModelError:
    return ModelError(f"Cannot load {name}: {first_line(error)}. Check the model's name and its files.")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise ModelError(f"{path} is not JSON: {error}. Save the model again.") from None
    if not isinstance(content, dict):
        raise ModelError(f"{path} is not a JSON object. Save the model again.")
    return content


def _locate(name: str, revision: str | None) -> tuple[Path, str | None]:
    folder = expanded(name)
    if not folder.exists():
        if name.startswith(("/", ".", "~")) or name.count("/") > 1:
            raise ModelError(f"There is no folder {name}. Give a checkpoint's folder, or a hub name as OWNER/NAME.")
        snapshot = _download_description(name, revision)
        return snapshot, snapshot.name
    if not is_checkpoint(folder):
        inner = sorted(path.parent for path in folder.glob(f"*/*{_CONFIG}"))
        advice = f"Did you mean {inner[-1]}?" if inner else "Give the folder that `save_pretrained` wrote."
        raise ModelError(f"{name} holds neither {_CONFIG} nor {_ADAPTER_CONFIG}. {advice}")
    return folder.resolve(), None


def _download_description(name: str, revision: str | None) -> Path:
    """The small files of a hub model, and an adapter's weights. The folder is named after the commit."""
    try:
        folder = _download(name, revision, (_CONFIG, _ADAPTER_CONFIG, "raquel2-training.json"))
        if (folder / _ADAPTER_CONFIG).is_file():
            _download(name, folder.name, _ADAPTER_FILES)
        elif not (folder / _CONFIG).is_file():
            raise FileNotFoundError(f"it has no {_CONFIG}")
    except Exception as error:
        raise ModelError(
            f"{name} is no folder here, and the hub does not give it: {first_line(error)}. "
            "Check the name and the revision; a private or gated model needs `hf auth login`."
        ) from None
    return folder


def _download(name: str, revision: str | None, files: Sequence[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    with disable_progress_bars():
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(files)))


def _base(name: str, folder: Path) -> Weights:
    config = read_json(folder / _ADAPTER_CONFIG)
    base = config.get("base_model_name_or_path")
    advice = f"Set `base_model_name_or_path` in {folder / _ADAPTER_CONFIG}."
    if config.get("peft_type", "LORA") != "LORA":
        raise ModelError(f"{name} is a {config['peft_type']} adapter, and only LoRA is run. Merge it into its base.")
    if not base or not isinstance(base, str):
        raise ModelError(f"The adapter {name} does not name its base model. {advice}")
    try:
        if (_locate(base, config.get("revision"))[0] / _ADAPTER_CONFIG).is_file():
            raise ModelError(f"{base} is an adapter too.")
        return find_weights(base, config.get("revision"))
    except ModelError as error:
        raise ModelError(f"The base model of the adapter {name} cannot be used. {error} {advice}") from None


def _stamps(folder: Path) -> tuple[tuple[str, int, int], ...]:
    files = (path for path in folder.iterdir() if path.name.endswith(_LOADED) and not path.name.endswith(_NOT_LOADED))
    return tuple((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(files) if path.is_file())
