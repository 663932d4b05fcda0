"""One file of any supported format, recognised by what it holds."""

import dataclasses
import os
import re
from contextlib import suppress
from pathlib import Path
from statistics import mode
from typing import Literal

from skelexp.datasets import course, florence, msr_action3d, msr_daily, ntu, utd_mhad, utkinect
from skelexp.datasets.catalog import Catalog, Haul, activity_and_subject, clip_name
from skelexp.datasets.source import with_layout
from skelexp.datasets.takes import Assembly, Cutter
from skelexp.errors import ConfigError, DataError
from skelexp.formats.files import open_text, read_lines
from skelexp.formats.rows import cells_of, is_heading, parse_rows
from skelexp.formats.table.header import EXPECTED, TITLE_LINES
from skelexp.formats.table.text import MAX_TABLE_MB, find_header, read_table
from skelexp.skeleton import Clip, Dataset, Layout
from skelexp.skeleton.builtin import layout_for


def read_recording(path: str | os.PathLike[str], layout: Layout | None = None) -> Dataset:
    """The file's clips, with a label and subject where it or its name gives them. Damage is a DataError."""
    path = Path(path)
    if path.is_dir():
        raise DataError(f"{path} is a folder, not a recording")
    kind = kind_of(path)
    try:
        dataset = (
            _read_table(path, layout)
            if kind == "table"
            else with_layout(_read_published(path, kind == "matlab"), layout)
        )
    except ConfigError as error:
        raise DataError(str(error)) from None
    if dataset.problems:
        raise DataError(dataset.problems[0])
    return dataset


def kind_of(path: Path) -> Literal["matlab", "table", "rows"]:
    """Only a table names its columns, and so can name its joints."""
    with open_text(path, MAX_TABLE_MB) as text:
        if text.readline(6) == "MATLAB":
            return "matlab"
        text.seek(0)
        return "table" if find_header(path, text)[0] else "rows"


def _read_table(path: Path, layout: Layout | None) -> Dataset:
    table = read_table(path, alone=True)
    if "clip" not in table.texts:  # one long recording, whose labels may change from frame to frame
        steady = {
            role: column for role, column in table.texts.items() if role == "joint" or len(column.values) == 1
        }
        table = dataclasses.replace(table, texts=steady)
    haul = Haul(problems=table.problems)
    return Assembly(Cutter(table).cut(haul.problems), haul).dataset(path.stem, path, layout, labelled=False)


def _read_published(path: Path, is_matlab: bool) -> Dataset:
    crowded: list[str] = []
    line, width = (1, None) if is_matlab else _first_row(path)
    match width:
        case None:
            catalog, clip = utd_mhad.CATALOG, utd_mhad.read_mat(path)
        case 1:
            if not (found := ntu.read_skeleton(path, crowded)):
                raise DataError(f"{path}: no frame holds a body")
            catalog, clip = ntu.CATALOG_120, found
        case 2:
            catalog, clip = msr_daily.CATALOG, msr_daily.read_original(path, crowded)
        case 4:
            catalog, clip = msr_action3d.CATALOG, msr_action3d.read_action3d(path)
        case 5:
            catalog, clip = msr_daily.CATALOG, _read_course_rows(path)
        case 48:
            return dataclasses.replace(florence.CATALOG.dataset(path, florence.read_florence(path)), notes=())
        case 61:
            catalog, clip = utkinect.CATALOG, utkinect.read_uncut(path)
        case _:
            raise DataError(
                f"{path}, line {line}: not a known skeleton format. Expected rows of `{course.ROW}`, a file"
                f" of a public data set, or a table with the columns {EXPECTED}"
            )
    haul = Haul([_identified(clip, path, catalog)])
    haul.note_crowded(crowded)
    dataset = dataclasses.replace(catalog.dataset(path, haul), notes=haul.notes)
    count = clip.joints.shape[1]
    return (
        dataset
        if count == len(dataset.layout.joints)
        else dataclasses.replace(dataset, layout=layout_for(count))
    )


def _first_row(path: Path) -> tuple[int, int]:
    """The line of the first row of numbers, and the width that tells the format."""
    with open_text(path) as file:
        lines = [file.readline(2**16) for _ in range(TITLE_LINES)]
    if not "".join(lines).strip():
        raise DataError(f"{path}, line 1: the file is empty")
    widths = {}
    for line, text in enumerate(lines, 1):
        with suppress(DataError):
            if (cells := cells_of(text)) and not is_heading(cells):
                widths[line] = len(cells) - (len(cells) in (6, 49, 62) and not cells[-1])
    line, width = next(iter(widths.items()), (1, 0))
    # Two formats start with counts. In the others the first row may be the damaged one.
    return line, width if width <= 2 else mode(widths.values())


def _read_course_rows(path: Path) -> Clip:
    rows = parse_rows(path, read_lines(path), 5, course.ROW)
    joints = rows.whole(1, "joint")
    # Another sensor's skeleton has its last joint in every frame. Anything else is a damaged Kinect file.
    frames = len(set(rows.whole(0, "frame").tolist()))
    other = frames > 1 and 1 < joints.max() == len(joints) / frames
    return course.course_clip(rows, clip_name(path), int(joints.max()) if other else 20)


def _identified(clip: Clip, path: Path, catalog: Catalog) -> Clip:
    if re.fullmatch(ntu.FILE_NAME, path.name, re.IGNORECASE):
        activity, subject = ntu.activity_and_person(path)
    elif re.match(r"a\d+_s\d+_[et]\d+_skeleton", path.name, re.IGNORECASE):
        activity, subject = activity_and_subject(path)
    else:
        return clip
    return catalog.identify(clip, activity, subject) if activity in catalog.activities else clip
