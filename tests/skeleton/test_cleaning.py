import numpy as np
import pytest
from bodies import in_layout
from hypothesis import given
from hypothesis import strategies as st

from skelexp.errors import ConfigError, DataError
from skelexp.skeleton import Cleaning, Clip, Layout, Repairs, joint_key
from skelexp.skeleton.builtin import builtin_layout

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


COCO = builtin_layout("coco_17")


@pytest.fixture(scope="module")
def filmed(demo):
    """A walk in the pixels of a 1280 x 720 picture."""
    walk = next(clip for clip in demo.clips if clip.label == 13 and np.abs(clip.joints).min() > 0)
    return in_layout(walk, "coco_17")[..., :2] * [250, -250] + [640, 360]


def cleaned(joints, layout=COCO, cleaning=RAW, **more):
    return cleaning.apply(Clip(name="clip", joints=joints, **more), layout)[0].joints


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("junk", ["minus one", "-9999", "corner", "anywhere", "one spot"])
def test_junk_of_low_confidence_is_lost(filmed, junk, scale):
    rng = np.random.default_rng(0)
    bad = rng.random(filmed.shape[:2]) < 0.05
    bad[10:25, 9] = True
    places = {"minus one": -1, "-9999": -9999, "corner": 0.8, "one spot": [900, 50]}
    joints = filmed.copy()
    joints[bad] = places.get(junk, rng.random((bad.sum(), 2)) * [1280, 720])
    expected = cleaned(np.where(bad[..., None], np.nan, filmed))
    assert np.array_equal(cleaned(joints, confidences=scale * np.where(bad, 0.02, 0.9)), expected)
    if junk in ("minus one", "-9999"):
        assert np.array_equal(cleaned(joints), expected)


@pytest.mark.parametrize("hidden", [np.s_[:, [7, 9]], np.s_[5:20, 13:], np.s_[:]])
def test_a_hidden_joint_that_is_well_placed_is_kept(filmed, hidden):
    confidences = np.ones(filmed.shape[:2])
    confidences[hidden] = 0
    assert np.array_equal(cleaned(filmed, confidences=confidences), filmed)


@pytest.mark.parametrize("clock", ["times", "frame_ids"])
def test_a_gap_is_filled_by_time(clock):
    moments = np.array([0, 1, 2, 9, 10])
    joints = walking(11)[moments]
    joints[2, 1] = np.nan
    assert np.allclose(cleaned(joints, CHAIN, **{clock: moments}), walking(11)[moments])


@pytest.mark.parametrize("centre", [np.s_[:, :1], np.s_[:1, :1], np.s_[:, 2:3]])
@pytest.mark.parametrize("axes", [2, 3])
def test_a_root_at_the_origin_is_not_lost(demo, centre, axes):
    joints = cleaned(demo.clips[0].joints, demo.layout)[..., :axes]
    centred = joints - joints[centre]
    assert clean(RAW, centred, demo.layout)[1] == Repairs()
    centred[:, 13] = 0
    assert clean(RAW, centred, demo.layout)[1] == Repairs(0, len(joints), 1)


def test_a_hip_at_zero_far_from_the_body_is_lost(demo):
    joints = cleaned(demo.clips[0].joints, demo.layout).copy()
    joints[:, 0] = 0
    assert clean(RAW, joints, demo.layout)[1].joints_filled == len(joints)


def test_a_clip_of_half_a_body_keeps_its_frames(filmed):
    desk = filmed.copy()
    desk[1:, [3, 4, 9, *range(11, 17)]] = 0
    desk[7, 2:] = 0
    assert clean(RAW, desk, COCO)[1].frames_dropped == 1


def test_a_pictures_shape_comes_back_from_its_size_or_from_the_body(filmed):
    wide, tall = filmed / [1280, 720], np.add(filmed, [0, 700]) / [1280, 2276]
    assert np.allclose(cleaned(wide, picture_size=(1280, 720)), filmed)
    assert np.array_equal(cleaned(filmed, picture_size=(1280, 720)), filmed)
    shapes = [cleaned(joints, cleaning=Cleaning()) for joints in (wide, tall)]
    assert np.allclose(*(shape - shape[0, 0] for shape in shapes))


def test_head_and_shoulders_are_enough_to_give_a_shape_back(demo):
    filmed = in_layout(demo.clips[0], "coco_17")[..., :2] * [250, -250] + [640, 360]
    webcam = filmed / [1280, 720]
    webcam[1:, 7:] = np.nan
    width, height = np.ptp(cleaned(webcam)[0, :7], axis=0) / np.ptp(filmed[0, :7], axis=0)
    assert 0.5 < width / height < 2


def test_metres_are_not_taken_for_fractions_of_a_picture(demo):
    joints = cleaned(demo.clips[0].joints, demo.layout)
    on_a_treadmill = joints - joints[:, :1] + np.array([0.5, 1, 0])
    for metres in (joints, joints - joints[:, :1], on_a_treadmill, on_a_treadmill[..., :2]):
        assert np.array_equal(cleaned(metres, demo.layout), metres)
    upper = joints - joints[:, :1] + np.array([0.5, 0.2, 2.5])
    upper[:, [0, *range(12, 20)]] = np.nan
    assert np.array_equal(cleaned(upper, demo.layout)[:, 1:12], upper[:, 1:12])


def test_someone_alone_keeps_the_size_that_they_have_in_a_pair(filmed):
    together, alone = (
        cleaned(np.concatenate([filmed, other], axis=1), COCO.paired(), Cleaning())
        for other in (filmed + 300, filmed * np.nan)
    )
    assert np.allclose(together[:, :17], alone[:, :17])
