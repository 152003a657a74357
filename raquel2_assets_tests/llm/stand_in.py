"""An OpenAI-compatible server on loopback, and a model with no server, both answered by a plain function.

    with StandIn() as server:
        settings = ModelSettings(name="stand-in", endpoints=[server.url])

A responder takes the request's body. It returns text, a value to send as JSON, or a `Raw` response.
"""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.request import Completion

HANG_UP = object()
"""In place of a reply: the connection closes, as when a server is killed."""


@pytest.fixture(autouse=True)
def quick_and_keyless(monkeypatch):
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
    monkeypatch.setattr("raquel2_assets.llm.backends.server.RATE_LIMIT_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr("raquel2_assets.llm.backends.servers.RECHECK_SECONDS", 0.02)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@dataclass
class Raw:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)
    seconds_a_byte: float = 0


def completion(content, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}})


def asked(body):
    """The last message's labelled lines: {"Question": "..."}."""
    return dict(re.findall(r"^(\w+): ?(.*)$", body["messages"][-1]["content"], re.MULTILINE))


def wanted(body):
    """The first field of the reply's schema, which tells the prompts apart."""
    return next(iter(body["response_format"]["json_schema"]["schema"]["properties"]))


def obliging(body):
    """Passable replies to every prompt. From documents it asks about sentences such as "Ana Ruiz owns Salt Mill."."""
    fields, kind = asked(body), wanted(body)
    owned = re.findall(r"([A-Z]\w+ [A-Z]\w+) owns ([^.]+)\.", fields.get("Text", ""))
    if kind in ("question", "rewrites"):
        question = (fields.get("Question") or fields.get("Text") or fields.get("Original", "")).rstrip("?")
        rewrite = f"{question}, {'as it is, ' * (len(question.split()) // 5 + 1)}if you would?"
        return {kind: rewrite if kind == "question" else [rewrite]}
    if kind == "variants":
        return {kind: [f"{fields['Question'].rstrip('?')}, {tail}?" for tail in ("please", "as it happens")]}
    if kind == "questions":
        most = body["response_format"]["json_schema"]["schema"]["properties"][kind]["maxItems"]
        return {kind: [{"question": f"What does {owner} own?", "answer": thing} for owner, thing in owned[:most]]}
    if kind == "answer":
        return {kind: next((thing for owner, thing in owned if owner in fields["Question"]), "unknown")}
    return {"same": {kind: True}, "facts": {kind: []}}.get(kind, "")


def _as_text(reply):
    return reply if isinstance(reply, str) else json.dumps(reply)


class StandIn(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, respond=obliging, key=None, port=0, routes=None, listed=None):
        """`routes` has the responders of other paths than the chat's. `listed` is the model's entry in /models."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.routes = routes or {}
        self.respond, self.key = respond, key
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers, self.listed = [], [], listed

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self._send(Raw(200, {"data": [self.server.listed]}) if self.server.listed else Raw(404))

    def do_POST(self):
        self.server.headers.append(self.headers)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        given = self.headers.get("Authorization")
        if self.path in self.server.routes:
            reply = self.server.routes[self.path](body)
        elif self.path != "/v1/chat/completions":
            reply = Raw(404, {"error": {"message": "Not found"}})
        elif self.server.key and given != f"Bearer {self.server.key}":
            reply = Raw(401, {"error": {"message": f"Incorrect key: {given}"}})
        else:
            reply = self.server.respond(body)
        if reply is HANG_UP:
            return
        if not isinstance(reply, Raw):
            reply = completion(_as_text(reply))
        self._send(reply)

    def _send(self, reply):
        data = _as_text(reply.body).encode()
        # A client that timed out has gone.
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            step = 1 if reply.seconds_a_byte else len(data) + 1
            for at in range(0, len(data), step):
                self.wfile.write(data[at : at + step])
                time.sleep(reply.seconds_a_byte)

    def log_message(self, *_):
        pass


class ScriptedModel(LanguageModel):
    """The real interface and cache over a responder. `requests` holds the body of each call."""

    def __init__(self, cache_dir, respond=obliging, dry_run=False, **settings):
        self.requests = []
        backend = _Scripted(respond, self.requests)
        super().__init__(ModelSettings(**{"name": "stand-in", **settings}), cache_dir, dry_run, lambda _: backend)


@dataclass
class _Scripted:
    respond: object
    bodies: list

    def complete(self, requests):
        for position, request in enumerate(requests):
            self.bodies.append(
                {"messages": request.messages, "response_format": {"json_schema": {"schema": request.schema}}}
            )
            reply = self.respond(self.bodies[-1])
            yield {position: reply if isinstance(reply, Completion) else Completion(_as_text(reply), "stop", 7, 3)}

    def close(self):
        pass
