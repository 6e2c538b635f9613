"""What a worker is told at its start, and the names of the topics that only workers use."""

from dataclasses import dataclass
from pathlib import Path

from ...schemas.limits import DEFAULT_FALSE_ALARM_RATE
from ..topics import Topics


@dataclass(frozen=True)
class ServiceTopics(Topics):
    """The public topics, and the service's own."""

    @property
    def state(self) -> str:
        """The journal of open documents. It is the only topic of ours that holds their text."""
        return f"{self.prefix}.state"

    @property
    def closed(self) -> str:
        """Names the documents that the first agent has finished, for the second."""
        return f"{self.prefix}.closed"

    @property
    def consumed(self) -> tuple[str, str, str]:
        """A worker owns the same partition numbers of each of these."""
        return self.sentences, self.closed, self.state

    @property
    def group(self) -> str:
        return f"{self.prefix}.workers"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `textseam worker`. Times are in seconds, and the budget in megabytes."""

    model: str = "default"
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE
    state_dir: Path | None = None
    http: tuple[str, int] | None = None
    idle_timeout: float = 600
    memory_budget: int = 2048
    partitions: int = 8
    replication_factor: int | None = None
    text_retention: int = 600
    topic_retention: int = 7 * 24 * 3600
    session_timeout: int = 10


DEFAULT_HTTP = ("127.0.0.1", 6066)
