"""Logs as JSON, one object a line, on standard error."""

import json
import logging
import traceback
from datetime import UTC, datetime

REPEAT_SECONDS = 10


def frames(error: BaseException) -> list[str]:
    """Where an error was raised, without its message, which might quote a document."""
    stack = traceback.extract_tb(error.__traceback__)
    return [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in stack]


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line |= {"error": type(error).__name__, "frames": frames(error)}
        return json.dumps(line)


class Once(logging.Filter):
    """Passes each warning once in a while: without a broker, aiokafka repeats ten a second."""

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        place = record.pathname, record.lineno
        if hasattr(record, "fields"):
            return True
        if record.created - self._last.get(place, 0) < REPEAT_SECONDS:
            return False
        self._last[place] = record.created
        return True


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    handler.addFilter(Once())
    handler.setLevel(level.upper())
    # Below a warning, the libraries log whole records.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger(__package__).setLevel(logging.INFO)
    # Faust and mode quote whatever an agent raised. The worker reports such errors itself.
    for library in ("faust", "mode", f"{__package__}.corrections"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    logging.captureWarnings(True)
