"""What clients send: the records of `<prefix>.sentences`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import orjson

from . import limits
from .errors import TextseamError
from .events import SCHEMA_VERSION, Kind

KINDS: tuple[Kind, ...] = get_args(Kind)

PACKED_BYTES = 400_000
"""What `pack` allows a record's sentences. The longest sentence fits, however it is escaped."""

DOCUMENT_TOO_LONG = f"the document is longer than {limits.MAX_DOCUMENT_CHARACTERS:,} characters"


class RecordError(TextseamError):
    """Why a record is refused. The message never quotes the record."""

    run: str | None = None
    """The run that the record named, if that much could be read."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sentences:
    """Consecutive sentences of the document that the record's key names.

    `seq` is the index of the first, and `last` closes the document. `run` tells submissions of
    one id apart, and `metadata` is copied to the report.
    """

    seq: int
    sentences: list[str]
    last: bool = False
    kinds: list[Kind] | None = None
    run: str | None = None
    metadata: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class WholeText:
    """A whole document in one record, which the service splits into sentences."""

    text: str
    run: str | None = None
    metadata: dict[str, Any] | None = None


Record = Sentences | WholeText


def encode_key(doc_id: str) -> bytes:
    """The record key for a document id, or a `RecordError` if the service would refuse it."""
    try:
        key = doc_id.encode()
    except UnicodeEncodeError:
        raise RecordError("the document id is not valid Unicode") from None
    decode_key(key)
    return key


def decode_key(key: bytes | None) -> str:
    """The document id in a record's key."""
    if not key:
        raise RecordError("the key is missing: it must be the document id")
    if len(key) > limits.MAX_ID_BYTES:
        raise RecordError(f"the key is longer than {limits.MAX_ID_BYTES:,} bytes")
    try:
        return key.decode()
    except UnicodeDecodeError:
        raise RecordError("the key is not UTF-8") from None


def decode_record(value: bytes | None) -> Record:
    """Parse and check a record's value. A null field counts as absent; others are ignored."""
    if value is None:
        raise RecordError("the value is null")
    if len(value) > limits.MAX_RECORD_BYTES:
        raise RecordError(f"the record is larger than {limits.MAX_RECORD_BYTES:,} bytes")
    try:
        fields = orjson.loads(value)
    except orjson.JSONDecodeError as error:
        raise RecordError(f"the value is not valid JSON: {error}") from None
    if type(fields) is not dict:
        raise RecordError("the value must be a JSON object")
    run = fields.get("run")
    if run is not None and not (type(run) is str and 0 < len(run) <= limits.MAX_RUN_CHARACTERS):
        raise RecordError(f"run must be a string of 1 to {limits.MAX_RUN_CHARACTERS} characters")
    try:
        return _record(fields, run)
    except RecordError as error:
        error.run = run
        raise


def _record(fields: dict[str, Any], run: str | None) -> Record:
    get = fields.get
    if get("schema_version") not in (None, SCHEMA_VERSION):
        raise RecordError(f"schema_version must be {SCHEMA_VERSION}")
    metadata = get("metadata")
    if metadata is not None:
        _check_metadata(metadata)

    text, seq, last, kinds = get("text"), get("seq"), get("last"), get("kinds")
    sentences: Any = get("sentences")
    if text is not None:
        if type(text) is not str:
            raise RecordError("text must be a string")
        if (seq, sentences, last, kinds) != (None, None, None, None):
            raise RecordError("text stands alone, in place of seq, sentences, kinds and last")
        return WholeText(text=text, run=run, metadata=metadata)

    if type(seq) is not int:
        raise RecordError("seq must be an integer")
    if seq < 0:
        raise RecordError("seq must not be negative")
    if last is not None and type(last) is not bool:
        raise RecordError("last must be true or false")
    _check_sentences(seq, sentences, kinds)
    return Sentences(
        seq=seq, sentences=sentences, last=bool(last), kinds=kinds, run=run, metadata=metadata
    )


def encode_record(record: Record) -> bytes:
    """A record's value, without the fields that have their default."""
    fields = {name: getattr(record, name) for name in record.__slots__}
    return _dumps({name: v for name, v in fields.items() if v is not None and v is not False})


def pack(
    sentences: Sequence[str],
    kinds: Sequence[Kind] | None = None,
    *,
    seq: int = 0,
    last: bool = False,
    run: str | None = None,
    metadata: dict[str, Any] | None = None,
    per_record: int = 64,
) -> Iterator[Sentences]:
    """Group sentences, the first of which has index `seq`, into records that Kafka accepts.

    `metadata` goes on the first record and `last` on the final one, so no sentences give one empty
    record. Raises `RecordError` at once for what the service would refuse.
    """
    texts = list(sentences)
    marks = None if kinds is None else list(kinds)
    _check_sentences(seq, texts, marks)
    if sum(map(len, texts)) > limits.MAX_DOCUMENT_CHARACTERS:
        raise RecordError(DOCUMENT_TOO_LONG)
    if metadata is not None:
        _check_metadata(metadata)
    spans = list(_spans(texts, 0, len(texts), per_record)) or [(0, 0)]
    return (
        Sentences(
            seq=seq + start,
            sentences=texts[start:end],
            last=last and end == len(texts),
            kinds=marks[start:end] if marks and set(marks[start:end]) != {"prose"} else None,
            run=run,
            metadata=metadata if start == 0 else None,
        )
        for start, end in spans
    )


def _spans(texts: list[str], first: int, stop: int, most: int) -> Iterator[tuple[int, int]]:
    for start in range(first, stop, most):
        end = min(start + most, stop)
        size = len(_dumps(texts[start:end])) + len('"quotation",') * (end - start)
        if size <= PACKED_BYTES or end - start == 1:
            yield start, end
        else:
            yield from _spans(texts, start, end, (end - start + 1) // 2)


def _dumps(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        raise RecordError(f"the record cannot be written as JSON: {error}") from None


def _check_sentences(seq: int, sentences: Any, kinds: Any) -> None:
    if type(sentences) is not list:
        raise RecordError("sentences must be a list of strings")
    for sentence in sentences:
        if not isinstance(sentence, str):
            raise RecordError("sentences must be a list of strings")
        if len(sentence) > limits.MAX_SENTENCE_CHARACTERS:
            raise RecordError(
                f"a sentence is longer than {limits.MAX_SENTENCE_CHARACTERS:,} characters"
            )
    if seq + len(sentences) > limits.MAX_DOCUMENT_SENTENCES:
        raise RecordError(f"the document has more than {limits.MAX_DOCUMENT_SENTENCES:,} sentences")
    if kinds is None:
        return
    if type(kinds) is not list or len(kinds) != len(sentences):
        raise RecordError("kinds must be a list with one entry for each sentence")
    if not all(kind in KINDS for kind in kinds):
        raise RecordError("each of kinds must be prose, quotation or other")


def _check_metadata(metadata: Any) -> None:
    if not isinstance(metadata, dict):
        raise RecordError("metadata must be an object")
    if len(_dumps(metadata)) > limits.MAX_METADATA_BYTES:
        raise RecordError(f"metadata is larger than {limits.MAX_METADATA_BYTES:,} bytes")
    level: list[Any] = [metadata]
    for _ in range(limits.MAX_METADATA_DEPTH):
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for group in children for child in group if isinstance(child, dict | list)]
    if level:
        raise RecordError(f"metadata is nested more than {limits.MAX_METADATA_DEPTH} deep")
