"""What the accuracy benchmarks share: the four sets, and skelexp or a Rocket run on a protocol's splits."""

import numpy as np

from skelexp.datasets.course import Course
from skelexp.datasets.msr_action3d import MSRAction3D
from skelexp.datasets.msr_daily import MSRDaily
from skelexp.datasets.utkinect import UTKinect
from skelexp.evaluation.experiment import evaluate
from skelexp.evaluation.splits import Protocol
from skelexp.evaluation.workbench import Workbench
from skelexp.model.recipe import Recipe
from skelexp.skeleton import Cleaning

SETS = {"course": Course, "msr_daily": MSRDaily, "msr_action3d": MSRAction3D, "utkinect": UTKinect}
ROCKETS = ("MiniRocket", "MultiRocket")


def outcome(dataset, representation, protocol):
    return evaluate(Workbench(dataset), Recipe(representation), Protocol(name=protocol))


def percent(truth, predicted):
    return 100 * float(np.mean(truth == predicted))


def rocket(name):
    """aeon's classifier with its default settings."""
    from aeon.classification import convolution_based

    return getattr(convolution_based, f"{name}Classifier")(random_state=0, n_jobs=1)


def rocket_series(dataset, steps=64):
    """(clips, channels, steps): the cleaned joints as seen from the hips, and the hips' own path."""
    hips, series = dataset.layout.weights(["hip_center"]), []
    for clip in dataset.clips:
        joints = Cleaning().apply(clip, dataset.layout)[0].joints
        path = hips @ joints
        channels = np.hstack([(joints - path)[:, hips[0] < 1], path - path[0]]).reshape(len(joints), -1)
        times = np.linspace(0, len(joints) - 1, steps)
        series.append([np.interp(times, np.arange(len(joints)), channel) for channel in channels.T])
    return np.array(series)


def warm_up(name, dataset):
    """Let Numba compile, so that no timing includes it."""
    series = rocket_series(dataset)[::10]
    rocket(name).fit(series, np.arange(len(series)) % 2).predict(series)
