"""`textseam corruption-benchmark`: how a text classifier fares on damaged text."""

from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

import click

from ...schemas.errors import TextseamError
from ..options import option

_KINDS = ("I", "D", "DI", "B", "BI", "BD", "BDI")
_METHODS = ("plain", "repair", "symspell", "ngrams")


class ListOf(click.ParamType):
    """Values parted by commas, each given once."""

    name = "list"

    def __init__(self, item: click.ParamType) -> None:
        self._item = item

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        parts = [part.strip().replace("_", "") for part in value.split(",")]
        return tuple(dict.fromkeys(self._item.convert(part, param, ctx) for part in parts))


@click.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@option("--positive", help="The label to predict, in any case.  [default: the commonest]")
@option("--label-column", default="label", help="The header of the labels.")
@option("--text-column", default="text", help="The header of the texts.")
@option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="corruption-results",
    help="A new or empty folder for the tables and charts.",
)
@option("--subsets", type=click.IntRange(1, 10_000), default=30, help="One for each seed.")
@option(
    "--kinds",
    type=ListOf(click.Choice(_KINDS, case_sensitive=False)),
    default=",".join(_KINDS),
    help="Mixtures of blurring, deletion and insertion.",
)
@option(
    "--characters",
    type=ListOf(click.IntRange(1, 100)),
    default="1,3,9",
    help="Characters altered in a word.",
)
@option(
    "--percents",
    type=ListOf(click.IntRange(1, 100)),
    default="1,5,20,50,80,95",
    help="Words damaged in a text.",
)
@option(
    "--methods",
    type=ListOf(click.Choice(_METHODS)),
    help=f"Of {', '.join(_METHODS)}.  [default: all that are installed]",
)
@option("--negatives", type=click.IntRange(2), default=4000, help="Other texts in a subset.")
@option(
    "--train-share",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.5,
    help="The share of a subset that is trained on.",
)
@option("--seed", type=click.IntRange(0, 2**32 - 1), default=47, help="Gives the subsets' seeds.")
@option("--count", is_flag=True, help="Print the number of data sets, and stop.")
def corruption_benchmark(
    table: Path,
    positive: str | None,
    label_column: str,
    text_column: str,
    out: Path,
    kinds: tuple[str, ...],
    methods: tuple[str, ...] | None,
    count: bool,
    **settings: Any,
) -> None:
    """Measure a fixed classifier on the labelled CSV TABLE as its texts are damaged.

    It runs as it is (plain), behind our repair, behind symspellpy, and on character n-grams.
    """
    from importlib.util import find_spec

    from tqdm import tqdm

    from ...operators.pairs.benchmark import Grid, Result, draw_subset, run_subset
    from ..readers.tables import read_labelled_texts
    from ..writers.benchmark_results import write_charts, write_tables

    codes = ["".join(letter if letter in kind else "_" for letter in "BDI") for kind in kinds]
    grid = Grid(kinds=codes, **settings)
    labels, texts = read_labelled_texts(table, label_column, text_column)
    labels = [label.lower() for label in labels]
    commonest = [label for label, _ in Counter(labels).most_common()]
    if len(commonest) < 2:
        raise TextseamError(f"{table}: it needs texts with at least two labels")
    positive = (positive or commonest[0]).lower()
    if positive not in commonest:
        raise TextseamError(f"no text has the label {positive!r}; there are {commonest[:20]}")
    chosen = [label == positive for label in labels]
    click.echo(
        f"{grid.data_sets:,} data sets from {len(texts):,} texts, of which {sum(chosen):,} are "
        f"{positive!r}"
    )
    if count:
        return
    if not methods:
        methods = tuple(m for m in _METHODS if m != "symspell" or find_spec("symspellpy"))
        if "symspell" not in methods:
            click.echo("Leaving out symspell, as symspellpy is not installed.", err=True)

    results: list[Result] = []
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise TextseamError(f"{out} is not empty; choose another folder with --out")
        with tqdm(total=grid.data_sets, unit=" data sets", disable=None) as bar:
            for seed in grid.seeds():
                for rows in run_subset(draw_subset(texts, chosen, grid, seed), grid, seed, methods):
                    results += rows
                    bar.update()
                # After every subset, so that a run that is stopped keeps what it has done.
                write_tables(results, out)
        write_charts(results, out)
    except OSError as error:
        raise TextseamError(f"cannot write to {out}: {error.strerror}") from error

    click.echo(f"{'mean MCC':10}{'undamaged':>10}{'damaged':>10}")
    for method in methods:
        own = [row for row in results if row.method == method]
        clean = mean(row.mcc for row in own if not row.percent)
        click.echo(f"{method:10}{clean:10.3f}{mean(row.mcc for row in own if row.percent):10.3f}")
    click.echo(f"Tables and charts are in {out}")
