import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raquel2_assets.benchmarks.definition import Sizes
from raquel2_assets.errors import UserError
from raquel2_assets.llm.request import Completion
from raquel2_assets.sources.articles import cut, write_qa
from raquel2_assets.sources.articles_cleaning import clean_documents
from raquel2_assets.sources.articles_screens import fault, with_symbols
from raquel2_assets.sources.documents import DOCUMENTS, Documents
from raquel2_assets.sources.schema import SOURCE_QA
from raquel2_assets_tests.llm.stand_in import ScriptedModel, asked, obliging, wanted

OWNERS = ["Ana Ruiz", "Bo Lind", "Cy Marsh", "Di Okoro", "Ed Vance", "Flo Nagy"]
PASSAGE = "The ferry Heron sank off Varn on Monday. All 40 passengers were saved by Ana Ruiz. She blamed fog."


def table(*texts, splits=None):
    splits = splits or ["forget", "retain"] * len(texts)
    return pl.DataFrame([(f"d{at}", splits[at], text) for at, text in enumerate(texts)], DOCUMENTS, orient="row")


def documents():
    return Documents(table(*(f"{owner} owns Mill {at}." for at, owner in enumerate(OWNERS))), {"a": "b"}, [])


def test_empty_and_repeated_documents_go_with_a_reason():
    texts = ["Fog fell.", "", "FOG  fell", "Fog fell.\nPlease enable JavaScript.", "Fog fell."]
    kept, removed = clean_documents(table(*texts, splits=["forget"] * 4 + ["retain"]))
    assert kept["document_id"].to_list() == ["d0", "d4"]
    assert removed.select("document_id", "reason").rows() == [
        ("d1", "the document has no text of its own"),
        ("d2", "duplicate of d0"),
        ("d3", "boilerplate: part of a web page"),
        ("d3", "duplicate of d0"),
    ]


def test_a_footer_is_found_by_its_spread_and_copies_do_not_spread_it():
    kept, _ = clean_documents(table(*(f"Mill {at} shut. Got a tip?" for at in range(8)), *["Dr. Lind left."] * 8))
    assert kept["text"].to_list() == [*(f"Mill {at} shut." for at in range(8)), *["Dr. Lind left."] * 2]


@given(st.text("ab .\n", max_size=400), st.integers(8, 60))
def test_passages_fit_and_lose_nothing(text, length):
    passages = cut(text, length)
    assert all(0 < len(passage) <= length for passage in passages)
    rest = iter("".join(passages))
    assert all(letter in rest for letter in "".join(text.split()))


def test_a_later_passage_starts_with_the_opening_sentence():
    assert cut("Varn flooded. " + "The water rose again. " * 5, 70)[1].startswith("Varn flooded.\nThe water")


@pytest.mark.parametrize(
    ("question", "answer", "reason"),
    [
        ("How many passengers of the ferry Heron were saved?", "40", None),
        ("How many passengers of the ferry Heron were saved?", "4", "does not contain the answer"),
        ("The ferry Heron sank off", "Varn", "not a question"),
        ("Who saved the Heron's people, as Ana Ruiz did?", "Ana Ruiz", "holds its answer"),
        ("When did the ferry Heron sink?", "Monday", "means nothing"),
        ("Which ferry sank off Varn, according to the text?", "Heron", "leans"),
        ("Which ferry sank off Varn on Monday?", "Heron", "leans"),
        ("What did she blame for the loss of the Heron?", "fog", "leans"),
        ("How many passengers were saved?", "40", "names nothing"),
        ("Which ferry sank off Varn in 2011?", "Heron", "document lacks"),
        ("What did Ana Ruiz say about the Heron?", "fog", "many ways"),
        ("Who did not sink with the Heron?", "Ana Ruiz", "what is not so"),
        ("Who captained the Heron?", "Ana Ruiz", "do not say what the question says"),
        ("Which ferry sank off Lisbon?", "Heron", "document lacks"),
    ],
)
def test_screens(question, answer, reason):
    found = fault(question, answer, PASSAGE)
    assert found is None if reason is None else reason in found


def test_a_number_keeps_its_sign():
    assert [with_symbols(answer, "It cost $25m, up 4%.") for answer in ("25m", "4", "5m")] == ["$25m", "4%", "5m"]


def test_each_row_links_to_the_document_that_holds_its_answer(tmp_path):
    corpus = write_qa(documents(), ScriptedModel(tmp_path), Sizes())
    assert corpus.qa.schema == SOURCE_QA
    assert corpus.qa["qa_index"].to_list() == list(range(6))
    assert sorted(corpus.qa.select("document_id", "split", "question", "answer").rows()) == [
        (f"d{at}", ("forget", "retain")[at % 2], f"What does {owner} own?", f"Mill {at}")
        for at, owner in enumerate(OWNERS)
    ]


def test_sizes_are_met_without_reading_everything_and_a_shortfall_is_told(tmp_path):
    model = ScriptedModel(tmp_path)
    corpus = write_qa(documents(), model, Sizes(forget_qa=1, retain_qa=9))
    assert corpus.qa["split"].to_list() == ["forget", "retain", "retain", "retain"]
    assert sum(wanted(body) == "questions" for body in model.requests) == 5
    assert "stand-in wrote 3 retain rows from 3 documents, short of the 9 asked for." in corpus.notes


def test_failed_replies_and_unconfirmed_answers_are_rejected(tmp_path):
    def respond(body):
        if "Ana" in asked(body)["Text"]:
            return Completion("{", "length")
        return {"answer": "Varn"} if "Bo" in asked(body).get("Question", "") else obliging(body)

    corpus = write_qa(documents(), ScriptedModel(tmp_path, respond), Sizes())
    assert corpus.qa.height == 4
    assert corpus.rejected.select("document_id", "reason").rows() == [
        ("d0", "the reply was cut off at its token limit"),
        ("d1", "a second reading gave another answer"),
    ]


def test_a_split_with_no_row_stops_the_build(tmp_path):
    with pytest.raises(UserError, match="from the forget documents"):
        write_qa(Documents(table("Fog fell.", "Bo Lind owns Mill 1."), {}, []), ScriptedModel(tmp_path), Sizes())


def test_a_dry_run_counts_one_round(tmp_path):
    model = ScriptedModel(tmp_path, dry_run=True)
    assert write_qa(documents(), model, Sizes(forget_qa=1, retain_qa=1)).qa.is_empty()
    assert model.usage.calls_to_come == 4
