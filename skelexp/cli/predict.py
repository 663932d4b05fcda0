"""``skelexp predict``"""

import argparse
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from skelexp.datasets.stream import ORIGIN, Stream
from skelexp.display.labels import SYNTHETIC, Row, print_rows
from skelexp.display.terminal import percent, printable
from skelexp.errors import ConfigError, DataError, describe
from skelexp.formats.files import find_files
from skelexp.model.file import MODEL_FILE, load_model
from skelexp.model.reading import read_for
from skelexp.model.trained import Model
from skelexp.progress import announce
from skelexp.skeleton import Clip
from skelexp.store.runs import find_run, is_run_reference
from skelexp.timeline.live import DELAY, live_labels
from skelexp.timeline.segmenter import timeline
from skelexp.timeline.windows import STEP, THRESHOLD

_EXAMPLES = """examples:
  skelexp predict best data/Test
  skelexp predict model.npz clip.txt more.csv --format csv
  skelexp predict 3fa9c1d2 session.csv --timeline --draw session.png
  tracker | skelexp predict model.npz - --format json"""

_RECORDINGS = r"(?!(manifest|labels|metadata|actionLabel)\.).*\.(txt|[ct]sv|mat|skeleton)"
_MOST_DRAWN, _MOST_DELAY = 20, 10_000


def main(argv: list[str]) -> int:
    arguments = _parse(argv)
    import_modules(arguments.modules)
    model = load_model(_model_path(arguments.model))
    if model.synthetic:
        (print if arguments.format == "table" else announce)(SYNTHETIC)
    if arguments.files == ["-"]:
        print_rows(_stream_rows(model, arguments.delay, arguments.threshold), arguments.format, live=True)
        return 0
    label = partial(_timeline_rows, threshold=arguments.threshold) if arguments.timeline else _clip_rows
    failed: list[Path] = []
    files = _expanded(arguments.files)
    rows = _file_rows(model, files, label, failed)
    if arguments.draw:
        _require_few(len(files))
        kept = list(rows)
        print_rows(kept, arguments.format)
        _draw(kept, arguments.draw, arguments.force)
    else:
        print_rows(rows, arguments.format)
    return 1 if failed else 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="skelexp predict",
        description="Label clips, long recordings or a live stream with a trained model.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model file, a run's id, or `best` by validation accuracy")
    add("files", nargs="+", metavar="FILE", help="a recording, a folder of them, or - for a live stream")
    add("--format", choices=["table", "csv", "json", "jsonl"], default="table", help="json is JSON lines")
    add("--timeline", action="store_true", help="cut each recording into labelled stretches")
    add("--draw", type=Path, metavar="PICTURE", help="also draw the timelines, as .png, .svg or .pdf")
    add("--force", action="store_true", help="replace the picture")
    add(
        "--threshold",
        type=float,
        metavar="X",
        help=f"0 to 1; higher says none more often (default: {THRESHOLD})",
    )
    add("--delay", type=int, metavar="FRAMES", help=f"how far labels lag a stream (default: {DELAY})")
    add_import_option(parser)
    arguments = parser.parse_intermixed_args(argv)
    streaming = "-" in arguments.files
    arguments.format = arguments.format.replace("jsonl", "json")
    arguments.timeline |= bool(arguments.draw)
    if arguments.threshold is None:
        arguments.threshold = THRESHOLD
    elif not (arguments.timeline or streaming):
        parser.error("--threshold is for --timeline and streams")
    if streaming and (len(arguments.files) > 1 or arguments.draw):
        parser.error("a stream (-) goes with no other file, and cannot be drawn")
    if arguments.delay is None:
        arguments.delay = DELAY
    elif not streaming:
        parser.error("--delay is for a stream (-)")
    if not 0 <= arguments.delay <= _MOST_DELAY:
        parser.error(f"--delay must be from 0 to {_MOST_DELAY}")
    if not 0 <= arguments.threshold <= 1:
        parser.error("--threshold must be from 0 to 1")
    if arguments.draw and arguments.draw.suffix.lower() not in (".png", ".svg", ".pdf"):
        parser.error("--draw must end in .png, .svg or .pdf")
    return arguments


