"""The loopback hub, with what publishing needs: tokens, commits, tags, and large files by Git LFS and by Xet."""

import base64
import hashlib
import json
import re
import struct
from contextlib import contextmanager
from itertools import takewhile
from urllib.parse import unquote

import pyarrow as pa

from raquel2_assets_tests.sources.stand_in_hub import Handler, serving

TOKEN, READ_ONLY_TOKEN = "hf_StandInWriter", "hf_StandInReader"
_LARGE = (".parquet", ".duckdb")
_REPO = r"(?:/api)?/datasets/([^/]+/[^/]+?)"


@contextmanager
def writable_hub():
    with serving({}, _Writable) as server:
        server.private, server.tags, server.large, server.xorbs = {}, {}, {}, {}
        server.before_commit = lambda: None
        yield server


def add_commit(server, name, files):
    commits = server.repositories.setdefault(name, {})
    commit = hashlib.sha1(f"{name} {len(commits)}".encode()).hexdigest()
    commits[commit] = files
    return commit


def head_files(server, name):
    return list(server.repositories[name].values())[-1]


class _Writable(Handler):
    def commit_of(self, name, revision):
        return self.server.tags.get((name, revision)) or super().commit_of(name, revision)

    def about_repository(self, name):
        return {"private": self.server.private[name]}

    def about_file(self, path, content):
        pointer = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
        return {"oid": "f" * 40, "lfs": pointer} if path.endswith(_LARGE) else {}

    def answer(self, url, body):
        path, token = unquote(url.path), self.headers.get("Authorization", "").removeprefix("Bearer ")
        if path.startswith("/storage/"):
            return self._store(path, body)
        if token not in (TOKEN, READ_ONLY_TOKEN):
            return self._json({"error": f"No such token: {token}"}, 401)
        if path == "/api/validate-yaml":
            return self._json({})
        if found := re.fullmatch(f"{_REPO}/refs", path):
            return self._refs(found[1])
        writes = {
            "/api/repos/create": self._create,
            f"{_REPO}/preupload/main": self._preupload,
            rf"{_REPO}\.git/info/lfs/objects/batch": self._lfs_batch,
            f"{_REPO}/xet-write-token/main": self._xet_token,
            f"{_REPO}/commit/main": self._commit,
            rf"{_REPO}/tag/(\w+)": self._tag,
        }
        for route, write in writes.items():
            if found := re.fullmatch(route, path):
                return write(body, *found.groups()) if token == TOKEN else self._json({"error": "Read only"}, 403)
        return super().answer(url, body)

    def _refs(self, name):
        def listed(refs):
            return [{"name": ref, "ref": ref, "targetCommit": commit} for ref, commit in refs.items()]

        tags = {tag: commit for (owner, tag), commit in self.server.tags.items() if owner == name}
        branches = dict.fromkeys(("main", "draft"), self.commit_of(name, "main"))
        self._json({"branches": listed(branches), "tags": listed(tags), "converts": []})

    def _create(self, body):
        asked = json.loads(body)
        name = f"{asked['organization']}/{asked['name']}"
        if not (exists := name in self.server.repositories):
            self.server.private[name] = asked.get("visibility") == "private"
            add_commit(self.server, name, {".gitattributes": b"*.parquet filter=lfs"})
        self._json({"url": f"{self.server.url}/datasets/{name}"}, 409 if exists else 200)

    def _preupload(self, body, name):
        ignored = tuple(head_files(self.server, name).get(".gitignore", b"").decode().replace("*", "").split())
        paths = [file["path"] for file in json.loads(body)["files"]]
        modes = {path: "lfs" if path.endswith(_LARGE) else "regular" for path in paths}
        self._json({"files": [{"path": p, "uploadMode": modes[p], "shouldIgnore": p.endswith(ignored)} for p in paths]})

    def _lfs_batch(self, body, name):
        actions = {"upload": {"href": f"{self.server.url}/storage/lfs"}}
        self._json(
            {"transfer": "basic", "objects": [one | {"actions": actions} for one in json.loads(body)["objects"]]}
        )

    def _xet_token(self, body, name):
        access = {"casUrl": f"{self.server.url}/storage", "accessToken": "for-storage", "exp": 2**33}
        names = ("X-Xet-Cas-Url", "X-Xet-Access-Token", "X-Xet-Token-Expiration")
        self._json(access, headers=dict(zip(names, access.values(), strict=True)))

    def _store(self, path, body):
        if "/xorbs/" in path:
            self.server.xorbs[path.rpartition("/")[2]] = list(_chunks(body))
        elif path.endswith(("/lfs", "/v1/shards")):
            for content in [body] if path.endswith("/lfs") else _files_of_shard(body, self.server.xorbs):
                self.server.large[hashlib.sha256(content).hexdigest()] = content
        else:
            return self._json({}, 404)
        return self._json({"was_inserted": True, "result": 1})

    def _commit(self, body, name):
        self.server.before_commit()
        header, *changes = map(json.loads, body.splitlines())
        if header["value"].get("parentCommit") not in (None, self.commit_of(name, "main")):
            return self._json({"error": "A commit has happened since"}, 412)
        files = dict(head_files(self.server, name))
        for kind, about in ((change["key"], change["value"]) for change in changes):
            if kind == "deletedFile":
                del files[about["path"]]
            else:
                large = kind == "lfsFile"
                files[about["path"]] = self.server.large[about["oid"]] if large else base64.b64decode(about["content"])
        commit = add_commit(self.server, name, files)
        return self._json({"commitOid": commit, "commitUrl": f"{self.server.url}/datasets/{name}/commit/{commit}"})

    def _tag(self, body, name, revision):
        key = (name, json.loads(body)["tag"])
        status = 409 if key in self.server.tags else 200
        self.server.tags.setdefault(key, self.commit_of(name, revision))
        self._json({}, status)


def _chunks(xorb):
    """Each has 8 bytes of header: a version, its packed size, its compression and its size. A footer may follow."""
    at = 0
    while at < len(xorb) and xorb[at] == 0:
        packed, size = (int.from_bytes(xorb[at + start : at + start + 3], "little") for start in (1, 5))
        compression, chunk, at = xorb[at + 4], xorb[at + 8 : at + 8 + packed], at + 8 + packed
        chunk = pa.decompress(chunk, size, codec="lz4", asbytes=True) if compression else chunk
        if compression == 2:  # every fourth byte was put together
            grouped, chunk, start = chunk, bytearray(size), 0
            for group in range(4):
                end = start + len(chunk[group::4])
                chunk[group::4], start = grouped[start:end], end
        yield bytes(chunk)


def _files_of_shard(shard, xorbs):
    """In records of 48 bytes: a file's header, its ranges of chunks, and hashes that are skipped here."""
    records = (shard[at : at + 48] for at in range(48, len(shard), 48))
    for header in takewhile(lambda record: record[:32] != b"\xff" * 32, records):
        flags, count = struct.unpack_from("<II", header, 32)
        ranges = [struct.unpack("<4Q8xII", next(records)) for _ in range(count)]
        for _ in range(count * (flags >> 31) + (flags >> 30 & 1)):
            next(records)
        chunks = (xorbs["".join(f"{word:016x}" for word in xorb)][start:end] for *xorb, start, end in ranges)
        yield b"".join(chunk for part in chunks for chunk in part)
