"""The shapes of a report's timeline, in a box that is `WIDTH` wide and runs over the sentences."""

import numpy as np
from numpy.typing import NDArray

WIDTH = 1000
_NARROWEST_BAND = 2.0


def band(start_seq: int, end_seq: int, sentences: int) -> tuple[float, float]:
    """The left edge and width of some sentences, wide enough to be seen in a book."""
    width = max(WIDTH * (end_seq - start_seq) / sentences, _NARROWEST_BAND)
    return round(min(WIDTH * start_seq / sentences, WIDTH - width), 1), round(width, 1)


def area(values: NDArray[np.float32], peaks: bool) -> str:
    """An SVG path under values in [0, 1], 100 high. NaN, which was not judged, is drawn as 0.

    Where several sentences share a step it shows their peak, or else their mean.
    """
    steps = min(len(values), WIDTH // 2)
    starts = np.arange(steps) * len(values) // steps
    known = np.nan_to_num(values).clip(0, 1)
    if peaks:
        heights = np.maximum.reduceat(known, starts)
    else:
        judged = np.add.reduceat(~np.isnan(values), starts, dtype=np.int64)
        heights = np.add.reduceat(known, starts) / judged.clip(1)
    ends = WIDTH * np.append(starts[1:], len(values)) / len(values)
    outline = zip((100 - 100 * heights).tolist(), ends.tolist(), strict=True)
    return "M0 100" + "".join(f"V{top:.0f}H{end:.1f}" for top, end in outline) + "V100Z"


def hundredths(values: NDArray[np.float32]) -> list[int]:
    """Each value for the page's read-out, with -1 for a sentence that was not judged."""
    rounded: list[int] = np.nan_to_num(np.rint(100 * values), nan=-1).astype(int).tolist()
    return rounded
