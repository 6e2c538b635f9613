"""The formats that are read, and how a file's name and first bytes tell them apart."""

from pathlib import Path

MAX_FILE_BYTES = 200_000_000
REPORT_MARK = b'<meta name="generator" content="textseam">'

FORMATS = {
    "text": "plain",
    "markdown": "markdown",
    "html": "html",
    "docx": "docx",
    "pdf": "pdf",
    "jsonl": "plain",
}
"""Each format's module. JSON Lines is cut into documents first, and each is plain text."""

UNSUPPORTED = {
    "doc": "an old or password-protected Word file",
    "rtf": "an RTF file",
    "odt": "an OpenDocument file",
    "pages": "a Pages file",
    "epub": "an EPUB book",
}
"""Documents too, so one in a folder is named as a failure and not passed over."""

_SUFFIXES = {f".{name}": name for name in (*FORMATS, *UNSUPPORTED)} | {
    ".txt": "text",
    ".md": "markdown",
    ".htm": "html",
    ".xhtml": "html",
    ".ndjson": "jsonl",
}
_SIGNATURES = {
    b"%PDF-": "pdf",
    b"PK\x03\x04": "docx",
    b"{\\rtf": "rtf",
    b"\xd0\xcf\x11\xe0": "doc",
}


def format_of(path: Path | None, data: bytes = b"") -> str:
    """The first bytes decide where they can, since a file is easily misnamed."""
    named = _SUFFIXES.get(path.suffix.lower()) if path else None
    signed = next((name for start, name in _SIGNATURES.items() if data.startswith(start)), None)
    if named in ("odt", "pages", "epub"):
        return named
    if named is None and data[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "html"
    return signed or named or "text"


def is_document(path: Path) -> bool:
    """Whether a file in a folder should be read. A pipe or a device there never is."""
    return path.suffix.lower() in _SUFFIXES and (path.is_file() or not path.exists())


def is_report(path: Path) -> bool:
    """Whether `--html` wrote this file. Only such a page is overwritten, and none is judged."""
    if path.suffix != ".html":
        return False
    try:
        with path.open("rb") as file:
            return REPORT_MARK in file.read(200)
    except OSError:
        return False
