"""Synthetic squats and arm raises, by people who differ a little, some with a bent joint."""

from dataclasses import replace

import numpy as np
from faults import bent

from skelexp.skeleton import Clip
from skelexp.skeleton.builtin import builtin_layout

LAYOUT = builtin_layout("coco_17")
KNEE, ELBOW = "Straighten the <b>knee</b>", "Long arm"


def attempt(rng, activity="squat", frames=36):
    depth = np.sin(np.linspace(0, np.pi, frames)) ** 2 * rng.uniform(0.95, 1.05)
    legs, arms = (depth, 0.3 * depth) if activity == "squat" else (0 * depth, 2.2 * depth)

    def limb(length, angle):
        angle = angle + rng.normal(0, 0.03)
        return length * np.column_stack([0 * angle, -np.cos(angle), np.sin(angle)])

    points = {}
    for side, x in (("left", 1), ("right", -1)):
        across = np.array([x, 0, 0])
        ankle = np.array([0, 0.1, 3]) + 0.1 * across + np.zeros((frames, 3))
        knee = ankle - limb(0.42, -0.1 - 0.6 * legs)
        hip = knee - limb(0.44, 0.1 + legs)
        shoulder = hip - limb(0.52, -0.1 - 0.4 * legs) + 0.08 * across
        elbow = shoulder + limb(0.3, 0.2 + arms)
        own = {"ankle": ankle, "knee": knee, "hip": hip, "shoulder": shoulder, "elbow": elbow}
        own["wrist"] = elbow + limb(0.27, 0.5 + arms)
        own |= {
            "eye": np.add(shoulder, [-0.15 * x, 0.25, 0.08]),
            "ear": np.add(shoulder, [-0.1 * x, 0.23, 0]),
        }
        points |= {f"{side}_{part}": place for part, place in own.items()}
    points["nose"] = (points["left_eye"] + points["right_eye"]) / 2 + [0, -0.03, 0.02]
    joints = np.stack([points[name] for name in LAYOUT.joints], axis=1)
    return Clip(name="attempt", joints=joints + rng.normal(0, 0.002, joints.shape))


def lesson(activities=("squat",), subjects=4, seed=0):
    """Each person does four good attempts and two with a bent knee. Three of all have a bent elbow."""
    rng, clips = np.random.default_rng(seed), []
    for activity in activities:
        for subject in range(subjects):
            for advice in ["", "", "", "", KNEE, KNEE, *([ELBOW] if subject < 3 else [])]:
                clip = attempt(rng, activity, int(rng.integers(30, 45)))
                if advice:
                    clip = bent(clip, LAYOUT, *{KNEE: ("left_knee", 1), ELBOW: ("right_elbow", 2)}[advice])
                facts = {"label": activity, "subject": f"s{subject}", "advice": advice}
                facts["quality"] = "incorrect" if advice else "correct"
                clips.append(replace(clip, name=f"c{len(clips)}", facts=facts))
    return clips


def as_data(clips, **changes):
    columns = {"labels": "label", "subjects": "subject", "quality": "quality", "advice": "advice"}
    data = {name: [clip.facts[fact] for clip in clips] for name, fact in columns.items()}
    return data | {"clips": [clip.joints for clip in clips]} | changes


def write(path, clips):
    names = list(clips[0].facts)
    rows = [["clip", *names, "frame", *(f"{joint}_{axis}" for joint in LAYOUT.joints for axis in "xyz")]]
    for clip in clips:
        for frame, pose in enumerate(clip.joints, 1):
            rows.append([clip.name, *clip.facts.values(), frame, *pose.round(4).ravel()])
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return path
