"""PAN's layout: `NAME.txt` beside `NAME.xml`, in one folder or in `part1/`, `part2/` and so on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from defusedxml.ElementTree import ParseError, parse

from ..schemas.errors import TextseamError

Span = tuple[int, int]

CASE_FEATURES = ("plagiarism", "artificial-plagiarism")
DETECTION_FEATURE = "detected-plagiarism"
# PAN's own scorer reads only the features whose name ends in "plagiarism".
DIVISION_FEATURE = "division-point"


@dataclass(frozen=True)
class PanDocument:
    """A labelled text. `cases` holds each pasted passage's (start, end), in code points."""

    name: str
    author: str
    text: str = field(repr=False)
    cases: list[Span]
    case_types: list[str]
    path: Path


class Detections(NamedTuple):
    """One document's detected (start, end) spans, and the offsets of its live division points."""

    spans: list[Span]
    divisions: list[int]


def list_corpus(folder: Path | str) -> list[Path]:
    """The texts of a corpus, by name. Its labels say which they are."""
    texts = [path.with_suffix(".txt") for path in _xml_files(Path(folder)).values()]
    if not texts:
        raise TextseamError(f"{folder} is not a PAN corpus: it has no NAME.txt beside NAME.xml")
    return texts


def read_corpus(folder: Path | str) -> Iterator[PanDocument]:
    """Read a corpus one document at a time, by name."""
    return map(read_document, list_corpus(folder))


def read_document(path: Path) -> PanDocument:
    """Read `NAME.txt`, with its line ends as they are, and the labels beside it."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise TextseamError(f"{path} is not UTF-8 (byte {error.start}), as PAN needs") from error
    except OSError as error:
        raise TextseamError(f"cannot read {path}: {error.strerror}") from error
    labels = path.with_suffix(".xml")
    features = _features(labels)
    cases = _cases(labels, features)
    for (_, end), _ in cases:
        if end > len(text):
            raise TextseamError(
                f"{labels}: a case ends at {end}, but the text has {len(text)} characters"
            )
    return PanDocument(
        name=path.stem,
        author=next((f.get("authors", "") for f in features if f.get("name") == "about"), ""),
        text=text,
        cases=[span for span, _ in cases],
        case_types=[case_type for _, case_type in cases],
        path=path,
    )


def read_cases(labels: Path) -> list[Span]:
    """The cases in `NAME.xml`, which is all that PAN's own measures need."""
    return [span for span, _ in _cases(labels, _features(labels))]


def read_detections(folder: Path | str) -> dict[str, Detections]:
    """All the detections under a folder, by document name."""
    found = {}
    for name, path in _xml_files(Path(folder)).items():
        features = _features(path)
        found[name] = Detections(
            [_span(path, f) for f in features if f.get("name") == DETECTION_FEATURE],
            [_count(path, f, "this_offset") for f in features if f.get("name") == DIVISION_FEATURE],
        )
    return found


def write_detections(
    folder: Path | str, name: str, spans: Iterable[Span], divisions: Iterable[int] = ()
) -> Path:
    """Write `NAME.xml`. `name` has no extension, and `divisions` are offsets."""
    path = Path(folder) / f"{name}.xml"
    if path.exists() and _is_labels(path):
        raise TextseamError(f"{path} is not a file of detections: write them to another folder")
    root = Element("document", reference=f"{name}.txt")
    for start, end in spans:
        place = {"this_offset": str(start), "this_length": str(end - start)}
        SubElement(root, "feature", {"name": DETECTION_FEATURE} | place)
    for offset in divisions:
        SubElement(root, "feature", name=DIVISION_FEATURE, this_offset=str(offset), this_length="0")
    indent(root)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise TextseamError(f"cannot write {path}: {error.strerror}") from error
    return path


def _cases(path: Path, features: list[Element]) -> list[tuple[Span, str]]:
    if any(feature.get("name") == DETECTION_FEATURE for feature in features):
        raise TextseamError(f"{path} holds detections, where the true cases were expected")
    return sorted(
        (_span(path, feature), feature.get("type", ""))
        for feature in features
        if feature.get("name") in CASE_FEATURES
    )


def _is_labels(path: Path) -> bool:
    ours = (DETECTION_FEATURE, DIVISION_FEATURE)
    return any(feature.get("name") not in ours for feature in _features(path))


def _xml_files(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise TextseamError(f"{folder} is not a folder")
    files: dict[str, Path] = {}
    own = [*folder.glob("[!.]*.xml"), *folder.glob("part[0-9]*/[!.]*.xml")]
    # An archive usually unpacks into one more folder.
    for path in own or folder.glob("*/[!.]*.xml"):
        if files.setdefault(path.stem, path) != path:
            raise TextseamError(f"{files[path.stem]} and {path} name the same document")
    return dict(sorted(files.items()))


def _features(path: Path) -> list[Element]:
    try:
        root: Element | None = parse(path).getroot()
    except (ParseError, ValueError, LookupError) as error:
        raise TextseamError(f"{path} is not PAN's XML: {error}") from error
    except OSError as error:
        raise TextseamError(f"cannot read {path}: {error.strerror}") from error
    if root is None or root.tag != "document":
        raise TextseamError(f"{path} is not PAN's XML: its root is not <document>")
    return list(root.iter("feature"))


def _span(path: Path, feature: Element) -> Span:
    start = _count(path, feature, "this_offset")
    return start, start + _count(path, feature, "this_length")


def _count(path: Path, feature: Element, attribute: str) -> int:
    value = feature.get(attribute, "").strip()
    if not value.isdecimal() or len(value) > 15:
        raise TextseamError(f"{path}: {attribute} must be a whole number, not {value[:20]!r}")
    return int(value)
