"""The rule for the number of bins."""

import pytest

from skelexp.evaluation.bins import choose_bins


@pytest.mark.parametrize(
    ("right", "clips", "chosen"),
    [
        ({2: 50, 4: 80, 8: 80, 16: 80, 32: 50}, 100, 4),
        ({4: 40, 8: 53, 12: 53, 20: 54}, 72, 8),  # a lead of one clip
        ({4: 4000, 8: 5300, 12: 5300, 20: 5400}, 7200, 20),  # the same lead on a hundred times the clips
        ({16: 72, 8: 72, 4: 71}, 72, 8),
    ],
)
def test_only_a_lead_beyond_chance_buys_more_bins(right, clips, chosen):
    assert choose_bins({bins: count / clips for bins, count in right.items()}, clips) == chosen
