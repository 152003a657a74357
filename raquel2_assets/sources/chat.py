"""Conversations become questions and answers."""

import json
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources.messages import row_label
from raquel2_assets.sources.names import CONVERSATION
from raquel2_assets.sources.tables import cleaned

_ASKERS = ("user", "human")
_ANSWERERS = ("assistant", "gpt", "model", "bot", "ai")
_NEITHER = ("system", "developer", "tool", "function")


class _UnknownRole(Exception):
    pass


def exchanges(table: pl.DataFrame, column: str, where: object) -> tuple[pl.DataFrame, list[str]]:
    """One row for each user turn and its reply, with the conversation's other columns, and notes on the reading."""
    pairs: list[tuple[int, str | None, str | None]] = []
    passed_over, unspoken = 0, []
    for position, cell in enumerate(table[column].to_list()):
        try:
            turns = [_turn(message) for message in _messages(cell)]
        except _UnknownRole as role:
            raise UserError(
                f"{row_label(where, position, None)}: a message has the role {str(role)[:40]!r}. "
                "Write 'user', 'assistant' or 'system'."
            ) from None
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise UserError(
                f"{row_label(where, position, None)}: '{column}' is not a conversation. "
                'Give a list of {"role": "user" or "assistant", "content": "..."}.'
            ) from None
        spoken = [(role in _ASKERS, text) for role, text in turns if role not in _NEITHER and text]
        passed_over += len(turns) - len(spoken)
        # A system prompt may be all that names the person.
        unspoken.append(" ".join(text for role, text in turns if role in _NEITHER) or None)
        pairs.extend((position, question, answer) for question, answer in _paired(spoken))
    found = pl.DataFrame(pairs, schema={"row": pl.Int64, "question": pl.String, "answer": pl.String}, orient="row")
    note = f"{table.height:,} conversations in '{column}' give {found.height:,} QA rows, one for each user turn."
    if passed_over:
        note += f" Passed over: {passed_over:,} system, tool or empty messages."
    table = _numbered(table).drop(column).with_columns(system_messages=pl.Series(unspoken, dtype=pl.String))
    return table[found["row"]].with_columns(found.select(cleaned(pl.col(pl.String)))), [note]


def with_history(
    qa: pl.DataFrame, table: pl.DataFrame, notes: list[str], where: object
) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
    """Alpaca's `history` holds a row's earlier turns, as [question, answer] pairs or as messages. Each is a row."""
    earlier = []
    for position, cell in enumerate(table["history"].to_list()):
        try:
            items = _messages(cell)
            if not all(isinstance(item, list) for item in items):
                turns = map(_turn, items)
                items = _paired([(role in _ASKERS, text) for role, text in turns if role not in _NEITHER])
            earlier += [(position, str(question or ""), str(answer or "")) for question, answer in items]
        except (ValueError, TypeError, AttributeError, RecursionError, _UnknownRole):
            return qa, table, [*notes, f"{row_label(where, position, None)}: 'history' holds no turns, so is not read."]
    found = pl.DataFrame(earlier, {"row": pl.UInt32, "question": pl.String, "answer": pl.String}, orient="row")
    found = found.with_columns(cleaned(pl.col(pl.String)).replace("", None))
    found = found.with_columns(subject=qa["subject"].gather(found["row"]))
    rows = pl.concat([found, qa.with_row_index("row")], how="diagonal").sort("row", maintain_order=True)
    note = f"The earlier turns in 'history' give {found.height:,} more QA rows."
    return rows.select(qa.columns), _numbered(table)[rows["row"]], [*notes, note]


def _numbered(table: pl.DataFrame) -> pl.DataFrame:
    if CONVERSATION[0] in table.columns:
        return table
    return table.with_columns(pl.int_range(pl.len()).cast(pl.String).alias(CONVERSATION[0]))


def _messages(cell: str | list[str] | None) -> list[Any]:
    # A CSV cell holds the whole list as JSON.
    return list(json.loads(cell)) if isinstance(cell, str) else [json.loads(item) for item in cell or ()]


def _turn(given: dict[str, Any]) -> tuple[str, str]:
    message = {key.strip().lower(): value for key, value in given.items() if value is not None}
    role = message.get("role", message.get("from")).strip().lower()  # type: ignore[union-attr]
    if role not in (*_ASKERS, *_ANSWERERS, *_NEITHER):
        raise _UnknownRole(role)
    content = message.get("content", message.get("value", ""))
    if isinstance(content, list):
        content = " ".join(part if isinstance(part, str) else part.get("text") or "" for part in content)
    return role, str(content).strip()


def _paired(turns: list[tuple[bool, str]]) -> list[tuple[str | None, str | None]]:
    """A turn with no partner gives half a row, which is flagged later."""
    pairs: list[tuple[str | None, str | None]] = []
    for asks, text in turns:
        if asks:
            pairs.append((text, None))
        elif pairs:
            question, so_far = pairs[-1]
            pairs[-1] = question, f"{so_far} {text}" if so_far else text
        else:
            pairs.append((None, text))
    return pairs or [(None, None)]
