"""Pass: where the text gives a single-valued relation two values, nothing is asked on either."""

from collections import defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.resolution.fact import Fact

_VALUES_SHOWN = 4


def mark_conflicts(facts: list[Fact], vocabulary: Vocabulary) -> None:
    by_pair: dict[tuple[str, str], list[Fact]] = defaultdict(list)
    # A value that its own row does not bear out contradicts nothing.
    for fact in (fact for fact in facts if not (fact.status_reason or "").startswith("row ")):
        by_pair[fact.subject, fact.relation].append(fact)
    for (subject, name), rivals in by_pair.items():
        relation = vocabulary.relations[name]
        if relation.values != "one" or len(rivals) == 1:
            continue
        stated = "; ".join(f"{fact.value} (row {min(fact.evidence)})" for fact in rivals[:_VALUES_SHOWN])
        # A date is no surer than its year.
        dates = by_pair.get((subject, relation.year_of or ""), [])
        for fact in (*rivals, *(date for date in dates if date.status != "conflict")):
            fact.status, fact.status_reason = "conflict", f"the rows disagree on {name}: {stated}"
