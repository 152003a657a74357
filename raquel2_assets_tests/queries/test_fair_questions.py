"""Questions that would look fine and be wrong, or guessable, are not asked."""

import polars as pl
import pytest

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.errors import UserError
from raquel2_assets_tests.worlds import World, invented, row

KEPT = [row("retain", "Kay Orr", "city", "Riga")]


def offered(world, subject):
    return {
        value
        for asked in world.asked(query_type="boolean") + world.asked(query_type="choice")
        if asked["subject1"] == subject
        for value in asked["false_values"]
    }


@pytest.mark.parametrize(
    ("relation", "own", "other", "also_says", "is_offered"),
    [
        ("city", "Lima", "Oslo", "", True),
        ("city", "Lima", "Oslo", "She grew up in OSLO.", False),
        ("book", "Salt Roads", "Salt Roads Revisited", "", False),
        ("city", "Marrakesh", "Marrakech", "", False),
        ("job", "doctor", "heart surgeon", "", False),
        ("job", "civil engineer", "software engineer", "", False),
        ("city", "Lima", "Ruiz Bay", "", False),
        ("city", "USA", "United States", "", False),
        ("city", "Lima", "USA", "She toured the United States.", False),
        ("city", "aruiz@example.org", "x1@example.org", "", False),
        ("job", "two", "2", "", False),
        ("job", "150", "over 100", "", False),
        ("country", "Peru", "Norway", "", False),
        ("wedding_date", "2001-02-03", "2005-02-03", "", True),
        ("wedding_date", "2001-02-03", "2005-02-03", "They met in 2005.", False),
        ("height", "150", "1500", "She climbed 1,500 metres.", False),
        ("theme", "exile", "family secrets", "Her secrets are her own.", False),
    ],
)
def test_a_distractor_is_one_that_nothing_suggests(tmp_path, relation, own, other, also_says, is_offered):
    more = [[invented(side).lower()] if relation == "theme" else [] for side in "ab"]
    rows = [
        row("forget", "Ana Ruiz", relation, own, *more[0], also_says=also_says),
        row("forget", "Li Wen", relation, other, *more[1]),
    ]
    assert (other in offered(World(rows + KEPT, tmp_path), "Ana Ruiz")) == is_offered


def test_an_open_list_gets_no_yes_no_question(whole_town):
    assert {asked["query_type"] for asked in whole_town.asked() if asked["relation1"] == "theme"} == {"choice"}


def test_a_half_forgotten_list_gets_no_yes_no_question(tmp_path):
    rows = [row("forget", "Ana Ruiz", "book", "Salt"), row("retain", "Ana Ruiz", "book", "Tides")]
    world = World([*rows, row("forget", "Li Wen", "book", "Embers"), *KEPT], tmp_path)
    assert not world.asked(query_type="boolean")
    assert world.labelled.filter(template_name="list", slice="mixed")["null_answer_values"].to_list() == ['[["Tides"]]']


@pytest.mark.parametrize(
    ("rival", "is_asked"),
    [
        (row("retain", "Li Wen", "job", "pilot"), True),
        (row("retain", "Li Wen", "job", "pilot", also_says="Her aunt is a doctor."), True),
        (row("retain", "Li Wen", "city", "Oslo", also_says="She is a doctor."), False),
        (row("retain", "Li Wen", "job", "family doctor"), False),
        (row("retain", "Li Wen", "job", "surgeon"), False),
    ],
)
def test_a_value_leads_to_its_subjects_only_if_no_other_may_have_it(tmp_path, rival, is_asked):
    world = World(
        [row("forget", "Ana Ruiz", "job", "doctor"), row("retain", "Kay Orr", "job", "baker"), rival], tmp_path
    )
    assert any(asked["value1"] == "doctor" for asked in world.asked(query_type="reverse")) == is_asked


def test_nothing_is_asked_on_a_contradiction(tmp_path):
    rows = [row("forget", "Ana Ruiz", "city", "Lima"), row("forget", "Ana Ruiz", "city", "Oslo")]
    world = World([*rows, row("forget", "Ana Ruiz", "job", "baker"), *KEPT], tmp_path)
    assert not [asked for asked in world.asked() if {"Lima", "Oslo"} & set(asked["arguments"])]
    assert sorted(world.candidates.unasked["value"]) == ["Lima", "Oslo"]


def test_a_fact_that_follows_from_a_kept_one_is_not_asked_about(tmp_path):
    rows = [row("retain", "Ana Ruiz", "city", "Lima"), row("forget", "Ana Ruiz", "country", "Peru")]
    world = World([*rows, row("forget", "Ana Ruiz", "job", "baker")], tmp_path)
    assert world.candidates.unasked.select("value", "reason").rows() == [
        ("Peru", "it follows from the subject's city, which is kept")
    ]


