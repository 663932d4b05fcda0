"""Makes kept models of format 2 from synthetic data. Never remake one that a release has read.

PYTHONPATH=tests python tests/model/format2/make.py
"""

import json
import tempfile
from pathlib import Path

import lessons
import squats
from project import Project

import skelexp

COMMANDS = ["explain coach.npz attempts.csv", "predict timeline.npz lesson.csv --timeline"]

if __name__ == "__main__":
    kept, scratch = Project(Path(__file__).resolve().parent), Project(tempfile.mkdtemp())
    data = squats.as_data(squats.lesson(("raise", "squat"), subjects=3))
    coach = skelexp.run(
        "task=quality", "representation.features=300", data=data, layout=squats.LAYOUT, log=False
    )
    (kept.folder / "coach.npz").write_bytes(coach.file("model.npz"))
    squats.write(kept.folder / "attempts.csv", squats.lesson(subjects=1, seed=1)[3::3])
    with scratch.inside():
        words = lessons.write_lessons(scratch.folder, count=3)
        timeline = skelexp.run(*words, "representation.blocks=[travel,flow]", log=False)
    (kept.folder / "timeline.npz").write_bytes(timeline.file("model.npz"))
    (kept.folder / "lesson.csv").write_text(lessons.as_table(*lessons.lesson(20)[:2]))
    expected = {
        command: [json.loads(line) for line in kept.run(*command.split(), "--format", "json").splitlines()]
        for command in COMMANDS
    }
    (kept.folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
