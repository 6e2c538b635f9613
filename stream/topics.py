"""The names of the topics that clients use."""

import re
from dataclasses import dataclass

from ..schemas.errors import TextseamError

DEFAULT_PREFIX = "textseam"


@dataclass(frozen=True)
class Topics:
    """The public topics of one service. Services with different prefixes can share a cluster."""

    prefix: str = DEFAULT_PREFIX

    def __post_init__(self) -> None:
        # Kafka allows 249 characters, and the service's own topics need room after the prefix.
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,100}", self.prefix):
            raise TextseamError(
                f"the prefix {self.prefix[:120]!r} must be 1 to 100 of A-Z, a-z, 0-9, '.', '_', '-'"
            )

    @property
    def sentences(self) -> str:
        return f"{self.prefix}.sentences"

    @property
    def divisions(self) -> str:
        return f"{self.prefix}.divisions"

    @property
    def reports(self) -> str:
        return f"{self.prefix}.reports"

    @property
    def dead_letters(self) -> str:
        return f"{self.prefix}.dead-letters"

    @property
    def outputs(self) -> tuple[str, str, str]:
        return self.divisions, self.reports, self.dead_letters

    @property
    def public(self) -> tuple[str, ...]:
        return self.sentences, *self.outputs
