"""The scores of a corpus, as `evaluate` and `replay` print them."""

from collections.abc import Mapping
from typing import Any

import click
import orjson

from ...operators.measures import Scores, Tally, scores
from .wording import printable

_DIVISION_MEASURES = [name for name in Scores._fields if "division" in name]


def print_scores(
    tallies: Mapping[str, Tally],
    as_json: bool,
    per_document: bool,
    has_divisions: bool = True,
    has_texts: bool = True,
) -> None:
    """Print each document's scores and the corpus's. Those that lack their data are undefined."""
    blank: dict[str, Any] = {} if has_divisions else dict.fromkeys(_DIVISION_MEASURES)
    if not has_texts:
        # PAN's measures need no text, but these two do.
        blank |= {"character_accuracy": None, "clean_divisions_per_10k_characters": None}
    overall = scores(tallies.values())._replace(**blank)
    each = {name: scores([tallies[name]])._replace(**blank) for name in sorted(tallies)}
    if as_json:
        rows = [{"name": printable(name)} | row._asdict() for name, row in each.items()]
        click.echo(orjson.dumps(overall._asdict() | {"per_document": rows}))
    else:
        click.echo("\n".join((_table(each) if per_document else []) + _summary(overall)))


def _table(each: Mapping[str, Scores]) -> list[str]:
    width = max(len(printable(name)) for name in ("Document", *each))
    lines = [
        f"{'Document':<{width}}  In full  Flagged     T1  Precision  Recall  Accuracy  Plagdet"
    ]
    for name, row in each.items():
        lines.append(
            f"{printable(name):<{width}}{f'{row.cases_in_full}/{row.cases}':>9}"
            f"{'yes' if row.detections else 'no':>9}{'right' if row.t1_accuracy else 'wrong':>7}"
            f"{_number(row.character_precision):>11}{_number(row.character_recall):>8}"
            f"{_number(row.character_accuracy):>10}{_number(row.plagdet):>9}"
        )
    return [*lines, ""]


def _summary(s: Scores) -> list[str]:
    flagged = round((s.false_alarm_rate or 0) * s.clean_documents)
    macro = (s.plagdet, s.precision, s.recall, s.granularity)
    micro = (s.micro_plagdet, s.micro_precision, s.micro_recall, s.granularity)
    lines = [
        f"Documents {s.documents:,} ({s.clean_documents:,} clean), cases {s.cases:,}, "
        f"detections {s.detections:,}",
        "",
        "PAN's measures     Plagdet   Precision      Recall Granularity",
        "  macro       " + "".join(f"{_number(value):>12}" for value in macro),
        "  micro       " + "".join(f"{_number(value):>12}" for value in micro),
        "",
        "Documents and characters",
        _line("T1 accuracy", s.t1_accuracy),
        _line("Clean documents with a section", s.false_alarm_rate, flagged, s.clean_documents),
        _line("Cases found in full", s.found_in_full, s.cases_in_full, s.cases),
        _line("Character precision", s.character_precision),
        _line("Character recall", s.character_recall),
        _line("Character accuracy", s.character_accuracy),
        "",
    ]
    if s.divisions is None:
        return [*lines, "The detections hold no live division points."]
    return [
        *lines,
        f"Live division points ({s.divisions:,})",
        _line("F1", s.division_f1),
        _line("Precision", s.division_precision),
        _line("Recall", s.division_recall),
        _line("Per 10,000 clean characters", s.clean_divisions_per_10k_characters),
        _line("Clean documents with one", s.clean_with_division),
    ]


def _line(label: str, value: float | None, part: int = 0, whole: int = 0) -> str:
    return f"  {label:<32}{_number(value):>7}" + (f"  ({part:,} of {whole:,})" if whole else "")


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.4f}"
