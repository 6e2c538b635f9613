"""Damaging text as in section 6.2 of the paper (Algorithms 7 and 8)."""

from typing import Any, NamedTuple

import numpy as np

from ...schemas.errors import TextseamError
from ..compiled import inner_kernel, kernel, wide
from .characters import SPACE, Codes, Offsets, Records, extend_key, symbol, to_codes, to_text

KINDS = "BDI"
"""Blurring, deletion and insertion."""
MAX_CHARACTERS = 100
_BLUR, _DELETE, _INSERT = range(3)


class Damaged(NamedTuple):
    """`offsets[i]` is where the old offset i now lies, for i up to the old length inclusive."""

    text: str
    offsets: Offsets


def damage(text: str, kinds: str, characters: int, share: float, seed: int) -> Damaged:
    """Damage this share of the words, each in one of the `kinds`, at up to `characters` places.

    A word is whatever lies between white space, which is kept. As in the paper, the places depend
    only on the seed and the word's length and end letters, so a word is always damaged alike.

    >>> damage("a word", "B", 2, 0.0, seed=1).text
    'a word'
    """
    codes = to_codes(text)
    bounds = np.array([0, len(codes)])
    damaged, offsets = damage_documents(codes, bounds, kinds, characters, share, seed)
    return Damaged(to_text(damaged), offsets)


def damage_documents(
    codes: Codes, bounds: Offsets, kinds: str, characters: int, share: float, seed: int
) -> tuple[Codes, Offsets]:
    """`damage` for documents laid end to end. Their new bounds are `offsets[bounds]`."""
    if set(kinds) - {*KINDS, "_"}:
        raise TextseamError(f"kinds of damage are B, D and I, not {kinds!r}")
    if not (0 <= share <= 1 and 0 <= characters <= MAX_CHARACTERS):
        raise TextseamError(
            f"damage takes a share from 0 to 1 and 0 to {MAX_CHARACTERS} characters"
        )
    active = np.array([i for i, kind in enumerate(KINDS) if kind in kinds], np.int64)
    if not len(active) or not characters:
        share = 0
    words = len(codes) // 2 + len(bounds)
    damaged = np.empty(len(codes) + words * characters, np.uint32)
    offsets = np.empty(len(codes) + 1, np.int64)
    _damage(codes, bounds, active, characters, float(share), seed, damaged, offsets)
    return damaged[: offsets[-1]], offsets


@inner_kernel
def _draw(seed: Any, turn: int, limit: int) -> int:
    """The turn-th random number below `limit` of the sequence that `seed` names."""
    key = extend_key(extend_key(extend_key(np.uint64(seed), turn), 1), 2)
    return int(wide((key >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)))


@kernel
def _damage(
    codes: Codes,
    bounds: Offsets,
    kinds: Records,
    characters: int,
    share: float,
    seed: int,
    damaged: Codes,
    offsets: Offsets,
) -> None:
    """Algorithm 7. Selection sampling picks exactly the share, rounded at random."""
    size = 0
    stream = wide(extend_key(extend_key(np.uint64(seed), 7), 7))
    places = np.empty(characters, np.int64)
    for document in range(len(bounds) - 1):
        at, end = bounds[document], bounds[document + 1]
        left = 0
        for i in range(at, end):
            left += symbol(codes[i]) != SPACE and (i == at or symbol(codes[i - 1]) == SPACE)
        wanted = int(share * left + _draw(stream, -1 - document, 1000) / 1000)
        while at < end:
            stop, hits, kind, word_seed = at + 1, 0, _BLUR, 0
            if symbol(codes[at]) != SPACE:
                while stop < end and symbol(codes[stop]) != SPACE:
                    stop += 1
                if _draw(stream, 2 * at, left) < wanted:
                    wanted -= 1
                    # Algorithm 8.
                    kind = kinds[_draw(stream, 2 * at + 1, len(kinds))]
                    word_seed = seed + stop - at - 1 + codes[at] + codes[stop - 1]
                    word_seed = wide(extend_key(np.uint64(word_seed), 8))
                    hits = characters if stop - at > 1 else 1
                    for hit in range(hits):
                        places[hit] = at + _draw(word_seed, hit, stop - at)
                left -= 1
            for i in range(at, stop):
                offsets[i] = size
                deleted = False
                for hit in range(hits):
                    if places[hit] == i and kind == _DELETE:
                        deleted = True
                    elif places[hit] == i:
                        junk = 32 + _draw(word_seed, hits + hit, 95)
                        damaged[size] = junk if kind == _INSERT else codes[i]
                        size += 1
                if not deleted:
                    damaged[size] = codes[i]
                    size += 1
            at = stop
    offsets[len(codes)] = size
