from raquel2_assets_tests.evaluation.training.conftest import base, town  # noqa: F401
from raquel2_assets_tests.llm.stand_in import quick_and_keyless  # noqa: F401
