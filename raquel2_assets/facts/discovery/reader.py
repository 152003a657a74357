from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Reading, Row


def read_uncovered(rows: dict[int, Row], earlier: Reading, vocabulary: Vocabulary) -> Reading:
    return Reading()
