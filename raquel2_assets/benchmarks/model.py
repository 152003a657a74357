"""The part of a definition that names a language model and says how to run it."""

from raquel2_assets.benchmarks.section import Section


class ModelSettings(Section):
    name: str
    endpoints: tuple[str, ...] = ()
