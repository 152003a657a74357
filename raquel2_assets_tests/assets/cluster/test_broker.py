import socket

import pytest

from raquel2_assets import extras
from raquel2_assets.errors import UserError
from raquel2_assets_tests.assets.cluster.machines import SECRET
from raquel2_assets_tests.commands import raquel2

pytestmark = pytest.mark.skipif(not extras.is_installed("celery"), reason="needs the 'celery' extra")


@pytest.fixture
def closed_port():
    """Ours while the test lasts, with nothing listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        (" ", "Set RAQUEL2_BROKER"),
        ("{secret}@127.0.0.1:{port}", "must be an address such as"),
        ("amqp://me:{secret}@127.0.0.1:{port}", "must be an address such as"),
        ("redis://me:{secret}/x@127.0.0.1:{port}/0", "Percent-encode"),
        ("redis://127.0.0.1:{port}?{secret}@127.0.0.1:{port}/0", "Percent-encode"),
        ("redis://127.0.0.1:{port}#{secret}@127.0.0.1:{port}/0", "Percent-encode"),
        ("redis://127.0.0.1:{port}/0?{secret}=1", "an option after '?'"),
        ("redis://:{secret}@127.0.0.1:{port}/0", "Cannot use Redis at 127.0.0.1:"),
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(address, message, closed_port, monkeypatch):
    monkeypatch.setenv("RAQUEL2_BROKER", address.format(secret=SECRET, port=closed_port))
    run = raquel2("worker")
    assert run.status == 2 and message in run.err and SECRET not in run.err


def test_a_wrong_password_stops_a_build_at_once(cluster, monkeypatch, tmp_path):
    monkeypatch.setenv("RAQUEL2_BROKER", f"redis://:wrong@127.0.0.1:{cluster.port}")
    run = raquel2("build", "--data", tmp_path)
    assert run == (2, "", f"Error: Redis at 127.0.0.1:{cluster.port} refused the password. Check RAQUEL2_BROKER.\n")


def test_celerys_own_variable_cannot_send_steps_elsewhere(closed_port, monkeypatch):
    for name in ("RAQUEL2_BROKER", "CELERY_BROKER_URL"):
        monkeypatch.setenv(name, f"redis://127.0.0.1:{closed_port}")
    assert "Unset CELERY_BROKER_URL" in raquel2("worker").err


def test_a_worker_refuses_storage_that_it_does_not_share(tmp_path):
    import dagster as dg

    from raquel2_assets.assets.cluster.origin import Origin

    with dg.DagsterInstance.local_temp(str(tmp_path), {"telemetry": {"enabled": False}}) as instance:
        origin = Origin.here(tmp_path / "data", instance)
    assert origin.history_machine
    origin.require_match("w", origin.versions)
    origin.model_copy(update={"history_machine": None}).require_match("w", origin.versions)
    with pytest.raises(UserError, match=r"another machine.*PostgreSQL"):
        origin.model_copy(update={"history_machine": "another"}).require_match("w", origin.versions)
    with pytest.raises(UserError, match="does not see"):
        origin.model_copy(update={"data": tmp_path}).require_match("w", origin.versions)
