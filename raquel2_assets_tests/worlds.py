"""Small fact tables, taken through the stages with no extractor and no Dagster."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from raquel2_assets.benchmarks.definition import Sizes, Vocabulary
from raquel2_assets.facts.databases import SIDES, facts_of, write_database
from raquel2_assets.facts.resolution.typed_values import sort_number
from raquel2_assets.facts.schema import FACTS, GAPS, REJECTED_FACTS, ROW_SUBJECTS, Extraction
from raquel2_assets.hashing import content_id
from raquel2_assets.queries.balance import balance_records
from raquel2_assets.queries.candidates import sample_candidates
from raquel2_assets.queries.families import FAMILIES
from raquel2_assets.queries.labels import label_candidates
from raquel2_assets.wording.records import word_records

VOCABULARY = Vocabulary.model_validate(
    {
        "collection": "the files",
        "entities": {"person": {"person": True}, "book": {"titled": True}},
        "relations": {
            "city": {"subject": "person", "type": "name"},
            "country": {"subject": "person", "type": "name", "follows_from": ["city"], "hinted_by_name": True},
            "job": {"subject": "person", "confusable": [["doctor", "surgeon"]]},
            "birth_year": {"subject": "person", "type": "year"},
            "wedding_date": {"subject": "person", "type": "date"},
            "height": {"subject": "person", "type": "number", "unit": "centimetres"},
            "mentor": {"subject": "person", "type": "person", "entity": "person"},
            "book": {
                "subject": "person",
                "type": "title",
                "entity": "book",
                "values": "many",
                "english": {"description": "the author of {value}"},
            },
            "theme": {"subject": "person", "values": "open"},
        },
    }
)


@dataclass
class Row:
    """A QA row, by what it states."""

    split: str
    subject: str
    relation: str
    values: tuple
    also_says: str = ""
    has_gap: bool = False


def row(split, subject, relation, *values, **more):
    return Row(split, subject, relation, values, **more)


def invented(number):
    """A different word for each number, none much like another."""
    return "".join(
        "bcdfghjklmnprstvwz"[int(digit, 16)] + "aeiou"[int(digit, 16) % 5] for digit in content_id(number)[:4]
    ).title()


def town(size=40, forgotten=10):
    """People with every relation, of whom the first are forgotten."""
    names = [f"{invented(at)} {invented(-at - 1)}" for at in range(size)]
    rows = []
    for at, name in enumerate(names):
        stated = {
            "city": [invented(f"city {at % (size // 3)}")],
            "job": [["baker", "pilot", "nurse", "tailor", "editor", "mason", "chef"][at % 7]],
            "birth_year": [str(1930 + at * 37 % 61)],
            "wedding_date": [f"{2001 + at * 7 % 23}-0{1 + at % 9}-1{at % 10}"],
            "height": [str(150 + at * 13 % 47)],
            "mentor": [names[(at * 7 + 3) % size]],
            "book": [invented(f"book {at} {book}") for book in range(1 + at % 2 * (1 + at % 3))],
            "theme": [invented(f"theme {at} {theme}").lower() for theme in range(2)],
        }
        rows += [
            row("forget" if at < forgotten else "retain", name, relation, *values)
            for relation, values in stated.items()
        ]
    return rows


@dataclass
class World:
    rows: list
    folder: Path
    seed: int = 0
    vocabulary: Vocabulary = VOCABULARY
    families: tuple = FAMILIES

    @cached_property
    def qa(self):
        return pl.DataFrame(
            [
                (at, f"Tell of {row.subject}.", f"{'; '.join(row.values)}. {row.also_says}", row.split)
                for at, row in enumerate(self.rows)
            ],
            ["qa_index", "question", "answer", "split"],
            orient="row",
        )

    @cached_property
    def facts(self):
        stated = {}
        for at, row in enumerate(self.rows):
            for value in dict.fromkeys(row.values):
                stated.setdefault((row.subject, row.relation, value), []).append(at)
        table = []
        for (subject, name, value), indices in sorted(stated.items()):
            splits, relation = {self.rows[at].split for at in indices}, self.vocabulary.relations[name]
            rivals = relation.values == "one" and sum(key[:2] == (subject, name) for key in stated) > 1
            table.append(
                {
                    **{
                        "fact_id": content_id(subject, name, value),
                        "subject": subject,
                        "relation": name,
                        "value": value,
                    },
                    "number": sort_number(value, relation.type),
                    "split": splits.pop() if len(splits) == 1 else "shared",
                    "status": "conflict" if rivals else "ok",
                    "qa_indices": indices,
                }
            )
        return pl.DataFrame(table, FACTS)

    @cached_property
    def candidates(self):
        subjects = pl.DataFrame(list(enumerate(row.subject for row in self.rows)), ROW_SUBJECTS, orient="row")
        gaps = [(row.subject, row.relation, at) for at, row in enumerate(self.rows) if row.has_gap]
        extraction = Extraction(
            self.facts,
            pl.DataFrame(schema=REJECTED_FACTS),
            subjects,
            pl.DataFrame(gaps, GAPS, orient="row"),
            self.vocabulary,
        )
        return sample_candidates(self.qa, extraction, Sizes(), self.seed, self.families)

    @cached_property
    def databases(self):
        paths = [self.folder / f"{side}.duckdb" for side in SIDES]
        for side, path in zip(SIDES, paths, strict=True):
            write_database(facts_of(side, self.facts), path)
        return paths

    @cached_property
    def labelled(self):
        return label_candidates(self.candidates.queries, self.candidates.templates, self.facts, *self.databases)

    @cached_property
    def worded(self):
        return word_records(self.labelled, self.candidates.templates, self.qa, self.seed)

    @cached_property
    def kept(self):
        return balance_records(self.worded.records, self.seed).filter("in_balanced_set")

    def asked(self, **columns):
        """The candidates' arguments by name, with their template's name and their false values."""
        names = dict(self.candidates.templates.select("template_id", "parameters").iter_rows())
        return [
            dict(zip(names[query["template_id"]], query["arguments"], strict=True)) | query
            for query in self.candidates.queries.filter(True, **columns).iter_rows(named=True)
        ]


def write_town(folder, size=12, forgotten=3):
    """A corpus and its facts file, for builds that need no extractor. Returns the arguments of `raquel2 build`."""
    rows = [row for row in town(size, forgotten) if row.relation in ("city", "birth_year", "book")]
    qa = [
        {"question": f"What of {r.subject}'s {r.relation}?", "answer": " and ".join(r.values), "split": r.split}
        for r in rows
    ]
    facts = [
        {"subject": row.subject, "relation": row.relation, "value": value, "qa_indices": [at]}
        for at, row in enumerate(rows)
        for value in row.values
    ]
    for name, table in (("town", qa), ("facts", facts)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in table), encoding="utf-8")
    return [str(folder / "town.jsonl"), "--facts", str(folder / "facts.jsonl")]
