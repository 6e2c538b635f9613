"""`textseam evaluate`: score PAN detections against the true cases."""

from pathlib import Path

import click

from ...schemas.errors import TextseamError
from ..options import option

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
scores_json_option = option("--json", "as_json", is_flag=True, help="Print one JSON object.")
per_document_option = option(
    "--per-document", is_flag=True, help="Also print a row for each document. JSON always does."
)


@click.command()
@click.argument("truth_dir", type=FOLDER)
@click.argument("detections_dir", type=FOLDER)
@scores_json_option
@per_document_option
def evaluate(truth_dir: Path, detections_dir: Path, as_json: bool, per_document: bool) -> None:
    """Score PAN detections against a labelled corpus.

    TRUTH_DIR has NAME.txt beside NAME.xml, and DETECTIONS_DIR has a NAME.xml for each, as
    `detect --pan-out` writes them. Prints PAN's measures, the paper's, and those of live
    division points.
    """
    from ...operators.measures import tally
    from .. import pan
    from ..writers.scores import print_scores

    texts = pan.list_corpus(truth_dir)
    if truth_dir.samefile(detections_dir):
        raise TextseamError("the detections must be in another folder than the true cases")
    detections = pan.read_detections(detections_dir)
    names = {path.stem for path in texts}
    if detections and names.isdisjoint(detections):
        raise TextseamError(f"no file in {detections_dir} is named after one in {truth_dir}")

    tallies = {}
    for path in texts:
        if path.exists():
            document = pan.read_document(path)
            text, cases = document.text, document.cases
        else:
            text, cases = "", pan.read_cases(path.with_suffix(".xml"))
        tallies[path.stem] = tally(text, cases, *detections.get(path.stem, ((), ())))

    _warn(names - detections.keys(), "No detections file, so scored as if nothing was found")
    _warn(detections.keys() - names, "Not in the corpus, so not scored")
    has_divisions = any(row.divisions for row in tallies.values())
    print_scores(tallies, as_json, per_document, has_divisions, all(map(Path.exists, texts)))


def _warn(names: set[str], problem: str) -> None:
    if names:
        others = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
        click.echo(f"{problem}: {min(names)!r}{others}", err=True)
