"""What went wrong between us and the Hugging Face hub, in a user's words. Reading and publishing share it."""

import errno
import re
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote

from raquel2_assets.errors import user_message

if TYPE_CHECKING:
    from huggingface_hub import DatasetInfo, HfApi

TIMEOUT_SECONDS = 10.0
RETRIES = 3

_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)
_MESSAGE_CHARACTERS = 400


def dataset_state(api: "HfApi", repository: str, revision: str | None = None) -> "DatasetInfo":
    """Its commit and visibility. `dataset_info` would give up at a rate limit, which `http_backoff` waits out."""
    from huggingface_hub import DatasetInfo, utils

    utils.validate_repo_id(repository)  # type: ignore[attr-defined]
    url = f"{api.endpoint}/api/datasets/{repository}" + (f"/revision/{quote(revision, safe='')}" if revision else "")
    response = utils.http_backoff(  # type: ignore[attr-defined]
        "GET",
        url,
        params={"expand": ["sha", "private"]},
        headers=utils.build_hf_headers(token=api.token),  # type: ignore[attr-defined]
        timeout=TIMEOUT_SECONDS,
        max_retries=RETRIES,
        retry_on_exceptions=(),
    )
    utils.hf_raise_for_status(response)  # type: ignore[attr-defined]
    return DatasetInfo(**response.json())  # type: ignore[no-untyped-call]


def hub_problem(error: BaseException) -> str | None:
    """The cause and what to do, unless the error is of another kind. Both libraries wrap errors in their own."""
    from huggingface_hub import errors
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    for cause in _causes(error):
        if isinstance(cause, errors.OfflineModeIsEnabled):
            return "Offline mode is on. Unset HF_HUB_OFFLINE and HF_DATASETS_OFFLINE."
        # `datasets` looks for several files that need not be there.
        if isinstance(cause, errors.HfHubHTTPError) and not isinstance(cause, errors.EntryNotFoundError):
            return _refusal(cause.response.status_code, cause.server_message, isinstance(cause, errors.GatedRepoError))
        if isinstance(cause, httpx.TransportError):
            return f"The hub does not answer ({type(cause).__name__}). Check the connection, and HF_ENDPOINT if set."
        if isinstance(cause, OSError) and cause.errno in _DISK_ERRORS:
            return user_message(cause)
        if type(cause) is RuntimeError and re.search(r"(?i)\b(xet|cas)\b|reqwest", str(cause)):
            return f"Its file storage does not answer ({one_line(cause)}). Try with HF_HUB_DISABLE_XET=1."
    return None


def one_line(text: object) -> str:
    """Cut between words, so that a secret in it stays whole, and can be masked."""
    return textwrap.shorten(str(text), _MESSAGE_CHARACTERS, break_long_words=False, break_on_hyphens=False).rstrip(".")


def _refusal(status: int, message: str | None, gated: bool) -> str:
    said = f"({status}: {one_line(message)})" if message else f"({status})"
    if gated:
        return "The dataset is gated. Accept its terms on its page, and run `hf auth login`."
    if status == 401:
        return f"The hub does not accept the token {said}. Run `hf auth login`; HF_TOKEN, if set, comes before that."
    if status == 403:
        return f"The hub refuses permission {said}. Check the owner's name, and what the token may do."
    if status in _PASSING_STATUSES:
        return f"The hub is {'limiting requests' if status == 429 else 'failing'} {said}. Try again in a few minutes."
    return f"The hub refuses the request {said}."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
