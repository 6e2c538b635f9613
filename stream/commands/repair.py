"""`textseam repair`: print a text with its damaged words restored."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import option

if TYPE_CHECKING:
    from ...operators.pairs.dictionary import Dictionary

dictionary_option = option(
    "--dictionary",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A word on each line and, optionally, its count.  [default: shipped English]",
)


def open_dictionary(path: Path | None) -> "Dictionary":
    from ...operators.pairs.dictionary import Dictionary, english
    from ..readers.tables import read_word_counts

    return Dictionary.from_counts(read_word_counts(path)) if path else english()


@click.command()
@click.argument("path", type=click.Path(allow_dash=True))
@dictionary_option
def repair(path: str, dictionary: Path | None) -> None:
    """Print the text of PATH (- for standard input) with its damaged words restored."""
    from ...operators.pairs.repair import Repair
    from ..readers import read_text
    from ..writers.wording import printable_lines

    text = read_text(path)
    repaired = Repair(open_dictionary(dictionary)).text(text)
    if sys.stdout.isatty():
        click.echo(printable_lines(repaired), nl=False)
    else:
        click.echo(repaired.encode("utf-8", "replace"), nl=False)
