import numpy as np

from skelexp.skeleton import Layout, Recording
from skelexp.skeleton.people import each_person, main_person


def test_bodies_without_ids_are_followed_and_the_busiest_is_the_main_one():
    still = np.ones((6, 3, 2))
    busy = 9 + still * np.arange(6)[:, None, None] / 10
    still[4] = np.nan
    points = np.stack([still, busy], axis=1)
    points[1::2] = points[1::2, ::-1].copy()
    recording = Recording(name="two", points=points, layout=Layout.numbered(3))
    np.testing.assert_array_equal([clip.joints for clip in each_person(recording)], [still, busy])
    np.testing.assert_array_equal(main_person(recording).joints, busy)
