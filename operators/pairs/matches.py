"""Judging a place where a term's pairs form a chain: is it the term, or some other word?"""

import math
from typing import Any

import numpy as np

from ..compiled import inner_kernel, kernel, wide
from .candidates import DELETION, Workspace, search
from .chains import MAX_GAP
from .channel import MAX_CHANGES, spelling_chance
from .characters import (
    APOSTROPHE,
    DASH,
    DIGIT,
    SPACE,
    Codes,
    Offsets,
    Records,
    extend_key,
    symbol,
)
from .dictionary import MAX_WORD, Tables
from .units import look_up

MATCH = np.dtype([("start", "i8"), ("end", "i8"), ("score", "f8"), ("weight", "f8")])
_CELL = np.dtype([("cost", "f8"), ("start", "i4"), ("kinds", "i4")])

_DAMAGE = 0.07
"""The share of words that are taken to have each kind of damage."""
_LETTER = 2.6
"""The cost, in nats, of a letter that is part of no known word."""
_FOREIGN_LETTER = 3.7
_SPLIT = 14.0
_JUNK, _SUBSTITUTE, _SWAP = 4.55, 3.4, 1.2
"""The costs of a given inserted character, a given wrong one, and two changing places."""
_MIXTURE = 1.45
"""Damage of several kinds to one word costs this many times the sum of its parts."""
_ADDED, _LOST, _CHANGED = 1, 2, 4
_REACH = 14
"""More letters than this beside a match mean that the text is written without spaces."""


@inner_kernel
def _align(
    folded: Codes, low: int, end: int, term: Codes, free_start: int, cells: Records
) -> tuple[int, float]:
    """The cheapest way for the term to become the text up to `end`: its start, and its cost."""
    place = 0.3 + 0.7 * math.log(min(len(term), 12))
    for at in range(low, end + 1):
        now, last, second = cells[at % 3], cells[(at + 2) % 3], cells[(at + 1) % 3]
        code = folded[at - 1]
        added = place + (_LETTER if code == 32 else _JUNK)
        if at > low + 1 and code == folded[at - 2]:
            added = 0.0 if code == 32 else 0.5 * place
        for j in range(len(term) + 1):
            cost, start, kinds = 0.0 if j == 0 and (free_start or at == low) else math.inf, at, 0
            for step in range(4):
                if step == 0 and at > low and j:
                    same = code == term[j - 1]
                    earlier, kind = last[j - 1], 0 if same else _CHANGED
                    extra = 0.0 if same else _SUBSTITUTE + place
                elif step == 1 and at > low:
                    earlier, extra, kind = last[j], added, _ADDED * (added > 0)
                elif step == 2 and j:
                    earlier, extra, kind = now[j - 1], place, _LOST
                elif step == 3 and j > 1 and at > low + 1 and code == term[j - 2]:
                    swapped = folded[at - 2] == term[j - 1]
                    extra = _SWAP + place if swapped else math.inf
                    earlier, kind = second[j - 2], _CHANGED
                else:
                    continue
                if earlier["cost"] + extra < cost:
                    cost, start = earlier["cost"] + extra, earlier["start"]
                    kinds = earlier["kinds"] | kind
            now[j]["cost"], now[j]["start"], now[j]["kinds"] = cost, start, kinds
    cell = cells[end % 3, len(term)]
    cost, kinds = cell["cost"], cell["kinds"]
    cost = cost * (_MIXTURE if kinds & (kinds - 1) else 1) - math.log(0.5 * _DAMAGE)
    return int(cell["start"]), cost if kinds else 0.0


@inner_kernel
def _word_edge(folded: Codes, inside: int, step: int) -> int:
    """The last letter reached from `inside` without crossing a space, a dash or an apostrophe."""
    edge = at = inside
    while 0 < at + step < len(folded) and abs(at - inside) <= _REACH:
        at += step
        kind = symbol(folded[at])
        if kind in (SPACE, DASH, APOSTROPHE):
            break
        edge = at if kind <= DIGIT else edge
    return edge


