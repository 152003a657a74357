"""How an asset tells the UI of its progress, and of a mistake in its input."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import dagster as dg

from raquel2_assets import progress
from raquel2_assets.errors import UserError, os_problem

USER_ERROR = "what to do"
"""The metadata label under which a failed step carries a message for the user."""

_SECONDS_BETWEEN_LOGS = 15


@contextmanager
def reporting(context: dg.AssetExecutionContext | dg.OpExecutionContext) -> Iterator[None]:
    last = time.monotonic()

    def log(label: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LOGS:
            context.log.info(f"{label}: {done:,} of {total:,}")
            last = time.monotonic()

    try:
        with nullcontext() if progress.is_heard() else progress.listening(log):
            yield
    except (UserError, OSError) as error:
        message = os_problem(error) if isinstance(error, OSError) else str(error)
        raise dg.Failure(message, metadata={USER_ERROR: message}, allow_retries=False) from None
