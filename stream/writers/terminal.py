"""Events as a person reads them. Colour appears only on a terminal."""

from collections import Counter

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ...schemas.events import DeadLetter, Division, Event, Report, Section, Verdict
from ..readers import Document
from . import wording
from .wording import counted, printable

_STYLES: dict[Verdict, str] = {"anomalous": "bold red", "clean": "bold green"}
_WIDEST = 110


def describe(event: Event, document: Document | None = None) -> list[Text]:
    """An event's lines. With the document, they give line or page numbers and quote the text."""
    if isinstance(event, Division):
        return [_division(event, document)]
    if isinstance(event, DeadLetter):
        place = printable(f"{event.topic}, partition {event.partition}, offset {event.offset}")
        cause = f"  {printable(event.reason)} ({place})"
        return [Text.assemble(_name(event.doc_id or "(no id)"), ("refused", "bold red"), cause)]
    return _report(event, document)


class Terminal:
    """Prints results on standard output, and failures and notes on standard error."""

    def __init__(self, console: Console | None = None) -> None:
        self.console = console or Console(markup=False, highlight=False, emoji=False)
        self.errors = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._verdicts: Counter[Verdict] = Counter()
        self.failures = 0

    def show(self, event: Event, document: Document | None = None) -> None:
        self.show_lines(event, describe(event, document))

    def show_lines(self, event: Event, lines: list[Text]) -> None:
        """Print what `describe` gave, perhaps in another process."""
        if isinstance(event, Report):
            self._verdicts[event.verdict] += 1
        for line in lines:
            label, tab, rest = line.plain.partition("\t")
            if not tab:
                self._print(self.console, line)
            elif not self.console.is_terminal:
                self._print(self.console, Text(f"     {label:<11}{rest}"))
            else:
                grid = Table.grid()
                grid.add_column(width=11, style="dim")
                grid.add_column(overflow="fold")
                grid.add_row(Text(label), line[len(label) + 1 :])
                width = min(self.console.width, _WIDEST)
                self.console.print(Padding(grid, (0, 0, 0, 5), expand=False), width=width)

    def failure(self, doc_id: str, reason: str) -> None:
        self.failures += 1
        line = Text.assemble(("Error: ", "bold red"), printable(f"{doc_id}: {reason}"))
        self._print(self.errors, line)

    def note(self, message: str) -> None:
        self._print(self.errors, Text(printable(message), "dim"))

    def skipped(self, names: list[str]) -> None:
        """Say which files of a folder were passed over, so that none is thought to be clean."""
        if names:
            some = ", ".join(names[:3]) + (", …" if len(names) > 3 else "")
            self.note(f"Skipped, as not documents ({len(names):,}): {some}")

    def summary(self) -> None:
        """Count the verdicts shown so far, if there were several, and say what a section is."""
        counts = [f"{n:,} {wording.VERDICTS[v]}" for v, n in self._verdicts.most_common()]
        counts += [f"{self.failures:,} not read"] if self.failures else []
        if (total := self._verdicts.total() + self.failures) > 1:
            self._print(self.console, Text(f"\n{counted(total, 'document')}: {', '.join(counts)}"))
        if self._verdicts["anomalous"]:
            self._print(self.console, Text("\n" * (total == 1) + wording.CAUTION, "dim"))

    @staticmethod
    def _print(console: Console, line: Text) -> None:
        plain = line.plain.encode(console.encoding, "replace").decode(console.encoding)
        console.print(Text(plain, line.style, spans=line.spans), soft_wrap=True)


def _name(doc_id: str) -> Text:
    return Text.assemble((printable(doc_id), "bold"), "  ")


def _division(division: Division, document: Document | None) -> Text:
    line = Text.assemble(_name(division.doc_id), ("division", "yellow"))
    line.append(f" before sentence {division.seq + 1:,}")
    if document:
        line.append(f", {document.locate(division.offset)}")
    line.append(f"  score {division.score:.2f}", "dim")
    if document:
        line.append(f"  {wording.excerpt(document.sentences[division.seq], 50)}", "italic")
    return line


def _report(report: Report, document: Document | None) -> list[Text]:
    verdict = (wording.VERDICTS[report.verdict], _STYLES.get(report.verdict, "bold yellow"))
    size = (f"  ({counted(report.sentences, 'sentence')})", "dim")
    lines = [Text.assemble(_name(report.doc_id), verdict, f": {wording.finding(report)}", size)]
    if document and (aside := wording.unjudged(document)):
        lines.append(Text(f"  Not judged: {aside}", "dim"))
    for number, section in enumerate(report.sections, 1):
        lines += _section(number, section, document)
    return lines


def _section(number: int, section: Section, document: Document | None) -> list[Text]:
    place = f"sentences {section.start_seq + 1:,}–{section.end_seq:,}"
    details = [(label, Text(line)) for label, line in wording.reason_lines(section.reasons)]
    if document:
        place = document.locate(section.start, section.end)
        passage = wording.excerpt(document.text[section.start : section.end])
        details.insert(0, ("Text", Text(passage, "italic")))
    heading = Text.assemble(
        f"{number:>3}. ",
        (place, "bold"),
        f"  probability {wording.probability(section.score)}",
        (f"  (characters {section.start}–{section.end})", "dim"),
    )
    return [heading, *(Text.assemble(f"{label}\t", line) for label, line in details)]
