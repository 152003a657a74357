"""The Redis server between a run and its workers: its address, and the signs of life that each leaves there."""

import os
from typing import Any
from urllib.parse import urlsplit

import redis

from raquel2_assets.assets.queues import BROKER_VARIABLE, CPU_QUEUE
from raquel2_assets.errors import UserError

PATIENCE_SECONDS = 30
"""How long a run, a worker or Redis may be silent before it counts as gone."""

_EXAMPLE = "redis://:PASSWORD@HOST:6379/0"
_SOCKET_SECONDS = 10
_LONGER_THAN_ANY_STEP = 90 * 24 * 3600
# Celery prefers these to any address that it is given.
_RIVALS = ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL", "CELERY_RESULT_BACKEND")


class Broker:
    """Raises `UserError` unless the server that RAQUEL2_BROKER names answers."""

    def __init__(self) -> None:
        self._url = _checked_url()
        self.name = urlsplit(self._url).netloc.rpartition("@")[2]
        """Its address without the password. No message may hold more."""
        try:
            self._redis = redis.Redis.from_url(
                self._url, decode_responses=True, socket_timeout=_SOCKET_SECONDS, socket_connect_timeout=_SOCKET_SECONDS
            )
            self._redis.ping()
        except redis.AuthenticationError:
            raise UserError(f"Redis at {self.name} refused the password. Check {BROKER_VARIABLE}.") from None
        except (redis.RedisError, OSError) as error:
            reason = str(error).rstrip(".")
            raise UserError(f"Cannot use Redis at {self.name}: {reason}. Check it, and {BROKER_VARIABLE}.") from None
        except (TypeError, ValueError):
            raise UserError(f"{BROKER_VARIABLE} has an option after '?' that Redis's client does not take.") from None

    def celery_arguments(self) -> dict[str, Any]:
        settings = {
            # A worker that acknowledges early also reserves a second step, which an idle worker could have had.
            "task_acks_late": True,
            "worker_prefetch_multiplier": 1,
            # Celery would hand any step that takes over an hour to a second worker. Runs resend lost steps themselves.
            "broker_transport_options": {"visibility_timeout": _LONGER_THAN_ANY_STEP},
            "broker_connection_max_retries": None,
            "redis_socket_timeout": _SOCKET_SECONDS,
            "worker_enable_remote_control": False,
            "worker_redirect_stdouts": False,
            "task_default_queue": CPU_QUEUE,
        }
        return {"broker": self._url, "backend": self._url, "config_source": settings}

    def signal(self, kind: str, name: str, content: str) -> None:
        """It lapses unless it is given again in time."""
        self._redis.set(f"raquel2:{kind}:{name}", content, ex=PATIENCE_SECONDS)

    def heard(self, kind: str, name: str) -> str | None:
        content = self._redis.get(f"raquel2:{kind}:{name}")
        return None if content is None else str(content)

    def withdraw(self, kind: str, name: str) -> None:
        self._redis.delete(f"raquel2:{kind}:{name}")

    def has_waiting_steps(self, queue: str) -> bool:
        return bool(self._redis.llen(queue))


def _checked_url() -> str:
    url = os.environ.get(BROKER_VARIABLE, "").strip()
    if not url:
        raise UserError(f"Set {BROKER_VARIABLE} to the address of a Redis server, such as {_EXAMPLE}.")
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0
    except ValueError:
        well_formed = False
    # With a raw / ? or # in it, part of the password would be read as the host, and shown.
    if not well_formed or "@" in parts.query or parts.fragment or not (parts.path.strip("/") or "0").isdecimal():
        raise UserError(
            f"{BROKER_VARIABLE} must be an address such as {_EXAMPLE}, or rediss:// for TLS. "
            "Percent-encode the password's punctuation: / is %2F."
        )
    if rival := next(filter(os.environ.get, _RIVALS), None):
        raise UserError(f"Celery would use {rival} in place of {BROKER_VARIABLE}. Unset {rival}.")
    # Unless told to, Celery does not check the server's certificate.
    if parts.scheme == "rediss" and "ssl_cert_reqs=" not in parts.query:
        return f"{url}{'&' if parts.query else '?'}ssl_cert_reqs=required"
    return url
