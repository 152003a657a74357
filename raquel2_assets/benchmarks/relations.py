"""Relations and kinds of entity, as data."""

from typing import Literal

from raquel2_assets.benchmarks.cues import Cues
from raquel2_assets.benchmarks.english import English
from raquel2_assets.benchmarks.section import Section

ValueType = Literal["text", "name", "person", "title", "date", "year", "number"]
ORDERED_TYPES = ("date", "year", "number")
DEFAULT_KIND = "subject"


class EntityKind(Section):
    noun: str | None = None
    """What to call one in a question (default: the kind's key)."""
    person: bool = False
    """Asked about with "who"."""
    titled: bool = False
    """Written in quotation marks, as a book is."""
    definite: bool = False
    """Written after "the", as a ship is."""


class Relation(Section):
    subject: str = DEFAULT_KIND
    """The kind of entity that has this relation."""
    type: ValueType = "text"
    entity: str | None = None
    """The kind of entity that the value names, where it can be a subject itself."""
    values: Literal["one", "usually one", "many", "open"] = "one"
    """Two values of a "one" relation are a conflict. The values of an "open" one are never taken as complete."""
    unit: str | None = None
    """The plural unit of a number: "metres"."""
    year_of: str | None = None
    """The date relation whose year this is."""
    follows_from: tuple[str, ...] = ()
    """Relations that give this one away, as a city does its country."""
    confusable: tuple[tuple[str, ...], ...] = ()
    """Groups of values that may be true together ("doctor", "surgeon"), so one is never the other's distractor."""
    broad: tuple[str, ...] = ()
    """Values that may be true of any subject ("fiction"), so that they are false of none."""
    hinted_by_name: bool = False
    """A subject's name suggests the value, as it does a country. Such a value is never offered as an option."""
    coincidental: bool = False
    """Nothing links subjects that have equal values, so no question goes from a value to its subjects."""
    discovered: bool = False
    """Found from the shapes of the corpus's questions, and filled from them again. The cue rules leave it alone."""
    english: English = English()
    cues: Cues = Cues()
