"""Relations that the vocabulary lacks, described from their claims."""

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.facts.claims import Claim


def infer_vocabulary(claims: list[Claim], declared: Vocabulary) -> Vocabulary:
    found = {name: Relation(values="many") for name in sorted({c.relation for c in claims} - set(declared.relations))}
    return declared.model_copy(update={"relations": declared.relations | found})
