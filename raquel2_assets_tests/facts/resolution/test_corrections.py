import re
from pathlib import Path

import pytest

from raquel2_assets.benchmarks.definition import Sizes
from raquel2_assets.benchmarks.loading import load_definition
from raquel2_assets.errors import UserError
from raquel2_assets.facts.candidates import Candidate, Gap, Proposals, read_rows
from raquel2_assets.facts.extract import extract_facts
from raquel2_assets.queries.candidates import sample_candidates
from raquel2_assets.sources.load import load_corpus
from raquel2_assets_tests.facts.cues.corpora import definition, qa_table, resolved

NORA, OMAR = "Nora Quill", "Omar Vance"
LINES = [
    "Where was Nora Quill born? | She grew up in Lima, but was born in Oslo. | forget",
    "When was Nora Quill born? | On 3 May 1970, not on 9 June 1971 or 4 May 1970. | forget",
    "What did Nora Quill write? | Low Tide and Salt Roads, for the Heron Press. | forget",
    "Where was Omar Vance born? | In oslo, as was his friend Ida Roake. | retain",
    "What did Omar Vance write? | 22,000 pages of Far Shore. | retain",
]
CLAIMS = [
    (NORA, "birth_city", "Lima", 0),
    (NORA, "birth_date", "9 June 1971", 1),
    *((NORA, "book", title, 2) for title in ("Low Tide", "Salt Roads", "Heron Press")),
    (OMAR, "book", "Far Shore", 4),
    (OMAR, "pages", "22,000", 4),
]


def wrong(subject, relation, value, /, **replacement):
    correction = {"subject": subject, "relation": relation, "value": value, "reason": "misread"}
    return correction | ({"replacement": replacement} if replacement else {})


def corrected(*corrections, lines=(), candidates=(), gaps=()):
    pages = {"pages": {"subject": "person", "type": "number"}}
    own = definition(include=["people", "writers"], relations=pages, corrections=corrections)
    proposals = Proposals([Candidate(*candidate) for candidate in (*CLAIMS, *candidates)], gaps=list(gaps))
    return resolved(proposals, read_rows(qa_table([*LINES, *lines])), own.vocabulary, own.corrections)


def values(found, relation, *more, subject=NORA):
    table = found.facts.filter(subject=subject, relation=relation)
    return table.select("value", *more).rows() if more else table["value"].to_list()


def test_a_retracted_fact_is_kept_among_the_rejected_and_no_search_brings_it_back():
    found = corrected(wrong(NORA, "birth_city", "Lima"), lines=["Nora Quill? | She was born in Lima. | retain"])
    assert values(found, "birth_city") == []
    assert found.rejected.rows() == [(NORA, "birth_city", "Lima", 0, "retracted: misread", 1)]


def test_a_replacement_has_its_own_evidence():
    found = corrected(wrong(NORA, "birth_city", "Lima", value="Oslo"))
    [(value, split, [evidence])] = values(found, "birth_city", "split", "evidence")
    assert (value, split, evidence["method"]) == ("Oslo", "forget", "correction")
    assert LINES[0].split(" | ")[1][evidence["start"] : evidence["end"]] == "Oslo"
    assert found.rejected["reason"].to_list() == [f"replaced by ({NORA}, birth_city, Oslo): misread"]


@pytest.mark.parametrize(
    ("retain_row", "split", "status"),
    [("She was born in Oslo.", "shared", "ok"), ("She likes Oslo.", "forget", "doubtful")],
)
def test_a_replacement_is_searched_for_in_the_retain_rows(retain_row, split, status):
    found = corrected(wrong(NORA, "birth_city", "Lima", value="Oslo"), lines=[f"Nora Quill? | {retain_row} | retain"])
    assert values(found, "birth_city", "split", "status") == [("Oslo", split, status)]


def test_a_replacement_takes_the_spelling_that_other_facts_have():
    replace = wrong(NORA, "birth_city", "Lima", value="oslo")
    assert values(corrected(replace, candidates=[(OMAR, "birth_city", "Oslo", 3)]), "birth_city") == ["Oslo"]


def test_a_spelling_that_no_other_fact_has_can_be_mended():
    found = corrected(wrong(OMAR, "birth_city", "oslo", value="Oslo"), candidates=[(OMAR, "birth_city", "oslo", 3)])
    assert values(found, "birth_city", subject=OMAR) == ["Oslo"]


def test_a_fact_moves_to_another_subject_or_relation():
    found = corrected(
        wrong(NORA, "birth_city", "Lima", relation="residence"),
        wrong(OMAR, "birth_city", "oslo", subject="Ida Roake"),
        candidates=[(OMAR, "birth_city", "oslo", 3)],
    )
    assert (values(found, "residence"), values(found, "birth_city")) == (["Lima"], [])
    assert values(found, "birth_city", subject="Ida Roake") == ["oslo"]


DATES = {
    "a retracted date takes its year": (wrong(NORA, "birth_date", "1971-06-09"), [], []),
    "a retracted year takes its date": (wrong(NORA, "birth_year", 1971), [], []),
    "a new date gives its year": (
        wrong(NORA, "birth_date", "June 9, 1971", value="3 May 1970"),
        ["1970-05-03"],
        ["1970"],
    ),
    "a new year gives no date": (wrong(NORA, "birth_year", "1971", value=1970), [], ["1970"]),
}


@pytest.mark.parametrize(("correction", "dates", "years"), DATES.values(), ids=DATES)
def test_derived_facts_follow(correction, dates, years):
    found = corrected(correction)
    assert (values(found, "birth_date"), values(found, "birth_year")) == (dates, years)
    assert set(found.rejected["value"]) == {"1971", "1971-06-09"}


