"""The hub's side of publishing: what a repository holds, and the one commit and tag that bring it up to date."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile, errors, get_session, get_token
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from raquel2_assets.errors import UserError
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.card import CARD
from raquel2_assets.release.layout import database_path
from raquel2_assets.release.manifest import MANIFEST, read_manifest
from raquel2_assets.release.paths import MOST_TEXT_BYTES
from raquel2_assets.sources.hub_errors import dataset_state, hub_problem, one_line

SILENCE_SECONDS = 120.0
"""The timeout of a request. The library's own client has none."""

_OUR_FOLDERS = ("data/", "databases/")
_PRECONDITION_FAILED = 412

Files = dict[str, Path]
"""By their paths in the repository."""
Tree = dict[str, RepoFile]


@dataclass(frozen=True)
class Upload:
    commit: str
    """The one that the tag names."""
    sent: list[str]
    removed: list[str]


def check_repository_name(repository: str) -> None:
    try:
        validate_repo_id(repository)
    except errors.HFValidationError:
        repository = ""
    if "/" not in repository:
        raise UserError("Name the repository as OWNER/NAME, in letters, digits and single '-', '_' or '.'.")


class HubRepository:
    """A dataset repository, which need not exist yet."""

    def __init__(self, repository: str, public: bool) -> None:
        self._repository, self._public, self._token = repository, public, ""
        with self._explained():
            self._token = get_token() or ""
        if not self._token:
            raise UserError("Publishing needs a hub token that may write. Run `hf auth login`, or set HF_TOKEN.")
        if not (self._token.isascii() and self._token.isprintable()):
            raise UserError("The hub token has a character that no token has. Run `hf auth login`, or reset HF_TOKEN.")
        self._api = HfApi(token=self._token)

    def upload(self, files: Files, tag: str, message: str, left_out: set[str]) -> Upload:
        """Commits and tags the files, or finishes an interrupted attempt. A tag is never moved."""
        with self._explained(), _with_timeouts():
            head = self._head()
            tagged = self._tagged(tag, files)
            tree = self._tree(head)
            earlier = self._published_paths(head, tree)
            sent = [path for path, file in files.items() if not _holds(tree, path, file)]
            if foreign := [path for path in sent if path in tree and path not in earlier]:
                raise UserError(
                    f"{self._repository} has a {foreign[0]} that raquel2 did not publish, so nothing was sent. "
                    "Remove it on the hub, or name a new repository."
                )
            removed = sorted(earlier.intersection(tree) - set(files))
            if lost := sorted(name for name in left_out if database_path(name, "aligned") in removed):
                raise UserError(
                    f"{self._repository} holds '{lost[0]}', which this would take out of it, so nothing was sent. "
                    f"Add --benchmark {lost[0]}, or name another repository."
                )
            if sent or removed:
                head = self._commit(head, {path: files[path] for path in sent}, removed, message)
            if tagged is None:
                self._api.create_tag(self._repository, tag=tag, revision=head, repo_type="dataset")
        return Upload(tagged or head, sent, removed)

    def _head(self) -> str:
        try:
            state = dataset_state(self._api, self._repository)
        except errors.RepositoryNotFoundError:
            # `private` is ignored if someone made it meanwhile, so it is read back.
            self._api.create_repo(self._repository, private=not self._public, repo_type="dataset", exist_ok=True)
            state = dataset_state(self._api, self._repository)
        if not state.private and not self._public:
            raise UserError(
                f"{self._repository} is public, so nothing was sent. Pass --public if anyone may read the facts that "
                "are to be forgotten, or name a private or a new repository."
            )
        if state.private and self._public:
            raise UserError(
                f"{self._repository} is private, so nothing was sent. Making it public would show all its earlier "
                "commits too: do that in its settings on the hub, or leave out --public."
            )
        return str(state.sha)

    def _tagged(self, tag: str, files: Files) -> str | None:
        """The commit that has the tag, which must hold this release."""
        refs = self._api.list_repo_refs(self._repository, repo_type="dataset")
        if tag in (branch.name for branch in refs.branches):
            raise UserError(f"{self._repository} has a branch '{tag}', so nothing was sent. Pass another --tag.")
        if tag not in (ref.name for ref in refs.tags):
            return None
        commit = str(dataset_state(self._api, self._repository, tag).sha)
        tree = self._tree(commit)
        # A rebuild may give a database other bytes for the same rows, and the manifest has the hash of those.
        if not all(
            _holds(tree, path, file) or (path.endswith(".duckdb") and path in tree) for path, file in files.items()
        ):
            raise UserError(
                f"The tag '{tag}' of {self._repository} names other files, and a tag is never moved, so nothing was "
                "sent. Pass a new --tag."
            )
        return commit

    def _tree(self, commit: str) -> Tree:
        entries = self._api.list_repo_tree(self._repository, recursive=True, revision=commit, repo_type="dataset")
        return {entry.path: entry for entry in entries if isinstance(entry, RepoFile)}

    def _published_paths(self, commit: str, tree: Tree) -> set[str]:
        """Those that an earlier publication put there, by its manifest."""
        if MANIFEST not in tree or tree[MANIFEST].size > MOST_TEXT_BYTES:
            return set()
        with tempfile.TemporaryDirectory() as folder:
            self._api.hf_hub_download(
                self._repository, MANIFEST, revision=commit, repo_type="dataset", local_dir=folder
            )
            try:
                entries = read_manifest(Path(folder)).benchmarks.values()
            except UserError:
                return set()
        return {CARD, MANIFEST, *(path for entry in entries for path in entry.paths if path.startswith(_OUR_FOLDERS))}

    def _commit(self, parent: str, files: Files, removed: list[str], message: str) -> str:
        added = [CommitOperationAdd(path, file.absolute()) for path, file in files.items()]
        commit = self._api.create_commit(
            self._repository,
            [*added, *map(CommitOperationDelete, removed)],
            commit_message=message,
            repo_type="dataset",
            parent_commit=parent,
        ).oid
        # The library leaves out, without a word, any file that the repository's .gitignore matches.
        tree = self._tree(commit)
        if missing := [path for path, file in files.items() if not _holds(tree, path, file)]:
            raise UserError(
                f"{self._repository} did not take {missing[0]}, so no tag was made. Check that its .gitignore does "
                "not match the file, and publish again."
            )
        return str(commit)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except Exception as error:  # Xet raises plain RuntimeError and OSError
            if isinstance(error, errors.HfHubHTTPError) and error.response.status_code == _PRECONDITION_FAILED:
                problem = "Someone else committed to it meanwhile. Look at their commit, and publish again."
            elif isinstance(error, json.JSONDecodeError):  # the card's check reads the body before the status
                problem = "The hub's answer is not JSON. Try again in a few minutes."
            else:
                problem = hub_problem(error) or f"{one_line(error)}. Fix that, and publish again."
            # A proxy may quote the request in its refusal.
            problem = problem.replace(self._token, "***") if self._token else problem
            raise UserError(f"Cannot publish to {self._repository}. {problem}") from None


@contextmanager
def _with_timeouts() -> Iterator[None]:
    """Sets timeouts in a request hook, since some calls pass `timeout=None`, which overrides the session's."""

    def limit(request: Any) -> None:
        limits = request.extensions["timeout"]
        request.extensions["timeout"] = {stage: seconds or SILENCE_SECONDS for stage, seconds in limits.items()}

    hooks = get_session().event_hooks["request"]
    hooks.append(limit)
    try:
        yield
    finally:
        hooks.remove(limit)


def _holds(tree: Tree, path: str, file: Path) -> bool:
    """The hub gives a large file's SHA-256, and a small one's git id."""
    remote = tree.get(path)
    if remote is None or remote.size != file.stat().st_size:
        return False
    if remote.lfs:
        return bool(remote.lfs.sha256 == file_sha256(file))
    algorithm = "sha256" if len(remote.blob_id) == 64 else "sha1"
    blob = b"blob %d\0" % remote.size + file.read_bytes()
    return remote.blob_id == hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest()
