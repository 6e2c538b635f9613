"""What `publish` sends: whole files, and standard input a piece at a time as it arrives."""

import codecs
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ...operators.sentences import SentenceSplitter
from ...schemas.errors import TextseamError
from ...schemas.events import Kind
from ..readers import Document, Failure, FurnitureMarker, Source, find_sources
from ..readers.formats import MAX_FILE_BYTES, format_of


class Piece(NamedTuple):
    """The next sentences of standard input."""

    sentences: list[str]
    kinds: list[Kind]
    last: bool


def arrivals(
    paths: Iterable[str], file_format: str | None, on_skipped: Callable[[str], object]
) -> Iterator[Document | Piece | Failure]:
    """Read the inputs in order. Only plain text from a pipe or a terminal comes in pieces."""
    for path in paths:
        if path == "-" and file_format != "jsonl":
            yield from _standard_input(file_format)
        else:
            for source in find_sources([path], file_format, on_skipped):
                yield source if isinstance(source, Failure) else source.read()


def pieces(chunks: Iterable[bytes]) -> Iterator[Piece]:
    """The sentences and kinds that `split_text` would give, as soon as each is settled."""
    splitter, marker = SentenceSplitter(), FurnitureMarker()
    try:
        for text in codecs.iterdecode(chunks, "utf-8-sig"):
            if "\0" in text:
                raise UnicodeError
            sentences, kinds = marker.feed(splitter.feed(text))
            if sentences:
                yield Piece(sentences, kinds, last=False)
    except UnicodeError:
        raise TextseamError("piped text must be UTF-8: name the file, or use < FILE") from None
    sentences, kinds = marker.feed(splitter.finish())
    held_sentences, held_kinds = marker.finish()
    yield Piece(sentences + held_sentences, kinds + held_kinds, last=True)


def _standard_input(file_format: str | None) -> Iterator[Document | Piece | Failure]:
    # `sys.stdin.buffer` has a lock, and Python aborts if a thread still holds it at exit.
    descriptor = sys.stdin.fileno()
    chunks = iter(lambda: os.read(descriptor, 1 << 16), b"")
    first = next(chunks, b"")
    is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
    if (file_format or format_of(None, first)) == "text" and not is_file:
        try:
            yield from pieces(chain([first], chunks))
        except TextseamError as error:
            yield Failure("-", str(error))
        return
    data = bytearray(first)
    while len(data) <= MAX_FILE_BYTES and (chunk := next(chunks, b"")):
        data += chunk
    yield Source("-", None, file_format, bytes(data)).read()
