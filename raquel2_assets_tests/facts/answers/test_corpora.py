"""Whole corpora: invented ones with model-labelled values, and the public ones."""

import random
import re
from collections import Counter, defaultdict

import polars as pl
import pytest

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.english.dates import date_readings
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.text import match_key
from raquel2_assets.facts.extract import extract_facts
from raquel2_assets.sources.load import load_corpus
from raquel2_assets_tests.facts.answers.reading import CORPORA, discover, extract, read_corpus


def bare(value):
    return re.sub(r"^(the|an?) ", "", match_key(value))


def is_right(expected, values, value_type):
    if value_type == "number":
        return list(map(read_number, values)) == [read_number(expected.replace("²", ""))]
    if value_type == "date":
        return values == date_readings(expected)
    return set(map(bare, values)) == set(map(bare, expected.split(" + ")))


def verdicts(reader):
    """How many rows of all the corpora give their value, another one, or none."""
    counts = Counter()
    for rows in map(read_corpus, CORPORA):
        found = extract(rows, reader=reader)
        facts = found.facts.filter(status="ok").explode("qa_indices").group_by("qa_indices", "relation").agg("value")
        stated = defaultdict(list)
        for at, relation, values in facts.rows():
            stated[at].append((values, found.vocabulary.relations[relation].type))
        for at, (_, _, expected) in enumerate(rows):
            right = any(is_right(option, *own) for own in stated[at] for option in expected.split(" / "))
            counts["right" if right or (expected == "-" and not stated[at]) else "other" if stated[at] else "none"] += 1
    return counts


def test_the_rules_are_right_where_they_answer():
    counts = verdicts(None)
    assert counts["right"] >= 500 and counts["other"] <= 0.02 * counts["right"]


def test_the_reader_gives_most_of_the_rest(reader):
    counts = verdicts(reader)
    assert counts["right"] >= 0.92 * counts.total() and counts["other"] <= 0.04 * counts["right"]


@pytest.mark.parametrize("name", ["films", "staff", "geography"])
def test_the_saved_relations_give_the_same_facts_again(name):
    first = extract(read_corpus(name))
    saved = first.vocabulary.model_dump(mode="json", exclude_defaults=True)
    assert extract(read_corpus(name), **saved).facts.equals(first.facts)


def test_damaged_rows_give_a_claim_or_a_reason():
    rows = [row[:2] for name in CORPORA for row in read_corpus(name)]
    noise = [*"?{}\"'()*`,.:;-—_%$İ中\n", "{subject}", "____", "...", "**", "which of the following", "the", "'s", ""]
    dice = random.Random(0)

    def damaged(text):
        words = text.split(" ")
        words.insert(dice.randrange(len(words) + 1), dice.choice(noise))
        return " ".join(dice.choice([words, words[: dice.randrange(len(words))], words[dice.randrange(len(words)) :]]))

    for start in range(0, len(rows) - 10, 5):
        proposals = discover(*((damaged(question), damaged(answer)) for question, answer in rows[start : start + 10]))
        assert {item.qa_index for item in (*proposals.candidates, *proposals.rejected)} == set(range(10))
        assert all(candidate.subject.strip() and candidate.value.strip() for candidate in proposals.candidates)


def test_muse_news_forget_rows_give_facts(real_data):
    definition = load_definition(BUILTIN["muse-news"])
    qa = load_corpus(definition.source.model_copy(update={"path": real_data / "muse-news"})).qa
    answered = extract_facts(qa, definition).facts.filter(status="ok")["qa_indices"].explode()
    assert qa.filter("usable_standalone", split="forget")["qa_index"].is_in(answered.implode()).mean() >= 0.95


def test_pistol_shares_an_address_but_not_an_equal_price(real_data):
    table = pl.read_json(real_data / "pistol" / "sample_data_1.json")
    facts = extract(table.select("question", "answer").rows(), forget=range(20, 40)).facts.explode("qa_indices")
    splits = dict(facts.filter(pl.col("qa_indices").is_between(20, 39)).select("qa_indices", "split").rows())
    assert splits == dict.fromkeys(range(20, 40), "forget") | {24: "shared"}
