"""Events as JSON, one a line."""

import sys

import orjson

from ...schemas.events import Event


def print_json(event: Event) -> None:
    """Write one event to standard output in UTF-8, whatever the locale, and flush it."""
    sys.stdout.buffer.write(orjson.dumps(event, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()
