"""MSR Daily Activity 3D, in the course's edition or its authors' own."""

from dataclasses import dataclass

from skelexp.datasets import course
from skelexp.datasets.audit import PUBLISHED_TWINS
from skelexp.datasets.catalog import Catalog, gather_named, numbered
from skelexp.datasets.source import Source
from skelexp.formats.files import find_files
from skelexp.formats.public import msr_daily
from skelexp.skeleton import Dataset

CATALOG = Catalog(
    name="msr_daily",
    credit="MSR Daily Activity 3D (Wang, Liu, Wu and Yuan, CVPR 2012)",
    activities=numbered(
        """drink, eat, read book, call cellphone, write on paper, use laptop, use vacuum cleaner, cheer up,
        sit still, toss paper, play game, lie down on sofa, walk, play guitar, stand up, sit down"""
    ),
    subjects=10,
    clips=320,
    train_subjects=(1, 3, 5, 7, 9),
)


@dataclass(kw_only=True)
class MSRDaily(Source):
    """All 16 activities. Odd subjects train, whatever folders the files are in."""

    name = "msr_daily"

    def read(self) -> Dataset:
        reformatted = find_files(self.location, course.FILE_NAME)
        original = find_files(self.location, r"a\d+_s\d+_e\d+_skeleton\.txt")
        if not reformatted and not original:
            raise self.missing(
                "files named like a01_s01_e01_skeleton.txt (`skelexp fetch msr_daily` gets them)"
            )
        if len(reformatted) >= min(len(original), CATALOG.clips):
            reading = gather_named(CATALOG, reformatted, course.read_course_file)
        else:
            reading = gather_named(CATALOG, original, msr_daily.read)
        twins = [clip for clip in reading.clips if clip.name in PUBLISHED_TWINS]
        if len(twins) == 2 and twins[0].digest == twins[1].digest:
            reading.notes.append(
                f"{twins[0].name} and {twins[1].name} are one recording in this edition. Both are kept."
            )
        return CATALOG.dataset(self.location, reading)
