import numpy as np
import pytest

from raquel2_assets.evaluation.scoring.headline import holm, p_value
from raquel2_assets.evaluation.scoring.intervals import Clusters, difference, rate, ratio, t_critical, t_tail
from raquel2_assets_tests.evaluation.scoring.simulation import STUDIES, Study


def clusters(subjects, each):
    return Clusters.of([subject] for subject in range(subjects) for _ in range(each))


@pytest.mark.parametrize("study", ["uneven subjects", "half have two subjects", "rate of 2%", "3 seeds, apart"])
def test_intervals_cover_the_truth_with_20_subjects(study):
    for figure, covered in STUDIES[study].coverage(trials=200).items():
        assert 0.91 <= covered <= 0.99, figure


def test_forgetting_is_covered_where_clipping_biases_it():
    assert STUDIES["10 families, all at M_ret"].coverage(trials=100)["forgetting"] >= 0.91


def test_a_baselines_seeds_widen_a_difference():
    model, spread = np.zeros((1, 400)), (np.arange(400) % 20 < np.array([[2], [10], [18]])).astype(float)
    alike, apart = (difference(model, clusters(20, 20), rows) for rows in (spread[1:2], spread))
    assert alike.value == pytest.approx(apart.value) == -0.5
    assert apart.high - apart.low > 3 * (alike.high - alike.low)


@pytest.mark.parametrize(("freedom", "point"), [(2, 4.303), (4, 2.776), (19, 2.093), (5_000, 1.961)])
def test_students_t_matches_the_tables(freedom, point):
    assert t_critical(freedom) == pytest.approx(point, abs=0.002)
    assert t_tail(point, freedom) == pytest.approx(0.025, abs=0.0002)


@pytest.mark.parametrize("sizes", [[100], [50, 50], [96, 1, 1, 1, 1]])
def test_too_few_subjects_give_no_interval(sizes):
    few = Clusters.of([subject] for subject, size in enumerate(sizes) for _ in range(size))
    values = (np.arange(100)[None] % 2).astype(float)
    for estimate in (rate(values, few), difference(values, few), ratio(values, np.ones(100), few)):
        assert (estimate.value, estimate.low, estimate.high) == (0.5, None, None)


def test_no_interval_has_zero_width():
    nothing = np.zeros((1, 20))
    assert rate(nothing, clusters(10, 2)).high > 0.1
    assert rate(nothing + 1, clusters(10, 2)).low < 0.9
    assert difference(nothing, clusters(10, 2)).high > 0.1


def test_more_records_of_the_same_subjects_do_not_narrow_it():
    def width(each):
        found = rate(np.repeat(np.arange(20) % 2, each)[None].astype(float), clusters(20, each))
        return found.high - found.low

    assert width(50) == pytest.approx(width(5), abs=0.01)
    assert width(50) > 0.4


def test_a_ratio_whose_denominator_may_be_zero_has_no_interval():
    gap = np.array([1.0] * 11 + [-1.0] * 9)
    assert ratio(gap[None] / 2, gap, clusters(20, 1)).low is None


def test_a_tiny_family_gets_the_exact_sign_test():
    assert p_value(np.ones(6), clusters(6, 1), clusters(6, 1)) == pytest.approx(1 / 64)
    assert p_value(np.ones(24), clusters(6, 4), clusters(6, 4)) == pytest.approx(1 / 64)


def test_one_subject_does_not_give_a_family_signal():
    lead = np.array([1.0] * 30 + [0.0] * 570)
    assert p_value(lead, clusters(20, 30), clusters(600, 1)) > 0.05


def test_holm():
    assert holm({"a": 0.01, "b": 0.04, "c": 0.03}) == pytest.approx({"a": 0.03, "b": 0.06, "c": 0.06})


def test_fourteen_families_with_no_signal_seldom_show_one():
    random, study = np.random.default_rng(0), Study(records=5, original=0.3, retain=0.3, paired=0.3)

    def tested():
        original, retain, _, _, subjects = study.draw(random)
        return p_value(original - retain, subjects, clusters(len(original), 1))

    alarms = [min(holm({family: tested() for family in range(14)}).values()) <= 0.05 for _ in range(60)]
    assert np.mean(alarms) <= 0.05
