"""Section 5.2: from division points to sections. A section is `(first, end)`, end exclusive."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .settings import GUESSED_LENGTHS, PAIRING_DISTANCE


class Scored(NamedTuple):
    first: int
    end: int
    score: float


def potential_sections(points: Sequence[int], length: int) -> list[tuple[int, int]]:
    """Algorithm 1: pair each point with a near one, or else guess at lengths on both its sides.

    >>> potential_sections([10, 30, 60], 100)
    [(10, 30), (30, 60)]
    """
    found = set()
    for i, point in enumerate(points):
        if i > 0 and point - points[i - 1] <= PAIRING_DISTANCE:
            found.add((points[i - 1], point))
        elif i + 1 < len(points) and points[i + 1] - point <= PAIRING_DISTANCE:
            found.add((point, points[i + 1]))
        else:
            for guess in GUESSED_LENGTHS:
                found |= {(max(point - guess, 0), point), (point, min(point + guess, length))}
    return sorted((first, end) for first, end in found if first < end)


def merge_sections(sections: Iterable[Scored]) -> list[Scored]:
    """Algorithm 2: join sections that overlap or share a point. Each keeps its highest score."""
    merged: list[Scored] = []
    for section in sorted(sections):
        if merged and section.first <= merged[-1].end:
            last = merged[-1]
            merged[-1] = Scored(
                last.first, max(last.end, section.end), max(last.score, section.score)
            )
        else:
            merged.append(section)
    return merged
