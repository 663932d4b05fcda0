import pytest
from scipy.sparse.csgraph import connected_components

from skelexp.skeleton.builtin import builtin_layout, builtin_layouts, layout_for, layout_named


@pytest.mark.parametrize("name", builtin_layouts())
def test_every_layout_is_one_body_that_knows_the_kinect_names(name):
    layout = builtin_layout(name)
    assert all(map(layout.has, builtin_layout("kinect_v1").joints))
    assert connected_components(layout.bone_ends[0].T @ layout.bone_ends[1], directed=False)[0] == 1
    mirrored = [layout.joints[index].replace("left", "right") for index in layout.mirror_order]
    assert mirrored == [joint.replace("left", "right") for joint in layout.joints]
    assert 2 * len(layout.pairs) == sum("left" in joint or "right" in joint for joint in layout.joints)
    assert layout_named([joint.upper() for joint in reversed(layout.joints)]) is layout


def test_a_count_gives_a_layout_only_if_it_is_unambiguous():
    assert [layout_for(count).name for count in (20, 33, 25, 4)] == [
        "kinect_v1",
        "mediapipe_33",
        "unnamed",
        "unnamed",
    ]


def test_an_upper_body_keeps_the_anatomy_that_it_has():
    layout = layout_named(
        ["WristRight", "WristLeft", "cup", "left elbow", "left shoulder", "right shoulder", "nose"]
    )
    assert layout.joints == [
        "nose",
        "left_shoulder",
        "right_shoulder",
        "left_elbow",
        "left_wrist",
        "right_wrist",
        "cup",
    ]
    assert ["shoulder_center", "left_shoulder"] in layout.bones and [
        "left_wrist",
        "right_wrist",
    ] in layout.pairs
    assert layout.has("left_hand") and layout.has("head") and not layout.has("hip_center")


def test_unknown_names_have_no_anatomy():
    layout = layout_named(["snout", "tail", "head"])
    assert (layout.joints, layout.bones) == (["snout", "tail", "head"], ())
