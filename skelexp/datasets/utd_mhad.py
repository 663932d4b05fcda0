"""UTD-MHAD: a MATLAB file a clip."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skelexp.datasets.catalog import Catalog, clip_name, gather_named, numbered, require_files
from skelexp.datasets.source import Source
from skelexp.errors import DataError
from skelexp.formats.files import reading
from skelexp.skeleton import Clip, Dataset

CATALOG = Catalog(
    name="utd_mhad",
    credit="UTD-MHAD (Chen, Jafari and Kehtarnavaz, ICIP 2015)",
    activities=numbered(
        """swipe left, swipe right, wave, clap, throw, cross arms, basketball shoot, draw x,
        draw circle clockwise, draw circle counter clockwise, draw triangle, bowling, boxing, baseball swing,
        tennis swing, arm curl, tennis serve, push, knock, catch, pick up and throw, jog, walk, sit to stand,
        stand to sit, lunge, squat"""
    ),
    subjects=8,
    clips=861,
    train_subjects=(1, 3, 5, 7),
)

_KINECT_ORDER = [3, 2, 1, 0, *range(4, 20)]


def read_mat(path: Path) -> Clip:
    from scipy.io import loadmat

    with reading(path), path.open("rb") as file:
        try:
            points = np.atleast_3d(loadmat(file, variable_names=["d_skel"]).get("d_skel", ())).astype(float)
        except Exception as error:  # SciPy raises many kinds for a damaged file
            raise DataError(f"{path}: not a readable MATLAB file ({error})") from None
    if points.shape[:2] != (20, 3):
        raise DataError(f"{path}: expected a variable d_skel of 20 joints x 3 axes x frames")
    joints = points.transpose(2, 0, 1).take(_KINECT_ORDER, axis=1)
    return Clip(name=clip_name(path), joints=joints, source=str(path))


@dataclass(kw_only=True)
class UTDMHAD(Source):
    name = "utd_mhad"

    def read(self) -> Dataset:
        files = require_files(self, r"a\d+_s\d+_t\d+_skeleton\.mat", "a1_s1_t1_skeleton.mat")
        return CATALOG.dataset(self.location, gather_named(CATALOG, files, read_mat))
