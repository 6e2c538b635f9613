"""How good detections are: PAN's measures, the paper's, and those of live division points.

PAN's follow Potthast et al. 2010, "An Evaluation Framework for Plagiarism Detection", and the
paper's follow section 6.3 of Szoplák and Andrejková 2021. Each document gives a `Tally` of sums,
so any subset or resample of documents is scored by adding rows:

>>> one = tally("x" * 1000, cases=[(100, 300)], detections=[(200, 300)], divisions=[190])
>>> result = scores([one])
>>> result.precision, result.recall, round(result.plagdet, 3), result.division_recall
(1.0, 0.5, 0.667, 0.5)
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

Span = tuple[int, int]

DIVISION_TOLERANCE = 150
"""A division point counts within this many characters of a case's unmatched start or end."""


class Tally(NamedTuple):
    """One document's share of every measure. Tallies add field by field."""

    documents: float = 0
    characters: float = 0
    cases: float = 0
    detections: float = 0
    case_coverage: float = 0
    detection_coverage: float = 0
    cases_detected: float = 0
    overlaps: float = 0
    cases_in_full: float = 0
    case_characters: float = 0
    detected_characters: float = 0
    shared_characters: float = 0
    right_verdicts: float = 0
    clean_documents: float = 0
    clean_flagged: float = 0
    clean_characters: float = 0
    divisions: float = 0
    divisions_matched: float = 0
    clean_divisions: float = 0
    clean_divided: float = 0


class Scores(NamedTuple):
    """The measures of some documents. None stands where there is nothing to divide by.

    The first four are PAN's macro measures. Its micro precision and recall count characters, as
    the paper's do, but follow PAN's scorer in giving 0 or 1 where those are undefined.
    """

    plagdet: float
    precision: float
    recall: float
    granularity: float
    micro_plagdet: float
    micro_precision: float
    micro_recall: float
    t1_accuracy: float | None
    found_in_full: float | None
    character_precision: float | None
    character_recall: float | None
    character_accuracy: float | None
    false_alarm_rate: float | None
    division_f1: float | None
    division_precision: float | None
    division_recall: float | None
    clean_divisions_per_10k_characters: float | None
    clean_with_division: float | None
    documents: int
    clean_documents: int
    cases: int
    cases_in_full: int
    detections: int
    divisions: int


