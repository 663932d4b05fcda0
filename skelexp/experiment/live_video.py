"""A label for each person in front of a camera, as the frames arrive."""

from collections import deque
from collections.abc import Iterable, Iterator

from skelexp.display.labels import Row
from skelexp.errors import DataError
from skelexp.experiment.suiting import Say, joints_for
from skelexp.model.suiting import IN_2D
from skelexp.model.trained import Model
from skelexp.skeleton import Clip, Recording, lost_joints
from skelexp.skeleton.conversion import in_joints
from skelexp.skeleton.losses import marked
from skelexp.timeline.live import Labelled, LiveLabeller


def live_video_rows(
    model: Model, recordings: Iterable[Recording], delay: int, threshold: float, say: Say
) -> Iterator[Row]:
    """``recordings`` follow one another in time. Somebody who is missing from one has left."""
    if model.axes > 2:
        raise DataError(f"a video is 2D, but the model is 3D. {IN_2D}")
    if model.layout.person:
        raise DataError("the model takes a pair, which a live video cannot give. Save the video as a file")
    people: dict[str, _Person] = {}
    names = None
    for recording in recordings:
        tracks = recording.tracks or []
        for track in [track for track in people if track not in tracks]:
            yield from people.pop(track).finish()
        for index, track in enumerate(tracks):
            names = names or joints_for(model, recording, say, None)[1]
            clip = in_joints(recording.person(index), recording.layout, names)
            if track not in people:
                people[track] = _Person(model, track, delay, threshold)
                arrival = int(lost_joints(clip.joints).all(axis=1).argmin())
                clip = clip.frames(slice(arrival, None))
            yield from people[track].push(clip)
    for person in people.values():
        yield from person.finish()
    if names is None:
        raise DataError("no person was found in the stream")


class _Person:
    def __init__(self, model: Model, track: str, delay: int, threshold: float) -> None:
        self._model, self._track = model, track
        self._labeller = LiveLabeller(model, delay, threshold)
        self._times: deque[float] = deque()  # of the frames that wait for their label
        self._frame_length = 0.0

    def push(self, clip: Clip) -> Iterator[Row]:
        assert clip.times is not None
        self._times.extend(clip.times.tolist())
        for number, joints in zip(clip.frame_numbers.tolist(), marked(clip, self._model.layout), strict=True):
            yield from map(self._row, self._labeller.push(number, joints))

    def finish(self) -> Iterator[Row]:
        return map(self._row, self._labeller.finish())

    def _row(self, labelled: Labelled) -> Row:
        first, last, stretch = labelled
        times = [self._times.popleft() for _ in range(first, last + 1)]
        if len(times) > 1:
            self._frame_length = times[-1] - times[-2]
        end = self._times[0] if self._times else times[-1] + self._frame_length
        place = {"first_frame": first, "last_frame": last, "start": round(times[0], 3), "end": round(end, 3)}
        return {"track": self._track} | place | self._model.verdict(stretch.label, stretch.confidence)
