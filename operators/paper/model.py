"""The paper's two steps as a model."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...schemas.events import Kind, Reasons, Section, Signal
from ..htm.engine import BUILT_IN, load_engine
from ..model import Findings, Signals, Step, Text
from ..model_folder import read_manifest
from ..normaliser import Normaliser
from ..retina import RETINA_FILE, Retina
from .division import PaperDivisions
from .features import FEATURE_NAMES, DocumentFeatures, Network
from .parameters import PARAMETERS_FILE, Classifier, Parameters
from .preparation import Preparer
from .sections import Scored, merge_sections, potential_sections
from .settings import FEWEST_SENTENCES, LEAST_KNOWN, SECTION_THRESHOLD

ENGINE_VARIABLE = "TEXTSEAM_HTM_ENGINE"
_REASONS = 3


class PaperModel:
    """The recipe as published. Its threshold is the paper's 0.7, whatever the false-alarm rate.

    The retina lies in the folder above. `engine` is `built-in` or `htm.core`; the default is
    TEXTSEAM_HTM_ENGINE, or else the first.
    """

    signal_count = 1

    def __init__(self, folder: Path, engine: str | None = None) -> None:
        manifest = read_manifest(folder)
        engine = engine or os.environ.get(ENGINE_VARIABLE) or BUILT_IN
        self.name: str = manifest["name"] + ("" if engine == BUILT_IN else f"+{engine}")
        self._seed: int = manifest["seed"]
        self._parameters = Parameters.load(folder / PARAMETERS_FILE)
        retina, htm = Retina.load(folder.resolve().parent / RETINA_FILE), load_engine(engine)
        self._network = Network(retina, htm.pooler(self._parameters.pooler), htm)

    def open(self) -> PaperDivisions:
        return PaperDivisions(self._network, self._parameters.live)

    def feed_each(self, operators: Sequence[PaperDivisions], texts: Sequence[Text]) -> list[Step]:
        return [operator.feed(*text) for operator, text in zip(operators, texts, strict=True)]

    def close(
        self,
        sentences: Sequence[str],
        kinds: Sequence[Kind] | None,
        signals: Signals,
        false_alarm_rate: float,
    ) -> Findings:
        prepared = Preparer().feed(sentences, kinds)
        spans = prepared.spans
        if len(spans) < FEWEST_SENTENCES:
            return Findings("too_short", [])
        known = self._network.retina.vocabulary.lookup(prepared.words[prepared.content]) >= 0
        if known.sum() < LEAST_KNOWN * len(known):
            return Findings("unsupported_language", [])
        features = DocumentFeatures(self._network, prepared, self._seed)
        potential = sections_to_score(self._parameters.closing, features)
        scores = self._parameters.regressor.predict(features.sections(potential)).clip(0, 1)
        scored = [Scored(*at, score) for at, score in zip(potential, scores.tolist(), strict=True)]
        standard = _standardised(features.sentences)
        sections = [
            Section(
                start=spans[first].start,
                end=spans[end - 1].end,
                start_seq=spans[first].start_seq,
                end_seq=spans[end - 1].end_seq,
                score=round(score, 4),
                reasons=_reasons(standard[first:end]),
            )
            for first, end, score in merge_sections(
                s for s in scored if s.score > SECTION_THRESHOLD
            )
        ]
        highest = np.zeros(len(spans))
        for first, end, score in scored:
            highest[first:end] = np.maximum(highest[first:end], score)
        line = np.full(len(sentences), np.nan, np.float32)
        for span, score in zip(spans, highest, strict=True):
            line[span.start_seq : span.end_seq] = score
        line[[i for i, kind in enumerate(kinds or ()) if kind != "prose"]] = np.nan
        timeline = {"score": line, "likelihood": np.where(np.isnan(line), line, signals[:, 0])}
        return Findings("anomalous" if sections else "clean", sections, timeline)

    def fingerprint(self, sentences: Sequence[str]) -> NDArray[np.int32]:
        return self._network.retina.fingerprint(Normaliser().feed(sentences))


def sections_to_score(classifier: Classifier, features: DocumentFeatures) -> list[tuple[int, int]]:
    """The classifier's points through Algorithm 1. Nothing comes before the first sentence."""
    points = [i for i, _ in classifier.points(features.sentences) if i > 0]
    return potential_sections(points, len(features.sentences))


def _standardised(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray((rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-6), np.float32)


def _reasons(standard: NDArray[np.float32]) -> Reasons:
    # Within a document F9 is F6 less a constant, so it would only repeat it.
    shifts = standard[:, :-1].mean(axis=0).tolist()
    largest = sorted(range(len(shifts)), key=lambda i: -abs(shifts[i]))[:_REASONS]
    return Reasons(
        signals=[Signal(name=FEATURE_NAMES[i], shift=round(shifts[i], 2)) for i in largest]
    )
