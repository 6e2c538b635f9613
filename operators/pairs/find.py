"""Fuzzy search for many terms in one text, which may be damaged or written without spaces."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...schemas.errors import TextseamError
from .candidates import new_workspace
from .chains import BREAK, chain_ends, fold_codes, position_bits
from .characters import Codes, to_codes
from .dictionary import Dictionary, english
from .matches import judge

MAX_TERM = 200
_MAX_EDITS = 12
_MAX_ROWS = 256
"""Terms are searched for in groups with about this many different characters, to bound memory."""


class Match(NamedTuple):
    """`score` is 1 for the term itself, and otherwise its share of the readings of that place."""

    term: str
    start: int
    end: int
    score: float


class Finder:
    """Extends SPOQ to every occurrence, with thresholds that adapt and one reading of overlaps.

    A place matches if the term, damaged, explains it better than any other word of `dictionary`
    does, sound or damaged. So a long or frequent term tolerates more damage than a short one with
    many neighbours. Case and accents are ignored.

    >>> [match[:3] for match in Finder("a fi#lm, a firm, a flm").find(["film"])]
    [('film', 2, 7), ('film', 19, 22)]
    """

    def __init__(self, text: str, dictionary: Dictionary | None = None) -> None:
        self._folded = fold_codes(to_codes(text))
        self._tables = (dictionary or english()).tables

    def find(
        self, terms: Iterable[str], threshold: float = 0.5, partial: bool = False
    ) -> list[Match]:
        """Matches in order, none overlapping. With `partial`, a term may be part of a word."""
        if isinstance(terms, str):
            terms = [terms]
        found: list[tuple[Match, float]] = []
        group: dict[str, Codes] = {}
        alphabet: set[int] = set()
        for term in dict.fromkeys(terms):
            group[term] = _fold_term(term)
            alphabet.update(group[term].tolist())
            if len(alphabet) > _MAX_ROWS:
                found += self._search(group, sorted(alphabet), threshold, partial)
                group, alphabet = {}, set()
        if group:
            found += self._search(group, sorted(alphabet), threshold, partial)
        return _one_reading(found)

    def _search(
        self, terms: dict[str, Codes], alphabet: list[int], threshold: float, partial: bool
    ) -> list[tuple[Match, float]]:
        row_of = np.zeros(alphabet[-1] + 2, np.int32)
        row_of[alphabet] = np.arange(len(alphabet)) + BREAK + 1
        bits = position_bits(self._folded, row_of, len(alphabet) + BREAK + 1)
        words, work = len(self._folded) / 6 + 2000, new_workspace(0)
        found = []
        for term, codes in terms.items():
            size = len(codes)
            edits = min(size // 2, 3 + max(size - 9, 0) // 3, _MAX_EDITS)
            inner_edits = min(size // (4 if partial else 6), edits)
            ends, whole = chain_ends(bits, row_of[codes].astype(np.int64), edits, inner_edits)
            frequency = (whole + 1) / words
            matches = judge(
                self._folded, ends, codes, frequency, float(threshold), partial, self._tables, work
            )
            found += [(Match(term, *match[:3]), match[3]) for match in matches.tolist()]
        return found


def _fold_term(term: str) -> Codes:
    words = " ".join(unicodedata.normalize("NFC", term).split())
    if not 0 < len(words) <= MAX_TERM:
        raise TextseamError(f"a term must have from 1 to {MAX_TERM} characters")
    return fold_codes(to_codes(words))[1:-1]


def _one_reading(found: list[tuple[Match, float]]) -> list[Match]:
    """The heaviest set of matches that do not overlap (weighted interval scheduling)."""
    found.sort(key=lambda weighed: weighed[0].end)
    ends = [match.end for match, _ in found]
    best, before = [0.0], []
    for match, weight in found:
        before.append(bisect_right(ends, match.start))
        best.append(max(best[-1], best[before[-1]] + weight))
    reading, at = [], len(found)
    while at:
        if best[at] > best[at - 1]:
            reading.append(found[at - 1][0])
            at = before[at - 1]
        else:
            at -= 1
    return reading[::-1]
