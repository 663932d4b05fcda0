import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skelexp.errors import ConfigError, DataError
from skelexp.skeleton import Cleaning, Clip, Layout, Repairs, joint_key

CHAIN = Layout(joints=["a", "b", "c", "d"], bones=[["a", "b"], ["b", "c"], ["c", "d"]])
RAW = Cleaning(body_size=False)


def clean(cleaning, joints, layout):
    clip, repairs = cleaning.apply(Clip(name="clip", joints=joints), layout)
    return clip.joints, repairs


def walking(frames=5):
    return np.array([[[1.0 + t, 1.0 + j, 1.0] for j in range(4)] for t in range(frames)])


@pytest.mark.parametrize("lost", [[0, 0, 0], [np.nan, 1, 1], [1, np.inf, 1], [-np.inf, np.inf, 0]])
def test_a_lost_joint_is_interpolated(lost):
    clip = walking()
    clip[2, 1] = lost
    before = clip.copy()
    cleaned, repairs = clean(RAW, clip, CHAIN)
    assert np.array_equal(cleaned, walking())
    assert repairs == Repairs(frames_dropped=0, joints_filled=1, clips_repaired=1)
    assert np.array_equal(clip, before, equal_nan=True)


def test_a_frame_goes_only_with_more_than_half_lost_and_time_keeps_its_gap():
    clip = walking()
    clip[1, :3] = clip[2, :2] = 0
    cleaned, repairs = clean(RAW, clip, CHAIN)
    assert np.allclose(cleaned, walking()[[0, 2, 3, 4]])
    assert repairs == Repairs(1, 2, 1)


def test_a_joint_never_seen_sits_between_its_neighbours():
    clip = walking()
    clip[:, 1] = np.nan
    assert np.array_equal(clean(RAW, clip, CHAIN)[0], walking())


def test_body_size_is_the_median_sum_of_bones():
    clip = walking()
    clip[0, 3, 1] = 100
    assert np.allclose(clean(Cleaning(), clip, CHAIN)[0], clip / 3)


def test_no_usable_frame_is_an_error():
    with pytest.raises(DataError, match="no usable frame"):
        clean(RAW, np.zeros((3, 4, 3)), CHAIN)


@given(st.integers(0, 10**6), st.sampled_from([CHAIN, Layout.numbered(4)]), st.sampled_from([2, 3]))
def test_any_pattern_of_loss_ends_finite_and_free_of_units(seed, layout, axes):
    rng = np.random.default_rng(seed)
    clip = rng.normal(size=(6, 4, axes))
    clip[1:][rng.random((5, 4)) < 0.4] = np.nan
    clip[:, seed % 4] = np.nan
    cleaned = clean(Cleaning(), clip, layout)[0]
    assert np.isfinite(cleaned).all()
    assert np.allclose(cleaned, clean(Cleaning(), clip * 1000, layout)[0])


def test_joint_names_may_be_spelled_in_any_usual_way():
    assert {joint_key(name) for name in ("HipCenter", "hip centre", "HIP_CENTER")} == {"hipcenter"}
    assert joint_key("HandLeft") == joint_key("left_hand") != joint_key("right_hand")


def test_a_layout_refuses_a_bone_to_nowhere():
    with pytest.raises(ConfigError, match=r"joint 'z'.*Valid choices: a, b"):
        Layout(joints=["a", "b"], bones=[["a", "z"]])
