"""Rebuilds paragraphs from the lines of printed pages, and leaves out what the pages added.

Lengths are in points, and a baseline is measured up from the foot of the page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ...schemas.events import Kind
from .document import Block
from .hyphens import LineJoiner

EDGE_LINES = 2
"""How many lines at the head and at the foot of a page may be running heads."""
SIZE_CHANGE = 1.12
SPACING_CHANGE = 1.2
HEADING_WORDS = 25

_ENDED = re.compile(r"[.!?…:](?<!\b[A-Z].)(?<!\b[MD]r.)(?<!\bMrs.)[\"'”’)\]]*$")
_PAGE_NUMBER = re.compile(r"\W*(?:(?i:page|p\.) ?)?(?:\d{1,4}|[ivxl]{1,6})(?: ?(?:of|/) ?\d+)?\W*")
_NUMBERED_HEAD = re.compile(r"\d{1,4}(?: \S+){1,8}(?<![.!?])|(?:\S+ ){1,8}\d{1,4}")
_NOTE_START = re.compile(r"\d{1,3}(?!\d)|[*†‡¹²³⁴⁵⁶⁷⁸⁹]")
_BULLETS = "•◦▪‣\uf0b7\uf0a7"
_ITEM_START = re.compile(rf"[{_BULLETS}·*–-]|\(?(?:\d\d?|[a-z])[.)] |\[\d+\]")


class Line(NamedTuple):
    """`indent`, `room` and `measure` are the space before and after it, and its column's width."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    indent: float = 0
    room: float = 0
    measure: float = 0


def paragraphs(pages: list[list[Line]]) -> Iterator[Block]:
    """A paragraph that crosses a page stays whole, and that page's footnotes follow it."""
    size = _commonest((line.size, len(line.text)) for lines in pages for line in lines)
    drops = (_drop(*pair) for lines in pages for pair in pairwise(lines))
    leading = _commonest((drop, 1) for drop in drops if drop > size / 2) or 1.2 * size
    body: list[Line] = []
    notes: dict[int, list[Line]] = {}
    for lines in _without_running_heads(pages, size, leading):
        end = _notes_start(lines, size)
        body += _in_columns(lines[:end])
        if lines[end:]:
            notes[lines[0].page] = lines[end:]
    joiner = LineJoiner(line.text for line in body)
    start = 0
    for end in range(1, len(body) + 1):
        if end == len(body) or _is_break(body, start, end, leading):
            yield _block(body[start:end], _kind(body[start:end], size), joiner)
            start = end
            while notes and (end == len(body) or next(iter(notes)) < body[end].page):
                yield _block(notes.pop(next(iter(notes))), "other", joiner)


def _commonest(weighted: Iterable[tuple[float, int]]) -> float:
    exact: defaultdict[float, int] = defaultdict(int)
    for value, weight in weighted:
        exact[value] += weight
    weights: Counter[float] = Counter()
    for value, weight in exact.items():
        weights[round(value * 2, 0) / 2] += weight
    return weights.most_common(1)[0][0] if weights else 0


def _drop(before: Line, after: Line) -> float:
    return before.baseline - after.baseline if before.page == after.page else 0


def _without_running_heads(
    pages: list[list[Line]], size: float, leading: float
) -> Iterator[list[Line]]:
    def signature(line: Line) -> tuple[str, float]:
        return re.sub(r"\d+", "#", line.text), round(line.baseline / 4, 0)

    def edges(lines: list[Line]) -> set[Line]:
        heights = [round(line.baseline, 0) for line in lines]
        rising = sorted(set(heights))
        outer = {*rising[:EDGE_LINES], *rising[-EDGE_LINES:]}
        return {line for line, height in zip(lines, heights, strict=True) if height in outer}

    seen_on: defaultdict[tuple[str, float], set[int]] = defaultdict(set)
    signed = [{line: signature(line) for line in edges(lines)} for lines in pages]
    for signatures in signed:
        for line, mark in signatures.items():
            seen_on[mark].add(line.page)
    often = 2 if len(pages) <= 5 else 3
    for lines, signatures in zip(pages, signed, strict=True):
        heads = {line for line, mark in signatures.items() if len(seen_on[mark]) >= often}
        by_height = sorted(set(lines) - heads, key=lambda line: line.baseline)
        for outer, inner in ((0, 1), (-1, -2)) if len(by_height) > 1 else ():
            line = by_height[outer]
            apart = abs(line.baseline - by_height[inner].baseline) > SPACING_CHANGE * leading
            numbered = _NUMBERED_HEAD.fullmatch(line.text) and line.size < SIZE_CHANGE * size
            if apart and (numbered or _PAGE_NUMBER.fullmatch(line.text)):
                heads.add(line)
        yield [line for line in lines if line not in heads]


