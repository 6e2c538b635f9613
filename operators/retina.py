"""The retina: a 128 × 128 map of contexts, and the cells on it where each word is at home."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..schemas.errors import TextseamError
from .fingerprint import CELLS, SIDE, Fingerprint, Fingerprints, merge_words
from .tokens import Bounds, Tokens
from .vocabulary import Vocabulary

__all__ = ["CELLS", "RETINA_FILE", "SIDE", "Retina"]

RETINA_FILE = "retina.npz"
_FORMAT = 1


class Retina:
    """Semantic folding (section 3). Words that share contexts share cells.

    Stop words, short words and words that the retina has not met have no cells. `words` are in
    lower case, the most widely used first, and `frequencies` are their shares of all tokens.
    """

    def __init__(
        self, words: Sequence[str], frequencies: NDArray[np.float32], contexts: NDArray[np.int16]
    ) -> None:
        self.words = words
        self.vocabulary = Vocabulary(words)
        self.frequencies = frequencies
        self.contexts = contexts

    @classmethod
    def load(cls, path: Path) -> "Retina":
        try:
            with np.load(path) as file:
                if file["format"] != _FORMAT:
                    raise TextseamError(f"{path} was written by another version of textseam")
                words = file["words"].tobytes().decode().split("\n")
                frequencies, contexts = file["frequencies"], file["contexts"]
            # The kernels index with these unchecked.
            if not len(words) == len(frequencies) == len(contexts) or contexts.max() >= CELLS:
                raise ValueError("the arrays do not fit together")
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise TextseamError(f"{path} is missing or damaged") from error
        return cls(words, frequencies, contexts)

    def save(self, path: Path) -> None:
        words = np.frombuffer("\n".join(self.words).encode(), np.uint8)
        np.savez(
            path, format=_FORMAT, words=words, frequencies=self.frequencies, contexts=self.contexts
        )

    def word(self, word: str) -> Fingerprint:
        """A word's fingerprint."""
        ids = self.vocabulary.lookup(Vocabulary([word]).keys)
        return self.fingerprints(ids, np.array([0, 1])).at(0)

    def fingerprint(self, tokens: Tokens) -> Fingerprint:
        """The fingerprint of all these tokens, as one passage."""
        ids = self.vocabulary.lookup(tokens.keys)
        return self.fingerprints(ids, np.array([0, len(ids)])).at(0)

    def fingerprints(self, ids: NDArray[np.int32], bounds: Bounds) -> Fingerprints:
        """The fingerprint of each run of words, given by their ids in `vocabulary`."""
        return merge_words(self.contexts, ids, bounds)
