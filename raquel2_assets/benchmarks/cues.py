"""The part of a relation that steers the rules extractor."""

from raquel2_assets.benchmarks.section import Section


class Cues(Section):
    words: tuple[str, ...] = ()
    """Words that show a row is speaking of this relation."""
