"""Unicode folding: the many ways to write one character become one.

How a file was saved (curly quotes, ligatures, decomposed accents, invisible characters) says
nothing about who wrote it, and letters borrowed from other scripts must not hide a word.
"""

import re
import unicodedata
from functools import cache

_LOOK_ALIKES = {
    "a": "аɑα", "c": "сϲᴄ", "d": "ԁ", "e": "еҽε", "g": "ɡց", "h": "һհ", "i": "іıιɩ", "j": "јϳȷ",
    "k": "кκ", "l": "ӏł", "n": "ոη", "o": "оοօøᴏ", "p": "рρ", "q": "ԛ", "s": "ѕꜱ", "u": "υս",
    "v": "νѵᴠ", "w": "ԝѡᴡ", "x": "хχ", "y": "уүγ", "z": "ᴢ",
    "A": "АΑ", "B": "ВΒ", "C": "СϹ", "E": "ЕΕ", "F": "Ϝ", "G": "Ԍ", "H": "НΗ", "I": "ІΙӀ",
    "J": "ЈͿ", "K": "КΚ", "L": "Ł", "M": "МΜ", "N": "Ν", "O": "ОΟØՕ", "P": "РΡ", "Q": "Ԛ", "S": "Ѕ",
    "T": "ТΤ", "V": "Ѵ", "W": "Ԝ", "X": "ХΧ", "Y": "УҮΥ", "Z": "Ζ",
    "'": "‘’‚‛′ʼ´‹›", '"': "“”„‟″«»", "-": "‐‑‒–−", "--": "—―",
    "ae": "æ", "Ae": "Æ", "oe": "œ", "Oe": "Œ", "ss": "ß",
}  # fmt: skip
_PLAIN = {other: plain for plain, others in _LOOK_ALIKES.items() for other in others}
_UNSEEN = {"Mn", "Me", "Cf", "Cs"}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_LONGEST_EXPANSION = 4


@cache
def _fold_character(character: str) -> str:
    if character.isspace():
        return " "
    if character in _PLAIN:
        return _PLAIN[character]
    parts = unicodedata.normalize("NFKD", character)[:_LONGEST_EXPANSION]
    return "".join(_PLAIN.get(p, p) for p in parts if unicodedata.category(p) not in _UNSEEN)


def _fold_run(run: re.Match[str]) -> str:
    return "".join(map(_fold_character, run[0]))


def fold_characters(text: str) -> str:
    """The text in plain characters."""
    return text if text.isascii() else _NOT_ASCII.sub(_fold_run, text)


def fold(text: str) -> str:
    """The text in plain characters, with single spaces between its words.

    >>> fold("“ﬁne”\\u00a0 caf\\u0065\\u0301")
    '"fine" cafe'
    """
    return " ".join(fold_characters(text).split())
