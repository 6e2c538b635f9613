"""DOCX: the body as it reads with every tracked change accepted.

The XML is streamed, so memory does not follow the size that a file unpacks to. Headers, footers,
notes and comments are in other parts of the file, and are left there.
"""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lxml import etree

from ...schemas.errors import TextseamError
from ...schemas.events import Kind
from ...schemas.limits import MAX_DOCUMENT_SENTENCES
from .document import Block, Extract, check_length
from .formats import MAX_FILE_BYTES

MAX_PART_BYTES = 100_000_000
QUOTATION_INDENT = 500
"""In twentieths of a point, beyond the body's own indent. Style guides ask for 720."""

_FURNITURE_STYLE = re.compile(
    r"heading|title|caption|toc |bibliography|header|footer|code|preformatted|author|^date$"
)
_QUOTATION_STYLE = re.compile(r"quot|block text")
_CHARACTERS = {
    "tab": "\t",
    "ptab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "softHyphen": "\u00ad",
}
_PAGE_BREAK = "lastRenderedPageBreak"


@dataclass(frozen=True)
class _Format:
    kind: Kind = "prose"
    indent: int = 0
    listed: bool = False


def extract(data: bytes) -> Extract:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = {part.filename: part for part in archive.infolist()}
            body = next((n for n in parts if re.fullmatch(r"word/document\d*\.xml", n)), None)
            if body is None:
                raise TextseamError("it is a ZIP archive, but not a Word document")
            styles = ["word/styles.xml"] if "word/styles.xml" in parts else []
            _check_size(sum(part.file_size for part in parts.values()), MAX_FILE_BYTES)
            _check_size(sum(parts[name].file_size for name in (body, *styles)), MAX_PART_BYTES)
            formats = _styles(s for name in styles for s in _elements(archive, name, "style"))
            return _body(_elements(archive, body, "p"), formats)
    except (
        zipfile.BadZipFile,
        zlib.error,
        etree.XMLSyntaxError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise TextseamError(f"it is not a DOCX file, or is damaged ({error})") from error


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TextseamError(
            f"it unpacks to {size / 1e6:,.0f} MB, past the limit of {limit // 10**6} MB"
        )


def _elements(archive: zipfile.ZipFile, part: str, name: str) -> Iterator[Any]:
    with archive.open(part) as file:
        parsed = etree.iterparse(file, tag=f"{{*}}{name}", resolve_entities=False)
        for count, (_, element) in enumerate(parsed):
            if count > MAX_DOCUMENT_SENTENCES:
                raise TextseamError(f"it has more than {count - 1:,} paragraphs, the limit")
            yield element
            element.clear()


def _attributes(element: Any, path: str = "") -> dict[str, str] | None:
    """By local name, since strict and transitional DOCX use different namespaces."""
    found = element.find(path) if element is not None and path else element
    return None if found is None else {k.rpartition("}")[2]: v for k, v in found.items()}


def _value(element: Any, path: str) -> str:
    return (_attributes(element, path) or {}).get("val", "")


def _styles(elements: Iterator[Any]) -> dict[str, _Format]:
    formats: dict[str, _Format] = {}
    for style in elements:
        attributes = _attributes(style) or {}
        if attributes.get("type", "paragraph") != "paragraph":
            continue
        name = _value(style, "{*}name").lower()
        inherited = formats.get(_value(style, "{*}basedOn"), _Format())
        own = _with_properties(inherited, style.find("{*}pPr"))
        if _QUOTATION_STYLE.search(name):
            own = replace(own, kind="quotation")
        elif _FURNITURE_STYLE.search(name):
            own = replace(own, kind="other")
        own = replace(own, listed=own.listed or "list" in name or "indent" in name)
        formats[attributes.get("styleId", name)] = own
    return formats


def _with_properties(base: _Format, properties: Any) -> _Format:
    if properties is None:
        return base
    indents = _attributes(properties, "{*}ind") or {}
    left = indents.get("left", indents.get("start", ""))
    hangs = indents.get("hanging", "0") != "0" or indents.get("firstLine", "").startswith("-")
    listed = base.listed or hangs or properties.find("{*}numPr") is not None
    return _Format(base.kind, int(left) if left.isdecimal() else base.indent, listed)


def _body(paragraphs: Iterator[Any], styles: dict[str, _Format]) -> Extract:
    found: list[tuple[Block, _Format]] = []
    pieces: list[str] = []
    turns: list[tuple[int, int]] = []
    first_page = page = 1
    length = total = 0
    broken_row = None
    for paragraph in paragraphs:
        # A text box is stored twice: once as a drawing, and once as its fallback.
        if next(paragraph.iterancestors("{*}Fallback", "{*}del"), None) is not None:
            continue
        row = next(paragraph.iterancestors("{*}tr"), None)
        for piece in _pieces(paragraph):
            if piece is not None:
                pieces.append(piece)
                length += len(piece)
            elif row is None or row is not broken_row:
                page, broken_row = page + 1, row
                turns.append((length, page))
        check_length(total + length)
        properties = paragraph.find("{*}pPr")
        if properties is not None and properties.find("{*}rPr/{*}del") is not None:
            continue
        style = styles.get(_value(properties, "{*}pStyle"), _Format())
        own = _with_properties(style, properties)
        if (text := "".join(pieces)).strip():
            kind = own.kind if row is None else "other"
            found.append((Block(text, kind, first_page, tuple(turns)), own))
        pieces, turns, first_page, length, total = [], [], page, 0, total + length
    found.append((Block("".join(pieces), "prose", first_page), _Format()))
    blocks = _mark_indented(found)
    if page > 1:
        return Extract.from_blocks(blocks, "page")
    numbered = (block._replace(number=number) for number, block in enumerate(blocks, 1))
    return Extract.from_blocks(numbered, "paragraph")


def _pieces(paragraph: Any) -> Iterator[str | None]:
    """A paragraph's text, with None wherever Word last turned the page."""
    for run in paragraph.iter("{*}r"):
        if next(run.iterancestors("{*}del", "{*}moveFrom"), None) is not None:
            continue
        for child in run.iterchildren("{*}*"):
            name = child.tag.rpartition("}")[2]
            if name == "rPr":
                hidden = _attributes(child, "{*}vanish")
                if hidden is not None and hidden.get("val") not in ("0", "false", "off"):
                    break
            elif name == "t":
                yield child.text or ""
            elif name == _PAGE_BREAK:
                yield None
            elif name in _CHARACTERS:
                yield _CHARACTERS[name]


def _mark_indented(found: list[tuple[Block, _Format]]) -> Iterator[Block]:
    """Most writers mark a block quotation by indenting it, and use no style."""
    lengths: Counter[int] = Counter()
    for block, own in found:
        lengths[own.indent] += len(block.text)
    usual = lengths.most_common(1)[0][0]
    for block, own in found:
        indented = (
            block.kind == "prose" and not own.listed and own.indent >= usual + QUOTATION_INDENT
        )
        yield block._replace(kind="quotation") if indented else block
