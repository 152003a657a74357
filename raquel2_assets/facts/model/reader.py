from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Reading, Row
from raquel2_assets.llm.model import LanguageModel

DEFAULT_EXTRACTOR = "both"


def read_with_model(
    rows: dict[int, Row], earlier: Reading, vocabulary: Vocabulary, model: LanguageModel, *, discover: bool
) -> Reading:
    raise NotImplementedError
