"""What the temporal memory and the fingerprints say of each sentence, from earlier text alone."""

import math

import numpy as np
from numpy.typing import NDArray

from .compiled import kernel, wide
from .fingerprint import MergedWindow
from .htm.settings import MemorySettings
from .htm.temporal_memory import TemporalMemory
from .likelihood import AnomalyLikelihood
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
        self._likelihood = AnomalyLikelihood(LIKELIHOOD_WINDOW)
        self._window = MergedWindow()
        self._first_active = np.zeros(MEMORY.columns, np.uint16)
        self._totals = np.zeros(3)  # Tokens, their surprise, and the last one's frequency.

    def feed(self, tokens: Tokens) -> NDArray[np.float32]:
        """A row for each of the next sentences, with a column for each of `SIGNAL_NAMES`."""
        retina, bounds = self._retina, tokens.bounds
        ids = retina.vocabulary.lookup(tokens.keys)
        columns = token_columns(ids, tokens.keys)
        ages = self._memory.compute(columns).ages
        rows = np.empty((len(bounds) - 1, len(SIGNAL_NAMES)), np.float32)
        relative = np.empty(len(rows), np.float32)
        state = self._first_active, self._totals
        _score(*state, retina.frequencies, ids, columns, ages, bounds, rows, relative)
        rows[:, 4] = self._likelihood.update(relative)
        rows[:, 5:] = self._window.feed(retina.fingerprints(ids, bounds))[0]
        return rows

    @property
    def nbytes(self) -> int:
        parts = self._memory, self._likelihood, self._window, self._first_active, self._totals
        return sum(part.nbytes for part in parts)


def token_columns(ids: NDArray[np.int32], keys: Keys) -> NDArray[np.int32]:
    """The memory's input for each token, from its id in the retina's vocabulary and its key."""
    columns = np.empty((len(ids), 1), np.int32)
    _encode(ids, keys, columns)
    return columns


@kernel
def _encode(ids: NDArray[np.int32], keys: Keys, columns: NDArray[np.int32]) -> None:
    for i in range(len(ids)):
        shared = OWN_COLUMNS + np.int64(keys[i] >> np.uint64(32)) % _SHARED_COLUMNS
        columns[i, 0] = ids[i] if 0 <= ids[i] < OWN_COLUMNS else shared


@kernel
def _surprise(age: int, frequency: float, seen: float) -> float:
    """For something first met `age` tokens ago (0 if never), after `seen` tokens in all."""
    expected = 0.7 * frequency * min(seen, _HORIZON)
    if age == 0:
        return min(expected, 1.0)
    if age <= min(SETTLING_TOKENS, seen / 4):
        return 0.0
    return -math.log(1 + _CREDIT / (expected + _LEAST_CHANCE))


@kernel
def _score(
    first_active: NDArray[np.uint16],
    totals: NDArray[np.float64],
    frequencies: NDArray[np.float32],
    ids: NDArray[np.int32],
    columns: NDArray[np.int32],
    ages: NDArray[np.int32],
    bounds: Bounds,
    rows: NDArray[np.float32],
    relative: NDArray[np.float32],
) -> None:
    for sentence in range(len(rows)):
        length = bounds[sentence + 1] - bounds[sentence]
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
        rows[sentence, 0] = unpredicted / length if length else 0.5
        rows[sentence, 1] = transitions / max(length, 1)
        rows[sentence, 2] = (transitions + words) / length if length else usual
        rows[sentence, 3] = shift
        relative[sentence] = shift if length else np.nan
