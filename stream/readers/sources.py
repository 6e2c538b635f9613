"""Finds the documents behind files, folders and standard input, and picks each one's reader."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...schemas.errors import TextseamError
from .document import Document, Extract, Failure, check_length
from .formats import FORMATS, MAX_FILE_BYTES, UNSUPPORTED, format_of, is_document, is_report

STANDARD_INPUT = "-"
PathName = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    """A document that is yet to be read: a file, or `content` that is already in memory."""

    doc_id: str
    path: Path | None = None
    format: str | None = None
    content: bytes | str | None = field(default=None, repr=False)

    def size(self) -> int:
        """Roughly, in bytes, and 0 for a file that cannot be reached."""
        try:
            return self.path.stat().st_size if self.path else len(self.content or "")
        except OSError:
            return 0

    def extract(self) -> Extract:
        """The text, or a `TextseamError` that says why there is none."""
        if isinstance(self.content, str):
            return Extract(self.content)
        data = self.content or b""
        if self.path is not None:
            try:
                too_large = self.path.stat().st_size > MAX_FILE_BYTES
                with self.path.open("rb") as file:
                    data = file.read(0 if too_large else MAX_FILE_BYTES + 1)
            except OSError as error:
                raise TextseamError(_cause(error)) from error
            _check_size(too_large)
        _check_size(len(data) > MAX_FILE_BYTES)
        chosen = self.format or format_of(self.path, data)
        if chosen in UNSUPPORTED:
            raise TextseamError(f"{UNSUPPORTED[chosen]} cannot be read: save it as DOCX or text")
        reader = importlib.import_module(f".{FORMATS[chosen]}", __package__)
        try:
            extract: Extract = reader.extract(data)
        except TextseamError:
            raise
        except Exception as error:  # Whatever one odd file does to a parser, the rest are read.
            raise TextseamError(f"it could not be read as {chosen} ({error!r})") from error
        check_length(len(extract.text))
        return extract

    def read(self) -> Document | Failure:
        try:
            return Document.from_extract(self.doc_id, self.extract(), self.path)
        except TextseamError as error:
            return Failure(self.doc_id, str(error))


def read_documents(
    paths: Iterable[PathName], format: str | None = None
) -> Iterator[Document | Failure]:
    """Read files, folders and `-`, one document at a time. A failure does not stop the rest."""
    for source in find_sources(paths, format):
        yield source if isinstance(source, Failure) else source.read()


def read_text(path: PathName) -> str:
    """The text of one file or of `-`, which offsets count into. Raises `TextseamError`."""
    name = os.fspath(path)
    try:
        return _source(name, None).extract().text
    except TextseamError as error:
        raise TextseamError(f"{_doc_id(name)}: {error}") from error


def find_sources(
    paths: Iterable[PathName],
    format: str | None = None,
    on_skipped: Callable[[str], object] = lambda name: None,
) -> Iterator[Source | Failure]:
    """List documents without reading them. `on_skipped` hears of a folder's other files."""
    for given in (os.fspath(path) for path in paths):
        is_folder = given != STANDARD_INPUT and os.path.isdir(given)  # noqa: PTH112 (never raises)
        for name in _walk(given, on_skipped) if is_folder else [given]:
            if isinstance(name, Failure):
                yield name
            elif (format or format_of(Path(name))) == "jsonl":
                yield from _lines(name)
            else:
                yield _source(name, format)


def _source(name: str, format: str | None) -> Source:
    if name == STANDARD_INPUT:
        return Source(name, None, format, sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
    return Source(_doc_id(name), Path(name), format)


def _lines(name: str) -> Iterator[Source | Failure]:
    from .json_lines import read_lines

    piped = name == STANDARD_INPUT
    try:
        with open(sys.stdin.fileno() if piped else name, "rb", closefd=not piped) as file:
            for line in read_lines(_doc_id(name), file):
                yield line if isinstance(line, Failure) else Source(line[0], content=line[1])
    except OSError as error:
        yield Failure(_doc_id(name), _cause(error))
    except UnicodeError as error:
        yield Failure(_doc_id(name), f"it is not JSON Lines ({error})")


def _walk(top: str, on_skipped: Callable[[str], object]) -> list[str | Failure]:
    found: list[str | Failure] = []

    def refuse(error: OSError) -> None:
        found.append(Failure(_doc_id(error.filename), _cause(error)))

    for folder, folders, files in os.walk(top, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        siblings = set(files)
        # Word keeps a lock file named ~$NAME beside an open document.
        for name in sorted(name for name in files if not name.startswith((".", "~$"))):
            path = os.path.join(folder, name)  # noqa: PTH118 (an id keeps the folder as it was typed)
            if is_document(Path(path)) and not is_report(Path(path)):
                found.append(path)
            elif not (name.endswith(".xml") and name[:-4] + ".txt" in siblings):
                on_skipped(_doc_id(path))
        for name in folders:
            if Path(folder, name).is_symlink():
                on_skipped(_doc_id(str(Path(folder, name))))
    return found or [Failure(_doc_id(top), "the folder has no documents in a format that is read")]


def _doc_id(name: str) -> str:
    """A name whose bytes are not UTF-8 is spelled with escapes, since an id is UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def _check_size(too_large: bool) -> None:
    if too_large:
        raise TextseamError(f"it is larger than {MAX_FILE_BYTES // 10**6} MB, the limit")
