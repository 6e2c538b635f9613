"""The whole of training, as stages that are each kept in a cache and skipped once done."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import torch

from ...schemas.errors import TextseamError
from .. import punkt
from ..default import model
from ..default.background import Background
from ..default.layout import CLOSED, OPEN, Layout
from ..default.network import Network
from ..default.reader import Reader
from ..model import Signals
from ..model_folder import FORMAT_VERSION, write_manifest
from ..normaliser import Normaliser
from ..pairs.dictionary import Dictionary
from ..pairs.training import train_dictionary
from ..paper.training import train_paper
from ..retina import RETINA_FILE, Retina
from ..tokens import Tokens
from ..vocabulary import Vocabulary
from . import background, calibration, sequences
from .corpus import Progress, TrainingText
from .examples import Example, documents, examples
from .library import Host, Split, hosts_of
from .networks import export
from .punkt import train_punkt
from .retina import train_retina
from .scorer import fit_scorer, trials
from .splicing import Splicer
from .vectors import WordText, train_vectors

WHOLE = 2
"""The background of both halves, which is the one that ships."""


@dataclass(frozen=True)
class Budget:
    """Steps of optimisation and synthetic documents for each stage, at an effort of 1."""

    vector_steps: int = 3000
    network_documents: int = 38_000
    closing_steps: int = 7500
    live_steps: int = 7000
    scorer_documents: int = 22_000
    calibration_documents: int = 12_000


class Training:
    """One seeded training. Corpora, seed and effort together name its folder in the cache."""

    def __init__(
        self,
        texts: Sequence[TrainingText],
        split: Split,
        cache: Path,
        seed: int,
        effort: float,
        progress: Progress,
    ) -> None:
        self._texts, self._split, self._seed, self._progress = texts, split, seed, progress
        self._budget = Budget(*(max(round(n * effort), 30) for n in vars(Budget()).values()))
        digest = hashlib.blake2b(repr((FORMAT_VERSION, seed, effort)).encode(), digest_size=8)
        for text in texts:
            digest.update(ascii((text.name, text.author, text.cases)).encode() + text.text.encode())
        self.cache = cache / digest.hexdigest()
        self.cache.mkdir(parents=True, exist_ok=True)
        # More threads would make the sums, and so the model, depend on the machine.
        torch.set_num_threads(1)

    def _stage(self, name: str, make: Callable[[Path], object]) -> Path:
        done, partial_result = self.cache / name, self.cache / f"partial-{name}"
        if not done.exists():
            make(partial_result)
            partial_result.rename(done)
        return done

    @cached_property
    def _hosts(self) -> list[Host]:
        hosts = hosts_of(self._texts, self._split, self._seed)
        if len({(h.half, h.held_out) for h in hosts if h.is_book}) < 4:
            raise TextseamError(
                "training needs PAN-layout documents by more authors: give 50 or more"
            )
        return hosts

    @cached_property
    def _splicer(self) -> Splicer:
        return Splicer(self._hosts)

    @cached_property
    def retina(self) -> Retina:
        train = partial(train_retina, self._texts, self._seed, self._progress)
        return Retina.load(self._stage(RETINA_FILE, lambda file: train().save(file)))

    @cached_property
    def dictionary(self) -> Dictionary:
        train = partial(train_dictionary, self._texts, self._progress)
        return Dictionary.load(self._stage(model.DICTIONARY_FILE, lambda file: train().save(file)))

    def _tokens(self, half: int, stage: str) -> Iterator[Tokens]:
        hosts = [host for host in self._hosts if half in (host.half, WHOLE)]
        return (Normaliser().feed(host.sentences) for host in self._progress(hosts, stage))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return background.choose_vocabulary(self._tokens(WHOLE, "vocabulary"))

    def _make_background(self, half: int, file: Path) -> None:
        words = self._vocabulary
        levels = background.level_table(
            *background.count_terms(self._tokens(half, "counts"), words)
        )
        genres: list[list[WordText]] = [[], []]
        hosts = (host for host in self._hosts if half in (host.half, WHOLE))
        for tokens, host in zip(self._tokens(half, "words"), hosts, strict=True):
            genres[host.is_book].append(WordText(words.lookup(tokens.keys), tokens.bounds))
        steps = self._budget.vector_steps * (3 if half == WHOLE else 2) // 2
        vectors = train_vectors(genres, len(words), steps, self._seed, self._progress)
        Background(words, levels, vectors).save(file)

    @cached_property
    def backgrounds(self) -> dict[int, Background]:
        names = {0: "background-0.npz", 1: "background-1.npz", WHOLE: model.BACKGROUND_FILE}
        return {
            half: Background.load(self._stage(name, partial(self._make_background, half)))
            for half, name in names.items()
        }

    def read(self, sentences: Sequence[str]) -> tuple[Tokens, Signals]:
        return Reader(self.dictionary, self.retina).feed(sentences)

    def _examples(
        self, stage: str, count: int, clean_share: float, held_out: bool = False
    ) -> Iterator[Example]:
        hosts = [host for host in self._hosts if host.held_out == held_out]
        seed = f"{self._seed} {stage}"
        labelled = documents(hosts, self._splicer, count, clean_share, seed)
        total = count + sum(host.is_book for host in hosts)
        shown = (
            pair for _, pair in zip(self._progress(range(total), stage), labelled, strict=True)
        )
        return examples(shown, self._split, self.read, seed)

    def rows(self, layout: Layout) -> sequences.Rows:
        def make(folder: Path) -> None:
            made = self._examples("features", self._budget.network_documents, 0.15)
            sequences.write_rows(made, self.backgrounds, folder, self._seed)

        return sequences.read_rows(self._stage("rows", make), layout)

    def _network(self, name: str, layout: Layout, steps: int) -> Network:
        def make(file: Path) -> None:
            export(
                sequences.fit(self.rows(layout), layout, steps, self._seed, self._progress), file
            )

        return Network(self._stage(name, make))

    def default_model(self, folder: Path) -> None:
        """Write the default model, and the Punkt parameters that these corpora give."""
        budget, seed, progress = self._budget, self._seed, self._progress
        backgrounds, _, _ = self.backgrounds, self.retina, self.dictionary
        self._stage(punkt.FILE_NAME, lambda file: train_punkt(self._texts, file, seed, progress))
        live = self._network(model.LIVE_FILE, OPEN, budget.live_steps)
        closing = self._network(model.CLOSING_FILE, CLOSED, budget.closing_steps)

        def make_scorer(file: Path) -> None:
            made = self._examples("candidates", budget.scorer_documents, 0.35)
            export(fit_scorer(trials(made, backgrounds, closing), seed, progress), file)

        scorer = Network(self._stage(model.SCORER_FILE, make_scorer))
        count = budget.calibration_documents
        unseen = self._examples("section calibration", count, 0.5, held_out=True)
        sections = calibration.calibrate_sections(
            list(trials(unseen, backgrounds, closing)), scorer
        )
        unseen = self._examples("point calibration", count // 10, 0.5, held_out=True)
        points = calibration.calibrate_points(unseen, backgrounds, live)

        folder.mkdir(parents=True, exist_ok=True)
        for name in (*model.FILES, punkt.FILE_NAME):
            shutil.copyfile(self.cache / name, folder / name)
        files = [folder / name for name in model.FILES]
        write_manifest(
            folder, "default", files, points=points._asdict(), sections=sections._asdict()
        )

    def paper_model(self, folder: Path) -> None:
        """Write the paper's recipe in `folder / "paper"`, and its retina in `folder`."""
        (folder / "paper").mkdir(parents=True, exist_ok=True)
        retina = self.retina
        shutil.copyfile(self.cache / RETINA_FILE, folder / RETINA_FILE)
        train_paper(self._texts, retina, folder / "paper", self._seed, self._progress)
