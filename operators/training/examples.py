"""Labelled documents as the networks will meet them, some of them roughly handled first."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...schemas.events import Kind
from ..default.judged import LEAST_WORDS, judged
from ..default.model import word_count
from ..model import Signals
from ..pairs.corruption import damage
from ..tokens import Tokens
from .corpus import TrainingText
from .library import Host, Split
from .splicing import Splicer

NAIVE_SHARE = 0.08
UNBROKEN_SHARE = 0.06
DAMAGED_SHARE = 0.06
LONGEST_DAMAGED = 30_000
"""Repair is the slowest step, so only short documents are damaged."""

_NAIVE_END = re.compile(r"(?<=[.!?]\s)")
_LINE_END = str.maketrans("\r\n", "  ")

Read = Callable[[Sequence[str]], tuple[Tokens, Signals]]
"""Takes a new document's judged sentences through the normaliser and the temporal memory."""


class Example(NamedTuple):
    """The judged sentences of a labelled document."""

    host: Host
    cases: list[tuple[int, int]]
    spans: NDArray[np.int64]
    inside: NDArray[np.bool_]
    tokens: Tokens
    signals: Signals


def naive_split(text: str) -> list[str]:
    """Sentences as a simple client might send them: cut after every stop and space."""
    return _NAIVE_END.split(text)


def without_paragraphs(text: str) -> str:
    return text.translate(_LINE_END)


def damaged(text: TrainingText, share: float, seed: int) -> TrainingText:
    """The document with a share of its words damaged in up to three characters."""
    new, offsets = damage(text.text, "BDI", 3, share, seed)
    moved = [(int(offsets[start]), int(offsets[end])) for start, end in text.cases or []]
    return text._replace(text=new, cases=moved)


def documents(
    hosts: Sequence[Host], splicer: Splicer, count: int, clean_share: float, seed: str
) -> Iterator[tuple[Host, TrainingText]]:
    """The labelled documents themselves, then `count` synthetic ones, a fifth of them books."""
    chance = random.Random(seed)
    books = [host for host in hosts if host.is_book]
    essays = [host for host in hosts if not host.is_book] or books
    yield from ((host, host.source) for host in books)
    weights = [len(host.sentences) ** 0.3 for host in books]
    for i in range(count):
        host = chance.choice(essays) if i % 5 else chance.choices(books, weights)[0]
        yield host, splicer.document(host, chance.random() < clean_share, chance.getrandbits(64))


def examples(
    labelled: Iterable[tuple[Host, TrainingText]], split: Split, read: Read, seed: str
) -> Iterator[Example]:
    chance = random.Random(f"{seed} handling")
    for host, text in labelled:
        lot = chance.random()
        if lot < DAMAGED_SHARE and len(text.text) < LONGEST_DAMAGED:
            text = damaged(text, chance.uniform(0.03, 0.3), chance.getrandbits(20))
        elif lot < DAMAGED_SHARE + UNBROKEN_SHARE:
            text = text._replace(text=without_paragraphs(text.text))
        naive = lot > 1 - NAIVE_SHARE
        sentences, kinds = (naive_split(text.text), None) if naive else split(text.text)
        made = example(host, text.cases or [], sentences, kinds, read)
        if word_count(made.tokens) >= LEAST_WORDS // 2:
            yield made


def example(
    host: Host,
    cases: list[tuple[int, int]],
    sentences: list[str],
    kinds: list[Kind] | None,
    read: Read,
) -> Example:
    offsets = np.cumsum([0, *map(len, sentences)])
    kept = np.array(judged(sentences, kinds), np.int64)
    spans = np.stack([offsets[kept], offsets[kept + 1]], axis=1)
    inside = np.searchsorted(np.sort(np.ravel(cases)), spans.mean(axis=1)) % 2 == 1
    return Example(host, cases, spans, inside, *read([sentences[i] for i in kept]))
