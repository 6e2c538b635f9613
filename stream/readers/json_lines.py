"""JSON Lines: an object with an `id` and a `text` on each line."""

import io
import json
from collections.abc import Iterator

import orjson

from ...schemas.limits import MAX_DOCUMENT_CHARACTERS, MAX_ID_BYTES
from .document import Failure

# A character outside the basic plane takes twelve as an escape.
_MAX_LINE = 12 * MAX_DOCUMENT_CHARACTERS


def read_lines(name: str, file: io.BufferedReader) -> Iterator[tuple[str, str] | Failure]:
    """Each line's id and text, one line at a time. A bad line is named by its number."""
    lines = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), "surrogateescape")
    number = 0
    while line := lines.readline(_MAX_LINE):
        number += 1
        if len(line) == _MAX_LINE:
            yield Failure(f"{name}:{number}", "the line is too long, so the rest was not read")
            return
        if line.strip():
            yield _parse(f"{name}:{number}", line)
    if not number:
        yield Failure(name, "it is empty")


def _parse(place: str, line: str) -> tuple[str, str] | Failure:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        return Failure(place, f"the line is not JSON in UTF-8 ({error.msg})")
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        return Failure(place, 'the line needs to be an object with a string as its "text"')
    doc_id = record.get("id", record.get("doc_id"))
    if type(doc_id) not in (str, int) or doc_id == "":
        return Failure(place, 'the line needs a string or a whole number as its "id"')
    if len(str(doc_id).encode()) > MAX_ID_BYTES:
        return Failure(place, f'its "id" is longer than {MAX_ID_BYTES:,} bytes, the limit')
    return str(doc_id), record["text"]
