"""The live sources of ``predict``: rows of joints or a video on a pipe, and cameras."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from skelexp.display.labels import Row
from skelexp.display.terminal import printable
from skelexp.errors import DataError
from skelexp.experiment.labelling import stream_rows
from skelexp.formats.table.stream import ORIGIN, Stream
from skelexp.formats.video import starts_a_video
from skelexp.model.trained import Model
from skelexp.progress import announce
from skelexp.timeline.windows import STEP


def is_stream(name: str) -> bool:
    return name == "-" or Path(name).is_fifo() or _is_camera(name)


def live_rows(model: Model, name: str, delay: int, threshold: float) -> Iterator[Row]:
    if _is_camera(name):
        yield from _video_rows(model, None, name, delay, threshold)
        return
    with open(0, "rb", closefd=False) if name == "-" else Path(name).open("rb") as pipe:
        if pipe.isatty():
            announce(f"Waiting for frames on {ORIGIN}; a label comes every {STEP}.")
        elif starts_a_video(pipe.peek()):
            yield from _video_rows(model, pipe, ORIGIN if name == "-" else name, delay, threshold)
            return
        if name != "-":
            raise DataError(
                f"{name} is a pipe with no video. Save it as a file, or give - to read it as a stream"
            )
        stream = Stream(io.TextIOWrapper(pipe, "utf-8-sig", errors="replace"), model.layout, model.axes)
        yield from stream_rows(model, stream, delay, threshold)
    if stream.cut_off:
        announce(f"The last line of {ORIGIN} was unfinished, and was left out.")


def _is_camera(name: str) -> bool:
    """A file or folder named camera comes first."""
    if re.fullmatch(r"camera(:.+)?", name):
        return not Path(name).exists()
    return name.startswith(("/dev/video", "/dev/v4l/"))


def _video_rows(
    model: Model, pipe: io.BufferedReader | None, name: str, delay: int, threshold: float
) -> Iterator[Row]:
    from skelexp.experiment.live_video import live_video_rows
    from skelexp.video.live import camera_pictures, live_recordings, piped_pictures

    recordings = live_recordings(piped_pictures(pipe, name) if pipe else camera_pictures(name), name)
    return live_video_rows(model, recordings, delay, threshold, lambda note: announce(printable(note)))
