"""A document as plain data. Every string in it is text, and each format escapes it in its own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from skelexp.report.figures import Picture


@dataclass(frozen=True)
class Cite:
    source: str
    """As it stands in the list of references."""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Placeholder:
    """Stands where the author has not written yet."""

    text: str


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    @property
    def letters(self) -> int:
        """Roughly, its width. Counting bytes allows for the wide letters of other scripts."""
        return sum(
            max(len(cell.encode()) for cell in column) + 2
            for column in zip(self.header, *self.rows, strict=True)
        )


@dataclass(frozen=True)
class Figure:
    stem: str
    """Its files are ``figures/STEM.pdf`` and ``.png``."""
    picture: Picture
    caption: str


class Paragraph:
    def __init__(self, *pieces: str | Cite | Code | Placeholder | Table | Figure) -> None:
        """A table or figure among the pieces is a reference to it."""
        self.pieces = pieces


Block = Paragraph | Table | Figure | Code


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    level: int = 1


@dataclass(frozen=True, kw_only=True)
class Document:
    title: str
    author: str | Placeholder
    warning: str = ""
    abstract: Sequence[Paragraph] = ()
    sections: Sequence[Section]

    def blocks(self, kind: Any) -> Iterator[Any]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, kind))

    @cached_property
    def references(self) -> list[Cite]:
        pieces = (piece for paragraph in self.blocks(Paragraph) for piece in paragraph.pieces)
        return list(dict.fromkeys(piece for piece in pieces if isinstance(piece, Cite)))

    def number(self, item: Table | Figure | Cite) -> int:
        if isinstance(item, Cite):
            return self.references.index(item) + 1
        return next(n for n, block in enumerate(self.blocks(type(item)), 1) if block is item)
