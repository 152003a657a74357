"""A mirror that serves a model's files, but no list of them."""

from unittest.mock import Mock

import pytest
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError

from raquel2_assets.llm.request import ModelError
from raquel2_assets.llm.weights import find_weights

COMMIT = "a" * 40


def answer(status):
    return Mock(status_code=status, headers={})


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    def serve(files, listing_status):
        revisions = []

        def snapshot_download(*_, **__):
            raise LocalEntryNotFoundError("no list") from HfHubHTTPError("", response=answer(listing_status))

        def hf_hub_download(_name, file, revision, **_):
            revisions.append(revision)
            if file not in files:
                raise RemoteEntryNotFoundError("no such file", response=answer(404))
            (tmp_path / COMMIT).mkdir(exist_ok=True)
            (tmp_path / COMMIT / file).write_text("{}")
            return str(tmp_path / COMMIT / file)

        monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
        monkeypatch.setattr("huggingface_hub.hf_hub_download", hf_hub_download)
        return revisions

    return serve


def test_the_files_are_fetched_by_name_from_one_commit(mirror):
    revisions = mirror({"config.json", "raquel2-training.json"}, 404)
    weights = find_weights("owner/name", "main")
    assert weights.commit == COMMIT
    assert sorted(path.name for path in weights.folder.iterdir()) == ["config.json", "raquel2-training.json"]
    assert revisions == ["main", COMMIT, COMMIT]


@pytest.mark.parametrize(("files", "status"), [(set(), 404), ({"config.json"}, 403)])
def test_a_model_that_is_missing_or_refused_is_an_error(mirror, files, status):
    mirror(files, status)
    with pytest.raises(ModelError, match="the hub does not give it"):
        find_weights("owner/name")
