"""Arrays that grow with a document."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item", bound=np.generic)


def with_room(array: NDArray[Item], rows: int) -> NDArray[Item]:
    """The array itself if it has that many rows, or else a copy that has more, padded with 0."""
    if rows <= len(array):
        return array
    grown = np.zeros((max(rows, len(array) * 4 // 3), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
