"""The choice between our HTM and htm.core, which take the same settings and inputs."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import TextseamError
from .settings import MemorySettings
from .spatial_pooler import Bits, Bounds, SpatialPooler
from .temporal_memory import Columns, TemporalMemory

BUILT_IN, HTM_CORE = "built-in", "htm.core"


class Pooler(Protocol):
    def compute(self, bits: Bits, bounds: Bounds) -> Columns: ...


class Scores(Protocol):
    @property
    def raw_scores(self) -> NDArray[np.float32]: ...


class Memory(Protocol):
    def compute(self, columns: Columns, learn: bool = True) -> Scores: ...

    def reset(self) -> None: ...

    @property
    def nbytes(self) -> int: ...


class Engine(NamedTuple):
    """`pooler` takes over a trained pooler's synapses, and `memory` starts an empty memory."""

    pooler: Callable[[SpatialPooler], Pooler]
    memory: Callable[[MemorySettings], Memory]


def load_engine(name: str) -> Engine:
    """`built-in`, or `htm.core` where the user has installed it."""
    if name == BUILT_IN:
        return Engine(lambda trained: trained, TemporalMemory)
    if name != HTM_CORE:
        raise TextseamError(f"The HTM engine must be {BUILT_IN} or {HTM_CORE}, not {name!r}")
    try:
        from .core_adapter import CoreMemory, CorePooler
    except ImportError as error:
        raise TextseamError(f"The HTM engine {HTM_CORE} cannot be imported: {error}") from error
    return Engine(CorePooler, CoreMemory)
