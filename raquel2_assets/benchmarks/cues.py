"""The part of a relation that steers the rules extractor. docs/facts.md describes the pattern language."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.errors import suggestion

Shape = Literal["phrase", "occupation", "topic", "name", "person", "title", "place", "city", "country"]

VALUE_SLOTS = ("{value}", "{known}")
CONTEXT_SLOTS = ("{subject}", "{relative}", "{title}", "{date}", "{year}")
MAX_PATTERN_WORDS = 16
MAX_PATTERN_GAPS = 2


def _checked(values: int) -> AfterValidator:
    def check(pattern: str) -> str:
        parts = pattern.split()
        for slot in re.findall(r"\{[^{}]*\}", pattern):
            if slot not in (slots := (*VALUE_SLOTS, *CONTEXT_SLOTS)):
                raise ValueError(f"'{pattern}' has the unknown slot {slot}. {suggestion(slot, slots)}")
        if sum(part in VALUE_SLOTS for part in parts) != values:
            wanted = "{value} or {known} once, with spaces around it" if values else "no {value}"
            raise ValueError(f"'{pattern}' must hold {wanted}.")
        if not 0 < len(parts) <= MAX_PATTERN_WORDS or parts.count("...") > MAX_PATTERN_GAPS:
            raise ValueError(
                f"'{pattern}' must have 1 to {MAX_PATTERN_WORDS} words and {MAX_PATTERN_GAPS} gaps at most."
            )
        return pattern

    return AfterValidator(check)


ValuePattern = Annotated[str, _checked(values=1)]
WordPattern = Annotated[str, _checked(values=0)]


class Cues(Section):
    """Every key is optional: what is left out comes from the relation's name, type and English."""

    words: tuple[str, ...] = ()
    """Words, in any inflection, that show a row is speaking of this relation. No other row is read for it."""
    patterns: tuple[ValuePattern, ...] = ()
    """How a sentence states a value: "born ... in {value}"."""
    hints: tuple[ValuePattern, ...] = ()
    """Weaker patterns. Their commonest value counts only for a subject that has no other."""
    asked: tuple[WordPattern, ...] = ()
    """Questions whose answer gives the value: "where ... born"."""
    unless: tuple[ValuePattern, ...] = ()
    """Patterns that look like a statement and are none: "nominated for {value}"."""
    shape: Shape | None = None
    """What a value looks like, where the relation's type does not say enough."""
    heads: tuple[str, ...] = ()
    """A value's name holds one of these words: "Prize", "Medal"."""
    known: tuple[str, ...] = ()
    """Usual values. `{known}` in a pattern takes only these."""
    never: tuple[str, ...] = ()
    """Words too general to be a value on their own: "literature" for a genre. With `heads`: endings."""
    relative: tuple[str, ...] = ()
    """The value is said of this relative of the subject: "father", "dad"."""
