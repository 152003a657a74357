"""vLLM's offline engine. It lives in a child process, since only the end of its process frees the GPU."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.request import Completion, ModelError, Request, let_ctrl_c_end_waits
from raquel2_assets.llm.weights import Adapter, find_weights
from raquel2_assets.progress import track

_WORKER = "raquel2_assets.llm.backends.vllm_worker"
_EXIT_SECONDS = 20
_ERROR_LINE = re.compile(r"\b\w*(?:Error|Exception): .+")


class VllmEngine:
    def __init__(self, settings: ModelSettings, adapter: Adapter | None = None) -> None:
        let_ctrl_c_end_waits()
        self._name, hybrid = settings.name, False
        # vLLM has the better message for a model that cannot be fetched, but would hide the download in its log.
        with suppress(Exception):
            weights = find_weights(settings.name, settings.revision)
            hybrid = weights.has_linear_attention
            weights.download()
        try:
            self._launch(settings, adapter, hybrid)
        except ModelError as error:
            # Whether a finer prefix cache suits a model's layers and the GPU shows only as the engine starts.
            if "prefix_match_unit" not in str(error):
                raise
            self._launch(settings, adapter, hybrid=False)

    def _launch(self, settings: ModelSettings, adapter: Adapter | None, hybrid: bool) -> None:
        self._keep_log = False
        self._connection, theirs = Pipe()
        # Not multiprocessing: a fork inherits CUDA's state, and a daemonic worker may have no children.
        with theirs, tempfile.NamedTemporaryFile(prefix="raquel2-vllm-", suffix=".log", delete=False) as log:
            self._log = Path(log.name)
            self._process = subprocess.Popen(
                [sys.executable, "-m", _WORKER, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env={"VLLM_WORKER_MULTIPROC_METHOD": "spawn", **os.environ},
                process_group=0,
            )
        try:
            for _ in track([settings], f"Loading {settings.name} in vLLM (log: {self._log})", 1):
                self._send((settings, adapter, hybrid))
                self._receive()
        except BaseException:
            self.close()
            raise

    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        self._send(list(requests))
        left = len(requests)
        while left:
            arrived = self._receive()
            # What has piled up is stored in one write. If the engine died behind it, the next read says so.
            with suppress(EOFError, OSError):
                while len(arrived) < left and self._connection.poll():
                    arrived |= self._connection.recv()
            left -= len(arrived)
            yield arrived

    def close(self) -> None:
        self._connection.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.terminate()
            self._process.wait(_EXIT_SECONDS)
        # The group holds the engine's own workers, one for each GPU.
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        if not self._keep_log:
            self._log.unlink(missing_ok=True)

    def _send(self, message: object) -> None:
        try:
            self._connection.send(message)
        except OSError:
            raise self._stopped() from None

    def _receive(self) -> dict[int, Completion]:
        try:
            return dict(self._connection.recv())
        except (EOFError, OSError):
            raise self._stopped() from None

    def _stopped(self) -> ModelError:
        self._keep_log = True
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        # The last error only says that a worker died; that worker's own comes before it.
        errors = _ERROR_LINE.findall(self._log.read_text(encoding="utf-8", errors="replace"))
        causes = [error for error in errors if not re.search("root cause|EngineDead", error)]
        cause = causes[-1][:400].rstrip(".") if causes else "it left no message, as happens when memory runs out"
        return ModelError(
            f"vLLM stopped while running {self._name}: {cause}. Its log is {self._log}. "
            "Check the model's name and the [model] settings; the replies so far stay in the cache."
        )
