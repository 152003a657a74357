"""The one interface through which every stage asks a language model."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.cache import ReplyCache, cache_key
from raquel2_assets.llm.identity import Identity
from raquel2_assets.llm.old_replies import old_request, upgraded
from raquel2_assets.llm.replies import NOT_ASKED, read_reply
from raquel2_assets.llm.request import Backend, Completion, ModelError, Reply, Request
from raquel2_assets.llm.usage import Usage
from raquel2_assets.progress import track

# Failures come in bursts, so a build stops early only once this many replies are in.
REPLIES_TO_JUDGE_BY = 40
# A step with fewer requests than this never stops a build, even if all of them fail.
FEWEST_REPLIES_TO_JUDGE_BY = 8
_SAMPLE_LENGTH = 200


class LanguageModel:
    """Answers from the cache where it can. Its back end starts on the first request that the cache lacks."""

    def __init__(
        self,
        settings: ModelSettings,
        cache_dir: Path,
        dry_run: bool = False,
        start: Callable[[ModelSettings], Backend] | None = None,
        benchmark: str | None = None,
    ) -> None:
        """A caller that gives `start` vouches that `settings` identify the weights."""
        self.settings = settings
        self.dry_run = dry_run
        self._cache = ReplyCache(cache_dir, benchmark)
        self._identity = Identity(settings, self._cache, dry_run)
        self._start = start
        self._backend: Backend | None = None
        self.usage = Usage()

    @property
    def benchmark(self) -> str | None:
        """Whose replies these are, for `ReplyCache.remove_benchmark`."""
        return self._cache.benchmark

    @benchmark.setter
    def benchmark(self, name: str | None) -> None:
        self._cache.benchmark = name

    @property
    def weights_id(self) -> str:
        """Tells apart weights that share a name. It may call a server or read a checkpoint."""
        return "" if self._start else content_id(self._identity.current[:2])

    def ask(self, requests: Sequence[Request], label: str, follow_ups: int = 0, may_fail: bool = False) -> list[Reply]:
        """A reply to each request, in order. A model that fails most of them stops the build, unless they `may_fail`.

        `follow_ups` is how many more calls one reply can lead to, which a dry run reports.
        """
        keys = list(map(self._key, requests))
        distinct = dict(zip(keys, requests, strict=True))
        tally = _Tally(distinct)
        for key, completion in self._cached(distinct).items():
            tally.add(key, completion)
        self.usage.cache_hits += len(tally.replies)
        missing = {key: request for key, request in distinct.items() if key not in tally.replies}
        if self.dry_run:
            self._count_to_come(list(missing.values()), follow_ups)
        elif missing:
            self._fill(tally, missing, label, may_fail)
        self.usage.failures += tally.reasons()
        return [tally.replies.get(key, Reply(None, NOT_ASKED)) for key in keys]

    def complete(self, requests: Sequence[Request], label: str) -> list[Completion]:
        """The unchecked completion of each request, in order. One that failed is asked again next time."""
        keys = list(map(self._key, requests))
        found = self._cache.read(keys)
        self.usage.cache_hits += len(found)
        if missing := {key: request for key, request in zip(keys, requests, strict=True) if key not in found}:
            with self._arriving(missing, label, lambda completion: not completion.failed) as arrivals:
                found.update(arrivals)
        return [found[key] for key in keys]

    def take_usage(self) -> Usage:
        """The counts since they were last taken."""
        usage, self.usage = self.usage, Usage()
        return usage

    def close(self) -> None:
        backend, self._backend = self._backend, None
        if backend:
            backend.close()

    def _key(self, request: Request) -> str:
        return cache_key(self.settings, request, "" if self._start else self._identity.current.scope)

    def _cached(self, requests: dict[str, Request]) -> dict[str, Completion]:
        found = self._cache.read(requests)
        older = {
            self._key(old): (key, old)
            for key, request in requests.items()
            if key not in found and (old := old_request(request))
        }
        moved = {older[key][0]: upgraded(older[key][1], reply) for key, reply in self._cache.read(older).items()}
        if moved and not self.dry_run:
            moved = self._cache.add(moved)
            self._cache.remove(older)
        return found | moved

    def _count_to_come(self, requests: list[Request], follow_ups: int) -> None:
        self.usage.calls_to_come += len(requests)
        self.usage.estimated_prompt_tokens_to_come += sum(request.estimated_prompt_tokens for request in requests)
        self.usage.most_reply_tokens_to_come += sum(request.max_tokens for request in requests)
        self.usage.most_follow_up_calls += follow_ups * len(requests)

    def _fill(self, tally: "_Tally", missing: dict[str, Request], label: str, may_fail: bool) -> None:
        with self._arriving(missing, label, lambda completion: completion.finish != "server_error") as arrivals:
            for key, completion in arrivals:
                tally.add(key, completion)
                if not may_fail and tally.mostly_failed():
                    # The cause is often a server's setting, which no key holds. Once fixed, it must be asked again.
                    self._cache.remove(tally.failed)
                    raise ModelError(f"{label}: {self.settings.name} {tally.explanation()}")

    @contextmanager
    def _arriving(
        self, missing: dict[str, Request], label: str, lasts: Callable[[Completion], bool]
    ) -> Iterator[Iterator[tuple[str, Completion]]]:
        try:
            with closing(self._arrivals(missing, lasts)) as arrivals:
                yield track(arrivals, label, len(missing))
        except BaseException:
            # Requests still in flight would be taken for replies to the next ones.
            self.close()
            raise

    def _arrivals(
        self, missing: dict[str, Request], lasts: Callable[[Completion], bool]
    ) -> Generator[tuple[str, Completion], None, None]:
        self._backend = self._backend or (self._start or self._identity.start)(self.settings)
        keys = list(missing)
        with closing(self._backend.complete(list(missing.values()))) as batches:
            for batch in batches:
                arrived = {keys[position]: completion for position, completion in batch.items()}
                self.usage.calls += len(arrived)
                self.usage.prompt_tokens += sum(completion.prompt_tokens for completion in arrived.values())
                self.usage.reply_tokens += sum(completion.reply_tokens for completion in arrived.values())
                lasting = {key: found for key, found in arrived.items() if lasts(found)}
                yield from (arrived | self._cache.add(lasting)).items()


class _Tally:
    """The replies to one set of requests so far."""

    def __init__(self, requests: dict[str, Request]) -> None:
        self._requests = requests
        self.replies: dict[str, Reply] = {}
        self.failed: dict[str, Completion] = {}
        self._unrun = 0

    def add(self, key: str, completion: Completion) -> None:
        self.replies[key] = read_reply(self._requests[key], completion)
        if self.replies[key].failure:
            self.failed[key] = completion
            self._unrun += completion.finish == "too_long"

    def reasons(self) -> Counter[str]:
        return Counter(str(self.replies[key].failure) for key in self.failed)

    def mostly_failed(self) -> bool:
        if 2 * len(self.failed) > len(self._requests) >= FEWEST_REPLIES_TO_JUDGE_BY:
            return True
        # A request that fails before it is run comes back at once, ahead of all the good ones.
        ran = len(self.replies) - self._unrun
        return ran >= REPLIES_TO_JUDGE_BY and 2 * (len(self.failed) - self._unrun) > ran

    def explanation(self) -> str:
        reason, count = self.reasons().most_common(1)[0]
        sample = next(found.text for key, found in self.failed.items() if self.replies[key].failure == reason)
        shown = f" (such as {sample[:_SAMPLE_LENGTH]!r})" if sample.strip() else ""
        return (
            f"failed {len(self.failed):,} of {len(self.replies):,} requests, "
            f"{count:,} of them because {reason}{shown}. "
            "Use an instruction-tuned model, and on a server turn thinking off and JSON schemas on. "
            "The good replies stay in the cache."
        )


@contextmanager
def open_model(
    settings: ModelSettings, cache_dir: Path, dry_run: bool = False, benchmark: str | None = None
) -> Iterator[LanguageModel]:
    """A model for one build. Whatever it started is freed on exit."""
    with closing(LanguageModel(settings, cache_dir, dry_run, benchmark=benchmark)) as model:
        yield model
