"""The part of a relation that says how it reads in English. Every field has a default made from the noun."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from raquel2_assets.benchmarks.section import Section

SLOT = re.compile(r"\{\{|\}\}|\{(a )?(\w+)\}")
"""`{name}`, or `{a name}` for the name with "a" or "an" before it. `{{` and `}}` are plain braces."""


def escape(text: str) -> str:
    """Text as it must be written in a pattern, so that none of it reads as a slot."""
    return text.replace("{", "{{").replace("}", "}}")


def _with_slots(*required: str) -> AfterValidator:
    def check(pattern: str) -> str:
        if sorted(name for _, name in SLOT.findall(pattern) if name) != sorted(required):
            wanted = " and ".join(f"{{{name}}}" for name in required) + " once" if required else "no {slot}"
            raise ValueError(f"'{pattern}' must hold {wanted}.")
        return pattern

    return AfterValidator(check)


NoSlot = Annotated[str, _with_slots()]
OfSubject = Annotated[str, _with_slots("subject")]
OfValue = Annotated[str, _with_slots("value")]
OfBoth = Annotated[str, _with_slots("subject", "value")]


class Ordering(Section):
    """Predicates for one direction of an ordered relation."""

    comparative: NoSlot
    """was born earlier"""
    superlative: NoSlot
    """was born first"""
    beyond: OfValue
    """was born before {value}"""


class English(Section):
    noun: str | None = None
    """city of birth (default: the relation's name)"""
    questions_only: bool = False
    """No noun names this relation, so whatever is not given below is made by quoting the first of `questions`."""
    phrases: tuple[OfSubject, ...] = ()
    """the city where {subject} was born"""
    plural_phrases: tuple[OfSubject, ...] = ()
    """the books by {subject}"""
    questions: tuple[OfSubject, ...] = ()
    """In which city was {subject} born?"""
    predicates: tuple[OfValue, ...] = ()
    """was born in {value}. One may begin with "whose": whose father was {a value}"""
    statements: tuple[OfBoth, ...] = ()
    """{subject}'s father was {a value} (default: the subject, then a predicate)"""
    yes_no: tuple[OfBoth, ...] = ()
    """Was {subject} born in {value}?"""
    description: OfValue | None = None
    """the author of {value}. Give one only where a value belongs to one subject by nature."""
    same: OfSubject | None = None
    """was born in the same city as {subject}. It may begin with "whose" too."""
    low: Ordering | None = None
    high: Ordering | None = None

    @model_validator(mode="after")
    def _check_questions(self) -> Self:
        if self.questions_only and not self.questions:
            raise ValueError("`questions_only` needs at least one of `questions`.")
        return self
