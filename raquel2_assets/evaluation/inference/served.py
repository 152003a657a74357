"""A model behind servers.

No server says which weights it holds, and checkpoints are often served in turn under one name. So a finished run's
replies are never used again, unless the user names the weights with a `revision`. An unfinished run resumes only if
the server still answers a few probes as it did when that run began.
"""

import datetime
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.inference.model_under_test import ModelUnderTest
from raquel2_assets.evaluation.inference.prompts import choose_format
from raquel2_assets.evaluation.inference.questions import EvalQuestion
from raquel2_assets.files import write_text
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.backends.server import Server, ServerDownError
from raquel2_assets.llm.backends.servers import Servers
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Completion, ModelError, Request
from raquel2_assets.locations import expanded
from raquel2_assets.progress import announce

PROBES = 8
_PROBE_TOKENS = 32
_LOGPROB_TOLERANCE = 0.02
_FINGERPRINT_FILE = "fingerprint-v1.json"


class _Fingerprint(BaseModel):
    """What a server said to the probes; None where a request failed."""

    replies: list[str | None]
    logprobs: list[float | None] = []

    def equals(self, other: "_Fingerprint") -> bool:
        alike = self._alike(other)
        numbers = [
            (a, b) for a, b in zip(self.logprobs, other.logprobs, strict=False) if a is not None and b is not None
        ]
        return all(alike) and self.resembles(other) and all(abs(a - b) <= _LOGPROB_TOLERANCE for a, b in numbers)

    def resembles(self, other: "_Fingerprint") -> bool:
        """The same weights on other hardware, or under load, give some other replies."""
        return 2 * sum(self._alike(other)) >= len(self.replies)

    def _alike(self, other: "_Fingerprint") -> list[bool]:
        return [a == b for a, b in zip(self.replies, other.replies, strict=False) if None not in (a, b)]


def served_model(
    settings: ModelSettings,
    given: PromptFormat,
    questions: Sequence[EvalQuestion],
    rank: bool,
    cache_dir: Path,
    out: Path,
) -> ModelUnderTest:
    # vLLM serves a checkpoint under its folder's path.
    form, notes = choose_format(given, [expanded(settings.name)], has_template=True)
    # Unlearning changes the answers to affected questions first.
    probed = sorted(questions, key=lambda q: (not q.affected, not q.candidates, bool(q.variant)))[:PROBES]
    probes = [Request.to_write(form, question.text, _PROBE_TOKENS) for question in probed]
    servers = Servers(settings)
    try:
        announce(f"Probing {settings.name}")
        server, fingerprint = _probe_all(servers, probes, notes)
        prompt = _example_prompt(server, Request.to_write(form, questions[0].text, 1), form, notes)
        scored = [
            Request.to_score(form, q.text, q.candidates[0]) for q in (*probed, *questions) if rank and q.candidates
        ]
        fingerprint.logprobs = _logprobs(server, scored[:PROBES], notes)
    except BaseException:
        servers.close()
        raise
    servers.vet = lambda returned: _probe(returned.ask_once, probes)[0].resembles(fingerprint)
    scope = content_id(settings.name, form, [probe.question for probe in probes], settings.revision or out.resolve())
    folder, first = _reply_folder(cache_dir / "servers", scope, fingerprint, bool(settings.revision), notes)
    description = {
        **settings.model_dump(include={"name", "revision"}),
        "backend": "server",
        "fingerprint": content_id(*first.replies),
        "servers": len(settings.endpoints),
        "batch_size": settings.in_flight("server"),
    }
    return ModelUnderTest(
        LanguageModel(settings, folder, start=lambda _: servers),
        form,
        content_id(settings.name, settings.revision, *first.replies),
        description,
        prompt,
        bool(fingerprint.logprobs),
        notes,
        finish=lambda: None if settings.revision else shutil.rmtree(folder, ignore_errors=True),
    )


def _probe(ask: Callable[[Request], Completion], probes: list[Request]) -> tuple[_Fingerprint, str]:
    """One at a time, since a reply can depend on its batch. The text is the first one's, for an error message."""
    found = [ask(probe) for probe in probes]
    replies = [None if completion.failed else ascii(completion.text) for completion in found]
    return _Fingerprint(replies=replies), found[0].text


def _probe_all(servers: Servers, probes: list[Request], notes: list[str]) -> tuple[Server, _Fingerprint]:
    found: dict[Server, _Fingerprint] = {}
    for server in servers.members:
        try:
            found[server], said = _probe(server.ask, probes)
        except ServerDownError as error:
            server.down = str(error)
            continue
        if all(reply is None for reply in found[server].replies):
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
    return first, found[first]


def _example_prompt(server: Server, request: Request, form: PromptFormat, notes: list[str]) -> str | None:
    if form.style == "plain":
        return form.text(request.question)
    prompt = server.rendered(request)
    if form.chat_template and prompt is None:
        raise UserError(
            "The server does not show that it uses the chat template. "
            "Start vLLM with --trust-request-chat-template, or give the template to the server itself."
        )
    if prompt is not None and request.question.strip() not in prompt:
        raise UserError("The server's prompt leaves the question out. Fix the chat template.")
    if form.date:
        day_before = form.model_copy(update={"date": form.date - datetime.timedelta(1)})
        if server.rendered(request._replace(prompt_format=day_before)) == prompt:
            notes.append("The server does not show that it uses the date. A template's clock is the server's own.")
    return prompt


def _logprobs(server: Server, requests: list[Request], notes: list[str]) -> list[float | None]:
    """None at all if the server gives none."""
    found = [server.ask_once(request) for request in requests[:2]]
    if found and all(completion.failed for completion in found):
        notes.append(f"True values were not ranked against false ones. {found[0].text}.")
        return []
    return [completion.mean_logprob for completion in (*found, *map(server.ask_once, requests[2:]))]


def _reply_folder(
    parent: Path, scope: str, fingerprint: _Fingerprint, named: bool, notes: list[str]
) -> tuple[Path, _Fingerprint]:
    """Where these weights' replies are kept, and the fingerprint that they were first seen with."""
    earlier = sorted(parent.glob(f"{scope}-*/{_FINGERPRINT_FILE}"))
    for path in earlier:
        try:
            first = _Fingerprint.model_validate_json(path.read_bytes())
        except ValidationError:
            continue
        if first.resembles(fingerprint) if named else first.equals(fingerprint):
            return path.parent, first
    if earlier:
        notes.append("The server answers unlike before, so no earlier reply was used.")
    folder = parent / f"{scope}-{content_id(fingerprint)}"
    write_text(fingerprint.model_dump_json(), folder / _FINGERPRINT_FILE)
    return folder, fingerprint
