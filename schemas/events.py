"""What the service says about a document: division points, reports and dead letters."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal

SCHEMA_VERSION = 1

Kind = Literal["prose", "quotation", "other"]
Verdict = Literal["anomalous", "clean", "too_short", "unsupported_language", "incomplete"]


def event_id(*identity: str | int) -> str:
    """A name that is the same whenever the same event is made again."""
    return hashlib.blake2b(ascii(identity).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Division:
    """A provisional change of source. `seq` and `offset` give the first sentence after it."""

    type: Literal["division"] = "division"
    schema_version: int = SCHEMA_VERSION
    event_id: str
    doc_id: str
    run: str
    model: str
    seq: int
    offset: int
    score: float


@dataclass(frozen=True, kw_only=True)
class Signal:
    """How far one of the model's inputs moved in a section, in the document's own deviations."""

    name: str
    shift: float


@dataclass(frozen=True, kw_only=True)
class Reasons:
    """Why a section stands out: words that only it uses, habits that it lacks, and signals."""

    own_words: list[str] = field(default_factory=list)
    missing_habits: list[str] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Section:
    """A passage that seems to come from elsewhere. `end` and `end_seq` are exclusive."""

    start: int
    end: int
    start_seq: int
    end_seq: int
    score: float
    reasons: Reasons = field(default_factory=Reasons)


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of one run of a document. Sections are sorted and never overlap."""

    type: Literal["report"] = "report"
    schema_version: int = SCHEMA_VERSION
    event_id: str
    doc_id: str
    run: str
    model: str
    verdict: Verdict
    complete: bool
    sentences: int
    sections: list[Section]
    metadata: dict[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class DeadLetter:
    """A refused record: why, and where it lies, so that it can be sent again."""

    type: Literal["dead_letter"] = "dead_letter"
    schema_version: int = SCHEMA_VERSION
    event_id: str
    doc_id: str | None
    run: str | None = None
    reason: str
    topic: str
    partition: int
    offset: int


Event = Division | Report | DeadLetter
