"""The training texts without their pasted passages, and how they are divided up."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...schemas.events import Kind
from .corpus import TrainingText

Split = Callable[[str], tuple[list[str], list[Kind]]]
"""Turns a text into sentences and their kinds, as the product will."""

HELD_OUT_PERCENT = 25


class Host(NamedTuple):
    """One writer's text.

    A document's features use the background of the other `half`, as no new document is in the
    background that it meets. The networks never see a `held_out` host: those fit the section
    scorer and the false-alarm thresholds. An author's texts are never divided.
    """

    source: TrainingText
    sentences: list[str]
    half: int
    held_out: bool

    @property
    def is_book(self) -> bool:
        return self.source.cases is not None


def hosts_of(texts: Sequence[TrainingText], split: Split, seed: int) -> list[Host]:
    hosts = []
    for text in texts:
        edges = [0, *(edge for case in sorted(text.cases or []) for edge in case), len(text.text)]
        own = "".join(text.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        lot = zlib.crc32(f"{seed} {text.author or text.name}".encode())
        if sentences := split(own)[0]:
            hosts.append(Host(text, sentences, lot % 2, lot // 2 % 100 < HELD_OUT_PERCENT))
    return hosts