class _Union:
    """The characters that some spans cover."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        for start, end in sorted(spans):
            if self.ends and start <= self.ends[-1]:
                self.ends[-1] = max(self.ends[-1], end)
            else:
                self.starts.append(start)
                self.ends.append(end)
        lengths = (end - start for start, end in zip(self.starts, self.ends, strict=True))
        self._before = [0, *accumulate(lengths)]
        self.size = self._before[-1]

    def within(self, start: int, end: int) -> int:
        return self._below(end) - self._below(start)

    def _below(self, offset: int) -> int:
        begun = bisect_right(self.starts, offset)
        return self._before[begun] - max(self.ends[begun - 1] - offset, 0) if begun else 0


def coverage(spans: Sequence[Span], others: Iterable[Span]) -> list[float]:
    """The share of each span that the others cover: a case's recall, a detection's precision."""
    union = _Union(others)
    return [union.within(start, end) / max(end - start, 1) for start, end in spans]


def matched_divisions(cases: Iterable[Span], divisions: Iterable[int]) -> int:
    """How many points, taken in order, find a start or end that no earlier point has taken."""
    edges = sorted(edge for case in cases for edge in case)
    matched = 0
    for offset in sorted(divisions):
        place = bisect_left(edges, offset)
        neighbours = edges[max(place - 1, 0) : place + 1]
        distance, nearest = min(((abs(e - offset), e) for e in neighbours), default=(math.inf, 0))
        if distance <= DIVISION_TOLERANCE:
            del edges[bisect_left(edges, nearest)]
            matched += 1
    return matched


def tally(
    text: str, cases: Iterable[Span], detections: Iterable[Span], divisions: Sequence[int] = ()
) -> Tally:
    """Compare one document's detections, and the offsets of its division points, with its cases.

    A span given twice counts once, as in PAN's scorer. A case is found in full when detections
    cover all of it but the white space at its ends.
    """
    cases, detections = _distinct(cases), _distinct(detections)
    truth, found = _Union(cases), _Union(detections)
    starts, ends = [start for start, _ in detections], sorted(end for _, end in detections)
    overlaps = [bisect_left(starts, end) - bisect_right(ends, start) for start, end in cases]
    clean = not cases
    return Tally(
        documents=1,
        characters=len(text),
        cases=len(cases),
        detections=len(detections),
        case_coverage=sum(coverage(cases, detections)),
        detection_coverage=sum(coverage(detections, cases)),
        cases_detected=sum(count > 0 for count in overlaps),
        overlaps=sum(overlaps),
        cases_in_full=coverage([_trimmed(text, case) for case in cases], detections).count(1),
        case_characters=truth.size,
        detected_characters=found.size,
        shared_characters=sum(map(found.within, truth.starts, truth.ends)),
        right_verdicts=int(clean == (not detections)),
        clean_documents=int(clean),
        clean_flagged=int(clean and bool(detections)),
        clean_characters=clean * len(text),
        divisions=len(divisions),
        divisions_matched=matched_divisions(cases, divisions),
        clean_divisions=clean * len(divisions),
        clean_divided=int(clean and len(divisions) > 0),
    )


def scores(tallies: Iterable[Sequence[float]]) -> Scores:
    """The measures of these documents together. A row may itself be a sum of tallies."""
    total = Tally(*map(math.fsum, zip(*tallies, strict=True)))
    nothing = float(not total.cases and not total.detections)
    precision = _share(total.detection_coverage, total.detections) or nothing
    recall = _share(total.case_coverage, total.cases) or nothing
    granularity = _share(total.overlaps, total.cases_detected) or 1.0
    character_precision = _share(total.shared_characters, total.detected_characters)
    character_recall = _share(total.shared_characters, total.case_characters)
    micro_precision, micro_recall = character_precision or nothing, character_recall or nothing
    wrong = total.case_characters + total.detected_characters - 2 * total.shared_characters
    return Scores(
        plagdet=_plagdet(precision, recall, granularity),
        precision=precision,
        recall=recall,
        granularity=granularity,
        micro_plagdet=_plagdet(micro_precision, micro_recall, granularity),
        micro_precision=micro_precision,
        micro_recall=micro_recall,
        t1_accuracy=_share(total.right_verdicts, total.documents),
        found_in_full=_share(total.cases_in_full, total.cases),
        character_precision=character_precision,
        character_recall=character_recall,
        character_accuracy=_share(total.characters - wrong, total.characters),
        false_alarm_rate=_share(total.clean_flagged, total.clean_documents),
        division_f1=_share(2 * total.divisions_matched, total.divisions + 2 * total.cases),
        division_precision=_share(total.divisions_matched, total.divisions),
        division_recall=_share(total.divisions_matched, 2 * total.cases),
        clean_divisions_per_10k_characters=_share(
            10_000 * total.clean_divisions, total.clean_characters
        ),
        clean_with_division=_share(total.clean_divided, total.clean_documents),
        documents=round(total.documents),
        clean_documents=round(total.clean_documents),
        cases=round(total.cases),
        cases_in_full=round(total.cases_in_full),
        detections=round(total.detections),
        divisions=round(total.divisions),
    )


def _distinct(spans: Iterable[Span]) -> list[Span]:
    return sorted({(int(start), int(end)) for start, end in spans if end > start})


def _trimmed(text: str, span: Span) -> Span:
    start, end = span
    passage = text[start:end]
    if passage.isspace():
        return span
    return start + len(passage) - len(passage.lstrip()), end - len(passage) + len(passage.rstrip())


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _plagdet(precision: float, recall: float, granularity: float) -> float:
    f1 = _share(2 * precision * recall, precision + recall) or 0.0
    return f1 / math.log2(1 + granularity)
