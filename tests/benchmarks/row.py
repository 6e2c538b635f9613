"""One line of the speed benchmark."""

from typing import NamedTuple


class Row(NamedTuple):
    """Our figure and, where there is one, the peer's from the same run, in the same unit."""

    path: str
    unit: str
    ours: float
    peer_name: str = ""
    peer: float | None = None
    target: str = ""
