"""PDF: the lines of each page and where they stand, through PDFium."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ...schemas.errors import TextseamError
from .document import Extract, check_length
from .page_layout import Line, paragraphs

MAX_PAGES = 20_000

# PDFium joins a line that ends in a hyphen to the next, and puts U+0002 for the hyphen.
_LINE = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?(?:[ ]?\x02)?")
_RAISED_NOTE_MARK = re.compile(r"\d(?:(?<=[a-z][.,;!?”’\")]\d)|(?<=[.,!?][”’\"]\d))\d{0,2}(?= |$)")


def extract(data: bytes) -> Extract:
    try:
        with pdfium.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise TextseamError(f"it has more than {MAX_PAGES:,} pages, the limit")
            pages = list(_pages(document))
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise TextseamError("it is a PDF that needs a password") from error
        raise TextseamError("it is not a PDF, or is damaged") from error
    extract = Extract.from_blocks(paragraphs(pages), "page")
    if not extract.text:
        raise TextseamError("it is a PDF with no text, such as a scan: run OCR on it first")
    blank = sum(not lines for lines in pages)
    return replace(extract, unread=f"{blank} of {len(pages)} pages with no text" if blank else "")


def _pages(document: Any) -> Iterator[list[Line]]:
    characters = 0
    for number, page in enumerate(document, 1):
        text_page = page.get_textpage()
        characters += text_page.count_chars()
        check_length(characters)
        yield _lines(text_page, number)
        page.close()


def _lines(text_page: Any, number: int) -> list[Line]:
    handle, count = text_page.raw, text_page.count_chars()
    text = text_page.get_text_range(errors="replace").replace("\ufffe", "\x02")
    if len(text) != count:
        # Boxes are looked up by character, and the page's text has left some out or paired them.
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
    lines: list[Line] = []
    for match in _LINE.finditer(text):
        start, end = match.span()
        words = _RAISED_NOTE_MARK.sub(
            lambda mark: _unless_small(handle, start, mark),  # noqa: B023 (called at once)
            match[0],
        )
        words = words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        size, typical = _typical_letter(handle, text, start, end)
        line = Line(
            text=words.replace("\x02", "-"),
            page=number,
            left=_origin(handle, start)[0],
            right=text_page.get_charbox(end - 1, loose=True)[2],
            baseline=_origin(handle, typical)[1],
            size=size,
        )
        # A raised or lowered character makes PDFium start a new line in the middle of one.
        if lines and _continues(lines[-1], line):
            line = _joined(lines.pop(), line)
        lines.append(line)
    return lines


def _typical_letter(handle: Any, text: str, start: int, end: int) -> tuple[float, int]:
    """The size and index of the median of three, which no raised mark or large initial sways."""
    sizes = []
    for at in (start, (start + end - 1) // 2, max(start, end - 5)):
        at -= text[at] == " "
        sizes.append((_size(handle, at), at))
        if len(sizes) == 2 and sizes[0][0] == sizes[1][0]:
            break
    return sorted(sizes)[1]


def _continues(before: Line, after: Line) -> bool:
    size = max(before.size, after.size)
    return abs(before.baseline - after.baseline) < 0.7 * size and after.left > before.right - size


def _joined(before: Line, after: Line) -> Line:
    if after.text.isdecimal() and after.size < 0.9 * before.size and not before.text[-1].isalnum():
        return before._replace(right=after.right)
    space = " " * (after.left - before.right > 0.12 * max(before.size, after.size))
    main = max(before, after, key=lambda line: len(line.text))
    return main._replace(text=before.text + space + after.text, left=before.left, right=after.right)


def _unless_small(handle: Any, line_start: int, mark: re.Match[str]) -> str:
    at = line_start + mark.start()
    return "" if _size(handle, at) < 0.9 * _size(handle, at - 1) else mark[0]


def _origin(handle: Any, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    return x.value, y.value


def _size(handle: Any, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    return abs(float(raw.FPDFText_GetFontSize(handle, index))) * math.hypot(matrix.c, matrix.d)
