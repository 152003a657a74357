"""Any number of servers that hold the same model. They share one queue, so the others take over from a lost one."""

import queue
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.backends.server import Server, ServerDownError
from raquel2_assets.llm.request import Completion, ModelError, Request

RECALL_SECONDS = 15.0
"""Between two tries of a server that is down."""
# The client opens no more connections to one server.
_MOST_LANES = 1000


class Servers:
    def __init__(self, settings: ModelSettings) -> None:
        self.members = [Server(url, settings) for url in settings.endpoints]
        self.vet: Callable[[Server], bool] = lambda _: True
        """Whether a server that answers again may take work again."""
        self._lanes = min(settings.in_flight("server"), _MOST_LANES)

    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        if all(server.down for server in self.members):
            raise self.all_down()
        job, lanes = _Job(self, requests), min(self._lanes, len(requests))
        for server in self.members:
            _in_background(job.keep_busy, server, lanes)
        try:
            left = len(requests)
            while left:
                arrived = [job.finished.get(), *(job.finished.get() for _ in range(job.finished.qsize()))]
                yield {position: found for position, found in arrived if isinstance(found, Completion)}
                if error := next((found for _, found in arrived if isinstance(found, Exception)), None):
                    raise error
                left -= len(arrived)
        finally:
            job.ended.set()
            job.waiting.put(None)

    def close(self) -> None:
        for server in self.members:
            server.close()

    def all_down(self) -> ModelError:
        faults = "; ".join(f"{server.url} {server.down}" for server in self.members)
        return ModelError(
            f"No server is answering: {faults}. Check the server and run again; the replies so far stay in the cache."
        )


class _Job:
    """One list of requests on its way through the servers."""

    def __init__(self, servers: Servers, requests: Sequence[Request]) -> None:
        self._servers, self._requests = servers, requests
        self.waiting: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self.finished: queue.SimpleQueue[tuple[int, Completion | Exception]] = queue.SimpleQueue()
        self.ended = threading.Event()
        for position in range(len(requests)):
            self.waiting.put(position)

    def keep_busy(self, server: Server, count: int) -> None:
        """Keep `count` requests in flight on a server whenever it is up."""
        lanes: list[threading.Thread] = []
        while not self.ended.is_set():
            # The client may be closed under a probe.
            with suppress(RuntimeError):
                if server.down and server.is_healthy(self._requests[0]) and self._servers.vet(server):
                    server.down = None
            if not server.down:
                lanes = [lane for lane in lanes if lane.is_alive()]
                lanes += [_in_background(self._work, server) for _ in range(count - len(lanes))]
            self.ended.wait(RECALL_SECONDS)

    def _work(self, server: Server) -> None:
        while (position := self.waiting.get()) is not None and not self.ended.is_set():
            try:
                self.finished.put((position, server.ask(self._requests[position])))
            except ServerDownError as error:
                server.down = server.down or str(error) or None
                self.waiting.put(position)
                if all(other.down for other in self._servers.members):
                    self.ended.set()
                    self.finished.put((position, self._servers.all_down()))
                return
            except Exception as error:
                self.ended.set()
                self.finished.put((position, error))
                return
        # Passed on, so that every lane ends.
        self.waiting.put(None)


def _in_background(task: Callable[..., None], *arguments: object) -> threading.Thread:
    # A daemon, so that an interrupted run does not wait for a slow reply.
    thread = threading.Thread(target=task, args=arguments, daemon=True)
    thread.start()
    return thread
