"""One document's sentences on their way out of a program, numbered and held to the limits."""

from collections.abc import Iterable
from typing import Any

from ...schemas.errors import TextseamError
from ...schemas.events import Kind
from ...schemas.limits import MAX_DOCUMENT_CHARACTERS
from ...schemas.records import DOCUMENT_TOO_LONG, RecordError, Sentences, pack


class SentenceSequence:
    """Refuses at once what the service would refuse later. A refused call changes nothing."""

    def __init__(self, run: str, metadata: dict[str, Any] | None = None) -> None:
        self._run = run
        self._metadata = metadata
        self._characters = 0
        self.seq = 0
        self.closed = False

    def extend(
        self,
        sentences: str | Iterable[str],
        kinds: Kind | Iterable[Kind] | None = None,
        last: bool = False,
        per_record: int = 256,
    ) -> list[Sentences]:
        """The records for the next sentence or sentences. One kind stands for them all."""
        if self.closed:
            raise TextseamError("the document is closed")
        texts = [sentences] if isinstance(sentences, str) else list(sentences)
        marks = [kinds] * len(texts) if isinstance(kinds, str) else kinds
        records = pack(
            texts,
            None if marks is None else list(marks),
            seq=self.seq,
            last=last,
            run=self._run,
            metadata=self._metadata if self.seq == 0 else None,
            per_record=per_record,
        )
        characters = self._characters + sum(map(len, texts))
        if characters > MAX_DOCUMENT_CHARACTERS:
            raise RecordError(DOCUMENT_TOO_LONG)
        self._characters, self.seq, self.closed = characters, self.seq + len(texts), last
        return list(records) if texts or last else []
