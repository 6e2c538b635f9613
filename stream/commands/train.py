"""`textseam train`: build a model folder from corpora."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import platformdirs

from ...schemas.errors import TextseamError
from ..options import option

if TYPE_CHECKING:
    from ...operators.training.pipeline import Training

FOLDER = click.Path(file_okay=False, path_type=Path)
DEFAULT_CACHE = platformdirs.user_cache_path("textseam") / "training"


def _progress(items: Iterable[Any], stage: str) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    return track(items, f"{stage:<20}", console=Console(stderr=True), update_period=1)


def start_training(corpora: Sequence[Path], cache: Path, seed: int, effort: float) -> "Training":
    """Read the corpora. A folder is labelled if its texts have PAN's XML files beside them."""
    if find_spec("torch") is None:
        raise TextseamError("training needs PyTorch: install textseam with its `train` extra")
    from ...operators.training.corpus import TrainingText
    from ...operators.training.pipeline import Training
    from ..pan import read_corpus
    from ..readers import read_text, split_text

    texts = []
    for folder in map(Path.resolve, corpora):
        files = sorted(folder.rglob("*.txt"))
        if not files:
            raise TextseamError(f"{folder} has no .txt files")
        if any(file.with_suffix(".xml").exists() for file in files):
            texts += [TrainingText(d.name, d.author, d.text, d.cases) for d in read_corpus(folder)]
        else:
            for file in files:
                name = file.relative_to(folder.parent).as_posix()
                texts.append(TrainingText(name, name, read_text(str(file)), None))
    return Training(texts, split_text, cache, seed, effort, _progress)


@click.command()
@click.argument(
    "corpora", nargs=-1, required=True, type=click.Path(True, file_okay=False, path_type=Path)
)
@option("--out", type=FOLDER, required=True, help="The model folder to write.")
@option("--recipe", type=click.Choice(["all", "default", "paper"]), default="all")
@option("--seed", type=click.IntRange(0), default=0)
@option(
    "--effort",
    type=click.FloatRange(0, 20, min_open=True),
    default=1.0,
    help="Scales the default recipe's synthetic documents and training steps.",
)
@option("--cache", type=FOLDER, default=DEFAULT_CACHE, help="Where finished stages are kept.")
def train(
    corpora: tuple[Path, ...], out: Path, recipe: str, seed: int, effort: float, cache: Path
) -> None:
    """Build a model folder from your corpora.

    Each of CORPORA is a folder of .txt files: labelled documents in PAN layout, or plain prose.
    At least one must be labelled.
    """
    training = start_training(corpora, cache, seed, effort)
    if recipe != "paper":
        training.default_model(out)
        click.echo(f"Use it with --model {out}")
    if recipe != "default":
        training.paper_model(out)
        click.echo(f"Use the paper's recipe with --model {out / 'paper'}")
