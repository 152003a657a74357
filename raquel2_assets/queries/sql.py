"""One SQL text with `$parameters`, run either alone or for a whole table of parameters at once."""

import re
from collections.abc import Sequence
from functools import cache

_PARAMETER = re.compile(r"\$(\w+)")


@cache
def parameters_of(sql: str) -> tuple[str, ...]:
    return tuple(sorted(set(_PARAMETER.findall(sql))))


def standalone(sql: str, arguments: Sequence[str]) -> str:
    """The query with its arguments written in, in the order of `parameters_of`."""
    return _format_string(sql).format(*map(_literal, arguments))


def correlated(sql: str, table: str) -> str:
    """The query as a lateral subquery, which takes each argument from the column of its name in `table`."""
    return _PARAMETER.sub(rf"{table}.\1", sql)


@cache
def _format_string(sql: str) -> str:
    escaped = sql.replace("{", "{{").replace("}", "}}")
    return _PARAMETER.sub(lambda name: f"{{{parameters_of(sql).index(name[1])}}}", escaped)


def _literal(text: str) -> str:
    literal = "'" + text.replace("'", "''") + "'"
    # The parser stops reading at a NUL.
    return "(" + literal.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else literal
