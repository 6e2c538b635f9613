"""The corruption benchmark's tables (Table 4) and charts (Figures 15 to 28)."""

import csv
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...operators.pairs.benchmark import UNDAMAGED, Result, summarise

_COLUMNS = ("method", "CT", "NCC", "PWC", "seed", "TP", "TN", "FP", "FN", "F1", "MCC")
_COLOURS = {"plain": "#777777", "symspell": "#E69F00", "ngrams": "#009E73", "repair": "#0072B2"}
_DASHES = ("-", "--", ":", "-.")
_KINDS = {"B": "blurring", "D": "deletion", "I": "insertion"}


def write_tables(results: Sequence[Result], folder: Path) -> None:
    """results.csv has a row for each data set and method; summary.csv averages over the seeds."""
    for name, rows in (("results", results), ("summary", summarise(results))):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            columns = [column for column in _COLUMNS if name == "results" or column != "seed"]
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            for row in rows:
                figures = [round(figure, 4) for figure in (*row[5:], row.f1, row.mcc)]
                writer.writerow(dict(zip(_COLUMNS, [*row[:5], *figures], strict=True)))


def write_charts(results: Sequence[Result], folder: Path) -> None:
    """f1.png and mcc.png, each with a panel for every kind of damage."""
    summary = summarise(results)
    methods = list(dict.fromkeys(row.method for row in summary))
    kinds = list(dict.fromkeys(row.kind for row in summary if row.kind != UNDAMAGED))
    levels = sorted({row.characters for row in summary} - {0})
    dashes = {level: _DASHES[i % len(_DASHES)] for i, level in enumerate(levels)}
    for measure in ("f1", "mcc"):
        columns = min(len(kinds) + 1, 4)
        lines = len(kinds) // columns + 1
        figure = Figure(figsize=(3.2 * columns, 3 * lines), layout="constrained")
        panels = figure.subplots(lines, columns, squeeze=False).flatten()
        lowest = min(0, *(getattr(row, measure) for row in summary))
        for panel, kind in zip(panels, kinds, strict=False):
            for method in methods:
                for level in levels:
                    wanted = ((method, kind, level), (method, UNDAMAGED, 0))
                    points = [(r.percent, getattr(r, measure)) for r in summary if r[:3] in wanted]
                    style = {"color": _COLOURS[method], "linestyle": dashes[level]}
                    layer = 2 + list(_COLOURS).index(method)
                    panel.plot(*zip(*sorted(points), strict=True), zorder=layer, **style)
            title = ", ".join(_KINDS[letter] for letter in kind if letter != "_")
            panel.set(title=title.capitalize(), xlim=(0, 100), ylim=(lowest, 1.02))
            panel.set(xlabel="Words damaged (%)", ylabel=measure.upper())
            panel.grid(alpha=0.3)
        for panel in panels[len(kinds) :]:
            panel.axis("off")
        key = [Line2D([], [], color=_COLOURS[method], label=method) for method in methods]
        key += [Line2D([], [], color="k", ls=dashes[n], label=f"up to {n} a word") for n in levels]
        panels[len(kinds)].legend(handles=key, loc="center", frameon=False)
        figure.savefig(folder / f"{measure}.png", dpi=100)
