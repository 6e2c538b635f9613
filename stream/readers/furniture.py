"""Tells an essay's furniture from its prose, by the words and the blank lines alone.

Indentation, line lengths and the amount of white space are never read, so rewrapping a text
changes nothing. What is marked is not judged, so every rule leaves a doubtful case as prose.
"""

import re
from collections.abc import Iterable, Sequence

from ...operators.folding import fold
from ...schemas.events import Kind

HEADING_WORDS = 16
"""An unfinished paragraph of up to this many words is a heading, whatever its words are."""
TITLE_BLOCK_WORDS = 60
"""The same, before the first paragraph of prose."""
PROSE_WORDS = 12
"""A sentence of more words than this, with another after it, makes its paragraph prose."""
HELD_SENTENCES = 12
QUOTATION_SENTENCES = 40
"""Past this a `>` paragraph is judged again, so that one character cannot hide a whole text."""
REFERENCE_GAP_WORDS = 45
"""A reference list ends once this many words pass with no author, year or page range."""

_INVISIBLE = re.compile("[\u00ad\u200b\u200c\u200d\u2060\ufeff]")
_CLOSERS = "\"'”’»)]_* "
_STOPS = (".", "!", "?", "。", "।")
_PAUSES = (":", ";", ",", "-")
_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?"
_AUTHOR = r"(?:[a-z]{2,3}\s+){0,2}[^\W\d_a-z][^\s,]{1,40},\s+[^\W\d_a-z]\."

_BLANK_LINE = re.compile(r"(?>\r\n?|\n)[^\r\n]*+[\r\n]")
_CAPTION = re.compile(r"(?:Figure|Fig\.|Table|Chapter|Page|Appendix|Section) [\dIVX]+(?:[.:]|$)")
_TITLE_PAGE = re.compile(
    r"Submitted (?:in|to|by|for) |(?:by )?(?:[^a-z ]\S* ){2,}[^a-z ]\S*$|by [A-Z]"
)
_CODE_SYMBOL = re.compile(r"[{}=<>|\\#]|\w\(|\w_\w")
_LIST_TITLES = (
    "references|reference list|list of references|references cited|bibliography|"
    "selected bibliography|works cited|work cited|works consulted|literature cited|sources|"
    "endnotes|footnotes|notes|further reading|references and further reading|"
    "references and notes|notes and references"
)
_LIST_HEADING = re.compile(
    r"[\s#*_]*+(?:\d+\.?\s+)?(?=[A-Z])(?i:"
    + _LIST_TITLES.replace(" ", r"\s+")
    + r")(?:[\s*_:.=-]*+$|[*_:]*\s+(?=[^a-z\s]))"
)
_AUTHOR_FIRST = re.compile(rf"\s*+{_AUTHOR}")
_ENTRY_START = re.compile(
    rf"{_AUTHOR}|\[\d+\] [A-Z]|\({_YEAR}\) [A-Z]|[A-Z]\S+ [A-Z]{{1,3}}(?:, [A-Z]| \(\d| et al)"
)
_SOURCE_DETAIL = re.compile(
    rf"\b{_YEAR}\b|\bn\.d\.|\b(?:pp?|[Vv]ol|no)\. ?\d|\d ?- ?\d+\.?$|^(?:Print|Web|Ibid)\."
)
_LINK = re.compile(r"https?://|www\.|\bdoi:", re.IGNORECASE)
_LOWER_CASE_WORD = re.compile(r"(?<!\S)\W{0,3}[a-z]")


def mark_furniture(sentences: Sequence[str]) -> list[Kind]:
    """The kind of each sentence of a whole document."""
    marker = FurnitureMarker()
    return marker.feed(sentences)[1] + marker.finish()[1]


def ends_paragraph(sentence: str) -> bool:
    """Whether a blank line trails the sentence."""
    end = len(sentence.rstrip())
    return len(sentence) - end > 1 and _BLANK_LINE.search(sentence, end) is not None


