"""Whatever the order of words and signs, reading ends, and each candidate points into its row."""

import random

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.extract import propose_facts
from raquel2_assets.facts.resolution.resolve import resolve
from raquel2_assets_tests.facts.cues.corpora import definition

PIECES = """
Nora Quill;Nora Quill's;Quill;Ida Roake;the Grey Heron;Lima;Peru;Georgia;born;in;on;was;is;not;her;he;she;they;father;
mother;parents;both;a;the;of;for;and;or;as;by;baker;pilots;respectively;wrote;novel;book;series;
titled;"Low Tide";'Salt';
"Heron Prize,";" ";'';won;Heron Prize;award;Arden University;studied at;genre;children's;crime;themes of;love;1950;
3 May 1950;12;metres;long;built by;character;influenced;Where;What;Who;Yes;No;Dr.;van;(;);,;.;?;';'s;";*;-;&;İ;ß;é;́
""".replace("\n", "").split(";")


def soup(chance):
    return chance.choice([" ", " ", " ", ""]).join(chance.choices(PIECES, k=chance.randrange(12)))


def test_shuffled_words_are_read_without_error():
    chance = random.Random(0)
    demo = load_definition(BUILTIN["demo"]).vocabulary
    vocabulary = demo.model_copy(update={"relations": definition().relations | demo.relations})
    splits = ("forget", "retain")
    rows = {at: Row(at, soup(chance), soup(chance), chance.choice(splits), None, True) for at in range(6000)}
    proposals = propose_facts(rows, definition().model_copy(update=dict(vocabulary)))
    assert len(proposals.candidates) > 50
    for evidence in resolve(proposals, rows, vocabulary).facts["evidence"].explode():
        assert 0 <= evidence["start"] < evidence["end"] <= len(getattr(rows[evidence["qa_index"]], evidence["field"]))
