"""Word lists for repair, and labelled texts for the corruption benchmark."""

import csv
import io
from pathlib import Path

from ...schemas.errors import TextseamError
from ...schemas.limits import MAX_DOCUMENT_CHARACTERS
from .plain import decode


def read_word_counts(path: Path) -> dict[str, float]:
    """A word on each line and, optionally, its count."""
    counts: dict[str, float] = {}
    for number, line in enumerate(_read(path).splitlines(), 1):
        word, *rest = line.split() or [""]
        if not word:
            continue
        count = rest[0] if rest else "1"
        sound = len(rest) <= 1 and count.isdecimal() and len(count) < 20
        if not sound or any(mark in word for mark in ',;"'):
            raise TextseamError(
                f"{path}, line {number}: expected a word, then optionally a space and a whole "
                f"number, not {line[:60]!r}"
            )
        counts[word] = counts.get(word, 0) + max(int(count), 0.5)
    if not counts:
        raise TextseamError(f"{path}: it has no words")
    return counts


def read_labelled_texts(
    path: Path, label_column: str, text_column: str
) -> tuple[list[str], list[str]]:
    """The labels and the texts of a table whose cells are parted by commas, semicolons or tabs."""
    content = _read(path)
    csv.field_size_limit(MAX_DOCUMENT_CHARACTERS)
    wanted = [label_column.strip().lower(), text_column.strip().lower()]
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, strict=True)
        rows = (row for row in reader if any(cell.strip() for cell in row))
        header: list[str] = []
        try:
            while not set(wanted) <= set(header) and reader.line_num < 20:
                header = [cell.strip().lower() for cell in next(rows)]
        except (StopIteration, csv.Error):
            continue
        if not set(wanted) <= set(header):
            continue
        label_at, text_at = map(header.index, wanted)
        labels, texts = [], []
        try:
            for row in rows:
                if len(row) <= max(label_at, text_at) or any(row[len(header) :]):
                    raise csv.Error(f"it has {len(row)} cells, and the header {len(header)}")
                if not row[label_at].strip():
                    raise csv.Error("its label is empty")
                labels.append(row[label_at].strip())
                texts.append(row[text_at])
        except csv.Error as error:
            raise TextseamError(f"{path}, line {reader.line_num}: {error}") from error
        return labels, texts
    raise TextseamError(
        f"{path}: no header has the columns {label_column!r} and {text_column!r}; "
        "name yours with --label-column and --text-column"
    )


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise TextseamError(f"{path}: {error.strerror}") from error
    except TextseamError as error:
        raise TextseamError(f"{path}: {error}") from error
