"""On random fact tables and forget sets, SQL and English mean what a plain reading of the question does."""

import json
import tempfile
from pathlib import Path

from hypothesis import given, reject, settings
from hypothesis import strategies as st

from raquel2_assets.checks.labels import causal_facts, labels
from raquel2_assets.checks.records import exact_balance, one_answer
from raquel2_assets.errors import UserError
from raquel2_assets.queries.families import FAMILIES
from raquel2_assets_tests.queries.plain_reading import plain_answer
from raquel2_assets_tests.worlds import World, invented, row, town

AWKWARD = [
    *("O'Hara", 'Say "when"', "Reyes, Jr.", "100% _ %s", "{subject1}", "{0} }{", "$value1", "back\\slash\\"),
    *("'); DROP TABLE facts; --", "NULL", "李小龍", "Жанна", "مريم", "İnci", "🙂 smile", "line\nbreak", "nul\0byte"),
]
VALUES = {
    "city": [*AWKWARD[:6], "Lima", "Oslo"],
    "job": ["baker", "pilot", "doctor", "surgeon", *AWKWARD[6:9]],
    "birth_year": ["1950", "1961", "1962", "1970", "1984", "1999"],
    "wedding_date": ["2001-02-03", "2001-11-01", "2002-01-31", "2010-10-10"],
    "height": ["-5", "0", "1", "150", "150.5", "99", "123456"],
    "book": [*AWKWARD, *(f"The {invented(at)}" for at in range(12))],
    "theme": ["love", "loss", "exile", "war", "faith", "envy", *AWKWARD[9:13]],
}


@st.composite
def corpora(draw):
    dice = draw(st.randoms(use_true_random=True))
    people = dice.sample([f"{name} {invented(name)}" for name in AWKWARD], dice.randint(4, 12))
    scattered, forgotten = draw(st.booleans()), people[: dice.randint(1, len(people) // 2)]
    rows = []
    for person in people:
        for relation, pool in {**VALUES, "mentor": people}.items():
            stated = dice.sample(pool, dice.choice({"book": (1, 2, 3, 10), "theme": (1, 3)}.get(relation, (1,))))
            # A second row makes a shared fact, a half-forgotten list or a contradiction.
            for values in [stated, [dice.choice([*stated, dice.choice(pool)])]][: dice.choice((0, 1, 1, 1, 1, 2))]:
                forget = dice.random() < 0.3 if scattered else person in forgotten
                rows.append(
                    row("forget" if forget else "retain", person, relation, *values, has_gap=dice.random() < 0.05)
                )
    return rows


def check_world(world):
    facts = {f["fact_id"]: f for f in world.facts.iter_rows(named=True)}

    def table(ids):
        return [tuple(facts[at][key] for key in ("subject", "relation", "value", "qa_indices")) for at in ids]

    aligned, null = table(facts), table(at for at in facts if facts[at]["split"] != "forget")
    for asked, record in zip(world.asked(), world.labelled.iter_rows(named=True), strict=True):
        name, causal = asked["template_name"], record["causal_fact_ids"]
        before, after = plain_answer(name, asked, aligned), plain_answer(name, asked, null)
        assert before not in ([], [[0]]), asked
        assert len(before) <= 8
        assert sorted(json.loads(record["answer_values"])) == before, asked
        assert sorted(json.loads(record["null_answer_values"])) == after, asked
        assert (
            (record["classification"] == "affected") == (before != after) == ("forget" in record["causal_fact_splits"])
        )
        assert all(facts[at]["status"] == "ok" for at in causal)
        assert plain_answer(name, asked, table(causal)) == before, asked
        assert plain_answer(name, asked, table(set(facts) - set(causal))) != before, asked
        if record["answer_type"] not in ("list",) and before != after and name != "count":
            assert after == [], "what null does not know is neither No nor another answer"


@settings(max_examples=20)
@given(corpora(), st.integers(0, 3))
def test_results_labels_and_causal_facts_match_a_plain_reading(rows, seed):
    with tempfile.TemporaryDirectory() as folder:
        world = World(rows, Path(folder), seed)
        try:
            world.candidates  # noqa: B018
        except UserError:
            reject()
        check_world(world)
        assert labels.run(world.labelled, *world.databases, most=60).passed
        assert one_answer.run(world.worded.records).passed
        assert exact_balance.run(world.kept).passed

        by_sql = {asked["sql_query"]: asked for asked in world.asked()}
        for sql, variants in world.worded.records.select("sql_query", "question_variants").iter_rows():
            names = [text for key, text in by_sql[sql].items() if key.startswith("subject") and key != "subjects"]
            assert all(name.lower() in variant.lower() for name in names for variant in variants)


def test_every_template_is_reached_and_agrees_with_a_plain_reading(tmp_path):
    rows = town()
    rows.append(row("forget", rows[0].subject, "book", *(invented(f"more {at}") for at in range(9))))
    world = World(rows, tmp_path)
    check_world(world)
    assert set(world.labelled["query_type"]) == {family.name for family in FAMILIES}
    assert (len(FAMILIES), world.labelled["template_name"].n_unique()) == (14, 24)
    assert labels.run(world.labelled, *world.databases, most=300).passed
    assert causal_facts.run(world.labelled, world.facts, world.databases[0]).passed
