"""An explanation in words, for the terminal and the UI alike."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import tomlkit

from raquel2_assets.plurals import counted
from raquel2_assets.release.explain import Explanation, OfFact, OfRecord, OfRow, Row, Stated
from raquel2_assets.release.reader import ReleasedBenchmark

MOST_RECORDS = 20

_TRIPLE = ("subject", "relation", "value")


class Line(NamedTuple):
    text: str = ""
    is_heading: bool = False
    value: tuple[int, int] | None = None
    """Where in the text a fact's value stands."""


def in_words(explanation: Explanation, rejected: Sequence[Row] | None, every_record: bool = False) -> list[Line]:
    """`rejected` is what extraction refused of a QA row. A release does not hold that, so it may be unknown."""
    most = None if every_record else MOST_RECORDS
    if isinstance(explanation, OfRecord):
        return list(_record(explanation))
    return list(_fact(explanation, most) if isinstance(explanation, OfFact) else _row(explanation, rejected, most))


def _record(found: OfRecord) -> Iterator[Line]:
    record = found.record
    label = f"{record['classification']} ({record['slice']})"
    dropped = "" if record["in_balanced_set"] else ", dropped by balancing"
    yield Line(f"{record['record_id']} in {found.benchmark.name}: {label}{dropped}", is_heading=True)
    for name, column in (("Question", "question"), ("Answer", "answer"), ("Template", "template_id")):
        yield Line(f"{name:<9} {record[column]}")
    yield Line(f"SQL       {record['sql_query']}")
    for side, result in found.results.items():
        rows = f"failed: {result}" if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        yield Line(f"{side:<9} {rows if result else 'no row'}")
    for stated in found.facts:
        yield Line()
        yield from _sentences(stated, found.benchmark)
    if len(found.facts) == 1:
        yield from _correction(found.facts[0], found.benchmark)
    else:
        yield from (Line(), Line("Explain a fact by its id for its other records, and for a correction to paste."))


def _fact(found: OfFact, most: int | None) -> Iterator[Line]:
    yield from _sentences(found.stated, found.benchmark)
    yield from _records(found.records, most, f"No record rests on it: {_why_untested(found.stated.fact)}")
    yield from _correction(found.stated, found.benchmark)


def _row(found: OfRow, rejected: Sequence[Row] | None, most: int | None) -> Iterator[Line]:
    row = found.row
    yield Line(f"Row {row['qa_index']} of {found.benchmark.name} ({row['split']})", is_heading=True)
    flags = ", ".join(map(str, row["quality_flags"] or ()))
    about = {"Question": row["question"], "Answer": row["answer"], "Document": row["document_id"], "Flags": flags}
    yield from (Line(f"{name:<9} {text}") for name, text in about.items() if text)
    yield Line()
    uses = Counter(fact_id for record in found.records for fact_id in record["causal_fact_ids"])
    if found.facts:
        yield Line(f"It states {counted(len(found.facts), 'fact')}", is_heading=True)
    elif not row["usable_standalone"]:
        yield Line(f"It gave no fact, because it cannot be answered alone: {flags}", is_heading=True)
    elif rejected is None:
        yield Line("It gave no fact. The data folder of its build has the reason: name it with --data.", True)
    else:
        yield Line("It gave no fact" + ("" if rejected else ": the extractor found nothing in it"), is_heading=True)
    for fact in found.facts:
        count = uses[fact["fact_id"]]
        yield Line(f"  {fact['fact_id']} ({fact['split']}): {_triple(fact)}")
        yield Line(f"      {counted(count, 'record')}" if count else f"      no record: {_why_untested(fact)}")
    for claim in rejected or ():
        yield Line(f"  Rejected: {claim['reason']}" + (f" ({_triple(claim)})" if _triple(claim) else ""))
    if found.facts:
        yield from _records(found.records, most, "No record rests on it.")


def _sentences(stated: Stated, benchmark: ReleasedBenchmark) -> Iterator[Line]:
    fact = stated.fact
    yield Line(f"Fact {fact['fact_id']} ({fact['split']}): {_triple(fact)}", is_heading=True)
    for reason in _corrected_because(stated, benchmark):
        yield Line(f"  Put in by a correction: {reason}")
    for passage in stated.passages:
        yield Line(f"  Row qa:{passage.row['qa_index']} ({passage.row['split']}), found by {passage.method}")
        for field in ("question", "answer"):
            lead = f"    {field[0].upper()}: "
            value = (len(lead) + passage.start, len(lead) + passage.end) if field == passage.field else None
            yield Line(f"{lead}{passage.row[field]}", value=value)


def _records(records: list[Row], most: int | None, if_none: str) -> Iterator[Line]:
    yield Line()
    if not records:
        yield Line(if_none, is_heading=True)
        return
    labels = [str(record["classification"]) if record["in_balanced_set"] else "dropped" for record in records]
    counts = ", ".join(f"{count:,} {label}" for label, count in sorted(Counter(labels).items()))
    yield Line(f"Records that rest on it: {counts}", is_heading=True)
    for record, label in zip(records[:most], labels, strict=False):
        yield Line(f"  {record['record_id']}  {label:<10}  {record['question']}  [{record['answer']}]")
    if most is not None and len(records) > most:
        yield Line(f"  ... and {len(records) - most:,} more, which --all lists")


def _why_untested(fact: Row) -> str:
    if fact["untested_reason"]:
        return str(fact["untested_reason"])
    if fact["status"] != "ok":
        return f"{fact['status']}: {fact['status_reason']}"
    return f"only some {fact['split']} facts are asked about, and no question that was drawn and kept needs this one"


def _corrected_because(stated: Stated, benchmark: ReleasedBenchmark) -> list[str]:
    """A replacement's value may be spelled anew, so where none matches in full, its subject and relation decide."""
    if all(passage.method != "correction" for passage in stated.passages):
        return []
    corrections = benchmark.entry.definition.get("corrections")
    replacements = [
        correction | {part: new for part, new in correction["replacement"].items() if new}
        for correction in (corrections if isinstance(corrections, list) else ())
        if isinstance(correction, dict) and isinstance(correction.get("replacement"), dict)
    ]
    for parts in (_TRIPLE, _TRIPLE[:2]):
        if same := [new for new in replacements if all(new.get(part) == stated.fact[part] for part in parts)]:
            return [str(new.get("reason")) for new in same]
    return ["see the definition's [[corrections]]"]


def _correction(stated: Stated, benchmark: ReleasedBenchmark) -> Iterator[Line]:
    yield Line()
    if _corrected_because(stated, benchmark):
        yield Line("If the fact is wrong, change the correction that put it in.")
        return
    yield Line("If the fact is wrong, add this to the benchmark's definition (docs/review.md)", is_heading=True)
    correction = {part: str(stated.fact[part]) for part in _TRIPLE} | {"reason": "say why"}
    yield from map(Line, tomlkit.dumps({"corrections": [correction]}).strip().split("\n"))
    yield Line('# replacement = { value = "the right one" }')


def _triple(fact: Row) -> str:
    return " | ".join(str(fact[part]) for part in _TRIPLE if fact[part])
