"""How a report is put into words, the same on the terminal and on a page."""

import re
from collections import Counter

from ...schemas.events import Kind, Reasons, Report, Verdict
from ..readers import Document

CAUTION = "A section is a lead for a person to check, not proof of plagiarism."

VERDICTS: dict[Verdict, str] = {
    "anomalous": "anomalous",
    "clean": "clean",
    "too_short": "too short",
    "unsupported_language": "not English",
    "incomplete": "incomplete",
}

# Controls would drive a terminal, and direction overrides would reorder the words around them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text on one line, with anything that a terminal would obey spelled as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """The same for a whole text, whose lines and tabs are kept."""
    return "\n".join(printable(line.expandtabs()) for line in text.splitlines()) + "\n"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Never rounded to none or to all, which would claim more than is known."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def probability(score: float) -> str:
    return percent(min(score, 0.999))


def excerpt(text: str, length: int = 160) -> str:
    """The first and last words of a passage."""
    if len(plain := " ".join(text.split())) > length:
        head = plain[: length * 3 // 5].rsplit(" ", 1)[0]
        plain = f"{head} … {plain[-(length * 2 // 5) :].split(' ', 1)[-1]}"
    return printable(plain)


def finding(report: Report) -> str:
    """What the verdict means."""
    if report.sections:
        verb = "differs" if len(report.sections) == 1 else "differ"
        found = f"{counted(len(report.sections), 'section')} {verb} from the rest"
        return found if report.complete else f"{found}, in a document that did not all arrive"
    if report.verdict == "too_short":
        return "too little prose to judge" if report.sentences else "it is empty"
    if report.verdict == "unsupported_language":
        return "only English can be judged"
    if report.verdict == "incomplete":
        return "the document did not all arrive, and nothing stands out in what did"
    return "no passage stands out"


def unjudged(document: Document) -> str:
    """How much of a text was set aside, or nothing if all of it was judged."""
    lengths: Counter[Kind] = Counter()
    for sentence, kind in zip(document.sentences, document.kinds, strict=True):
        lengths[kind] += len(sentence)
    names: dict[Kind, str] = {"quotation": "quotations", "other": "headings, tables and references"}
    shares = [
        f"{name} ({percent(lengths[kind] / lengths.total())})"
        for kind, name in names.items()
        if lengths[kind]
    ]
    return "; ".join(filter(None, [*shares, document.unread]))


def reason_lines(reasons: Reasons) -> list[tuple[str, str]]:
    """A label and a line for each kind of reason that a section has."""
    lines = {
        "Only here": ", ".join(reasons.own_words),
        "Lacks": " ".join(f"“{habit}”" for habit in reasons.missing_habits),
        "Signals": "; ".join(f"{s.name} {s.shift:+.1f}σ" for s in reasons.signals),
    }
    return [(label, printable(line)) for label, line in lines.items() if line]