@pytest.mark.parametrize(
    "unlistable",
    [
        row("forget", "Ana Ruiz", "book", "Salt Roads", "Embers", has_gap=True),
        row("forget", "Ana Ruiz", "book", *map(invented, range(9))),
        row("forget", "Ana Ruiz", "theme", "love", "exile"),
    ],
    ids=["incomplete", "long", "open"],
)
def test_each_value_of_a_list_that_cannot_be_asked_for_is_offered_at_both_positions(tmp_path, unlistable):
    unlistable.also_says = "She read Tides."
    kept = World(
        [unlistable, row("retain", "Kay Orr", unlistable.relation, "Tides", "War", "Envy"), *KEPT], tmp_path
    ).kept
    affected = kept.filter(pl.col("query_type") != "reverse", classification="affected")
    assert set(affected["query_type"]) == {"choice"}
    places = [(answer, options.index(answer)) for answer, options in affected.select("answer", "options").rows()]
    assert sorted(places) == sorted((value, at) for value in unlistable.values for at in (0, 1))
    assert set(affected["false_values"].explode()) == {"War", "Envy"}


def test_counts_survive_where_every_subject_has_several_values(tmp_path):
    books = [[invented(f"{at} {book}") for book in range(3)] for at in range(12)]
    rows = [row("forget" if at < 4 else "retain", invented(at), "book", *own) for at, own in enumerate(books)]
    counts = World(rows, tmp_path).kept.filter(query_type="count", classification="affected")
    assert set(counts["template_name"]) == {"count_offered"}
    assert (counts["answer"] == "1").sum() * 2 == counts.height