@inner_kernel
def _as_it_stands(seen: Codes, tables: Tables) -> float:
    """The chance of a string as sound words."""
    chance, start = 1.0, wide(0)
    key, foreign, number = np.uint64(0), True, True
    for at in range(len(seen) + 1):
        if at < len(seen) and seen[at] != 32:
            key = extend_key(key, seen[at])
            foreign &= seen[at] > 127
            number &= symbol(seen[at]) >= DIGIT
            continue
        if at > start:
            word = look_up(key, tables.slots, tables.entries)
            if word >= 0:
                chance *= tables.entries[word]["prior"]
            elif number:  # 1998 is not a damaged 1999
                chance *= 1e-3
            elif foreign:
                chance *= math.exp(-_FOREIGN_LETTER * (at - start + 1))
            else:
                chance *= 0.05 * spelling_chance(seen[start:at], tables)
        key, foreign, number, start = np.uint64(0), True, True, at + 1
    return chance


@kernel
def judge(
    folded: Codes,
    ends: Offsets,
    term: Codes,
    frequency: float,
    threshold: float,
    partial: bool,
    tables: Tables,
    work: Workspace,
) -> Records:
    """The matches that score `threshold` or more, given the term's frequency in this text."""
    key: Any = np.uint64(0)
    term_spaces = 0
    for code in term:
        key = extend_key(key, code)
        term_spaces += code == 32
    own = look_up(key, tables.slots, tables.entries)
    prior = max(frequency, tables.entries[own]["prior"] if own >= 0 else 0.0)
    matches, count = np.empty(len(ends), MATCH), 0
    cells, rivals = np.empty((3, len(term) + 1), _CELL), work.candidates[0]
    for end in ends:
        if end >= len(folded) or folded[end - 1] == 32:
            continue
        low = max(end - len(term) - MAX_GAP - len(term) // 2, 1)
        start, cost = _align(folded, low, end, term, wide(1), cells)
        if start == end:  # Cheaper to lose every letter: only the whole word can still match.
            start, cost = end - 1, 100.0
        # A word is believed to have been split by a space only if it is otherwise nearly sound.
        spaces = -term_spaces
        for at in range(start, end):
            spaces += folded[at] == 32 and folded[at - 1] != 32
        if folded[start] == 32 or (spaces > 0 and cost > _SPLIT):
            continue
        first = _word_edge(folded, start, wide(-1))
        last = _word_edge(folded, end - 1, wide(1)) + 1
        likelihood = prior * math.exp(-cost)
        if cost == 0 and first == start and last == end:
            score = 1.0
        elif partial or max(start - first, last - end) >= _REACH - 2 or term[0] > 0x2E7F:
            other = math.exp(-_LETTER * (end - start))
            score = max(likelihood / (likelihood + other), 0.5 * (cost == 0))
        else:
            # The term may be all of the word, or be run together with its neighbours.
            seen, joined = folded[first:last], likelihood
            if first < start:
                joined *= _as_it_stands(folded[first:start], tables)
                joined *= 0.01 if symbol(folded[start - 1]) <= DIGIT else 200
            if end < last:
                joined *= _as_it_stands(folded[end:last], tables)
                joined *= 0.01 if symbol(folded[end]) <= DIGIT else 200
            if first < start or end < last:
                whole = prior * math.exp(-_align(folded, first, last, term, wide(0), cells)[1])
                start, end = (first, last) if whole > joined else (start, end)
                likelihood = max(whole, joined)
            other = _as_it_stands(seen, tables)
            if likelihood >= threshold * (likelihood + other) and len(seen) <= MAX_WORD:
                floor, most = 0.2 * likelihood / _DAMAGE, wide(MAX_CHANGES)
                for i in range(search(seen, floor, wide(DELETION), most, tables, work, rivals)):
                    other += _DAMAGE * rivals[i]["rank"] * (rivals[i]["word"] != own)
            score = likelihood / (likelihood + other)
        if score >= threshold:
            match = matches[count]
            match["start"], match["end"] = start - 1, end - 1
            match["score"] = min(score, 0.99) if score < 1 or cost or end - start > len(term) else 1
            match["weight"] = max(math.log(prior) - cost + _LETTER * (end - start + 1), 0.1) * score
            count += 1
    return matches[:count]
