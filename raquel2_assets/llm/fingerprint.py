"""Telling served models apart by their replies to a few probes, since no server says which weights it holds."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel

from raquel2_assets.llm.request import Completion, ModelError, Request

if TYPE_CHECKING:
    from raquel2_assets.llm.backends.server import Server
    from raquel2_assets.llm.backends.servers import Servers

_LOGPROB_TOLERANCE = 0.02


class Fingerprint(BaseModel):
    replies: list[str | None] = []
    """None where a probe failed."""
    logprobs: list[float | None] = []
    files: str | None = None
    """A hash of what is known of the model's files: their content, or the path and size that a server lists."""

    def resembles(self, other: "Fingerprint") -> bool:
        """Half must agree: on other hardware or under load, the same weights give some other replies."""
        if self.files and other.files and self.files != other.files:
            return False
        return len(self.replies) == len(other.replies) and 2 * sum(self._alike(other)) >= len(self.replies)

    def equals(self, other: "Fingerprint") -> bool:
        pairs = [(a, b) for a, b in zip(self.logprobs, other.logprobs, strict=False) if a is not None and b is not None]
        return (
            all(self._alike(other))
            and self.resembles(other)
            and all(abs(a - b) <= _LOGPROB_TOLERANCE for a, b in pairs)
        )

    def _alike(self, other: "Fingerprint") -> list[bool]:
        return [a == b for a, b in zip(self.replies, other.replies, strict=False) if None not in (a, b)]


def probe_servers(servers: "Servers", probes: Sequence[Request], notes: list[str]) -> tuple["Server", Fingerprint]:
    """The first server that answers, and its fingerprint. The others must resemble it."""
    from raquel2_assets.llm.backends.server import ServerDownError

    found = {}
    for server in servers.members:
        try:
            found[server], said = servers.run(_probe(server.ask, probes))
        except ServerDownError as error:
            server.down = str(error)
            continue
        if not any(found[server].replies):
            advice = "Pass --style plain for a base model." if "template" in said else "Check the server's log."
            raise ModelError(f"{server.url} answers no question. {said}. {advice}")
    if not found:
        raise servers.all_down()
    first, *others = found
    if unlike := [server.url for server in others if not found[server].resembles(found[first])]:
        raise ModelError(
            f"{first.url} and {unlike[0]} answer unlike each other. Pass only servers of the same weights."
        )
    if not all(found[server].equals(found[first]) for server in others):
        notes.append("The servers differ on some probes. Check that they hold the same weights.")
    listing = servers.run(first.listing())
    return first, found[first].model_copy(update={"files": listing.files if listing else None})


def check_on_return(servers: "Servers", probes: Sequence[Request], expected: Fingerprint) -> None:
    """A server that was down takes work again only if it still has the expected weights."""

    async def has_same_weights(server: "Server") -> bool:
        return (await _probe(server.ask_quietly, probes))[0].resembles(expected)

    servers.has_same_weights = has_same_weights


async def _probe(ask: Callable[[Request], Awaitable[Completion]], probes: Sequence[Request]) -> tuple[Fingerprint, str]:
    """One at a time, since a reply can depend on its batch. The text is the first one's, for an error message."""
    found = [await ask(probe) for probe in probes]
    return Fingerprint(replies=[None if reply.failed else ascii(reply.text) for reply in found]), found[0].text
