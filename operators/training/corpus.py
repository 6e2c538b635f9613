"""What training is given, wherever it was read from."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Progress = Callable[[Iterable[Any], str], Iterable[Any]]
"""Wraps the items of a named stage, so that the caller can show how far it has come."""


class TrainingText(NamedTuple):
    """A document. `cases` holds the (start, end) of its pasted passages; None if unlabelled."""

    name: str
    author: str
    text: str
    cases: list[tuple[int, int]] | None