class FurnitureMarker:
    """`mark_furniture` for a text that is still arriving. It holds back a few sentences at most."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._kinds: list[Kind] = []
        self._paragraph_length = 0
        self._paragraph_kind: Kind | None = None
        self._seen_prose = False
        self._references: _ReferenceList | None = None
        self._at_break = True

    def feed(self, sentences: Iterable[str]) -> tuple[list[str], list[Kind]]:
        """Take the next sentences, and return those whose kind is now settled, with their kinds."""
        for sentence in sentences:
            self._take(sentence, ends_paragraph(sentence))
        return self._release()

    def finish(self) -> tuple[list[str], list[Kind]]:
        """Settle what was held back."""
        self._end_references(final=True)
        self._end_paragraph()
        return self._release()

    def _release(self) -> tuple[list[str], list[Kind]]:
        kinds, self._kinds = self._kinds, []
        settled, self._sentences = self._sentences[: len(kinds)], self._sentences[len(kinds) :]
        return settled, kinds

    def _take(self, sentence: str, ends: bool) -> None:
        visible = sentence if sentence.isascii() else _INVISIBLE.sub("", sentence)
        if _LIST_HEADING.match(visible) or (
            self._at_break and self._references is None and _AUTHOR_FIRST.match(sentence)
        ):
            self._end_references()
            self._end_paragraph()
            self._references = _ReferenceList()
        self._sentences.append(sentence)
        self._at_break = ends
        if self._references is None:
            self._take_in_paragraph(sentence, ends, held_back=0)
            return
        self._kinds += ["other"] * self._references.take(sentence, ends)
        if self._references.has_ended:
            self._end_references()

    def _end_references(self, final: bool = False) -> None:
        if self._references is None:
            return
        entries, rest = self._references.close(final)
        self._references = None
        self._kinds += ["other"] * entries
        for taken, (sentence, ends) in enumerate(rest, 1):
            self._take_in_paragraph(sentence, ends, held_back=len(rest) - taken)

    def _take_in_paragraph(self, sentence: str, ends: bool, held_back: int) -> None:
        """`held_back` counts the sentences in `_sentences` that come after this one."""
        self._paragraph_length += 1
        if self._paragraph_kind is None:
            if self._paragraph_length == 1 and sentence.lstrip().startswith(">"):
                self._paragraph_kind = "quotation"
            elif not ends and (self._paragraph_length > HELD_SENTENCES or _is_long(sentence)):
                self._paragraph_kind = "prose"
                self._seen_prose = True
                self._kinds += ["prose"] * (self._paragraph_length - 1)
        elif self._paragraph_length > QUOTATION_SENTENCES:
            self._paragraph_kind = "prose"
        if self._paragraph_kind is not None:
            self._kinds.append(self._paragraph_kind)
        if ends:
            self._end_paragraph(held_back)

    def _end_paragraph(self, held_back: int = 0) -> None:
        if self._paragraph_kind is None and self._paragraph_length:
            paragraph = "".join(
                self._sentences[len(self._kinds) : len(self._sentences) - held_back]
            )
            kind: Kind = "other" if _is_furniture(paragraph, self._seen_prose) else "prose"
            self._seen_prose = self._seen_prose or (kind == "prose" and _is_long(paragraph))
            self._kinds += [kind] * self._paragraph_length
        self._paragraph_length = 0
        self._paragraph_kind = None


class _ReferenceList:
    """A list runs from its heading to its last citation, so it cannot hide the prose after it."""

    def __init__(self) -> None:
        self._held: list[tuple[str, bool]] = []
        self._held_words = 0
        self._in_entry = False

    @property
    def has_ended(self) -> bool:
        return self._held_words > REFERENCE_GAP_WORDS

    def take(self, sentence: str, ends: bool) -> int:
        """The number of sentences, up to this one, that are now known to be in the list."""
        self._held.append((sentence, ends))
        plain = fold(sentence)
        if heading := _LIST_HEADING.match(plain):
            plain = plain[heading.end() :]
        self._held_words += max(1, len(_words(plain)))
        if not (_is_citation(plain) or (ends and self._in_entry and not self.has_ended)):
            self._in_entry = self._in_entry and not ends
            return 0
        settled = len(self._held)
        self._held, self._held_words, self._in_entry = [], 0, not ends
        return settled

    def close(self, final: bool) -> tuple[int, list[tuple[str, bool]]]:
        """How many held sentences finish the last entry, and the others."""
        return (len(self._held), []) if final and self._in_entry else (0, self._held)


def _is_citation(plain: str) -> bool:
    count = len(_words(plain))
    lower_case = len(_LOWER_CASE_WORD.findall(plain.replace("-", " ")))
    if _SOURCE_DETAIL.search(plain):
        return lower_case <= count / 2 or (count < 80 and bool(_ENTRY_START.match(plain)))
    return count <= PROSE_WORDS and bool(_LINK.search(plain) or _ENTRY_START.match(plain))


def _is_furniture(paragraph: str, seen_prose: bool) -> bool:
    """Whether a paragraph is a title block, heading, page number, caption, table or code."""
    finished = paragraph.rstrip().rstrip(_CLOSERS).endswith(_STOPS)
    if finished and _is_long(paragraph, HEADING_WORDS):
        return False
    plain = fold(paragraph)
    ending = plain.rstrip(_CLOSERS)
    if not any(map(str.isalpha, plain)):
        return True
    if ending.endswith(_STOPS + _PAUSES):
        label = (plain.isupper() and plain[0].isalnum()) or bool(_CAPTION.match(plain))
        title = not seen_prose and plain[0].isalnum() and _TITLE_PAGE.match(plain) is not None
        if (label or title) and not _is_long(plain, HEADING_WORDS):
            return True
        if ending.endswith(_STOPS):
            return False
    count = len(_words(plain))
    if plain.startswith("```") or len(_CODE_SYMBOL.findall(plain)) > count / 4:
        return True
    if ending.endswith(_PAUSES):
        return False
    if count <= (HEADING_WORDS if seen_prose else TITLE_BLOCK_WORDS):
        return True
    return len(_LOWER_CASE_WORD.findall(plain.replace("-", " "))) < count / 3


def _words(text: str) -> list[str]:
    # Rewrapping may break a line at a hyphen, so a hyphen counts as a space.
    return text.replace("-", " ").split()


def _is_long(text: str, words: int = PROSE_WORDS) -> bool:
    return len(text.replace("-", " ").split(None, words)) > words