def add_import_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--import",
        dest="modules",
        action="append",
        default=[],
        metavar="MODULE",
        help="the module or .py file of your own representation",
    )


def import_modules(names: list[str]) -> list[ModuleType]:
    """By name, from the current folder too as in a run, or by path."""
    modules = []
    for name in names:
        sys.path.append(str(Path(name).parent.resolve()))
        try:
            modules.append(importlib.import_module(Path(name).name.removesuffix(".py")))
        except Exception as error:
            raise ConfigError(f"--import {name}: {describe(error)}") from None
    return modules


def _model_path(reference: str) -> Path:
    path = Path(reference)
    if (path / MODEL_FILE).is_file():
        return path / MODEL_FILE
    if path.is_file() or not is_run_reference(reference):
        return path
    run = find_run(reference)
    announce(
        printable(
            f"Run {run.id[:8]}: {run.name} on {run.params['dataset']},"
            f" validation accuracy {percent(run.metrics['cv_accuracy'])}."
        )
    )
    return run.path(MODEL_FILE)


def _expanded(names: list[str]) -> list[Path]:
    files = []
    for path in map(Path, names):
        found = find_files(path, _RECORDINGS) if path.is_dir() else [path]
        if not found:
            raise DataError(f"{path}: found no .txt, .csv, .tsv, .mat or .skeleton file")
        files += found
    return files


def _file_rows(
    model: Model, files: list[Path], label: Callable[[Model, Clip], list[Row]], failed: list[Path]
) -> Iterator[Row]:
    """A bad file is reported and added to ``failed``; the others are still labelled."""
    note_once = cache(announce)
    for path in files:
        try:
            dataset = read_for(model, path)
            for note in dataset.notes:
                note_once(printable(note))
            for clip in dataset.clips:
                with _blaming(f"{path}, clip {clip.name}" if len(dataset.clips) > 1 else str(path)):
                    yield from ({"file": str(path), "clip": clip.name, **row} for row in label(model, clip))
        except DataError as error:
            announce(f"error: {printable(error)}")
            failed.append(path)


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{place}: {error}") from None


def _clip_rows(model: Model, clip: Clip) -> list[Row]:
    prediction = model.predict([clip])
    return [model.verdict(int(prediction.labels[0]), prediction.confidence[0])]


def _timeline_rows(model: Model, clip: Clip, threshold: float) -> list[Row]:
    numbers = clip.frame_numbers
    return [
        {"first_frame": int(numbers[each.start]), "last_frame": int(numbers[each.end - 1])}
        | model.verdict(each.label, each.confidence)
        for each in timeline(model, clip.joints, threshold)
    ]


def _stream_rows(model: Model, delay: int, threshold: float) -> Iterator[Row]:
    with open(0, encoding="utf-8-sig", errors="replace", closefd=False) as text:
        if text.isatty():
            announce(f"Waiting for frames on {ORIGIN}; a label comes every {STEP}.")
        stream = Stream(text, model.layout, model.axes)
        for first, last, stretch in live_labels(model, stream, delay, threshold):
            yield {"first_frame": first, "last_frame": last} | model.verdict(
                stretch.label, stretch.confidence
            )
    if stream.cut_off:
        announce(f"The last line of {ORIGIN} was unfinished, and was left out.")


def _require_few(recordings: int) -> None:
    if recordings > _MOST_DRAWN:
        raise ConfigError(f"--draw takes up to {_MOST_DRAWN} recordings, not {recordings}")


def _draw(rows: list[Row], output: Path, force: bool) -> None:
    from skelexp.display.timeline import timeline_picture

    timelines: dict[str, list[Row]] = {}
    for row in rows:
        title = row["file"] + ("" if row["clip"].lower() in row["file"].lower() else f": {row['clip']}")
        timelines.setdefault(title, []).append(row)
    if not timelines:
        return
    _require_few(len(timelines))
    picture = timeline_picture(timelines, output.suffix.lower()[1:])
    if output.exists() and not force and output.read_bytes() != picture:
        raise ConfigError(f"{output} exists already. Name another file, or replace it with --force")
    output.write_bytes(picture)
    announce(f"Wrote {output}")