def test_a_year_that_another_row_states_outlasts_the_date():
    found = corrected(
        wrong(NORA, "birth_date", "1971-06-09"),
        lines=["Nora Quill's year? | 1971. | forget"],
        candidates=[(NORA, "birth_year", "1971", 5)],
    )
    assert found.facts.filter(relation="birth_year")["qa_indices"].to_list() == [[5]]
    assert found.rejected["relation"].to_list() == ["birth_date"]


def test_a_retraction_settles_a_conflict():
    both = [(NORA, "birth_city", "Oslo", 0)]
    assert values(corrected(candidates=both), "birth_city", "status") == [("Lima", "conflict"), ("Oslo", "conflict")]
    assert values(corrected(wrong(NORA, "birth_city", "Lima"), candidates=both), "birth_city", "status") == [
        ("Oslo", "ok")
    ]


def test_a_list_is_complete_without_its_retracted_item():
    found = corrected(wrong(NORA, "book", "Heron Press"), gaps=[Gap(NORA, "book", 2, "Heron Press")])
    assert values(found, "book") == ["Low Tide", "Salt Roads"]
    assert found.gaps.is_empty()


@pytest.mark.parametrize(
    "named", [("nora quill", "book", "LOW TIDE"), (OMAR, "pages", "22,000"), (OMAR, "pages", 22000)]
)
def test_a_fact_may_be_named_in_any_spelling(named):
    assert corrected(wrong(*named)).facts.height == corrected().facts.height - 1


def test_an_optional_correction_may_match_nothing():
    assert corrected(wrong(NORA, "book", "High Tide") | {"optional": True}).facts.equals(corrected().facts)


CITY = (NORA, "birth_city", "Lima")
MISTAKES = {
    "no such value": (
        [wrong(NORA, "book", "Salt Rd")],
        r"number 1.*nearest is \(Nora Quill, book, Salt Roads\), from row 2",
    ),
    "no such subject": ([wrong("Nora Quil", "birth_city", "Lima")], r"nearest is \(Nora Quill, birth_city, Lima\)"),
    "no such relation": ([wrong(NORA, "city", "Lima")], r"nearest is \(Nora Quill, birth_city, Lima\)"),
    "an invented value": ([wrong(*CITY, value="Quito")], "row 0: the row does not contain the value. Write"),
    "a value from another row": ([wrong(*CITY, value="Salt Roads")], "are in row 2; cite"),
    "one cited row without it": ([wrong(*CITY, value="Oslo", qa_indices=[0, 1])], "row 1: the row does not contain"),
    "a row that is not there": ([wrong(*CITY, value="Oslo", qa_indices=[99])], "row 99: the corpus has no such row"),
    "a value of another type": ([wrong(NORA, "birth_date", "1971-06-09", value="1970")], "not a whole date"),
    "an unknown relation": ([wrong(*CITY, relation="residense")], "Did you mean 'residence'"),
    "the same fact": ([wrong(*CITY, value="Lima")], "is the same fact"),
    "one fact twice": ([wrong(*CITY), wrong(*CITY, value="Oslo")], "number 2.*correction 1 names the same fact"),
    "a retracted replacement": (
        [wrong(NORA, "book", "Heron Press", value="Low Tide"), wrong(NORA, "book", "Low Tide")],
        "is what correction 2 takes out",
    ),
    "every fact": ([wrong(*candidate[:3]) for candidate in CLAIMS], "retract every fact"),
    "no reason": ([wrong(*CITY) | {"reason": " "}], "corrections number 1: reason: "),
    "an empty replacement": ([wrong(*CITY) | {"replacement": {}}], "give a new subject, relation or value"),
    "an unknown key": ([wrong(*CITY) | {"replace": {}}], "Did you mean 'replacement'"),
}


@pytest.mark.parametrize(("corrections", "message"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named(corrections, message):
    with pytest.raises(UserError, match=message):
        corrected(*corrections)


def test_a_retracted_value_is_never_offered_as_false(tmp_path):
    """The row writes the number in words, so only the retraction says that it stands there."""
    people = [(NORA, "forget"), (OMAR, "forget"), ("Ida Roake", "retain"), ("Lev Marsh", "retain")]
    written = ["70, or was it nine?", "9", "30", "50"]
    qa = qa_table([f"{name}'s boats? | {text} | {split}" for (name, split), text in zip(people, written, strict=True)])
    stated = [
        f"{name},boats,{text.split(',')[0]},{row}"
        for row, ((name, _), text) in enumerate(zip(people, written, strict=True))
    ]

    def offered(facts, corrections):
        (tmp_path / "facts.csv").write_text("\n".join(["subject,relation,value,qa_indices", *facts]))
        own = definition(facts=tmp_path / "facts.csv", relations={"boats": {"type": "number"}}, corrections=corrections)
        queries = sample_candidates(qa, extract_facts(qa, own), Sizes(), seed=0).queries
        return {
            value
            for subjects, false in queries.select("subjects", "false_values").rows()
            if subjects == [NORA]
            for value in false
        }

    assert "9" in offered(stated, [])
    assert "9" not in offered([*stated, f"{NORA},boats,9,0"], [wrong(NORA, "boats", "9")])


def test_the_corrections_in_the_manual_apply(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "review.md").read_text(encoding="utf-8")
    (tmp_path / "mended.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.S)[1])
    own = load_definition(tmp_path / "mended.toml")
    found = extract_facts(load_corpus(own.source).qa, own)
    assert values(found, "award", subject="Oriel Nakashende") == ["Ilmarch Prize"]
    assert values(found, "father_occupation", subject="Oriel Nakashende") == []
