"""A fixed list of words, looked up by their tokens' keys."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .compiled import bare_kernel, inner_kernel
from .lanes import prefetch
from .tokens import Keys, word_keys

_AHEAD = 8


class Vocabulary:
    """Gives each word its position in the list. Case is ignored."""

    def __init__(self, words: Sequence[str] | Keys) -> None:
        self.keys = words if isinstance(words, np.ndarray) else word_keys(words)
        self.slots = slot_table(self.keys, 2 * len(self.keys))

    def __len__(self) -> int:
        return len(self.keys)

    def lookup(self, keys: Keys) -> NDArray[np.int32]:
        """The id of each key, or -1."""
        return look_up(self.slots, self.keys, keys)


def look_up(slots: NDArray[np.int32], known: Keys, keys: Keys) -> NDArray[np.int32]:
    """The index in `known` of each key, or -1."""
    ids = np.empty(len(keys), np.int32)
    _lookup(slots, known, keys, ids)
    return ids


def slot_table(keys: Keys, least_size: int) -> NDArray[np.int32]:
    """An open-addressed hash table of the keys' indexes."""
    slots = np.full(1 << least_size.bit_length(), -1, np.int32)
    _fill(slots, keys)
    return slots


@inner_kernel
def home(slots: NDArray[np.int32], key: np.uint64) -> np.uint64:
    """The first slot that the key tries."""
    return (key >> np.uint64(1)) & np.uint64(len(slots) - 1)


@inner_kernel
def find_slot(slots: NDArray[np.int32], known: Keys, key: np.uint64) -> np.uint64:
    """The slot that holds the key's index in `known`, or the free slot where it belongs."""
    slot, last = home(slots, key), np.uint64(len(slots) - 1)
    while slots[slot] >= 0 and known[np.uint32(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & last
    return slot


@bare_kernel
def _fill(slots: NDArray[np.int32], known: Keys) -> None:
    for i in range(len(known) - 1, -1, -1):
        slots[find_slot(slots, known, known[i])] = i


@bare_kernel
def _lookup(slots: NDArray[np.int32], known: Keys, keys: Keys, ids: NDArray[np.int32]) -> None:
    last = len(keys) - 1
    for i in range(len(keys)):
        prefetch(slots, home(slots, keys[min(i + 2 * _AHEAD, last)]))
        prefetch(known, slots[home(slots, keys[min(i + _AHEAD, last)])])
        ids[i] = slots[find_slot(slots, known, keys[i])]
