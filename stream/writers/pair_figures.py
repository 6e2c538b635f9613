"""Views of character pairs: encoding tables (Figures 1 to 9), weight plots (10 to 14)."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...operators.pairs.encoding import CPPP, Pairs, encode_cppp, spell
from ...operators.pairs.spoq import frequency_filter, length_filter, spoq
from ...schemas.errors import TextseamError
from .wording import printable

_PLOTTED = 160
"""A longer text is plotted around its best match, as every character needs its own label."""


def cp_table(pairs: Pairs) -> str:
    """Current characters across, prior ones down."""
    points = set(spell(pairs))
    axis = sorted({character for pair in points for character in pair})
    rows = [["", *map(_label, axis)]]
    rows += [[_label(a), *("1" if a + b in points else "·" for b in axis)] for a in axis]
    return _grid(rows)


def cppp_table(encoded: CPPP) -> str:
    """The same, with each character's positions as a second axis. They count from 1."""
    text = encoded.decode()
    points = set(zip(encoded.prior.tolist(), encoded.current.tolist(), strict=True))
    axis = sorted(range(len(text)), key=lambda at: text[at])
    rows = [["", "", *(_label(text[at]) for at in axis)], ["", "", *(str(at + 1) for at in axis)]]
    for a in axis:
        rows.append(
            [_label(text[a]), str(a + 1), *("1" if (a, b) in points else "·" for b in axis)]
        )
    return _grid(rows)


def plot_weights(
    text: str, terms: Sequence[str], matches: Sequence[tuple[str, int, int, float]], path: Path
) -> None:
    """SPOQ's weights over the text, the same after each filter, and the matches of `find`."""
    from matplotlib.figure import Figure

    centre = max(matches, key=lambda match: match[3])[1] if matches else 0
    first = max(min(centre - _PLOTTED // 2, len(text) - _PLOTTED), 0)
    excerpt = text[first : first + _PLOTTED]
    encoded = encode_cppp(_lower(excerpt))
    weights = np.sum([spoq(encoded, encode_cppp(_lower(term))) for term in terms], axis=0)
    scores = np.zeros(len(excerpt))
    for _, start, end, score in matches:
        scores[max(start - first, 0) : max(end - first, 0)] = score
    stages = {
        "$W_{SPOQ}$": weights,
        "$W_F$": frequency_filter(weights),
        "$W_L$": length_filter(frequency_filter(weights)),
        "find": scores,
    }
    figure = Figure(figsize=(max(0.11 * len(excerpt) + 1, 5), 5.5), layout="constrained")
    title = (
        f"{printable(', '.join(terms))[:80]} in characters {first:,} to {first + len(excerpt):,}"
    )
    figure.suptitle(title, parse_math=False)
    labels = [character if character.isprintable() else " " for character in excerpt]
    for panel, (name, values) in zip(figure.subplots(len(stages)), stages.items(), strict=True):
        panel.bar(range(len(excerpt)), values, width=0.9, color="#0072B2")
        panel.set(ylabel=name, xlim=(-1, len(excerpt)), ylim=(0, 1.05 * values.max(initial=1)))
        panel.set_xticks(range(len(excerpt)), labels, family="monospace", parse_math=False)
        panel.tick_params(axis="x", length=0)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            figure.savefig(path, format=path.suffix[1:] or "png", dpi=100)
    except (OSError, ValueError, RuntimeError) as error:
        raise TextseamError(f"cannot write {path}: {error}") from error


def _lower(text: str) -> str:
    return "".join(character.lower()[0] for character in text)


def _label(character: str) -> str:
    return "␣" if character == " " else printable(character)


def _grid(rows: list[list[str]]) -> str:
    width = max(len(cell) for row in rows for cell in row) if rows[0] else 1
    return "\n".join(" ".join(cell.rjust(width) for cell in row) for row in rows)
