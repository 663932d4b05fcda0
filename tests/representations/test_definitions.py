"""The course representations against slow, literal versions of their definitions, and cases done by hand."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skelexp import HJPD, HOD, RAD, Cust, Layout
from skelexp.errors import ConfigError
from skelexp.skeleton.builtin import builtin_layout

KINECT = builtin_layout("kinect_v1")
seeds = st.integers(0, 10**6)


def random_clips(seed, axes=3):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(frames, 20, axes)) for frames in rng.integers(1, 14, size=4)]


def features(representation, clips, train=None, layout=KINECT):
    learned = representation.signals(train or clips, layout)
    state = representation.learn(learned, np.zeros(len(learned)), np.zeros(len(learned)))
    return representation.vectors(representation.signals(clips, layout), state)


def pyramid(items, levels):
    parts = [part for level in range(levels) for part in np.array_split(np.arange(len(items)), 2**level)]
    return [[items[index] for index in part] for part in parts]


def literal_histograms(channels_of, clips, train, bins_of, levels, ranges):
    rows = []
    for clip in clips:
        row = []
        for channel, values in enumerate(channels_of(clip)):
            low, high = np.percentile([v for other in train for v in channels_of(other)[channel]], [1, 99])
            if ranges == "clip":
                low, high = min(values), max(values)
            bins = bins_of(channel)
            for part in pyramid(values, levels):
                histogram = [0.0] * bins
                for value in part:
                    place = math.floor((value - low) / max(high - low, 1e-9) * bins)
                    histogram[min(max(place, 0), bins - 1)] += 1 / len(part)
                row += histogram
        rows.append(row)
    return np.array(rows)


def star_channels(center, ring):
    def channels(clip):
        distances = [[math.dist(frame[joint], frame[center]) for frame in clip] for joint in ring]
        angles = []
        for one, other in zip(ring, ring[1:] + ring[:1], strict=True):
            rays = [(frame[one] - frame[center], frame[other] - frame[center]) for frame in clip]
            angles.append([math.acos(a @ b / math.hypot(*a) / math.hypot(*b)) for a, b in rays])
        return distances + angles

    return channels


@settings(max_examples=15)
@given(seeds, st.integers(1, 9), st.integers(1, 9), st.integers(1, 3), st.sampled_from(["training", "clip"]))
def test_rad_and_cust_follow_their_definition(seed, n, m, levels, ranges):
    clips, train = random_clips(seed), random_clips(seed + 1)
    options = {"distance_bins": n, "angle_bins": m, "levels": levels, "ranges": ranges}
    cust = Cust(center="spine", ring=["LeftKnee", 4, "right_elbow"], **options)
    for representation, center, ring in [(RAD(**options), 0, [3, 7, 15, 19, 11]), (cust, 1, [13, 3, 9])]:
        bins = [n] * len(ring) + [m] * len(ring)
        expected = literal_histograms(
            star_channels(center, ring), clips, train, bins.__getitem__, levels, ranges
        )
        assert np.allclose(features(representation, clips, train), expected)


@settings(max_examples=10)
@given(
    seeds,
    st.integers(1, 9),
    st.sampled_from(["auto", "head", "centroid"]),
    st.booleans(),
    st.sampled_from([2, 3]),
)
def test_hjpd_follows_its_definition(seed, bins, reference, pooled, axes):
    def channels(clip):
        origins = {"auto": clip[:, 0], "head": clip[:, 3], "centroid": clip.mean(axis=1)}[reference]
        moved = clip - origins[:, None]
        if pooled:
            return [list(moved[:, :, axis].ravel()) for axis in range(axes)]
        return [list(moved[:, joint, axis]) for joint in range(20) for axis in range(axes)]

    clips, train = random_clips(seed, axes), random_clips(seed + 1, axes)
    expected = literal_histograms(channels, clips, train, lambda _: bins, 1, "training")
    assert np.allclose(features(HJPD(bins=bins, reference=reference, pooled=pooled), clips, train), expected)


@settings(max_examples=15)
@given(seeds, st.integers(1, 12), st.integers(1, 4))
def test_hod_follows_its_definition(seed, bins, levels):
    clips, rows = random_clips(seed), []
    for clip in clips:
        row = []
        for joint in range(20):
            for first, second in [(0, 1), (1, 2), (0, 2)]:
                steps = [clip[t + 1, joint] - clip[t, joint] for t in range(len(clip) - 1)]
                for part in pyramid(steps, levels):
                    histogram = [0.0] * bins
                    for step in part:
                        degrees = math.degrees(math.atan2(step[second], step[first])) % 360
                        histogram[int(degrees / (360 / bins))] += math.hypot(step[first], step[second])
                    row += [value / (math.hypot(*histogram) or 1) for value in histogram]
        rows.append(row)
    assert len(rows[0]) == 20 * 3 * bins * (2**levels - 1)
    assert np.allclose(features(HOD(bins=bins, levels=levels), clips), rows)


def test_hod_by_hand():
    # Three to the right, then four up; the second joint stands still.
    clip = np.array([[[0, 0, 0], [1, 1, 1]], [[3, 0, 0], [1, 1, 1]], [[3, 4, 0], [1, 1, 1]]], dtype=float)
    moving, still = features(HOD(bins=4, levels=2), [clip], layout=Layout.numbered(2)).reshape(2, 3, 3, 4)
    assert np.allclose(moving[0], [[0.6, 0.8, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]])
    assert np.allclose(moving[1], [[1, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]])
    assert np.allclose(moving[2], [[1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]])
    assert not still.any()


def test_rad_by_hand():
    # Ray 2 has lengths 1, 1, 1, 3; ray 3 has 1, 2, 2, 2. They stand at 90, 90, 180 and 180 degrees.
    frames = [[[1, 0], [0, 1]], [[1, 0], [0, 2]], [[1, 0], [-2, 0]], [[3, 0], [-2, 0]]]
    clip = np.array([[[0, 0], *rays] for rays in frames], dtype=float)
    rad = RAD(center=1, ring=[2, 3], bins=2, percentile=0)
    assert features(rad, [clip], layout=Layout.numbered(3)).tolist() == [
        [0.75, 0.25, 0.25, 0.75, 0.5, 0.5, 0.5, 0.5]
    ]


def test_hjpd_by_hand_with_values_outside_the_training_range():
    def clip(offsets):
        return np.array([[[5, 5], [5 + x, 5 + y]] for x, y in offsets], dtype=float)

    train, test = clip([(0, 0), (3, 6)]), clip([(-9, 3), (0.5, 3), (1.5, 3), (9, 5)])
    row = features(HJPD(reference=1, bins=3, percentile=0), [test], [train], Layout.numbered(2))
    assert row.reshape(4, 3).tolist() == [[1, 0, 0], [1, 0, 0], [0.5, 0.25, 0.25], [0, 0.75, 0.25]]


@settings(max_examples=15)
@given(seeds, st.sampled_from([RAD, Cust, HJPD, HOD]), st.sampled_from([1e-3, 39.37, 1000]))
def test_place_and_unit_do_not_matter_even_on_rounded_data(seed, kind, unit):
    clips = [clip.round(1) + 0.05 for clip in random_clips(seed)]
    assert np.allclose(kind().fit_transform(clips), kind().fit_transform([(c + 7) * unit for c in clips]))


@settings(max_examples=15)
@given(seeds)
def test_rad_ignores_rotation_and_the_order_of_frames(seed):
    clips, rng = random_clips(seed), np.random.default_rng(seed)
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    assert np.allclose(
        features(RAD(), clips), features(RAD(), [rng.permutation(c) @ rotation for c in clips])
    )


@settings(max_examples=15)
@given(seeds)
def test_hod_ignores_speed(seed):
    clips = random_clips(seed)
    slow = [np.insert(clip, range(1, len(clip)), (clip[1:] + clip[:-1]) / 2, axis=0) for clip in clips]
    assert np.allclose(features(HOD(levels=1), clips), features(HOD(levels=1), slow))


def test_a_row_does_not_depend_on_its_batch(demo):
    clips = [clip.joints for clip in demo.clips]
    for kind in (RAD, HJPD, HOD):
        fitted = kind().fit(clips)
        assert np.array_equal(fitted.transform(clips)[[3, 90]], fitted.transform([clips[3], clips[90]]))


def test_rad_names_the_joints_that_an_upper_body_lacks():
    upper = Layout(name="upper", joints=["hip_center", "head", "left_hand", "right_hand"])
    with pytest.raises(
        ConfigError, match=r"lacks: left_foot, right_foot\. Pick others with representation\.ring"
    ):
        RAD().check(upper)


def test_too_many_features_are_refused_before_they_are_made():
    with pytest.raises(ConfigError, match="limit"):
        features(HOD(bins=1000, levels=6), random_clips(0) * 100)
