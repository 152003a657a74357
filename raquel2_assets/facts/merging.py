"""Pass: one name for each entity and value, however the rows spell it."""

from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Claim
from raquel2_assets.text import match_key


def merge_names(claims: list[Claim], vocabulary: Vocabulary) -> list[Claim]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for claim in claims:
        for name in (claim.subject, claim.value):
            spellings[match_key(name)][name] += 1
    best = {key: min(seen, key=lambda name: (-seen[name], name)) for key, seen in spellings.items()}
    return [c._replace(subject=best[match_key(c.subject)], value=best[match_key(c.value)]) for c in claims]
