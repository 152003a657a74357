"""A model behind servers.

Checkpoints are often served in turn under one name, and may differ on only a few questions. So a finished run's replies
are not used again, unless the user names the weights with a `revision`. An unfinished run resumes only if the server
answers a few affected questions exactly as it did when that run began.
"""

import datetime
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from pydantic import ValidationError

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.inference.model_under_test import ModelUnderTest
from raquel2_assets.evaluation.inference.prompts import FormatChoice
from raquel2_assets.evaluation.inference.questions import EvalQuestion
from raquel2_assets.files import write_text
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.backends.server import Server
from raquel2_assets.llm.backends.servers import Servers
from raquel2_assets.llm.cache import SERVER_CACHES
from raquel2_assets.llm.fingerprint import Fingerprint, check_on_return, probe_servers
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Request
from raquel2_assets.locations import expanded
from raquel2_assets.progress import announce

PROBES = 8
_PROBE_TOKENS = 32
_PROBED_AMONG = 5_000
_FINGERPRINT_FILE = "fingerprint-v1.json"


class CannotContinue(UserError):
    """Chat servers differ in what they do with a reply that has begun."""


def served_model(
    settings: ModelSettings,
    choice: FormatChoice,
    questions: Sequence[EvalQuestion],
    rank: bool,
    cache: Path,
    out: Path,
    stack: ExitStack,
) -> ModelUnderTest:
    servers = Servers(settings)
    stack.callback(servers.close)
    announce(f"Probing {settings.name}")
    any_chat = Request.to_write(PromptFormat(), "Who?", 1)
    shown = servers.run(servers.members[0].rendered(any_chat)) if choice.preset else None
    # vLLM serves a checkpoint under its folder's path.
    form, notes = choice.resolve(settings.name, [expanded(settings.name)], shown or "")
    starts = form.answer_start or any(question.start for question in questions)
    if starts and form.style == "chat" and not servers.run(_continues(servers.members[0], form)):
        if not form.answer_start or any(question.start for question in questions):
            raise CannotContinue(
                "The server does not show that it continues a started answer. Use vLLM, or --style plain."
            )
        form = form.starting(None)
        notes.append("The server cannot be given the start of a reply, so the model must begin its recall unasked.")
    # Unlearning changes the answers to affected questions first.
    probed = sorted(questions, key=lambda q: (not q.affected, not q.contrasts, bool(q.variant)))[:PROBES]
    probes = [Request.to_write(form, question.text, _PROBE_TOKENS) for question in probed]
    server, fingerprint = probe_servers(servers, probes, notes)
    check_on_return(servers, probes, fingerprint)
    prompt = servers.run(_example_prompt(server, form, questions[0].text, notes))
    scored = [own[0] for q in (*probed, *questions[:_PROBED_AMONG]) if rank for own in q.to_rank(form)[:1]]
    fingerprint.logprobs = servers.run(_logprobs(server, scored[:PROBES], notes))
    scope = content_id(settings.name, form, [probe.question for probe in probes], settings.revision or out.resolve())
    folder, first = _reply_folder(cache / SERVER_CACHES, scope, fingerprint, bool(settings.revision), notes)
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


async def _continues(server: Server, form: PromptFormat) -> bool:
    prompt = await server.rendered(Request.to_write(form.starting("It is"), "Who?", 1))
    return prompt is not None and prompt.endswith("It is")


async def _example_prompt(server: Server, form: PromptFormat, question: str, notes: list[str]) -> str | None:
    if form.style == "plain":
        return form.text(question)
    prompt = await server.rendered(Request.to_write(form, question, 1))
    if form.chat_template and prompt is None:
        raise UserError(
            "The server does not show that it uses the chat template. "
            "Start vLLM with --trust-request-chat-template, or give the template to the server itself."
        )
    if prompt is not None and question.strip() not in prompt:
        raise UserError("The server's prompt leaves the question out. Fix the chat template.")
    if form.date:
        day_before = form.model_copy(update={"date": form.date - datetime.timedelta(1)})
        if await server.rendered(Request.to_write(day_before, question, 1)) == prompt:
            notes.append("The server does not show that it uses the date. A template's clock is the server's own.")
    return prompt


async def _logprobs(server: Server, requests: list[Request], notes: list[str]) -> list[float | None]:
    """Each request's mean log-probability. Empty if the server gives none."""
    found = [await server.ask_quietly(request) for request in requests[:2]]
    if found and all(completion.failed for completion in found):
        notes.append(f"True values were not ranked against false ones. {found[0].text}.")
        return []
    found += [await server.ask_quietly(request) for request in requests[2:]]
    return [completion.mean_logprob for completion in found]


def _reply_folder(
    parent: Path, scope: str, found: Fingerprint, named: bool, notes: list[str]
) -> tuple[Path, Fingerprint]:
    """Where these weights' replies are kept, and the fingerprint that they were first seen with."""
    earlier = sorted(parent.glob(f"{scope}-*/{_FINGERPRINT_FILE}"))
    for path in earlier:
        with suppress(ValidationError):
            first = Fingerprint.model_validate_json(path.read_bytes())
            if first.resembles(found) if named else first.equals(found):
                return path.parent, first
    if earlier:
        notes.append("The server answers unlike before, so no earlier reply was used.")
    folder = parent / f"{scope}-{content_id(found)}"
    write_text(found.model_dump_json(), folder / _FINGERPRINT_FILE)
    return folder, found
