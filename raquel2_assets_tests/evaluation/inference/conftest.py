from raquel2_assets_tests.llm.stand_in import quick_and_keyless  # noqa: F401
