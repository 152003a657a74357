"""The schema of a benchmark's TOML file."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from raquel2_assets.benchmarks.corrections import Correction
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.benchmarks.relations import DEFAULT_KIND, EntityKind, Relation
from raquel2_assets.benchmarks.review import Review
from raquel2_assets.benchmarks.section import Section
from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import suggestion

FORMAT = 1
RESERVED_NAMES = ("facts", "source-qa", "all", "default")


class About(Section):
    """What the release's card says of the source."""

    description: str = ""
    credit: str = ""
    license: str = "unknown"
    caveats: tuple[str, ...] = ()


class Sizes(Section):
    scale: float = Field(default=1.0, gt=0, le=100)
    """Multiplies every family's budget, except the look-ups and lists that cover each forget fact."""
    unaffected_ratio: float = Field(default=1.7, gt=0, le=100)
    """Unaffected records drawn for each affected one."""
    forget_qa: int | None = Field(default=None, gt=0)
    retain_qa: int | None = Field(default=None, gt=0)
    """How many QA rows a model writes from documents (default: all that they give)."""


class Vocabulary(Section):
    """All that is needed to speak about a corpus's facts."""

    collection: str = "the material you were trained on"
    """What a question calls the corpus, where its answer depends on that. A model must be able to know it."""
    entities: dict[str, EntityKind] = Field(default_factory=dict)
    relations: dict[str, Relation] = Field(default_factory=dict)

    def kind(self, name: str) -> EntityKind:
        return self.entities.get(name, EntityKind())

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        kinds = {*self.entities, DEFAULT_KIND}
        for name, relation in self.relations.items():
            for kind in (relation.subject, relation.entity):
                if kind is not None and kind not in kinds:
                    raise ValueError(f"relations.{name} names the unknown entity '{kind}'. {suggestion(kind, kinds)}")
            for other in (relation.year_of, *relation.follows_from):
                if other is not None and other not in self.relations:
                    hint = suggestion(other, self.relations)
                    raise ValueError(f"relations.{name} names the unknown relation '{other}'. {hint}")
        return self


class Definition(Vocabulary):
    """One benchmark."""

    format: int = FORMAT
    name: str
    seed: int = 0
    about: About = About()
    source: Source
    facts: Path | None = None
    """The user's own facts, in place of the rules extractor."""
    extractor: Literal["rules", "reader", "model", "both"] | None = None
    """Default: "reader", or "both" where a model is set."""
    reader: str | None = Field(default=None, exclude_if=lambda reader: reader is None)
    """A hub name or a folder, in place of the default reader."""
    discover_relations: bool = True
    """Take the rows that no declared relation covers as relations of their own."""
    model: ModelSettings | None = None
    sizes: Sizes = Sizes()
    corrections: tuple[Correction, ...] = Field(default=(), exclude_if=lambda corrections: not corrections)
    """Left out of a dump where there is none, so that the `build_id` of such a definition does not depend on it."""
    review: Review | None = Field(default=None, exclude_if=lambda review: review is None)

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        plain = name.replace("-", "").replace("_", "")
        if not (plain.isascii() and plain.isalnum() and name[0].isalnum()):
            raise ValueError(f"'{name}' may hold only letters, digits, '-' and '_'.")
        if name.replace("_", "-").lower() in RESERVED_NAMES:
            raise ValueError(f"'{name}' is reserved in a release; choose another name.")
        return name

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(collection=self.collection, entities=self.entities, relations=self.relations)
