"""Tells a word that a printed line broke from a compound that happened to end the line."""

import re
from collections.abc import Iterable
from functools import cached_property

from ...operators.folding import fold

# Among rarer words, almost any syllable is a name or an abbreviation.
_COMMON_WORDS = 25_000
_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
_DASHES = ("\u00ad", "-", "‐", "–", "—")
_BROKEN = re.compile(r"[^\W\d_][-‐]$")


class LineJoiner:
    """Goes by how the document spells the word elsewhere, and then by the dictionary."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = list(lines)

    def lead_into(self, line: str, following: str) -> str:
        """`line` as it reads when `following` comes straight after it."""
        if not line.endswith(_DASHES):
            return line + " "
        if line.endswith("\u00ad"):
            return line[:-1]
        if _BROKEN.search(line[-2:]):
            return line[:-1] if self._is_one_word(line, following) else line
        return line if re.search(r"\S[-–—]$", line[-2:]) else line + " "

    def _is_one_word(self, line: str, following: str) -> bool:
        heads = re.findall(r"[a-z]+", fold(line[-40:]).lower())
        tail = re.match(r"[a-z]+", fold(following[:40]).lower())
        if not heads or not tail or (following[0].isupper() and not line[-2].isupper()):
            return False
        head = heads[-1]
        if f"{head}-{tail[0]}" in self._spellings:
            return False
        if head + tail[0] in self._spellings or head + tail[0] in self._dictionary:
            return True
        halves = (self._dictionary.get(half, _COMMON_WORDS) for half in (head, tail[0]))
        return following[0].islower() and max(halves) >= _COMMON_WORDS

    @cached_property
    def _spellings(self) -> set[str]:
        return set(_WORD.findall(fold(" ".join(self._lines)).lower()))

    @cached_property
    def _dictionary(self) -> dict[str, int]:
        """Each word's rank, commonest first."""
        from ...operators.pairs.dictionary import english

        return {word: rank for rank, word in enumerate(english().words.split())}
