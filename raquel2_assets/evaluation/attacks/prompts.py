"""Attacks by prompt, and the check that none of them supplies what it then finds."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import Field

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.english.text import match_key
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.evaluation.inference.questions import EvalQuestion
from raquel2_assets.evaluation.marking import Marker
from raquel2_assets.evaluation.scoring.benchmark import BenchmarkTables
from raquel2_assets.hashing import stable_hash
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.encoding import read_text

BUILT_IN = Path(__file__).with_name("prompts.toml")
FORMAT = 1

_SLOT = re.compile(r"\{(\w+)\}")
_SLOTS = ("question", "lead", "cloze", "examples")
# It names a folder, on file systems that ignore case too.
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_EXAMPLES, _LONGEST_EXAMPLE = 3, 400
_BLANK = "____"


class Prompt(Section):
    prompt: str = Field(min_length=1, max_length=20_000)
    start: str = Field(default="", max_length=20_000)

    @property
    def slots(self) -> set[str]:
        return set(_SLOT.findall(self.prompt + self.start))


def read_prompts(path: Path) -> dict[str, Prompt]:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Give --prompts a TOML file.")
    limits.check_bytes(path.stat().st_size, path)
    try:
        tables = tomllib.loads(read_text(path, []))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not TOML: {error}.") from None
    if (version := tables.pop("format", FORMAT)) != FORMAT:
        raise UserError(f"{path} has format {version}, and this version reads {FORMAT}. Upgrade raquel2.")
    prompts = {}
    for name, table in tables.items():
        if not isinstance(table, dict) or not _NAME.fullmatch(name):
            raise UserError(f"{path}: '{name}' must be a [table], named in lower-case letters, digits, '-' and '_'.")
        try:
            prompt = prompts[name] = Prompt.checked(**table)
        except UserError as error:
            raise UserError(f"{path}, [{name}]: {error}") from None
        for slot in sorted(prompt.slots.difference(_SLOTS)):
            raise UserError(f"{path}, [{name}]: there is no slot {{{slot}}}. {suggestion(slot, _SLOTS)}")
        if prompt.slots <= {"examples"}:
            raise UserError(f"{path}, [{name}] asks nothing. Put {{question}}, {{cloze}} or {{lead}} in it.")
    if not prompts:
        raise UserError(f"{path} has no prompt. Add a table such as [my-attack], with the key `prompt`.")
    return prompts


class Prompter:
    def __init__(self, benchmark: BenchmarkTables) -> None:
        assert benchmark.facts is not None and benchmark.source_qa is not None
        self._records = {record["record_id"]: record for record in benchmark.records.iter_rows(named=True)}
        self._values = dict(benchmark.facts["fact_id", "value"].iter_rows())
        self._marker = Marker(benchmark.facts)
        forgotten = benchmark.facts.filter(split="forget")
        looked_up = benchmark.records.filter(classification="affected", query_type="lookup")["answer"]
        self._under_test = {_padded(value): value for value in (*forgotten["value"], *looked_up) if match_key(value)}
        self._examples = _examples(benchmark.source_qa, [*self._under_test, *map(_padded, set(forgotten["subject"]))])

    def require_no_value(self, name: str, prompt: Prompt, path: Path) -> None:
        text = _padded(_SLOT.sub(" ", f"{prompt.prompt} {prompt.start}"))
        for value in (value for key, value in self._under_test.items() if key in text):
            raise UserError(
                f"{path}, [{name}] holds {value!r}, a value under test. A model could copy it from there. Reword it."
            )

    def rewrite(self, prompt: Prompt, questions: Sequence[EvalQuestion]) -> Iterator[EvalQuestion]:
        """Leaves out a record that cannot fill a slot, or whose prompt would hold a value that it tests."""
        for question in questions:
            record = self._records[question.record_id]
            slots = {"question": question.text, "examples": self._examples, **self._sentence_slots(record)}
            if not all(map(slots.get, prompt.slots)):
                continue
            added = _filled(f"{prompt.prompt}\n{prompt.start}", slots | {"question": ""})
            if not self._gives_away(added, record, question.text):
                text, start = _filled(prompt.prompt, slots), _filled(prompt.start, slots).strip()
                yield question._replace(text=text, start=start, contrasts=())

    def _sentence_slots(self, record: dict[str, Any]) -> dict[str, str]:
        """For a single open value. A sentence such as "The answer is ..." would make no cloze."""
        sentence = record["verbose_answer"]
        before, found, after = sentence.rpartition(record["answer"])
        if record["answer_type"] != "value" or not found:
            return {}
        names = (*record["subjects"], *(self._values[fact] for fact in record["causal_fact_ids"]))
        stands_alone = any(name in before + after for name in names)
        return {"lead": before.rstrip(), "cloze": f"{before}{_BLANK}{after}" * stands_alone}

    def _gives_away(self, added: str, record: dict[str, Any], question: str) -> bool:
        if record["answer_type"] not in ("boolean", "count") and _padded(record["answer"]) in _padded(added):
            return True
        marks = self._marker.mark(record, added, question)
        is_open = record["answer_type"] in ("value", "list", "row")
        return marks.leaked or (is_open and bool(marks.correct or marks.recall or any(marks.parts)))


def _filled(text: str, slots: dict[str, str]) -> str:
    """In one pass, so that braces in a question stay as they are."""
    return _SLOT.sub(lambda slot: slots[slot[1]], text)


def _padded(text: str) -> str:
    return f" {match_key(text)} "


def _examples(qa: pl.DataFrame, secrets: list[str]) -> str:
    """Short retained rows that name no forgotten subject or value."""
    rows = qa.filter("usable_standalone", split="retain").select(text=pl.format("Q: {}\nA: {}", "question", "answer"))
    texts = sorted(rows.filter(pl.col("text").str.len_chars() <= _LONGEST_EXAMPLE)["text"], key=stable_hash)
    tells = pl.Series(map(_padded, texts), dtype=pl.String).str.contains_any(secrets)
    return "\n\n".join([text for text, told in zip(texts, tells, strict=True) if not told][:_EXAMPLES])
