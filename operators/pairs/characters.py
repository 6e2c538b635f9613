"""Text as arrays of code points, and the facts about a character that kernels need."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner_kernel, wide

Codes = NDArray[np.uint32]
Offsets = NDArray[np.int64]
Records = NDArray[Any]

# Symbols 0 to 25 are a to z and 26 to 51 are A to Z.
OTHER_LETTER, DIGIT, APOSTROPHE, STOP, COMMA, QUOTE, OPENER, CLOSER, DASH, SLASH, SIGN, SPACE = (
    range(52, 64)
)
SYMBOL_COUNT = 64
_MARKS = {
    APOSTROPHE: "'‘’",
    STOP: ".!?…。",
    COMMA: ",;:、",
    QUOTE: '"“”„«»',
    OPENER: "([¿¡",
    CLOSER: ")]",
    DASH: "-‐‑–—",
    SLASH: "/_&@",
}
_TABLE_SIZE = 0x3042
"""The tables end on a letter without case, which stands for every later character."""
_CASED = 0x590
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _symbols() -> NDArray[np.uint8]:
    characters = np.arange(_TABLE_SIZE, dtype=np.uint32).view("U1")
    table = np.where(np.char.isalpha(characters), OTHER_LETTER, SIGN).astype(np.uint8)
    table[[c for c in range(0x300, 0xE50) if unicodedata.category(chr(c))[0] == "M"]] = OTHER_LETTER
    table[np.char.isdigit(characters)] = DIGIT
    table[np.char.isspace(characters)] = SPACE
    table[ord("a") : ord("z") + 1] = range(26)
    table[ord("A") : ord("Z") + 1] = range(26, 52)
    for mark, members in _MARKS.items():
        table[[ord(member) for member in members]] = mark
    return table


_SYMBOLS = _symbols()
_LOWER = np.array([ord(chr(code).lower()[0]) for code in range(_CASED)], np.uint16)
_UPPER = np.array([ord(chr(code).upper()[0]) for code in range(_CASED)], np.uint16)


def to_codes(text: str) -> Codes:
    # NumPy widens a book without holding the GIL, and a codec does not.
    codec, width = ("ascii", "u1") if text.isascii() else ("utf-32-le", "<u4")
    return np.frombuffer(text.encode(codec, "surrogatepass"), width).astype(np.uint32)


def to_text(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


def join(texts: Sequence[str]) -> tuple[Codes, Offsets]:
    """The texts end to end, and the n + 1 offsets that delimit them."""
    return to_codes("".join(texts)), np.array([0, *accumulate(map(len, texts))], np.int64)


def split(codes: Codes, bounds: Offsets) -> list[str]:
    """The inverse of `join`."""
    text, offsets = to_text(codes), bounds.tolist()
    return [text[offsets[i] : offsets[i + 1]] for i in range(len(offsets) - 1)]


@inner_kernel
def symbol(code: Any) -> int:
    return int(_SYMBOLS[min(code, _TABLE_SIZE - 1)])


@inner_kernel
def lower(code: Any) -> Any:
    """Lower case in the Latin, Greek, Cyrillic and Armenian scripts, and ' for ’."""
    return np.uint32(_LOWER[code] if code < _CASED else 0x27 if code == 0x2019 else code)


@inner_kernel
def upper(code: Any) -> Any:
    return np.uint32(_UPPER[code] if code < _CASED else code)


@inner_kernel
def extend_key(key: Any, code: Any) -> Any:
    """One step of a string's 64-bit hash, whose high bits are the well-mixed ones."""
    return (key ^ (key >> np.uint64(29)) ^ np.uint64(code)) * _MULTIPLIER


@inner_kernel
def slot_of(key: Any, size: int) -> int:
    """A key's place in a table whose size is a power of two."""
    return int(wide(key >> np.uint64(36)) & (size - 1))
