"""Synthetic uncut recordings, in which a hand draws figures with pauses between them."""

import numpy as np

RATE = 20
JOINTS = ["a", "b", "c", "d"]
_BODY = np.array([[0, 0], [0, 1], [1, 1], [1, 0]], float) + 10


def _figure(label, phase):
    out, turn = np.sin(np.pi * phase), np.sin(2 * np.pi * phase)
    return np.column_stack(
        {"raise": (0 * out, out), "reach": (out, 0 * out), "loop": (turn / 2, -out)}[label]
    )


def lesson(seed, labels=None, pause=(0.6, 1.5), rate=RATE):
    """Frames, times and (start, end, label) in seconds. A seed gives the same lesson at every rate."""
    random = np.random.default_rng(seed)
    stretches, now = [], 1.0
    for label in labels or random.permutation(["raise", "reach", "loop"] * 2).tolist():
        stretches.append((round(now, 2), round(now + random.uniform(0.9, 1.3), 2), label))
        now = stretches[-1][1] + random.uniform(*pause)
    times = np.arange(round((now + 1) * rate)) / rate
    frames = _BODY + random.normal(0, 0.005, (len(times), *_BODY.shape))
    for start, end, label in stretches:
        inside = (start <= times) & (times < end)
        frames[inside, 2] += _figure(label, (times[inside] - start) / (end - start))
    return frames, times, stretches


def as_table(frames, times=None):
    header = [
        "frame",
        *([] if times is None else ["time"]),
        *(f"{j}_{axis}" for j in JOINTS for axis in "xy"),
    ]
    leads = np.arange(1, len(frames) + 1) if times is None else np.c_[np.arange(1, len(frames) + 1), times]
    rows = np.column_stack([leads, frames.reshape(len(frames), -1)])
    return "\n".join([",".join(header), *(",".join(f"{value:.7g}" for value in row) for row in rows)]) + "\n"


def write_lessons(folder, count=4, *, timed=True, **options):
    """``data/lesson_N.csv`` and ``marks.csv``. The last subject is for testing."""
    (folder / "data").mkdir(parents=True)
    rows = ["file,subject,split,label,start,end,advice"]
    for number in range(1, count + 1):
        frames, times, stretches = lesson(number, **options)
        (folder / f"data/lesson_{number}.csv").write_text(as_table(frames, times if timed else None))
        split = "" if count == 1 else "test" if number == count else "train"
        rows += [f"lesson_{number}.csv,p{number},{split},{label},{a},{b},slower" for a, b, label in stretches]
    (folder / "marks.csv").write_text("\n".join(rows) + "\n")
    return ["dataset.path=data", "dataset.annotations=marks.csv"]
