"""Plain text, in UTF-8, UTF-16 or Windows-1252."""

import re

from bs4.dammit import UnicodeDammit

from ...schemas.errors import TextseamError
from .document import Extract

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SAMPLE = 8_192


def decode(data: bytes) -> str:
    """The text without its byte-order mark, and with its line ends as they are."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
    sample = (text or "")[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > len(sample) / 50:
        raise TextseamError("it is a binary file, not text (UTF-16 needs its byte-order mark)")
    return text or ""


def extract(data: bytes) -> Extract:
    return Extract(decode(data))
