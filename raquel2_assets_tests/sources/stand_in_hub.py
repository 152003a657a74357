"""A loopback server that answers the requests which `datasets` and `huggingface_hub` make of the hub."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

_ROUTE = re.compile(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(revision|tree|paths-info|resolve)/([^/]+)/?(.*))?")


def card(configs):
    """A README that lists the files of each config, by split."""
    listed = [
        {"config_name": name, "data_files": [{"split": split, "path": path} for split, path in splits.items()]}
        for name, splits in configs.items()
    ]
    return f"---\nconfigs: {json.dumps(listed)}\n---\n"


@contextmanager
def serving(repositories, handler=None):
    """`repositories` maps a name to its commits, the newest last, and each commit to its files.

    `server.faults` maps a part of a path to the (status, headers) with which the next requests for it fail.
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler or Handler)
    server.repositories, server.downloads, server.requests, server.faults = repositories, [], [], {}
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(f"{self.command} {url.path}")
        for part, faults in self.server.faults.items():
            if part in url.path and faults:
                status, headers = faults.pop(0)
                return self._send(status, b"{}", headers)
        return self.answer(url, body)

    do_HEAD = do_POST = do_PUT = do_GET

    def commit_of(self, name, revision):
        return list(self.server.repositories[name])[-1] if revision in (None, "main") else revision

    def about_repository(self, name):
        return {}

    def about_file(self, path, content):
        return {}

    def answer(self, url, body):
        route = _ROUTE.fullmatch(unquote(url.path))
        if not route or route[1] not in self.server.repositories:
            return self._missing("RepoNotFound")
        name, action, revision, path = route.groups()
        commits = self.server.repositories[name]
        commit = self.commit_of(name, revision)
        if commit not in commits:
            return self._missing("RevisionNotFound")
        files = {file: data.encode() if isinstance(data, str) else data for file, data in commits[commit].items()}
        if action == "resolve":
            if path not in files:
                return self._missing("EntryNotFound", commit)
            if self.command == "GET":
                self.server.downloads.append(path)
            return self._send(200, files[path], {"X-Repo-Commit": commit, "ETag": f'"{_oid(files[path])}"'})
        entries = _entries(files)
        for file, content in files.items():
            entries[file] |= self.about_file(file, content)
        if action == "tree":
            if path and path not in entries:
                return self._missing("EntryNotFound", commit)
            depth = ".+" if "recursive=true" in url.query.lower() else "[^/]+"
            below = re.compile(re.escape(f"{path}/" if path else "") + depth)
            reply = [entry for place, entry in entries.items() if below.fullmatch(place)]
        elif action == "paths-info":
            reply = [entries[place] for place in parse_qs(body.decode()).get("paths", []) if place in entries]
        else:
            reply = {"id": name, "sha": commit, "siblings": [{"rfilename": file} for file in files]}
            reply |= self.about_repository(name)
        return self._json(reply)

    def _json(self, reply, status=200, headers=None):
        self._send(status, json.dumps(reply).encode(), {"Content-Type": "application/json", **(headers or {})})

    def _missing(self, code, commit=""):
        self._send(404, b"", {"X-Error-Code": code, "X-Repo-Commit": commit})

    def _send(self, status, content, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def _oid(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _entries(files):
    folders = {str(folder) for file in files for folder in PurePosixPath(file).parents} - {"."}
    return {
        **{folder: {"type": "directory", "path": folder, "oid": "0" * 40} for folder in sorted(folders)},
        **{file: {"type": "file", "path": file, "size": len(data), "oid": _oid(data)} for file, data in files.items()},
    }
