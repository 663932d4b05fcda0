"""The author's Markdown as blocks of a document. HTML and LaTeX in it stay text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from PIL import Image, ImageOps

from skelexp.errors import ConfigError
from skelexp.report.citations import CITATIONS
from skelexp.report.document import (
    Block,
    Cite,
    Code,
    Equation,
    Figure,
    Items,
    Piece,
    Placeholder,
    Quote,
    Reference,
    Section,
    Table,
    Text,
)
from skelexp.report.formulas import Formula, formula

TO_WRITE = "[TO WRITE:"
_MOST_PIXELS = 2000  # of a picture's longer side


@dataclass(frozen=True)
class OwnPicture:
    image: Image.Image
    wide = False
    printed_as = "png"

    def save(self, stem: Path) -> None:
        self.image.save(f"{stem}.png")


class MarkdownReader:
    def __init__(self, path: Path, source: str) -> None:
        self._path, self._line, self._pictures = path, 0, 0
        self.notes: list[str] = []
        """What is printed as typed, though it was meant as more."""
        parser = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(
            ["table", "smartquotes"]
        )
        parser.use(
            dollarmath_plugin,
            allow_digits=False,
            allow_space=False,
            allow_blank_lines=False,
            double_inline=True,
        )
        parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
        source = re.sub(r"<!--.*?-->", lambda comment: "\n" * comment[0].count("\n"), source, flags=re.DOTALL)
        self._root = Node(parser.parse(source))
        self._citations = dict(CITATIONS)
        for node in self._root.walk():
            if node.type == "footnote_reference":
                words = [
                    piece for each in node.walk() if each.type == "inline" for piece in self._pieces(each)
                ]
                self._citations[node.meta["label"]] = Cite(Text(*words))

    def sections(self) -> list[Section]:
        """One for each heading, with its level as typed. What stands before the first is left out."""
        sections, blocks = [], list[Block]()
        for node in self._root.children:
            if node.type == "heading":
                blocks = []
                sections.append(Section(Text(*self._pieces(node)), blocks, int(node.tag[1])))
            elif sections:
                blocks += self._blocks([node])
        return sections

    def _blocks(self, nodes: Sequence[Node]) -> Iterator[Block]:
        for node in nodes:
            match node.type:
                case "paragraph" | "heading":
                    yield from self._paragraph(node.children[0])
                case "bullet_list" | "ordered_list":
                    start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                    yield Items([list(self._blocks(item.children)) for item in node.children], start)
                case "blockquote":
                    yield Quote(list(self._blocks(node.children)))
                case "fence" | "code_block":
                    yield Code(node.content.rstrip("\n"))
                case "math_block" | "math_block_label":
                    yield self._equation(node)
                case "table":
                    yield self._table(node)

    def _paragraph(self, inline: Node) -> Iterator[Block]:
        """A picture or a displayed formula interrupts its paragraph."""
        self._locate(inline)
        if inline.content.startswith(TO_WRITE) and inline.content.endswith("]"):
            yield Text(Placeholder(inline.content))
            return
        if _is_caption(inline.parent):
            return
        pieces: list[Piece] = []
        for node in [*inline.children, None]:
            if node and node.type not in ("image", "math_inline_double"):
                pieces.append(self._piece(node))
                continue
            if any(not isinstance(piece, str) or piece.strip() for piece in pieces):
                yield Text(*pieces)
            pieces = []
            if node:
                yield self._figure(node) if node.type == "image" else self._equation(node)

    def _pieces(self, parent: Node) -> list[Piece]:
        self._locate(parent)
        return [self._piece(node) for node in parent.children]

    def _piece(self, node: Node) -> Piece:
        match node.type:
            case "inline":
                return Text(*self._pieces(node))
            case "em":
                return Text(*self._pieces(node), style="em")
            case "strong":
                return Text(*self._pieces(node), style="strong")
            case "softbreak" | "hardbreak":
                self._line += 1
                return "\n"
            case "code_inline":
                return Code(node.content)
            case "math_inline" | "math_inline_double":
                return self._formula(node)
            case "link":
                return self._link(node)
            case "footnote_ref":
                key = node.meta["label"]
                if key not in self._citations:
                    self._note(f"no line says what [^{key}] is; add one that starts with [^{key}]:")
                return self._citations.get(key, f"[^{key}]")
            case "image":
                self._note("a picture must stand in a paragraph of its own, so only its caption is printed")
        return node.content

    def _link(self, node: Node) -> Piece:
        """Paper cannot be clicked, so an address is spelled out."""
        address, words = unquote(str(node.attrs["href"])), Text(*self._pieces(node))
        if address.startswith("#"):
            return Reference(address[1:])
        if str(words) in (address, address.removeprefix("mailto:")):
            return words
        return Text(words, f" ({address})")

    def _formula(self, node: Node) -> Formula | Code:
        try:
            return formula(node.content)
        except ValueError as error:
            self._note(f"a formula is printed as typed, since {error}")
            return Code(node.content.strip())

    def _equation(self, node: Node) -> Equation | Code:
        self._locate(node)
        content = self._formula(node)
        return Equation(node.info, content) if isinstance(content, Formula) else content

    def _table(self, node: Node) -> Table:
        rows = [row for row in node.walk() if row.type == "tr"]
        header, *body = ([Text(*self._pieces(cell)) for cell in row.children] for row in rows)
        captions = [each for each in (node.next_sibling, node.previous_sibling) if each and _is_caption(each)]
        if not captions:
            return Table("", "", header, body)
        first, *rest = self._pieces(captions[0].children[0])
        return Table("", Text(str(first).removeprefix("Table:").lstrip(), *rest), header, body)

    def _figure(self, node: Node) -> Figure:
        name = unquote(str(node.attrs["src"]))
        try:
            with Image.open(self._path.parent / Path(name).expanduser(), formats=["PNG", "JPEG"]) as file:
                upright = ImageOps.exif_transpose(file).convert("RGBA")
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise ConfigError(
                f"{self._path}, line {self._line}: cannot read the picture {name}"
                f" ({getattr(error, 'strerror', None) or error}). It must be a PNG or JPEG file, named from"
                f" {self._path.parent}"
            ) from None
        upright.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
        image = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
        self._pictures += 1
        return Figure(
            Path(name).stem, f"author-{self._pictures}", OwnPicture(image), Text(*self._pieces(node))
        )

    def _locate(self, node: Node) -> None:
        if node.map:
            self._line = node.map[0] + 1

    def _note(self, text: str) -> None:
        self.notes.append(f"{self._path}, line {self._line}: {text}.")


def blocks_of(source: str) -> list[Block]:
    """Of what a representation or a classifier says of itself."""
    return list(MarkdownReader(Path("explanation"), f"# Text\n{source}").sections()[0].blocks)


def _is_caption(node: Node | None) -> bool:
    """As in Pandoc, a paragraph beside a table that starts with ``Table:``."""
    if not (node and node.type == "paragraph" and node.children[0].content.startswith("Table:")):
        return False
    return any(each and each.type == "table" for each in (node.previous_sibling, node.next_sibling))
