"""The parameters of the two algorithms, under the names that the HTM literature gives them."""

from dataclasses import dataclass

MAX_CELLS = 1 << 16


@dataclass(frozen=True, kw_only=True)
class MemorySettings:
    """A temporal memory's shape and learning rules. Permanences are in [0, 1]."""

    columns: int
    active_columns: int
    """The most that one step may activate."""
    cells_per_column: int
    activation_threshold: int
    matching_threshold: int
    new_synapses: int
    synapses_per_segment: int
    initial_permanence: float
    connected_permanence: float = 0.5
    increment: float = 0.1
    decrement: float = 0.0
    predicted_decrement: float = 0.0
    """Punishes wrong predictions. At 0 they need not be computed, which is much faster."""
    max_synapses: int = 1 << 16
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.columns * self.cells_per_column <= MAX_CELLS:
            raise ValueError(f"a temporal memory has from 1 to {MAX_CELLS} cells")
        if not {self.cells_per_column, self.synapses_per_segment} <= {1 << n for n in range(8)}:
            raise ValueError("cells_per_column and synapses_per_segment are powers of 2, up to 128")
        if not 1 <= self.matching_threshold <= self.activation_threshold:
            raise ValueError("matching_threshold must be from 1 to activation_threshold")
        if not 0.001 <= self.initial_permanence <= 1:
            raise ValueError("initial_permanence must be from 0.001 to 1")
        if self.max_synapses < self.active_columns * self.synapses_per_segment:
            raise ValueError("max_synapses must leave room for a segment on each active column")


@dataclass(frozen=True, kw_only=True)
class PoolerSettings:
    """A spatial pooler with global inhibition."""

    inputs: int
    columns: int
    active_columns: int
    potential_share: float
    """The share of the input that each column may connect to."""
    stimulus_threshold: int = 1
    connected_permanence: float = 0.2
    increment: float = 0.03
    decrement: float = 0.001
    boost_strength: float = 3.0
    duty_period: int = 1000
    seed: int = 0
