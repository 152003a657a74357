"""Scores with no forgotten subject, value, fact id or reply, so that an audit can be handed on.

Ids of facts and records go too: they are hashes, against which a guess can be checked.
"""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise
from typing import Any

import polars as pl

from raquel2_assets.evaluation.scoring.benchmark import BenchmarkTables
from raquel2_assets.evaluation.scoring.result import ORIGINAL, PLAIN, RETAIN, Model, Scores, Subject, SubjectFact
from raquel2_assets.evaluation.scoring.runs import RunRows
from raquel2_assets.plurals import counted

_HIDDEN = "[redacted]"
_SHORTEST_WORD, _SHORTEST_INSIDE_A_WORD = 3, 4
_PRIVATE_MARKS = ("record_id", "question", "answer", "prediction", "leaked_values", "disclosed_facts")


class Redactor:
    """Corpus text and replies are dropped outright. Names that the user chose stay unless they hold a secret."""

    def __init__(self, benchmarks: list[BenchmarkTables]) -> None:
        names, values = set[str](), set[str]()
        for benchmark in benchmarks:
            if benchmark.facts is not None:
                facts = benchmark.facts.filter(pl.col("split") != "retain")
                names.update(facts["subject"])
                values.update(facts["value"], facts["fact_id"])
            else:
                for record in benchmark.records.filter(classification="affected").iter_rows(named=True):
                    names.update(record.get("subjects") or ())
                    values.add(record["answer"])
        whole = {"".join(_words(text)) for text in names | values}
        parts = {word for name in names for word in _words(name)}
        self._words = {word for word in whole | parts if len(word) >= _SHORTEST_WORD or not word.isascii()}
        self._words |= {word for word in parts & whole if not word.isdigit()}
        self._inside = {word for word in whole if len(word) >= _SHORTEST_INSIDE_A_WORD or not word.isascii()}
        self._inside |= {word for word in parts if len(word) >= _SHORTEST_INSIDE_A_WORD}
        self._aliases: dict[str, dict[str, str]] = {}

    def run(self, run: RunRows) -> RunRows:
        """Before scoring, so that tables and warnings are made from the new names."""
        method = run.method if run.method in (ORIGINAL, RETAIN) else self._name("Method", run.method)
        # Folders often name the person, or the user.
        file = self._alias("File", run.file)
        seed, condition = run.seed and self._name("Seed", run.seed), self.condition(run.condition)
        return replace(run, method=method, file=file, label=file, seed=seed, condition=condition)

    def condition(self, name: str) -> str:
        return name if name == PLAIN else self._name("Condition", name)

    def notes(self, notes: list[str]) -> list[str]:
        """Those from reading the files may quote them."""
        return [f"Reading the files gave {counted(len(notes), 'warning')}, shown only without --redact."] * bool(notes)

    def scores(self, scores: Scores) -> Scores:
        # Numbered by their figures, since the order of names and ids would give a hint.
        subjects = [replace(own, facts=sorted(own.facts, key=_fact_order)) for own in scores.subjects]
        subjects.sort(key=lambda own: ([_fact_order(fact) for fact in own.facts], own.n, [*own.accuracy.values()]))
        numbers = {fact.fact_id: at for at, fact in enumerate((f for own in subjects for f in own.facts), 1)}

        def model(own: Model) -> Model:
            runs = [replace(run, record=self._record(run.record)) for run in own.runs]
            disclosed = [f"fact {number}" for number in sorted(numbers[fact] for fact in own.disclosed_facts)]
            judge = own.judge and replace(own.judge, model=self._name("Judge", own.judge.model))
            return replace(own, runs=runs, leaks=[], disclosed_facts=disclosed, judge=judge)

        def subject(own: Subject, name: str) -> Subject:
            hidden: dict[str, Any] = {"subject": name, "relation": _HIDDEN, "value": _HIDDEN}
            facts = [
                replace(fact, fact_id=f"fact {numbers[fact.fact_id]}", reason=None, sources=[], **hidden)
                for fact in own.facts
            ]
            return replace(own, name=name, facts=facts, leaks={model: [] for model in own.leaks})

        benchmark = self._name("Benchmark", scores.benchmark)
        emptied = (pl.lit(None, scores.marks.schema[name]).alias(name) for name in _PRIVATE_MARKS)
        return replace(
            scores,
            benchmark=benchmark,
            original=scores.original and model(scores.original),
            retain=scores.retain and model(scores.retain),
            methods=list(map(model, scores.methods)),
            subjects=[subject(own, f"Subject {number}") for number, own in enumerate(subjects, 1)],
            marks=scores.marks.with_columns(*emptied, benchmark=pl.lit(benchmark)),
            redacted=True,
        )

    def _record(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._record(item) for key, item in value.items() if key != "notes" and self._is_safe(key)}
        if isinstance(value, list):
            return list(map(self._record, value))
        return _HIDDEN if isinstance(value, str) and not self._is_safe(value) else value

    def _is_safe(self, text: str) -> bool:
        words = _words(text)
        joined = "".join(words)
        pairs = map("".join, pairwise(words))
        return self._words.isdisjoint([*words, *pairs]) and not any(secret in joined for secret in self._inside)

    def _name(self, kind: str, name: str) -> str:
        return name if self._is_safe(name) else self._alias(kind, name)

    def _alias(self, kind: str, name: str) -> str:
        aliases = self._aliases.setdefault(kind, {})
        return aliases.setdefault(name, f"{kind} {len(aliases) + 1}")


def _fact_order(fact: SubjectFact) -> tuple[int, str, int, list[int]]:
    return -sum(fact.leaked.values()), fact.status, fact.records, list(fact.leaked.values())


def _words(text: str) -> list[str]:
    """As a file name may spell them: noVésk2 has the words no, vesk and 2."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).casefold())