def _notes_start(lines: list[Line], size: float) -> int:
    """Footnotes are small lines that end a page and start with a number."""
    start = len(lines)
    while start and lines[start - 1].size * SIZE_CHANGE < size:
        start -= 1
    return start if 0 < start < len(lines) and _NOTE_START.match(lines[start].text) else len(lines)


def _in_columns(lines: list[Line]) -> Iterator[Line]:
    if not lines:
        return
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    middle = left + 0.45 * (right - left)
    starts = Counter(round(line.left, 0) for line in lines if line.left > middle)
    two_columns = max(starts.values(), default=0) >= 5
    margins = {}
    for second in {two_columns and line.left > middle for line in lines}:
        column = [line for line in lines if (two_columns and line.left > middle) == second]
        lefts = sorted(line.left for line in column)
        rights = sorted(line.right for line in column)
        strays = len(column) // 10
        margins[second] = lefts[strays], rights[-1 - strays]
    for line in lines:
        left, right = margins[two_columns and line.left > middle]
        yield line._replace(indent=line.left - left, room=right - line.right, measure=right - left)


def _is_break(lines: list[Line], start: int, at: int, leading: float) -> bool:
    """Whether `lines[at]` starts a paragraph. A break inside a sentence needs better evidence."""
    before, after = lines[at - 1], lines[at]
    drop = _drop(before, after)
    spaced = drop > SPACING_CHANGE * leading
    next_word = (after.right - after.left) * (len(after.text.split()[0]) + 1) / len(after.text)
    spare = before.room - next_word
    if after.text[0] in _BULLETS:
        return True
    if after.text[0].islower():
        return spaced and spare > 0.3 * before.measure
    resized = max(before.size, after.size) > SIZE_CHANGE * min(before.size, after.size)
    following = lines[min(at + 1, len(lines) - 1)]
    if spare > 0 and after.indent > max(following.indent, 0) + 0.7 * after.size:
        return True
    if _ENDED.search(before.text):
        shift = after.indent - before.indent
        moved = shift > 0.7 * after.size or (shift < -0.7 * after.size and at - start > 1)
        return spaced or resized or moved or spare > 0.12 * before.measure
    nearby = [_drop(*pair) for pair in pairwise(lines[max(at - 2, 0) : at + 2])]
    widest = drop > SPACING_CHANGE * min((other for other in nearby if other > 0), default=drop)
    return resized or (spaced and widest) or spare > 0.3 * before.measure


def _kind(lines: list[Line], size: float) -> Kind:
    first = lines[0]
    words = (len(line.text.split()) for line in lines)
    if first.size > SIZE_CHANGE * size and sum(words) <= HEADING_WORDS:
        return "other"
    # Indented lines that each end a sentence are short paragraphs, such as dialogue.
    if all(_ENDED.search(line.text) for line in lines[:-1]) or _ITEM_START.match(first.text):
        return "prose"
    indents = [line.indent for line in lines[1:]]
    flush = max(indents) < min(*indents, first.indent) + 2
    return "quotation" if flush and 1.5 * size < min(indents) < first.measure / 3 else "prose"


def _block(lines: list[Line], kind: Kind, joiner: LineJoiner) -> Block:
    pieces, turns, length = [], [], 0
    for before, after in pairwise(lines):
        pieces.append(joiner.lead_into(before.text, after.text))
        length += len(pieces[-1])
        if after.page != before.page:
            turns.append((length, after.page))
    return Block("".join(pieces) + lines[-1].text, kind, lines[0].page, tuple(turns))
