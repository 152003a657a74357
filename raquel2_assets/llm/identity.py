"""Which weights stand behind a build's model name, so that the cache never serves one model's reply for another's.

The cache lists the weights that it has seen under each name, and keeps their replies apart. Where the model is not at
hand, as with a copied cache, the weights are taken to be those that were last used from the same place.
"""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.backends import start_backend
from raquel2_assets.llm.cache import ReplyCache, Sighting
from raquel2_assets.llm.fingerprint import Fingerprint, check_on_return, probe_servers
from raquel2_assets.llm.prompt import STRING, prompt, record
from raquel2_assets.llm.request import Backend, ModelError, Request
from raquel2_assets.llm.weights import Weights, find_weights, is_on_disk

if TYPE_CHECKING:
    from raquel2_assets.llm.backends.servers import Servers

# Long, so that two models seldom reword them alike. Caches hold the replies, so these must never change.
_PROBES = (
    "Why, for all that was said against it, did the old ferry keep running long after the bridge had opened?",
    "How come nobody in the village could tell us what the bell was rung for, or who used to ring it?",
    "What is it about the salt marsh that makes so many painters come back to it year after year?",
    "Was the harbour master right to shut the gates before the storm, given how little anyone knew then?",
    "If the mill had not burned down, what might have become of the families who lived off it?",
    "Which of the things that the beekeeper tried turned out to matter most once the winter set in?",
    "To what do the islanders put down the fact that their boats look like no others along that coast?",
    "Where would someone with a bad knee and little money best start on a walk through the high valleys?",
)
_PROBE_TOKENS = 64


def probes() -> list[Request]:
    return [prompt("paraphrase", record(question=STRING), _PROBE_TOKENS, question=text) for text in _PROBES]


class Identity:
    def __init__(self, settings: ModelSettings, cache: ReplyCache, dry_run: bool) -> None:
        self._settings, self._cache, self._dry_run = settings, cache, dry_run
        self._model = content_id(sorted(settings.reply_settings.items()))
        self._place = content_id(*sorted(settings.endpoints))
        self._found: Sighting | None = None
        self._verified = False

    @property
    def current(self) -> Sighting:
        if self._found is None and not self._dry_run:
            with suppress(ModelError):
                self._found = self._look()
            self._verified = self._found is not None
        self._found = self._found or self._assumed()
        return self._found

    def start(self, settings: ModelSettings) -> Backend:
        """A back end whose weights are those of the replies used so far."""
        used = self.current
        if not settings.endpoints:
            # The back end has the better message for a model that cannot be found.
            with suppress(ModelError):
                weights = find_weights(settings.name, settings.revision)
                self._found = self._identify_files(weights)
                settings = settings.model_copy(update={"revision": weights.commit})
            self._check(used)
            return start_backend(settings)
        servers = self._servers()
        try:
            if not self._verified:
                self._found = self._identify_servers(servers, self._stamp(servers))
                self._check(used)
        except BaseException:
            servers.close()
            raise
        check_on_return(servers, probes(), Fingerprint.model_validate_json(self.current.fingerprint))
        return servers

    def _look(self) -> Sighting | None:
        """None where the model is not at hand. No weights are downloaded, and no dead server is waited for."""
        if not self._settings.endpoints:
            name, revision = self._settings.name, self._settings.revision
            return self._identify_files(find_weights(name, revision)) if is_on_disk(name, revision) else None
        with closing(self._servers()) as servers:
            stamp = self._stamp(servers)
            return None if stamp is None else self._identify_servers(servers, stamp)

    def _assumed(self) -> Sighting:
        seen = self._cache.sightings(self._model)
        fitting = (known for known in seen if known.place == self._place or not self._settings.endpoints)
        # A new server may hold any weights, so it gets no cached reply.
        return next(fitting, Sighting("unknown" if seen else "", "", "", ""))

    def _check(self, used: Sighting) -> None:
        if used.scope != self.current.scope:
            raise ModelError(
                f"{self._settings.name} now has other weights than this build began with. "
                "Run it again to have these weights write all of its replies."
            )

    def _servers(self) -> "Servers":
        from raquel2_assets.llm.backends.servers import Servers

        return Servers(self._settings)

    def _stamp(self, servers: "Servers") -> str | None:
        listings = [servers.run(server.listing()) for server in servers.members]
        return content_id(*listings) if any(listings) else None

    def _identify_servers(self, servers: "Servers", stamp: str | None) -> Sighting:
        """Servers that list the model exactly as last time are not probed again.

        vLLM and llama.cpp put the current time in a listing, so they are always probed. Ollama gives the file's time.
        """
        last = next((known for known in self._cache.sightings(self._model) if known.place == self._place), None)
        if last and last.stamp == stamp:
            found = Fingerprint.model_validate_json(last.fingerprint)
        else:
            found = probe_servers(servers, probes(), [])[1]
        return self._record(stamp or "", found)

    def _identify_files(self, weights: Weights) -> Sighting:
        """Hashing a large checkpoint takes a minute, so files of the same path, size and time are not read again."""
        stamp = content_id(weights.name, weights.commit, weights.stamps)
        same = next((known for known in self._cache.sightings(self._model) if known.stamp == stamp), None)
        found = Fingerprint.model_validate_json(same.fingerprint) if same else Fingerprint(files=weights.content)
        return self._record(stamp, found)

    def _record(self, stamp: str, found: Fingerprint) -> Sighting:
        def identify(seen: list[Sighting]) -> Sighting:
            alike = (known for known in seen if Fingerprint.model_validate_json(known.fingerprint).resembles(found))
            new = Sighting(content_id(found) if seen else "", found.model_dump_json(), "", "")
            return next(alike, new)._replace(place=self._place, stamp=stamp)

        return self._cache.add_sighting(self._model, identify)
