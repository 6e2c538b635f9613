"""A document's text as HTML, with its sections, divisions and labelled cases marked.

This is built by hand because a template is too slow for a book. The text goes through `escape`,
and everything else here is a number or one of our own words.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

from markupsafe import Markup

from ...schemas.events import Division, Section
from ..readers import Document
from ..readers.furniture import ends_paragraph

# The browser lays out only the chunks that are on screen, so a book opens at once.
_CHUNK_SENTENCES = 150
_LONGEST_PARAGRAPH = 300
_CHARACTERS_PER_EM = 40


def marked_text(
    document: Document,
    sections: Sequence[Section],
    divisions: Sequence[Division],
    cases: Sequence[tuple[int, int]],
) -> Markup:
    """Each sentence is an element whose id is `s` and its index, and no character is left out."""
    numbers = {seq: n for n, s in enumerate(sections, 1) for seq in range(s.start_seq, s.end_seq)}
    first_seqs = {section.start_seq for section in sections}
    division_seqs = {division.seq for division in divisions}
    edges = _edges(cases)
    chunks: list[str] = []
    chunk: list[str] = []
    offset = chunk_offset = chunk_seq = label = 0
    for start, end in _paragraphs(document):
        kind = document.kinds[start]
        number = document.number_at(offset)
        chunk.append(f'<p class="{kind}"' + f' data-at="{number}"' * (number != label) + ">")
        label = number
        for seq in range(start, end):
            sentence = document.sentences[seq]
            tag = "mark" if seq in numbers and kind == "prose" else "span"
            chunk.append(f'<{tag} id="s{seq}"' + ' class="division"' * (seq in division_seqs) + ">")
            if seq in first_seqs:
                n = numbers[seq]
                chunk.append(f'<a href="#section-{n}" data-n="{n}" aria-label="Section {n}"></a>')
            chunk.append(f"{_with_cases(sentence, offset, edges)}</{tag}>")
            offset += len(sentence)
        chunk.append("</p>")
        if end - chunk_seq >= _CHUNK_SENTENCES or end == len(document.sentences):
            height = (offset - chunk_offset) // _CHARACTERS_PER_EM + 1
            lazy = f' class="lazy" style="--height:{height}em"' if chunks else ""
            chunks.append(f"<div{lazy}>{''.join(chunk)}</div>")
            chunk, chunk_offset, chunk_seq = [], offset, end
    return Markup("".join(chunks))


def _paragraphs(document: Document) -> Iterator[tuple[int, int]]:
    start, kinds = 0, document.kinds
    for end, sentence in enumerate(document.sentences, 1):
        changes = end == len(kinds) or kinds[end] != kinds[start]
        if changes or ends_paragraph(sentence) or end - start >= _LONGEST_PARAGRAPH:
            yield start, end
            start = end


def _edges(cases: Sequence[tuple[int, int]]) -> list[int]:
    """Starts and ends in turn, with cases that overlap made one."""
    edges: list[int] = []
    for start, end in sorted(cases):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += [start, end]
    return edges


def _with_cases(sentence: str, offset: int, edges: list[int]) -> str:
    if not edges:
        return escape(sentence, quote=False)
    first, last = bisect_right(edges, offset), bisect_left(edges, offset + len(sentence))
    cuts = [0, *(edge - offset for edge in edges[first:last]), len(sentence)]
    pieces = (escape(sentence[start:end], quote=False) for start, end in pairwise(cuts))
    return "".join(f"<u>{piece}</u>" if n % 2 else piece for n, piece in enumerate(pieces, first))
