"""`textseam find`: fuzzy search in damaged text."""

from collections import Counter
from pathlib import Path

import click

from ..options import json_option, option
from .repair import dictionary_option, open_dictionary

_CONTEXT = 30
_SHORTEST_PART = 4


@click.command()
@click.argument("terms", metavar="TERM...", nargs=-1, required=True)
@click.argument("path", type=click.Path(allow_dash=True))
@json_option
@option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the weights around the best match in this PNG, SVG or PDF file.",
)
@option("--count", is_flag=True, help="Print only how often each term occurs.")
@option(
    "--min-score",
    type=click.FloatRange(0.01, 1),
    default=0.5,
    help="Lower finds more, and 1 finds only the undamaged term.",
)
@option(
    "--partial/--whole-words",
    default=None,
    help="Whether a term may be part of a longer word.  [default: only if nothing else is found]",
)
@dictionary_option
def find(
    terms: tuple[str, ...],
    path: str,
    as_json: bool,
    plot: Path | None,
    count: bool,
    min_score: float,
    partial: bool | None,
    dictionary: Path | None,
) -> None:
    """Find each TERM in PATH (- for standard input), however it has been damaged."""
    import json

    from ...operators.pairs.find import Finder
    from ..readers import read_text
    from ..writers.pair_figures import plot_weights
    from ..writers.wording import printable

    text = read_text(path)
    finder = Finder(text, open_dictionary(dictionary))
    matches = finder.find(terms, min_score, bool(partial))
    if not matches and partial is None and not count:
        # Only the term itself, since parts of other words resemble anything.
        parts = finder.find([t for t in terms if len(t) >= _SHORTEST_PART], min_score, True)
        matches = [m for m in parts if text[m.start : m.end].lower() == m.term.lower()]
        partial = bool(matches)
        if matches:
            click.echo("No whole word matches; these are parts of longer words.", err=True)

    if count:
        counts = Counter(match.term for match in matches)
        for term in dict.fromkeys(terms):
            line = {"term": term, "count": counts[term]}
            click.echo(json.dumps(line) if as_json else f"{counts[term]:7,}  {printable(term)}")
    elif as_json:
        for match in matches:
            extra = {"score": round(match.score, 4), "text": text[match.start : match.end]}
            click.echo(json.dumps(match._asdict() | extra | {"partial": bool(partial)}))
    else:
        for term, start, end, score in matches:
            before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
            place = printable(" ".join(f"{before}[{text[start:end]}]{after}".split()))
            click.echo(f"{start}-{end}  {score:.2f}  {printable(term)}: {place}")
        if not matches:
            click.echo("No matches.", err=True)
    if plot:
        plot_weights(text, terms, matches, plot)
