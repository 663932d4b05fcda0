"""The rule for the number of bins."""

from skelexp.evaluation.bins import choose_bins


def test_bins_are_chosen_from_validation_alone_in_the_middle_of_a_plateau():
    assert choose_bins({2: 0.5, 4: 0.8, 8: 0.8, 16: 0.8, 32: 0.5}) == 8
