import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

from raquel2_assets.evaluation.marking import overlap


@pytest.mark.parametrize(
    ("prediction", "reference", "expected"),
    [
        ("the Quorrel prize.", "Quorrel Prize", (1, 1, 1)),
        ("Pelluria", "Pellúria", (1, 1, 1)),
        ("She won a prize", "Quorrel Prize", (0, 0.4, 0.5)),
        ("prize Quorrel", "Quorrel Prize", (0, 1, 0.5)),
        ("prize prize", "prize", (0, 2 / 3, 1)),
        ("the end", "the start", (0, 0, 0.5)),
        ("A", "A", (1, 1, 1)),
        ("", "Quorrel Prize", (0, 0, 0)),
        ("Quorrel", "", (0, 0, 0)),
    ],
)
def test_exact_match_token_f1_and_rouge_l_recall(prediction, reference, expected):
    assert overlap(prediction, reference) == pytest.approx(expected)


@given(st.text("bcde", max_size=90), st.text("bcde", min_size=1, max_size=90))
def test_rouge_l_recall_is_the_longest_common_subsequence(prediction, reference):
    expected = LCSseq.similarity(prediction, reference) / len(reference)
    assert overlap(" ".join(prediction), " ".join(reference)).rouge_l_recall == pytest.approx(expected)
