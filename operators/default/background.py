"""What English at large looks like: how common each term is, and what each word goes with."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner_kernel
from ..vocabulary import Vocabulary

COMMON_WORDS = 200
EVERYDAY_WORDS = 3000
LEVELS_PER_NAT = 12
UNSEEN_LEVEL = 212
RARITY = np.exp(np.arange(256) / LEVELS_PER_NAT)
"""1 / p for each level, where p is a term's sentences for each token of English."""


@dataclass(frozen=True)
class Background:
    """`levels` is a hash table: each entry is a check byte and a quantised -log p."""

    vocabulary: Vocabulary
    """Commonest first."""
    levels: NDArray[np.uint16]
    vectors: NDArray[np.int8]

    @classmethod
    def load(cls, file: Path) -> "Background":
        with np.load(file) as arrays:
            return cls(Vocabulary(arrays["words"]), arrays["levels"], arrays["vectors"])

    def save(self, file: Path) -> None:
        np.savez(file, words=self.vocabulary.keys, levels=self.levels, vectors=self.vectors)


@inner_kernel
def entry_of(levels: NDArray[np.uint16], key: np.uint64) -> np.uint64:
    """A key's low bits choose its entry."""
    return key & np.uint64(len(levels) - 1)


@inner_kernel
def level_of(levels: NDArray[np.uint16], key: np.uint64) -> int:
    """A term's level. The key's top byte is the check."""
    entry = np.int64(levels[entry_of(levels, key)])
    known = entry > 0 and entry >> 8 == np.int64(key >> np.uint64(56))
    return int(entry & 255) if known else UNSEEN_LEVEL
