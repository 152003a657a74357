"""Invented subjects with invented facts, and the families' questions about them.

They are disguised copies of retained subjects. So they have the corpus's relations, lists and links, and say nothing
about any real subject.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from raquel2_assets.benchmarks.definition import Sizes, Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.english.text import match_key
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.scoring.dependence import find_owners
from raquel2_assets.facts.databases import SIDES, facts_of, write_database
from raquel2_assets.facts.resolution.typed_values import sort_number
from raquel2_assets.facts.schema import FACTS, GAPS, REJECTED_FACTS, ROW_SUBJECTS, Extraction
from raquel2_assets.hashing import content_id, stable_hash
from raquel2_assets.queries.candidates import sample_candidates
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.labels import label_candidates
from raquel2_assets.release.layout import SCHEMAS, SOURCE_CONFIG
from raquel2_assets.wording.records import word_records

_ONSETS = ("b", "br", "ch", "d", "dr", *"fghjklmnprs", "sh", "t", "th", *"vwyz")
_VOWELS = ["a", "e", "i", "o", "u", "a", "e", "o", "ia", "ou"]
_CODAS = ["n", "r", "l", "s", "m", "k", "th", "nd", "x"]
_YEARS_AROUND = 15
_TRIES = 20
_MOST_COPIES = 200


class Inventor:
    def __init__(self, facts: pl.DataFrame, usable: pl.DataFrame, vocabulary: Vocabulary) -> None:
        """Only the `usable` facts are copied. No subject of `facts` is invented, nor a value that only they forget."""
        self._vocabulary, self._subjects = vocabulary, set(facts["subject"])
        self.real_values = sorted(set(facts["value"]))
        self._forgotten = set(facts["value"]) - set(usable["value"])
        self._taken = {match_key(text) for text in (*facts["subject"], *facts["value"])}
        self._ordered: dict[str, list[tuple[str, float]]] = defaultdict(list)
        self._by_owner: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        owners = find_owners(usable)
        rows = usable.sort("fact_id").select("subject", "relation", "value", "number")
        for subject, relation, value, number in rows.iter_rows():
            self._by_owner[owners.get(subject, subject)].append((subject, relation, value))
            if vocabulary.relations[relation].type in ORDERED_TYPES:
                self._ordered[relation].append((value, number))

    def facts(self, name: str, size: int) -> pl.DataFrame:
        """About `size` facts. A subject keeps half of its relations, so that there are more names to practise on."""
        rows: list[tuple[object, ...]] = []
        for place, (copy, own) in enumerate(self._copies(name)):
            if len(rows) >= size:
                break
            # The sampler wants both classes. To a drill they are alike.
            split = ("forget", "retain")[place % 2]
            for original, relation, value in own[: size // 4]:
                subject, number = self._invented(copy, original, whole=True), None
                kind = self._vocabulary.relations[relation]
                if kind.type in ORDERED_TYPES:
                    value, number = self._ordered_value(relation, Dice(stable_hash(copy, original, value)))
                elif stable_hash(copy, original, relation) % 2:
                    continue
                # Half of the common values stay, or a model would learn that questions are answered in odd words.
                elif value in self._subjects or kind.type in ("title", "person") or stable_hash(copy, value) % 2:
                    value = self._invented(copy, value, whole=value in self._subjects)
                rows.append((content_id(subject, relation, value), subject, relation, value, number, split, "ok"))
        table = pl.DataFrame([(*row, None, [at], []) for at, row in enumerate(rows)], FACTS, orient="row")
        return table.unique("fact_id", maintain_order=True).sort("subject", "relation", "value")

    def _copies(self, name: str) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
        for number in range(_MOST_COPIES):
            for owner in sorted(self._by_owner, key=lambda owner: stable_hash(name, number, owner)):
                yield f"{name}{number}", self._by_owner[owner]

    def _invented(self, copy: str, text: str, whole: bool) -> str:
        """A new name, or the text with a new last word. Within a copy, equal texts stay equal."""
        dice, (*kept, last) = Dice(stable_hash(copy, text)), text.split() or [text]
        while True:
            words = [_word(dice).capitalize() for _ in range(2)] if whole else [*kept, _word(dice)]
            if not whole and not last.islower():
                words[-1] = words[-1].capitalize()
            if match_key(invented := " ".join(words)) not in self._taken:
                return invented

    def _ordered_value(self, relation: str, dice: Dice) -> tuple[str, float | None]:
        """A retained value of the relation. Years are moved, since a few real ones would not teach their order."""
        kind, (value, number) = self._vocabulary.relations[relation].type, dice.pick(self._ordered[relation])
        if kind != "number" and value[:4].isdigit() and not value.endswith(("BC", "02-29")):
            for _ in range(_TRIES):
                year = str(int(value[:4]) + dice.pick(range(-_YEARS_AROUND, _YEARS_AROUND + 1)))
                if len(year) == 4 and self._forgotten.isdisjoint((year, year + value[4:])):
                    return year + value[4:], sort_number(year + value[4:], kind)
        return value, number


def _word(dice: Dice) -> str:
    return "".join(dice.pick(letters) for letters in (_ONSETS, _VOWELS, _ONSETS, _VOWELS, _CODAS))


def questions_about(facts: pl.DataFrame, vocabulary: Vocabulary, scale: float) -> pl.DataFrame:
    """Records, made as a build makes them. None where the facts allow no question."""
    qa = pl.DataFrame([{"qa_index": 0, "question": "", "answer": "", "split": "retain"}], SCHEMAS[SOURCE_CONFIG])
    rejected, row_subjects, gaps = (schema.to_frame() for schema in (REJECTED_FACTS, ROW_SUBJECTS, GAPS))
    try:
        found = sample_candidates(
            qa, Extraction(facts, rejected, row_subjects, gaps, vocabulary), Sizes(scale=scale), 0
        )
    except UserError:
        return pl.DataFrame()
    with tempfile.TemporaryDirectory(prefix="raquel2-") as folder:
        databases = [Path(folder, f"{side}_facts.duckdb") for side in SIDES]
        for side, path in zip(SIDES, databases, strict=True):
            write_database(facts_of(side, facts), path)
        labelled = label_candidates(found.queries, found.templates, facts, *databases)
    return word_records(labelled, found.templates, qa, 0).records
