"""A document as the readers give it: its text, its sentences, and where they lie in the file."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...operators.sentences import split_sentences
from ...schemas.errors import TextseamError
from ...schemas.events import Kind
from ...schemas.limits import MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_SENTENCES
from .furniture import mark_furniture

UNPUNCTUATED_CHARACTERS = 20_000
"""A text with fewer than one sentence end in this many characters has no sentences to judge."""
MOST_MARKED = 0.8
"""Markup that would set aside more of a text than this is its layout, such as one large table."""
_SHORT_TEXT = 2_000

_LINE_END = re.compile(r"\r\n|[\r\n]")


def split_text(text: str) -> tuple[list[str], list[Kind]]:
    """The sentences of a plain text, which join back to it, and their kinds."""
    sentences = split_sentences(text)
    return sentences, mark_furniture(sentences)


class Failure(NamedTuple):
    """An input that could not be read, and why."""

    doc_id: str
    reason: str


class Block(NamedTuple):
    """A paragraph, with its line, page or paragraph number in the file.

    `turns` holds the offset and number of each later page on which the paragraph goes on.
    """

    text: str
    kind: Kind
    number: int
    turns: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Extract:
    """A file's text, the spans that its format marks, and the (offset, number) of each `unit`.

    `unread` names any part of the file that gave no text.
    """

    text: str = field(repr=False)
    marks: list[tuple[int, int, Kind]] = field(default_factory=list)
    unit: str = "line"
    places: list[tuple[int, int]] | None = field(default=None, repr=False)
    unread: str = ""

    @classmethod
    def from_blocks(cls, blocks: Iterable[Block], unit: str) -> "Extract":
        """Join paragraphs with blank lines, so that each ends a sentence."""
        texts: list[str] = []
        marks: list[tuple[int, int, Kind]] = []
        places: list[tuple[int, int]] = []
        offset = 0
        for block in blocks:
            if not block.text.strip():
                continue
            texts.append(block.text + "\n\n")
            places += [(offset + at, number) for at, number in ((0, block.number), *block.turns)]
            if block.kind != "prose":
                marks.append((offset, offset + len(texts[-1]), block.kind))
            offset += len(texts[-1])
            check_length(offset)
        marked = sum(end - start for start, end, _ in marks)
        if offset > _SHORT_TEXT and marked > MOST_MARKED * offset:
            marks = []
        return cls("".join(texts), marks, unit, places)


@dataclass(frozen=True)
class Document:
    """`sentences` join back to `text`, and every offset in a report counts into `text`."""

    doc_id: str
    text: str = field(repr=False)
    sentences: list[str] = field(repr=False)
    kinds: list[Kind] = field(repr=False)
    path: Path | None = None
    unit: str = "line"
    places: list[tuple[int, int]] | None = field(default=None, repr=False)
    unread: str = ""

    @classmethod
    def from_text(cls, doc_id: str, text: str) -> "Document":
        """A plain text. Raises `TextseamError` if it is past a limit or has no sentences."""
        return cls.from_extract(doc_id, Extract(text))

    @classmethod
    def from_extract(cls, doc_id: str, extract: Extract, path: Path | None = None) -> "Document":
        """What the format marks is added to what the words alone show."""
        text = extract.text
        check_length(len(text))
        stops = sum(map(text.count, ".!?。।"))
        if stops < len(text) // UNPUNCTUATED_CHARACTERS:
            raise TextseamError(
                f"it has no sentences to judge: {len(text):,} characters with "
                f"{'almost ' if stops else ''}no full stop"
            )
        sentences, kinds = split_text(text)
        if len(sentences) > MAX_DOCUMENT_SENTENCES:
            raise TextseamError(f"it has more than {MAX_DOCUMENT_SENTENCES:,} sentences, the limit")
        if extract.marks:
            starts = [start for start, _, _ in extract.marks]
            offset = 0
            for seq, sentence in enumerate(sentences):
                start, end, kind = extract.marks[bisect_right(starts, offset) - 1]
                if start <= offset < end and (kind == "other" or kinds[seq] == "prose"):
                    kinds[seq] = kind
                offset += len(sentence)
        return cls(
            doc_id, text, sentences, kinds, path, extract.unit, extract.places, extract.unread
        )

    def locate(self, start: int, end: int | None = None) -> str:
        """Where an offset or a span lies in the file, such as `line 12` or `pages 3–4`."""
        span = self.text[start:end] if end else ""
        first = self.number_at(start + len(span) - len(span.lstrip()))
        last = max(first, self.number_at(start + len(span.rstrip()) - 1)) if span.strip() else first
        return f"{self.unit} {first}" if first == last else f"{self.unit}s {first}–{last}"

    def number_at(self, offset: int) -> int:
        """The line, page or paragraph that holds an offset."""
        return self._places[max(0, bisect_right(self._places, offset, key=lambda p: p[0]) - 1)][1]

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        line_ends = enumerate(_LINE_END.finditer(self.text), 2)
        return self.places or [(0, 1), *((end.end(), number) for number, end in line_ends)]


def check_length(characters: int) -> None:
    """Refuse a text as soon as it is known to be too long."""
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise TextseamError(f"it has more than {MAX_DOCUMENT_CHARACTERS:,} characters, the limit")
