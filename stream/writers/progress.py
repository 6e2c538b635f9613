"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterator[Item], count: Callable[[], int | None]) -> Iterator[Item]:
    """Show the bar while an item is being made, and take it down while the caller prints."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "documents",
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=count())
    while True:
        with bar:
            item = next(items, None)
        if item is None:
            return
        bar.advance(task)
        yield item
