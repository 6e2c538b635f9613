"""HTML: the text that a browser shows, a block for each paragraph."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from ...schemas.errors import TextseamError
from ...schemas.events import Kind
from .document import Block, Extract
from .plain import decode

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "iframe", "select", "button"}
_UNSEEN |= {"del", "rt", "rp", "annotation", "textarea"}
_FURNITURE = {"h1", "h2", "h3", "h4", "h5", "h6", "table", "pre", "figcaption", "address"}
_FURNITURE |= {"header", "footer", "nav", "aside", "menu"}
_BLOCKS = _FURNITURE | {"p", "div", "blockquote", "li", "ul", "ol", "dl", "dt", "dd", "hr", "body"}
_BLOCKS |= {"tr", "td", "th", "caption", "figure", "section", "article", "main", "center", "form"}
_BLOCKS |= {"details", "summary", "fieldset"}
_FURNITURE_NAMES = {"references", "bibliography", "footnotes", "toc", "navigation", "csl-bib-body"}
_FURNITURE_NAMES |= {"doc-bibliography", "doc-endnotes", "doc-footnote", "doc-toc"}

_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_AROUND_BREAK = re.compile(r" +\n *|\n +")
_NOTE_MARK = re.compile(r"[\[\]\d,–*† -]{1,20}")


def extract(data: bytes) -> Extract:
    return extract_markup(decode(data), lambda element: element.sourceline)


def extract_markup(markup: str, line_of: Callable[[Any], int | None]) -> Extract:
    """`line_of` gives an element's line in the user's file, where that is known."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # The parser drops whatever follows a closing </html>, where a browser shows it.
    root = etree.fromstring(re.sub("(?i)</(?:html|body)>", "", markup).encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise TextseamError("its HTML is nested too deeply to be read")
    return Extract.from_blocks([] if root is None else _blocks(root, line_of), "line")


def _blocks(root: Any, line_of: Callable[[Any], int | None]) -> Iterator[Block]:
    kinds: list[Kind] = ["prose"]
    pieces: list[str] = []
    line = 1
    preformatted = 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        starts = event == "start"
        unseen = _is_unseen(element)
        if element.tag in _BLOCKS and not unseen:
            text = "".join(pieces)
            text = text.strip("\r\n") if preformatted else _AROUND_BREAK.sub("\n", text).strip()
            yield Block(text, kinds[-1], line)
            pieces.clear()
            preformatted += (element.tag == "pre") * (1 if starts else -1)
            if starts:
                kinds.append(_kind(element, kinds[-1]))
            else:
                kinds.pop()
        if starts and (unseen or _is_note_mark(element, pieces)):
            walk.skip_subtree()
            continue
        if starts and not pieces:
            line = line_of(element) or line
        if starts and element.tag == "br":
            pieces.append("\n")
        if text := element.text if starts else element.tail:
            if not preformatted:
                text = _SPACES.sub(" ", text)
                text = text.lstrip(" ") if not pieces or pieces[-1].endswith(" ") else text
            pieces += [text] if text else []


def _kind(element: Any, outer: Kind) -> Kind:
    names = " ".join(element.get(name, "") for name in ("class", "id", "role")).lower().split()
    if element.tag in _FURNITURE or (element.tag != "body" and _FURNITURE_NAMES & set(names)):
        return "other"
    return "quotation" if element.tag == "blockquote" else outer


def _is_unseen(element: Any) -> bool:
    hidden = element.get("hidden") is not None or _HIDING_STYLE.search(element.get("style", ""))
    return element.tag in _UNSEEN or (bool(hidden) and element.tag not in ("html", "body"))


def _is_note_mark(element: Any, before: list[str]) -> bool:
    """A raised number that points to a note. One after a word, with no link, is a power."""
    if element.tag != "sup" or not _NOTE_MARK.fullmatch("".join(element.itertext())):
        return False
    after_word = bool(before) and before[-1][-1].isalnum()
    return not after_word or element.find("a") is not None or element.getparent().tag == "a"
