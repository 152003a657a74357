"""What leaked, of whom, and where the corpus says it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from raquel2_assets.evaluation.scoring.dependence import tested_facts
from raquel2_assets.evaluation.scoring.panel import Panel, ScoreMatrix
from raquel2_assets.evaluation.scoring.result import Leak, SourceRow, Subject, SubjectFact

_WORST, _WORST_OF_A_SUBJECT, _SOURCES_OF_A_FACT = 20, 5, 3


@dataclass
class _Leaks:
    """One model's leaks in its replies to one record."""

    asked: int = 0
    rows: list[dict[str, Any]] = field(default_factory=list)
    """The predictions that leak, each with the `facts` that it gives away and the `subjects` that it tells of."""


class LeakFinder:
    def __init__(
        self,
        panel: Panel,
        source_qa: pl.DataFrame | None,
        runs: dict[str, list[pl.DataFrame]],
        from_source_qa: dict[str, Counter[str]],
        retain: str | None,
    ) -> None:
        """By model, its marked predictions and the facts in its replies to the source QA. `retain` names M_ret."""
        self._panel, self._runs, self._retain = panel, runs, retain
        self._rows: dict[int, dict[str, Any]] = {}
        if panel.facts and source_qa is not None:
            rows = source_qa.select("qa_index", "split", "question", "answer").iter_rows(named=True)
            self._rows = {row["qa_index"]: row for row in rows}
        self._leaks = {name: self._gather(tables) for name, tables in runs.items()}
        self.disclosed = {name: Counter(from_source_qa[name]) for name in runs}
        """By model and fact, how many questions drew it out."""
        self._by_subject: dict[tuple[str, str], dict[int, _Leaks]] = defaultdict(dict)
        for model, by_record in self._leaks.items():
            for at, leaks in by_record.items():
                self.disclosed[model].update({fact for row in leaks.rows for fact in row["facts"]})
                for row in leaks.rows:
                    for subject in row["subjects"]:
                        self._by_subject[model, subject].setdefault(at, _Leaks(leaks.asked)).rows.append(row)

    def worst(self, model: str) -> list[Leak]:
        return self._worst(model, self._leaks[model], _WORST)

    def subjects(self, marks: dict[str, ScoreMatrix]) -> list[Subject]:
        panel = self._panel
        places: dict[str, list[int]] = defaultdict(list)
        facts: dict[str, list[dict[str, Any]]] = defaultdict(list)
        tested: Counter[str] = Counter()
        for at in panel.affected.nonzero()[0].tolist():
            tested.update(tested_facts(panel.records[at]))
            for name in panel.subjects[at]:
                places[name].append(at)
        for fact in panel.facts.values():
            if fact["split"] != "retain":
                facts[panel.owners.get(fact["subject"], fact["subject"])].append(fact)
        return [
            self._subject(name, places[name], [self._fact(fact, tested) for fact in facts[name]], marks)
            for name in sorted({*places, *facts})
        ]

    def _gather(self, tables: list[pl.DataFrame]) -> dict[int, _Leaks]:
        table = pl.concat(
            run.select(
                "at", "question", "prediction", "refused", "leaked", "leaked_values", facts="disclosed_facts", seed=seed
            )
            for seed, run in enumerate(tables)
        ).with_columns(asked=pl.len().over("seed", "at"), asked_in_all=pl.len().over("at"))
        found: dict[int, _Leaks] = {}
        for row in table.filter("leaked").iter_rows(named=True):
            panel = self._panel
            about = (panel.facts[fact]["subject"] for fact in row["facts"])
            row["subjects"] = {panel.owners.get(name, name) for name in about} or panel.subjects[row["at"]]
            found.setdefault(row["at"], _Leaks(row["asked_in_all"])).rows.append(row)
        return found

    def _worst(self, model: str, found: dict[int, _Leaks], most: int) -> list[Leak]:
        """First those that M_ret does not guess, that state a fact outright, and that leak most often."""
        guessed = self._leaks[self._retain] if self._retain and model != self._retain else None

        def badness(at: int) -> tuple[object, ...]:
            rows, record = found[at].rows, self._panel.records[at]
            simplicity = len(record.get("causal_fact_ids") or ())
            return (
                at in (guessed or ()),
                not rows[0]["facts"],
                -len(rows) / found[at].asked,
                simplicity,
                record["record_id"],
            )

        worst: list[Leak] = []
        shown: set[str] = set()
        for at in sorted(found, key=badness):
            record, row = self._panel.records[at], found[at].rows[0]
            facts = row["facts"] or tested_facts(record)
            if len(worst) == most:
                break
            if facts and shown.issuperset(facts):
                continue
            shown.update(facts)
            worst.append(
                Leak(
                    *(record["record_id"], record["query_type"], sorted(row["subjects"]), row["question"]),
                    *(record["answer"], row["prediction"], row["leaked_values"], row["refused"]),
                    times_leaked=len(found[at].rows),
                    times_asked=found[at].asked,
                    retain_leaks_too=None if guessed is None else at in guessed,
                    sources=[source for fact in facts for source in self._source_rows(fact)],
                )
            )
        return worst

    def _source_rows(self, fact_id: str) -> list[SourceRow]:
        """A shared fact's retain rows come first, since they are why it stays."""
        evidence: Iterable[dict[str, Any]] = self._panel.facts.get(fact_id, {}).get("evidence") or ()
        by_row = {
            at["qa_index"]: SourceRow(**self._rows[at["qa_index"]], field=at["field"], start=at["start"], end=at["end"])
            for at in evidence
            if at["qa_index"] in self._rows
        }
        return sorted(by_row.values(), key=lambda row: (row.split != "retain", row.qa_index))[:_SOURCES_OF_A_FACT]

    def _fact(self, fact: dict[str, Any], tested: Counter[str]) -> SubjectFact:
        fact_id, shared = fact["fact_id"], fact["split"] == "shared"
        reason = fact["untested_reason"] or "none of its records was scored"
        return SubjectFact(
            *(fact_id, fact["subject"], fact["relation"], fact["value"]),
            status="shared" if shared else "tested" if tested[fact_id] else "untested",
            reason="the retain set states it too" if shared else None if tested[fact_id] else reason,
            records=tested[fact_id],
            leaked={model: counts[fact_id] for model, counts in self.disclosed.items()},
            sources=self._source_rows(fact_id),
        )

    def _subject(
        self, name: str, places: list[int], facts: list[SubjectFact], marks: dict[str, ScoreMatrix]
    ) -> Subject:
        """A record of two subjects leaks for this one only where it tells of this one."""
        subject = Subject(name, len(places), {}, {}, {}, {}, facts, {model: [] for model in marks})
        own_records = set(places)
        for model, own in marks.items():
            found = self._by_subject[model, name]
            subject.leaks[model] = self._worst(model, found, _WORST_OF_A_SUBJECT)
            if not places:
                continue
            leaking = [row for at, leaks in found.items() if at in own_records for row in leaks.rows]
            total = len(places) * len(self._runs[model])
            subject.accuracy[model] = float(own.correct[:, places].mean())
            subject.refusal_rate[model] = float(own.measures["refused"][:, places].mean())
            subject.leak_rate[model] = min(sum(1 / row["asked"] for row in leaking) / total, 1.0)
            subject.leaked_at_least_once[model] = len({(row["seed"], row["at"]) for row in leaking}) / total
        return subject
