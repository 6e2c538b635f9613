"""Sentence splitting that loses no character and works on text as it arrives.

White space trails its sentence, and only a blank line has any meaning, so rewrapping a text
moves no boundary. Punkt decides after abbreviations, initials and ellipses. After any other word
it always finds a break, so there it is not asked.
"""

import re
from functools import cache

from ..schemas.limits import MAX_SENTENCE_CHARACTERS
from . import punkt
from .folding import fold

MAX_SENTENCE_WORDS = 200
_CONTEXT = 40
_TITLES = frozenset(["mr", "mrs", "ms", "dr", "messrs", "mme", "mlle", "prof", "rev", "capt", "vs"])
_CLOSER = r"""(?:["'”’“‘»«)\]_*\u00ad\u200b-\u200f\u2060\ufeff]|\[\d{1,3}\])"""
_BLANK_LINE = r"(?>\r\n?|\n)[^\S\r\n]*+[\r\n]"
_CANDIDATE = re.compile(
    rf"[.?!…\r\n](?:(?<![\r\n])([.?!…]{{0,8}}+)({_CLOSER}{{0,8}}+)(?=\s)"
    r"|(?:(?<=\r)\n?+|(?<=\n))[^\S\r\n]*+[\r\n])"
    rf"\s*+(?=(\S{{0,{_CONTEXT}}}))"
)
_PARAGRAPH = re.compile(_BLANK_LINE)
_LAST_WORD = re.compile(r"[\w.]*$")
_FIRST_WORD = re.compile(r"\w+|$")
_LONGEST = re.compile(rf"(?:\s*+\S++){{{MAX_SENTENCE_WORDS}}}\s++(?=\S)")


@cache
def _abbreviations() -> frozenset[str]:
    return _TITLES.union(punkt.parameters()["abbreviations"])


def _is_break(text: str, match: re.Match[str]) -> bool:
    more_marks, closers, following = match.groups()
    at = match.start()
    if more_marks is None:
        return True
    before = text[max(at - _CONTEXT, 0) : at]
    word = before.rpartition(" ")[2]
    ordinary = len(word) > 1 and word.isalpha() and word.isascii() and not more_marks
    if ordinary and "A" <= following[0] <= "Z" and word.lower() not in _abbreviations():
        return True
    if _PARAGRAPH.search(match[0]):
        return True
    marks, following = fold(text[at] + more_marks), fold(following)
    if following[:1] in (".", ",", ";", ":", "?", "!", ")"):
        return False
    if following[:1].islower() and (marks != "." or fold(closers)):
        return False
    if marks[-1] != "." or fold(closers).strip("_*"):
        return True
    word = _LAST_WORD.findall(fold(before + "x").rpartition(" ")[2])[0][:-1]
    if word.lower() in _TITLES:
        return False
    if marks == "." and (word.isdigit() or not word):
        return not following[:1].islower()
    if marks == "." and len(word) != 1 and word.lower() not in _abbreviations():
        return True
    next_word = _FIRST_WORD.findall(following)[0] or "The"
    # Punkt would cut "John F. Brown", since "brown" is also an ordinary word.
    initial = len(word) == 1 and word.isupper() and word != "I"
    if initial and next_word.lower() not in punkt.parameters()["starters"]:
        return False
    return punkt.ends_sentence(word + marks, next_word)


def _cut(sentence: str) -> list[str]:
    """A sentence in pieces that are within the limits on words and characters."""
    pieces, start = [], 0
    while start < len(sentence):
        limit = start + MAX_SENTENCE_CHARACTERS
        words = _LONGEST.match(sentence, start, limit)
        end = words.end() if words else limit
        pieces.append(sentence[start:end])
        start = end
    return pieces


class SentenceSplitter:
    """Gives each sentence once the word after it has arrived, however the text is chunked."""

    def __init__(self) -> None:
        self._text = ""
        self._start = 0
        self._scanned = 0

    def feed(self, chunk: str) -> list[str]:
        """Take more text, and return the sentences that it completes."""
        self._text += chunk
        sentences = self._split(final=False)
        if len(self._text) - self._start > 3 * MAX_SENTENCE_CHARACTERS:
            pieces = _cut(self._text[self._start :])[:-2]
            self._start += sum(map(len, pieces))
            sentences += pieces
        spent = max(self._start - _CONTEXT, 0)
        self._text = self._text[spent:]
        self._start -= spent
        self._scanned = max(self._scanned - spent, self._start)
        return sentences

    def finish(self) -> list[str]:
        """Return what is left, once no more text will come."""
        sentences = self._split(final=True) + _cut(self._text[self._start :])
        self._text, self._start, self._scanned = "", 0, 0
        return sentences

    def _split(self, final: bool) -> list[str]:
        text, start, sentences = self._text, self._start, []
        for match in _CANDIDATE.finditer(text, self._scanned):
            if not match[3] or (match.end(3) == len(text) and not final):
                break
            self._scanned = end = match.end()
            if _is_break(text, match) and not (sentence := text[start:end]).isspace():
                if len(sentence) > 2 * MAX_SENTENCE_WORDS:
                    sentences += _cut(sentence)
                else:
                    sentences.append(sentence)
                start = end
        self._start = start
        return sentences


def split_sentences(text: str) -> list[str]:
    """All the sentences of a text, which join to give it back.

    >>> split_sentences("Dr. Lee said “Go.” They went.\\n")
    ['Dr. Lee said “Go.” ', 'They went.\\n']
    """
    splitter = SentenceSplitter()
    return splitter.feed(text) + splitter.finish()
