import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

from skelexp.evaluation.scores import Scores
from skelexp.evaluation.significance import fewest_subjects, holm, paired_p_value


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_scores_equal_scikit_learns(seed):
    activities = np.array([2, 5, 9, 40])
    truth, predicted = np.random.default_rng(seed).choice(activities, (2, 9))
    scores = Scores(truth, predicted, activities)
    assert np.array_equal(scores.confusion, metrics.confusion_matrix(truth, predicted, labels=activities))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    recalls = metrics.recall_score(truth, predicted, labels=np.unique(truth), average=None)
    assert scores.balanced_accuracy == pytest.approx(recalls.mean())
    assert scores.majority_rate == np.bincount(truth).max() / 9


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_the_paired_test_equals_scipys_permutation_test(seed):
    first, second = np.random.default_rng(seed).integers(6, 12, (2, 8))
    expected = stats.permutation_test((first - second,), np.sum, permutation_type="samples").pvalue
    assert paired_p_value(first, second) == pytest.approx(expected)


@pytest.mark.parametrize("comparisons", [1, 2, 4, 19])
def test_the_fewest_subjects_are_those_with_which_a_clear_gap_just_passes(comparisons):
    needed = fewest_subjects(comparisons, 0.05)
    best = [holm([paired_p_value([9] * n, [0] * n)] * comparisons).min() for n in (needed - 1, needed)]
    assert best[0] >= 0.05 > best[1]


@settings(max_examples=25)
@given(st.lists(st.sampled_from([0.001, 0.02, 0.03, 0.4, 1.0]), min_size=1, max_size=8))
def test_holm_equals_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_holm_by_hand():
    assert holm([]).size == 0
    assert holm([0.04, 0.01, 0.03]).tolist() == pytest.approx([0.06, 0.03, 0.06])
