"""The reader: a small question-answering model whose spans are cached like a language model's replies."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from raquel2_assets.errors import UserError
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.llm.cache import ReplyCache
from raquel2_assets.llm.request import Completion
from raquel2_assets.llm.span_model import MODEL_FILES, Prediction, ScoredSpan, SpanModel
from raquel2_assets.locations import expanded
from raquel2_assets.progress import announce, track

DEFAULT_READER = "deepset/tinyroberta-squad2"
_DEFAULT_REVISION = "12b287c9df677e28b07f0a023850dba68c997dbf"
_FORMAT = "spans-v1"
_BATCH = 16
_ROWS_LISTED = 12
_PAIRS_PER_WRITE = 256

Pair = tuple[str, str]
"""A question and its context."""


class Reader:
    """The model is fetched and loaded only when the cache lacks a pair."""

    def __init__(self, name: str | None, cache: ReplyCache) -> None:
        self.name, self._cache = name or DEFAULT_READER, cache
        self.unavailable: str | None = None
        """Why the default model could not be had."""
        self.pairs_read = self.pairs_cached = 0

    @cached_property
    def identity(self) -> str:
        return reader_identity(self.name)

    def read(self, pairs: Sequence[Pair]) -> dict[Pair, Prediction]:
        """Where the model is unavailable, only the pairs that are cached."""
        keys = {pair: f"{_FORMAT}:{content_id(self.identity, *pair)}" for pair in pairs}
        stored = self._cache.read(keys.values()) if keys else {}
        self.pairs_cached += len(stored)
        missing = sorted((pair for pair in keys if keys[pair] not in stored), key=lambda pair: len("".join(pair)))
        if missing and self._model:
            fresh: dict[str, Completion] = {}
            batches = [missing[at : at + _BATCH] for at in range(0, len(missing), _BATCH)]
            for batch in track(batches, "Reading answers with the reader", len(batches)):
                for pair, prediction in zip(batch, self._model.predict(batch), strict=True):
                    fresh[keys[pair]] = Completion(json.dumps(prediction), "stop")
                if len(fresh) >= _PAIRS_PER_WRITE or batch is batches[-1]:
                    stored |= self._cache.add(fresh)
                    fresh = {}
            self.pairs_read += len(missing)
        return {pair: _parsed(stored[key].text) for pair, key in keys.items() if key in stored}

    def usage(self) -> dict[str, int]:
        counts = {"reader: answers read": self.pairs_read, "reader: answers from the cache": self.pairs_cached}
        return {label: count for label, count in counts.items() if count}

    def failure_note(self, unread: list[int]) -> str:
        listed = ", ".join(map(str, unread[:_ROWS_LISTED])) + ", ..." * (len(unread) > _ROWS_LISTED)
        return (
            f"The reader, {self.name}, could not be had ({self.unavailable}), so only the rules read the corpus. "
            f"Rows left unread: {len(unread):,} ({listed}). "
            "Build again once the hub can be reached, or pass --reader FOLDER."
        )

    @cached_property
    def _model(self) -> SpanModel | None:
        try:
            folder = model_folder(self.name)
            announce("Loading the reader")
            return SpanModel(folder)
        except Exception as error:  # The hub's client, its transport and the weights' parser share no base class.
            cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:160]}"
            if self.name != DEFAULT_READER:
                raise UserError(
                    f"The reader '{self.name}' cannot be used ({cause}). Name a RoBERTa question-answering model on "
                    "the hub, or a folder with its config.json, model.safetensors and tokenizer."
                ) from None
            self.unavailable = cause
            return None


def reader_identity(name: str | None) -> str:
    """A folder is known by its weights, so that it can move."""
    weights = expanded(name or DEFAULT_READER) / "model.safetensors"
    return file_sha256(weights) if weights.is_file() else name or DEFAULT_READER


def model_folder(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if expanded(name).is_dir():
        return expanded(name)
    download = partial(
        snapshot_download,
        name,
        revision=_DEFAULT_REVISION if name == DEFAULT_READER else None,
        allow_patterns=list(MODEL_FILES),
    )
    # Once it is here, the hub is not asked again, and no progress bar shows.
    with suppress(FileNotFoundError):
        if ((folder := Path(download(local_files_only=True))) / "model.safetensors").exists():
            return folder
    announce(f"Fetching the reader, {name}")
    return Path(download())


def _parsed(text: str) -> Prediction:
    spans, margin = json.loads(text)
    return Prediction([ScoredSpan(*span) for span in spans], margin)
