"""Any number of servers that hold the same model. They share one queue, so the others take over from a lost one."""

import asyncio
import queue
import threading
from collections.abc import Awaitable, Callable, Coroutine, Generator, Sequence
from typing import Any, TypeVar

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.backends.server import Server, ServerDownError
from raquel2_assets.llm.request import Completion, ModelError, Request, let_ctrl_c_end_waits

T = TypeVar("T")
RECHECK_SECONDS = 15.0
"""Between two tries of a server that is down."""
# The client opens no more connections to one server.
_MOST_IN_FLIGHT = 1000


class Servers:
    """Requests run on an event loop in a thread of its own, so Ctrl-C can cancel them, also in a notebook."""

    def __init__(self, settings: ModelSettings) -> None:
        let_ctrl_c_end_waits()
        self.members = [Server(url, settings) for url in settings.endpoints]
        self.has_same_weights: Callable[[Server], Awaitable[bool]] | None = None
        """Asked before a server that was down takes work again."""
        self._in_flight = min(settings.in_flight("server"), _MOST_IN_FLIGHT)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def complete(self, requests: Sequence[Request]) -> Generator[dict[int, Completion], None, None]:
        if all(server.down for server in self.members):
            raise self.all_down()
        finished: queue.SimpleQueue[tuple[int, Completion] | None] = queue.SimpleQueue()
        job = asyncio.run_coroutine_threadsafe(self._dispatch(requests, finished.put), self._loop)
        job.add_done_callback(lambda _: finished.put(None))
        try:
            left = len(requests)
            while left > 0:
                arrived = [finished.get(), *(finished.get() for _ in range(finished.qsize()))]
                yield dict(filter(None, arrived))
                if None in arrived:
                    job.result()
                left -= len(arrived)
        finally:
            job.cancel()

    def close(self) -> None:
        if not self._loop.is_closed():
            self.run(self._shut_down())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def all_down(self) -> ModelError:
        faults = "; ".join(f"{server.url} {server.down}" for server in self.members)
        return ModelError(
            f"No server is answering: {faults}. Check the server and run again; the replies so far stay in the cache."
        )

    async def _dispatch(self, requests: Sequence[Request], deliver: Callable[[tuple[int, Completion]], None]) -> None:
        """Runs until it is cancelled, or fails."""
        waiting: asyncio.Queue[int] = asyncio.Queue()
        for position in range(len(requests)):
            waiting.put_nowait(position)

        async def work(server: Server) -> None:
            while True:
                position = await waiting.get()
                try:
                    deliver((position, await server.ask(requests[position])))
                except (ServerDownError, asyncio.CancelledError):
                    waiting.put_nowait(position)
                    raise

        async def keep_busy(server: Server) -> None:
            while True:
                while server.down:
                    await asyncio.sleep(RECHECK_SECONDS)
                    same = self.has_same_weights
                    if await server.is_healthy(requests[0]) and (same is None or await same(server)):
                        server.down = None
                try:
                    await _until_one_fails([work(server) for _ in range(min(self._in_flight, len(requests)))])
                except ServerDownError as error:
                    server.down = str(error)
                if all(member.down for member in self.members):
                    raise self.all_down()

        await _until_one_fails([keep_busy(server) for server in self.members])

    async def _shut_down(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for server in self.members:
            await server.close()


async def _until_one_fails(jobs: list[Coroutine[Any, Any, None]]) -> None:
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
