"""The one exception that reaches a user as a message, with no traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A mistake in the user's input. The message names the file, row or key, and says what to do."""


def suggestion(given: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them where none is near."""
    names = sorted(known)
    if nearest := difflib.get_close_matches(given, names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return f"Choose from: {listed}." if names else "There is none to choose from."


def first_line(error: BaseException) -> str:
    """The start of a library's error, to quote inside a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".")


def user_message(error: UserError | OSError) -> str:
    if isinstance(error, UserError):
        return str(error)
    place = f" {error.filename}" if error.filename else " a file"
    return f"Cannot use{place}: {error.strerror or error}. Check the path, its permissions and the free space."
