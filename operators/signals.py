"""What the temporal memory and the fingerprints say of each sentence, from earlier text alone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compiled import bare_kernel, inner_kernel, wide
from .fingerprint import MOST_ACTIVE, Cells, MergedWindow, Window, slide
from .htm.settings import MemorySettings
from .htm.temporal_memory import TemporalMemory
from .lanes import prefetch
from .likelihood import AnomalyLikelihood, Windows, likelihood_after
from .pinned import Firsts, Group, Pinned, alone, group, member
from .retina import Retina
from .tokens import Bounds, Keys, Tokens

SIGNAL_NAMES = (
    "raw_score",
    "transition_surprise",
    "surprise",
    "relative_surprise",
    "likelihood",
    "euclidean",
    "cosine",
    "jaccard",
)

# One step a token. A transition seldom repeats in prose, so synapses are born connected.
MEMORY = MemorySettings(
    columns=1 << 15,
    active_columns=1,
    cells_per_column=1,
    activation_threshold=1,
    matching_threshold=1,
    new_synapses=1,
    synapses_per_segment=1,
    initial_permanence=0.5,
    max_synapses=1 << 16,
)
OWN_COLUMNS = 20_480
"""The commonest words have a column each. The others share the remaining columns by their hash."""
SETTLING_TOKENS = 2000
"""What was learnt this recently, or in the last quarter of the text, earns no credit: a pasted
passage soon predicts itself."""
LIKELIHOOD_WINDOW = 1000

_SHARED_COLUMNS = MEMORY.columns - OWN_COLUMNS
_TICK = 32  # Tokens to one unit of the clock that dates a column's first activity.
_HORIZON = 150_000  # About as many tokens as fill the memory.
_UNKNOWN_FREQUENCY = 1e-7
_PAIR_AFFINITY = 3.0  # How much commoner than by chance a real pair of tokens is taken to be.
_CREDIT, _LEAST_CHANCE = 2.0, 0.02


class _State(NamedTuple):
    likelihood: Windows
    window: Window
    first_active: NDArray[np.uint16]
    totals: NDArray[np.float64]
    """Tokens, their surprise, and the last one's frequency."""


class SignalOperator:
    """One document's temporal memory, likelihood windows and merged fingerprint.

    `raw_score` is equation 1 averaged over the sentence's tokens. `transition_surprise` weights
    them: a predicted token earns credit by how unlikely that was in English at large, and an
    unpredicted one costs by how likely a prediction was. `surprise` adds the same for whether the
    token's column has been active at all. `relative_surprise` sets that against the document so
    far, and `likelihood` is computed from it. The rest compare the sentence's fingerprint with the
    merged five before it. A sentence without tokens gets neutral values and changes nothing.
    """

    def __init__(self, retina: Retina) -> None:
        self._retina = retina
        self._memory = TemporalMemory(MEMORY)
        windows = AnomalyLikelihood(LIKELIHOOD_WINDOW).state, MergedWindow().state
        self._state = Pinned(_State(*windows, np.zeros(MEMORY.columns, np.uint16), np.zeros(3)))

    def feed(self, tokens: Tokens) -> NDArray[np.float32]:
        """A row for each of the next sentences, with a column for each of `SIGNAL_NAMES`."""
        return self.feed_each([self], tokens, alone(len(tokens.bounds) - 1))

    @staticmethod
    def feed_each(
        operators: "Sequence[SignalOperator]", tokens: Tokens, firsts: Firsts
    ) -> NDArray[np.float32]:
        """`feed`, for several documents with one retina."""
        retina, bounds = operators[0]._retina, tokens.bounds
        ids = retina.vocabulary.lookup(tokens.keys)
        columns = token_columns(ids, tokens.keys)
        memories = [operator._memory for operator in operators]
        ages = TemporalMemory.compute_each(memories, columns, bounds[firsts]).ages
        rows = np.empty((len(bounds) - 1, len(SIGNAL_NAMES)), np.float32)
        _score(
            group([operator._state for operator in operators]), firsts,
            retina.frequencies, ids, columns, ages, bounds,
            *retina.fingerprints(ids, bounds), np.empty(MOST_ACTIVE, np.bool_), rows,
        )  # fmt: skip
        return rows

    @property
    def nbytes(self) -> int:
        return self._memory.nbytes + self._state.nbytes


def token_columns(ids: NDArray[np.int32], keys: Keys) -> NDArray[np.int32]:
    """The memory's input for each token, from its id in the retina's vocabulary and its key."""
    columns = np.empty((len(ids), 1), np.int32)
    _encode(ids, keys, columns)
    return columns


@bare_kernel
def _encode(ids: NDArray[np.int32], keys: Keys, columns: NDArray[np.int32]) -> None:
    for i in range(len(ids)):
        shared = OWN_COLUMNS + np.int64(keys[i] >> np.uint64(32)) % _SHARED_COLUMNS
        columns[i, 0] = ids[i] if 0 <= ids[i] < OWN_COLUMNS else shared


@inner_kernel
def _surprise(age: int, frequency: float, seen: float) -> float:
    """For something first met `age` tokens ago (0 if never), after `seen` tokens in all."""
    expected = 0.7 * frequency * min(seen, _HORIZON)
    if age == 0:
        return min(expected, 1.0)
    if age <= min(SETTLING_TOKENS, seen / 4):
        return 0.0
    return -math.log(1 + _CREDIT / (expected + _LEAST_CHANCE))


@bare_kernel
def _score(
    states: Group[_State],
    firsts: Firsts,
    frequencies: NDArray[np.float32],
    ids: NDArray[np.int32],
    columns: NDArray[np.int32],
    ages: NDArray[np.int32],
    bounds: Bounds,
    cells: Cells,
    cell_bounds: Bounds,
    shared: NDArray[np.bool_],
    rows: NDArray[np.float32],
) -> None:
    document = 0
    for sentence in range(len(rows)):
        while sentence >= firsts[document + 1]:
            document += 1
        likelihood, window, first_active, totals = member(states, document)
        length = bounds[sentence + 1] - bounds[sentence]
        for i in range(bounds[sentence], bounds[sentence + 1]):
            prefetch(first_active, columns[i, 0])
            prefetch(frequencies, ids[i])
        unpredicted = transitions = words = 0.0
        for i in range(bounds[sentence], bounds[sentence + 1]):
            seen, before = totals[0], totals[2]
            frequency = frequencies[ids[i]] if ids[i] >= 0 else _UNKNOWN_FREQUENCY
            pair = min(_PAIR_AFFINITY * frequency * before, frequency, before)
            unpredicted += ages[i] == 0
            transitions += _surprise(wide(ages[i]), pair, seen)
            first = wide(first_active[columns[i, 0]])
            if not first:
                first_active[columns[i, 0]] = min(int(seen) // _TICK + 1, 0xFFFF)
            words += _surprise(int(seen) - (first - 1) * _TICK if first else 0, frequency, seen)
            totals[0], totals[2] = seen + 1, frequency
        totals[1] += transitions + words
        usual = totals[1] / max(totals[0], 1)
        # Five usual tokens are added, so that a very short sentence is not an extreme one.
        shift = (transitions + words - usual * length) / (length + 5) / (abs(usual) + 0.05)
        row, own = rows[sentence], cells[cell_bounds[sentence] : cell_bounds[sentence + 1]]
        row[0] = unpredicted / length if length else 0.5
        row[1] = transitions / max(length, 1)
        row[2] = (transitions + words) / length if length else usual
        row[3] = shift
        row[4] = likelihood_after(likelihood, row[3]) if length else 0.5
        row[5], row[6], row[7] = slide(window, own, shared)
