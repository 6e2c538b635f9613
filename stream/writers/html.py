"""One self-contained page for each document, and an index of them."""

import base64
import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from ...operators.model import Model
from ...schemas.errors import TextseamError
from ...schemas.events import Division, Report, Section, Verdict
from .. import pan
from ..readers import Document, Failure
from ..readers.formats import is_report
from . import timeline, wording
from .marked_text import marked_text

RETINA_SIDE = 128
_TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class Result:
    """A document and all that was found in it. `timeline` is that of its `Findings`."""

    document: Document
    report: Report
    divisions: Sequence[Division]
    timeline: dict[str, NDArray[np.float32]]
    false_alarm_rate: float


@dataclass(frozen=True)
class IndexRow:
    """A document's line in the index. `cases` is None where it has no labels."""

    doc_id: str
    link: str
    verdict: Verdict
    sentences: int
    bands: list[tuple[float, float]]
    top_score: float
    share: float
    cases: int | None


def write_page(folder: Path, name: str, result: Result, model: Model) -> IndexRow:
    """Write `NAME.html`. A text with PAN's labels beside it is shown with them."""
    document, report = result.document, result.report
    count, sections = report.sentences, report.sections
    cases = _cases(document)
    offsets = [0, *accumulate(map(len, document.sentences))]
    row = IndexRow(
        doc_id=report.doc_id,
        link=quote(f"{name}.html"),
        verdict=report.verdict,
        sentences=count,
        bands=[timeline.band(s.start_seq, s.end_seq, count) for s in sections],
        top_score=max((section.score for section in sections), default=0),
        share=sum(s.end - s.start for s in sections) / max(len(document.text), 1),
        cases=None if cases is None else len(cases),
    )
    case_seqs = [(bisect_right(offsets, a) - 1, bisect_left(offsets, b)) for a, b in cases or []]
    inside = {seq for section in sections for seq in range(section.start_seq, section.end_seq)}
    outside = (seq for seq in range(count) if seq not in inside)
    rest = _fingerprint(model, document, outside) if sections else set()
    _write(
        folder / f"{name}.html",
        "report",
        result=result,
        row=row,
        text=marked_text(document, sections, result.divisions, cases or []),
        cards=[_card(model, document, section, rest, cases) for section in sections],
        rest_dots=_dots(rest),
        areas={
            key: timeline.area(v, key == "score") for key, v in result.timeline.items() if count
        },
        readings={key: timeline.hundredths(v) for key, v in result.timeline.items()},
        ticks="".join(f"M{timeline.WIDTH * d.seq / count:.1f} 0v100" for d in result.divisions),
        case_bands=[timeline.band(start, end, count) for start, end in case_seqs if count],
    )
    return row


def write_index(folder: Path, rows: Sequence[IndexRow | Failure]) -> Path:
    """Write `index.html`, with the likeliest sections first."""
    judged = sorted((row for row in rows if isinstance(row, IndexRow)), key=lambda r: -r.top_score)
    failures = [row for row in rows if isinstance(row, Failure)]
    labelled = any(row.cases is not None for row in judged)
    _write(folder / "index.html", "index", rows=judged, failures=failures, labelled=labelled)
    return folder / "index.html"


def _cases(document: Document) -> list[tuple[int, int]] | None:
    path = document.path
    if path is None or path.suffix != ".txt" or not path.with_suffix(".xml").is_file():
        return None
    try:
        return pan.read_document(path).cases
    except TextseamError:
        return None  # Some other XML file that shares the text's name.


def _card(
    model: Model,
    document: Document,
    section: Section,
    rest: set[int],
    cases: list[tuple[int, int]] | None,
) -> dict[str, Any]:
    cells = _fingerprint(model, document, range(section.start_seq, section.end_seq))
    labelled = sum(max(0, min(b, section.end) - max(a, section.start)) for a, b in cases or [])
    return {
        "section": section,
        "own_dots": _dots(cells - rest),
        "shared_dots": _dots(cells & rest),
        "shared": len(cells & rest) / max(len(cells), 1),
        "labelled": min(1, labelled / max(section.end - section.start, 1)),
    }


def _fingerprint(model: Model, document: Document, seqs: Iterable[int]) -> set[int]:
    prose = [document.sentences[seq] for seq in seqs if document.kinds[seq] == "prose"]
    return set(model.fingerprint(prose).tolist())


def _dots(cells: set[int]) -> str:
    return "".join(f"M{cell % RETINA_SIDE} {cell // RETINA_SIDE}h0" for cell in sorted(cells))


def _write(path: Path, page: str, **values: Any) -> None:
    if path.exists() and not is_report(path):
        raise TextseamError(f"{path} is not one of our reports: give --html another folder")
    script = _asset(f"{page}.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = _environment().get_template(f"{page}.html")
    html = template.render(style=_asset("style.css"), script=script, digest=digest, **values)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(html.encode(errors="replace"))
    except OSError as error:
        raise TextseamError(f"cannot write {path}: {error.strerror}") from error


@cache
def _asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text(encoding="utf-8"))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["wording"] = wording
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
