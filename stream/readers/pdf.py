"""PDF: the lines of each page and where they stand, through PDFium."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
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


class _Letters:
    """Where a page's characters stand. Making ctypes' buffers anew would cost more than asking."""

    def __init__(self, handle: Any) -> None:
        self._handle, self._x, self._y = handle, ctypes.c_double(), ctypes.c_double()
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()

    def origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def right(self, index: int) -> float:
        raw.FPDFText_GetLooseCharBox(self._handle, index, self._box)
        return float(self._box.right)

    def size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        points: float = raw.FPDFText_GetFontSize(self._handle, index)
        return abs(points) * math.hypot(self._matrix.c, self._matrix.d)


def _lines(text_page: Any, number: int) -> list[Line]:
    handle, count = text_page.raw, text_page.count_chars()
    text = text_page.get_text_range(errors="replace").replace("\ufffe", "\x02")
    if len(text) != count:
        # Boxes are looked up by character, and the page's text has left some out or paired them.
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
    letters, lines = _Letters(handle), list[Line]()
    for match in _LINE.finditer(text):
        (start, end), words = match.span(), match[0].replace("\x02", "-")
        if _RAISED_NOTE_MARK.search(words):
            words = _RAISED_NOTE_MARK.sub(partial(_unless_small, letters, start), words)
        if not words.isascii():
            words = words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        size, typical = _typical_letter(letters, text, start, end)
        left, right = letters.origin(start)[0], letters.right(end - 1)
        line = Line(words, number, left, right, letters.origin(typical)[1], size)
        # A raised or lowered character makes PDFium start a new line in the middle of one.
        if lines and _continues(lines[-1], line):
            line = _joined(lines.pop(), line)
        lines.append(line)
    return lines


def _typical_letter(letters: _Letters, text: str, start: int, end: int) -> tuple[float, int]:
    """The size and index of the median of three, which no raised mark or large initial sways."""
    middle, late = (start + end - 1) // 2, max(start, end - 5)
    middle, late = middle - (text[middle] == " "), late - (text[late] == " ")
    first, second = (letters.size(start), start), (letters.size(middle), middle)
    if first[0] == second[0]:
        return second
    return sorted([first, second, (letters.size(late), late)])[1]


def _continues(before: Line, after: Line) -> bool:
    size = max(before.size, after.size)
    return abs(before.baseline - after.baseline) < 0.7 * size and after.left > before.right - size


def _joined(before: Line, after: Line) -> Line:
    if after.text.isdecimal() and after.size < 0.9 * before.size and not before.text[-1].isalnum():
        return before._replace(right=after.right)
    space = " " * (after.left - before.right > 0.12 * max(before.size, after.size))
    main = max(before, after, key=lambda line: len(line.text))
    return main._replace(text=before.text + space + after.text, left=before.left, right=after.right)


def _unless_small(letters: _Letters, line_start: int, mark: re.Match[str]) -> str:
    at = line_start + mark.start()
    return "" if letters.size(at) < 0.9 * letters.size(at - 1) else mark[0]