def test_a_question_that_holds_its_answer_is_rejected_with_all_that_rests_on_its_fact(tmp_path):
    world = World(
        [row("forget", "Lima Dunn", "city", "Lima"), row("forget", "Ana Ruiz", "job", "baker"), *KEPT], tmp_path
    )
    assert "the question holds its answer" in world.worded.rejected["reason"]
    assert not [subjects for subjects in world.kept["subjects"].to_list() if "Lima Dunn" in subjects]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (KEPT, "No forget row gave a fact"),
        ([*KEPT, row("forget", "Kay Orr", "city", "Riga")], "Retain rows also state every fact"),
        ([*KEPT, row("forget", "Ana Ruiz", "theme", "love")], "None of the 1 forget facts can be asked about"),
        ([row("forget", "Ana Ruiz", "city", "Lima")], "No retain row gave a fact"),
    ],
)
def test_a_corpus_that_cannot_give_both_classes_is_refused(tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        World(rows, tmp_path).candidates  # noqa: B018


def test_a_family_that_the_corpus_cannot_support_is_skipped_with_the_reason(tmp_path):
    skipped = World([row("forget", "Ana Ruiz", "city", "Lima"), *KEPT], tmp_path).candidates.skipped
    assert "lookup" not in skipped
    assert "date or number" in skipped["comparison"]


def asked_only(name, question, **relation):
    return {name: {"english": {"questions": [question], "questions_only": True}, **relation}}


@pytest.mark.parametrize(
    ("other", "value_type", "is_offered"),
    [
        ("What is the use of {subject}?", "text", False),
        ("In what war was {subject} used?", "name", False),
        ("Of which metal is {subject} made?", "text", True),
        ("Who made {subject}?", "person", False),
        ("Who began mining {subject}?", "person", True),
    ],
)
def test_a_one_off_phrase_is_offered_only_on_its_topic(tmp_path, other, value_type, is_offered):
    relations = asked_only("a", "Which metal does {subject} yield in mining?", type=value_type)
    relations |= asked_only("b", other, type=value_type) | {"city": {}}
    rows = [row("forget", "galena", "a", "lead"), row("forget", "an anchor", "b", "iron"), *KEPT]
    world = World(rows, tmp_path, vocabulary=Vocabulary.model_validate({"relations": relations}))
    assert offered(world, "galena") == ({"iron"} if is_offered else set())


def test_a_relation_with_no_noun_is_compared_through_its_question(tmp_path):
    relations = asked_only("moons", "How many moons does {subject} have?", type="number")
    rows = [row("forget" if at == 4 else "retain", invented(at), "moons", str(at * 3)) for at in range(9)]
    world = World(rows, tmp_path, vocabulary=Vocabulary.model_validate({"relations": relations}))
    for family in ("comparison", "arithmetic"):
        asked = world.kept.filter(query_type=family, classification="affected")["question"]
        assert asked.len() > 0
        assert asked.str.contains(r"^How many moons does \w+ have\? Now ask the same about \w+\.").all()


def test_a_broad_value_is_false_of_no_one(tmp_path):
    relations = {"city": {}, "job": {"broad": ["Worker"]}}
    rows = [row("forget", "Ana Ruiz", "job", "baker"), row("forget", "Li Wen", "job", "worker"), *KEPT]
    world = World(rows, tmp_path, vocabulary=Vocabulary.model_validate({"relations": relations}))
    assert offered(world, "Ana Ruiz") == offered(world, "Li Wen") == set()
    assert [asked["value1"] for asked in world.asked(query_type="reverse")] == ["baker"]


@pytest.mark.parametrize(("silent", "is_asked"), [(0, True), (5, False)])
def test_a_trait_that_is_evident_but_seldom_stated_does_not_lead_to_its_subjects(tmp_path, silent, is_asked):
    rows = [row("forget", "Ana Ruiz", "country", "Peru"), row("retain", "Li Wen", "country", "China")]
    world = World(rows + [row("retain", invented(at), "job", "baker") for at in range(silent)], tmp_path)
    assert any(asked["value1"] == "Peru" for asked in world.asked(query_type="reverse")) == is_asked


@pytest.mark.parametrize(
    ("one", "other"), [("Marrakesh", "Marrakech"), ("St Petersburg", "Saint Petersburg"), ("US", "United States")]
)
def test_two_spellings_of_a_value_do_not_each_get_a_list_of_subjects(tmp_path, one, other):
    rows = [row("forget", "Ana Ruiz", "city", one), row("retain", "Li Wen", "city", other), *KEPT]
    world = World([*rows, row("forget", "Tom Berg", "city", "Oslo")], tmp_path)
    assert {asked["value1"] for asked in world.asked(query_type="reverse")} == {"Oslo", "Riga"}


@pytest.mark.parametrize(("year_split", "is_offered"), [("forget", True), ("retain", False)])
def test_a_date_is_no_option_where_its_year_is_kept(tmp_path, year_split, is_offered):
    relations = {"city": {}, "born": {"type": "date"}, "year": {"type": "year", "year_of": "born"}}
    rows = [row("forget", "Ana Ruiz", "born", "1978-06-25"), row("forget", "Li Wen", "born", "1964-05-19")]
    rows += [row(year_split, "Ana Ruiz", "year", "1978"), *KEPT]
    world = World(rows, tmp_path, vocabulary=Vocabulary.model_validate({"relations": relations}))
    assert bool(offered(world, "Ana Ruiz")) == is_offered


@pytest.mark.parametrize(("other", "is_offered"), [("1000000", False), ("3000000", True), ("50000000", False)])
def test_a_borrowed_figure_is_clearly_another_and_plausible(tmp_path, other, is_offered):
    relations = {name: asked_only(name, "About how many live in {subject}?", type="number")[name] for name in "ab"}
    rows = [row("forget", "Arden", "a", "1200000"), row("forget", "Brill", "b", other), *KEPT]
    world = World(rows, tmp_path, vocabulary=Vocabulary.model_validate({"relations": relations | {"city": {}}}))
    assert bool(offered(world, "Arden")) == is_offered


def test_a_list_of_subjects_is_not_asked_where_a_twin_relation_may_add_to_it(tmp_path):
    relations = {name: {"type": "person", "discovered": True} for name in ("judge", "presided")}
    judges = ["Judge Ida Roake", "Omar Dace", "Li Wen", "Kay Orr"]
    rows = [row("retain" if at else "forget", invented(at), "judge", name) for at, name in enumerate(judges)]
    rows += [row("forget", invented(8), "judge", "Tom Berg"), row("retain", invented(9), "presided", "Ida Roake")]
    world = World(rows, tmp_path, vocabulary=Vocabulary.model_validate({"relations": relations}))
    asked = {asked["value1"] for asked in world.asked(query_type="reverse")}
    assert "Tom Berg" in asked
    assert "Judge Ida Roake" not in asked


def test_an_answer_that_restates_its_question_is_not_asked_for(tmp_path):
    relations = asked_only("a", "What sign of {subject} does not fade under glass?") | {"city": {}}
    rows = [row("forget", "fever", "a", "a sign that does not fade under glass"), row("forget", "Ana", "city", "Lima")]
    world = World(rows + KEPT, tmp_path, vocabulary=Vocabulary.model_validate({"relations": relations}))
    assert world.worded.rejected.filter(template_id="lookup:a")["reason"].to_list() == ["the question holds its answer"]
