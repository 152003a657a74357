"""Pass: dates, years and numbers get one written form, and a date gives its year."""

from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, ValueType
from raquel2_assets.english.dates import date_readings, read_year, year_number
from raquel2_assets.english.numbers import NUMBER, read_matched_number, read_number
from raquel2_assets.facts.candidates import Candidate, Rejection, Row, rejection
from raquel2_assets.facts.resolution.fact import Fact


def type_values(
    candidates: list[Candidate], rows: dict[int, Row], vocabulary: Vocabulary, rejected: list[Rejection]
) -> list[Candidate]:
    year_relations = defaultdict(list)
    for name, relation in vocabulary.relations.items():
        year_relations[relation.year_of].append(name)

    typed = []
    for candidate in candidates:
        value_type = vocabulary.relations[candidate.relation].type
        if value_type == "date":
            if year := read_year(candidate.value):
                typed += [candidate._replace(relation=name, value=year) for name in year_relations[candidate.relation]]
            # The row's own wording decides: an extractor's guess at 05/11/1991 is still a guess.
            readings = date_readings(_written(candidate, rows))
            if len(readings) == 1:
                typed.append(candidate._replace(value=readings[0]))
            else:
                reason = "day and month could be either way round" if readings else "the value is not a whole date"
                rejected.append(rejection(candidate, reason))
        elif value_type in ORDERED_TYPES:
            value = (read_year if value_type == "year" else read_number)(candidate.value)
            typed.append(candidate._replace(value=value or candidate.value))
        else:
            typed.append(candidate._replace(value=" ".join(candidate.value.replace("’", "'").split())))
    return typed


def _written(candidate: Candidate, rows: dict[int, Row]) -> str:
    span = candidate.span
    return str(getattr(rows[candidate.qa_index], span.field)[span.start : span.end]) if span else candidate.value


def sort_number(value: str, value_type: ValueType) -> float | None:
    """What an ordered value sorts by."""
    if value_type not in ORDERED_TYPES:
        return None
    if value_type == "year":
        return float(year_number(value))
    return float(value.replace("-", "") if value_type == "date" else value)


def number_spellings(facts: list[Fact], rows: dict[int, Row], vocabulary: Vocabulary) -> dict[tuple[str, str], str]:
    """By relation and plain digits, how the rows most often write each number: "22,000", "1.2 billion", "nine"."""
    seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for fact in facts:
        for qa_index, (span, _) in (
            fact.evidence.items() if vocabulary.relations[fact.relation].type == "number" else ()
        ):
            written = getattr(rows[qa_index], span.field)[span.start : span.end].lower()
            if (found := NUMBER.search(f"${written}")) and read_matched_number(found[0]) == fact.value:
                seen[fact.relation, fact.value][found[0]] += 1
    return {key: min(counts, key=lambda text: (-counts[text], text)) for key, counts in seen.items()}
