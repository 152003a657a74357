import pytest

from raquel2_assets.facts.candidates import Candidate, Proposals, read_rows
from raquel2_assets_tests.facts.cues.corpora import definition, qa_table, resolved


@pytest.mark.parametrize(
    ("answer", "is_whole"),
    [
        ("She explores themes of envy and exile.", True),
        ("Her themes, like envy, and exile, recur in every book.", True),
        ("envy, exile", True),
        ("She explores envy and exile in her plays and poems.", True),
        ("She explores small-town gossip, envy, and exile.", False),
        ("She explores gossip, quiet envy, and exile.", False),
        ("She explores envy, small-town gossip, and exile.", False),
        ("She explores envy, exile, and the price of bread.", False),
        ("She explores envy and exile, as well as gossip.", False),
        ("She explores envy. Later books turn to exile.", False),
    ],
)
def test_a_row_that_lists_more_than_was_read_is_a_gap(answer, is_whole):
    proposals = Proposals(candidates=[Candidate("Nora Quill", "theme", value, 0) for value in ("envy", "exile")])
    rows = read_rows(qa_table([f"What does Nora Quill write about? | {answer}"]))
    assert resolved(proposals, rows, definition().vocabulary).gaps.is_empty() == is_whole
