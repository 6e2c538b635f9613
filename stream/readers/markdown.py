"""Markdown, as CommonMark with tables, read through the HTML that it stands for."""

import re

from markdown_it import MarkdownIt

from .document import Extract, check_length
from .html import extract_markup
from .plain import decode

_LINE = "data-textseam-line"
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:)(?:.*\n){1,100}?(?:---|\.\.\.)[ \t]*\n")
_NOTE = re.compile(r"^\[\^[^\]\s]{1,40}\]:.*|\[\^[^\]\s]{1,40}\]", re.MULTILINE)


def extract(data: bytes) -> Extract:
    text = re.sub(r"\r\n?", "\n", decode(data))
    check_length(len(text))
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)
    # People indent paragraphs, and Markdown would take each for code and so hide it. Code that is
    # not fenced is left to the rules for plain text.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    tokens = parser.parse(_NOTE.sub("", text))
    for token in tokens:
        if token.map and token.type != "inline":
            token.attrSet(_LINE, token.map[0] + 1)
    markup = parser.renderer.render(tokens, parser.options, {})
    return extract_markup(markup, lambda element: _line(element.get(_LINE, "")))


def _line(value: str) -> int | None:
    return int(value) if value.isdecimal() and len(value) < 10 else None
