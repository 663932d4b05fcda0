"""``skelexp show``"""

import argparse
import csv
import dataclasses
import re
from pathlib import Path

from skelexp.cli.output import write_output
from skelexp.datasets.audit import unusable_clips
from skelexp.datasets.recording import read_recording
from skelexp.display.poses import animation_gif, strips_png
from skelexp.display.sheets import inert
from skelexp.errors import ConfigError, DataError
from skelexp.experiment.showing import Titled, figures, named, varied
from skelexp.skeleton import Dataset
from skelexp.store.runs import find_run, is_run_reference

_EXAMPLES = """examples:
  skelexp show data/Train/a08_s01_e01_skeleton_proj.txt
  skelexp show clips.csv --clip wave_3 -o wave.gif
  skelexp show dataset=demo --clip a13_s01_e01 --turn 90
  skelexp show best          the best run's most confident mistakes"""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="skelexp show",
        description="Draw clips as strips of poses (PNG), or one clip as an animation (GIF).",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "what",
        nargs="+",
        help="a recording, with layout=NAME if need be; a run's id or `best`; or dataset=NAME",
    )
    parser.add_argument(
        "-o", "--output", "--out", type=Path, metavar="FILE", help="a .png (the default) or .gif"
    )
    parser.add_argument("--clip", action="append", metavar="NAME", help="draw this clip; may be repeated")
    parser.add_argument("--most", type=int, default=8, metavar="N", help="clips to draw (default: 8)")
    parser.add_argument("--poses", type=int, default=8, metavar="N", help="poses in a strip (default: 8)")
    parser.add_argument("--turn", type=float, default=0, metavar="DEGREES", help="90 looks from the side")
    parser.add_argument("--fps", type=float, default=25, help="frames a second of an animation (default: 25)")
    parser.add_argument("--force", action="store_true", help="replace the output file")
    parser.add_argument("--config-dir", "-cd", metavar="FOLDER", help="your own configs")
    arguments = parser.parse_intermixed_args(argv)
    for name, low, high in (("most", 1, 100), ("poses", 1, 40), ("fps", 1, 1000), ("turn", -360, 360)):
        if not low <= getattr(arguments, name) <= high:
            parser.error(f"--{name} must be from {low} to {high}")
    if arguments.output and arguments.output.suffix.lower() not in (".png", ".gif"):
        parser.error("--output must end in .png or .gif")

    stem, dataset, titled = _subject_matter(arguments.what, arguments.config_dir)
    if not titled:
        print("The run labelled every test clip rightly, so there is nothing to draw.")
        return 0
    output = arguments.output or Path(f"{stem}.png")
    animated = output.suffix.lower() == ".gif"
    most = 1 if animated else arguments.most
    chosen = named(titled, arguments.clip) if arguments.clip else varied(titled, most)
    if animated and len(chosen) > 1:
        parser.error("an animation shows one clip")
    for problem in unusable_clips(dataclasses.replace(dataset, clips=[clip for _, clip in chosen])):
        raise DataError(problem)
    mark = "[synthetic] " if dataset.synthetic else ""
    seen = figures([(mark + title, clip) for title, clip in chosen], dataset.layout, arguments.turn)
    picture = animation_gif(seen[0], arguments.fps) if animated else strips_png(seen, arguments.poses)
    write_output(output, picture, arguments.force)
    rest = f": {len(chosen)} of {len(titled)} clips; --clip picks others" if len(chosen) < len(titled) else ""
    print(f"Wrote {output}{rest}")
    return 0


def _subject_matter(words: list[str], config_dir: str | None) -> tuple[str, Dataset, Titled]:
    """A name for the picture, and the clips on offer."""
    overrides = [word for word in words if re.match(r"[+\w.]+=", word) and not Path(word).exists()]
    targets = [word for word in words if word not in overrides]
    if len(targets) > 1:
        raise ConfigError(f"show takes one file or run, not {len(targets)}")
    if targets and is_run_reference(targets[0]) and not Path(targets[0]).is_file():
        if overrides:
            raise ConfigError(f"a run is drawn with its own settings: leave out {overrides[0]}")
        return _mistakes(targets[0], config_dir)
    layout = None
    if overrides:
        from skelexp.experiment.compose import compose
        from skelexp.experiment.settings import Settings

        settings = Settings.from_config(compose(overrides, config_dir))
        layout = settings.layout
    dataset = read_recording(targets[0], layout) if targets else settings.load_dataset()
    if not dataset.clips:
        raise DataError([*dataset.problems, f"{dataset.origin}: no clips"][0])
    names = dataset.class_names
    titled = [(clip.name + (f": {names[clip.label]}" if clip.label else ""), clip) for clip in dataset.clips]
    return Path(targets[0]).stem if targets else dataset.name, dataset, titled


def _mistakes(reference: str, config_dir: str | None) -> tuple[str, Dataset, Titled]:
    """A run's misclassified clips, the most confident first."""
    from skelexp.experiment.repeating import data_of

    run = find_run(reference)
    dataset = data_of(run, config_dir)
    clips, names = {inert(clip.name): clip for clip in dataset.clips}, dataset.class_names
    with run.path("predictions.csv").open(encoding="utf-8", newline="") as file:
        wrong = [row for row in csv.DictReader(file) if row["true"] != row["predicted"]]
    titled = []
    for row in sorted(wrong, key=lambda row: -float(row["confidence"])):
        clip = clips[row["clip"]]
        titled.append((f"{clip.name}: {names[clip.label]}, taken for {names[int(row['predicted'])]}", clip))
    return f"mistakes_{run.id[:8]}", dataset, titled
