"""The default model: its files, its live operator, and step 2, the closing of a document."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...schemas.events import Kind, Section, Verdict
from ...schemas.limits import MAX_SECTIONS
from ..model import Findings, Signals, Step, Text
from ..model_folder import read_manifest
from ..normaliser import Normaliser
from ..pairs.dictionary import Dictionary
from ..retina import RETINA_FILE, Retina
from ..signals import SIGNAL_NAMES
from ..tokens import PUNCTUATION, Tokens
from .background import Background
from .calibration import Calibration, sigmoid
from .division import JUDGED, REPAIRED, SIGNAL_COUNT, LiveDivisions
from .judged import LEAST_WORDS, englishness
from .layout import CLOSED
from .network import Network
from .passages import Reading, candidates
from .picker import PointScale
from .reader import Reader
from .reasons import Explainer

DICTIONARY_FILE, BACKGROUND_FILE = "dictionary.npz", "background.npz"
LIVE_FILE, CLOSING_FILE, SCORER_FILE = "live.npz", "closing.npz", "scorer.npz"
FILES = (RETINA_FILE, DICTIONARY_FILE, BACKGROUND_FILE, LIVE_FILE, CLOSING_FILE, SCORER_FILE)

_HIGHEST_SCORE = 0.99
"""The calibration has too few mistakes above this to tell higher probabilities apart."""
_LEAST_FOR_LANGUAGE = 200
_LEAST_SECTION_TOKENS = 20
"""Anything shorter is likelier a stray title or caption, and too little to accuse anyone of."""


def word_count(tokens: Tokens) -> int:
    return int(np.count_nonzero(tokens.shapes != PUNCTUATION))


class DefaultModel:
    """Finds text that was pasted in. It mostly misses another writer who continues the text."""

    signal_count = SIGNAL_COUNT

    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        self.name: str = manifest["name"]
        self._scale = PointScale(**manifest["points"])
        self._calibration = Calibration(**manifest["sections"])
        self._retina = Retina.load(folder / RETINA_FILE)
        self._dictionary = Dictionary.load(folder / DICTIONARY_FILE)
        self._background = Background.load(folder / BACKGROUND_FILE)
        self._live, self._closing, self._scorer = (Network(folder / name) for name in FILES[-3:])

    def open(self) -> LiveDivisions:
        reader = Reader(self._dictionary, self._retina)
        return LiveDivisions(reader, self._background, self._live, self._scale)

    def feed_each(self, operators: Sequence[LiveDivisions], texts: Sequence[Text]) -> list[Step]:
        return LiveDivisions.feed_each(operators, texts)

    def fingerprint(self, sentences: Sequence[str]) -> NDArray[np.int32]:
        return self._retina.fingerprint(Normaliser(self._dictionary).feed(sentences))

    def close(
        self,
        sentences: Sequence[str],
        kinds: Sequence[Kind] | None,
        signals: Signals,
        false_alarm_rate: float,
    ) -> Findings:
        kept = np.flatnonzero(signals[:, JUDGED])
        dictionary = self._dictionary if signals[:, REPAIRED].any() else None
        tokens = Normaliser(dictionary).feed([sentences[i] for i in kept.tolist()])
        if len(tokens.codes) < _LEAST_FOR_LANGUAGE:
            return Findings("too_short", [])
        reading = Reading(self._background, self._closing, tokens, signals[kept, :JUDGED])
        if englishness(reading.values, CLOSED).sum() <= 0:
            return Findings("unsupported_language", [])
        if (words := word_count(tokens)) < LEAST_WORDS:
            return Findings("too_short", [])

        found = candidates(reading)
        log_odds = self._calibration.log_odds(found.scores(self._scorer), words)
        log_odds[np.diff(tokens.bounds[found.spans])[:, 0] < _LEAST_SECTION_TOKENS] = -np.inf
        chosen = np.flatnonzero(self._calibration.chosen(log_odds, words, false_alarm_rate))
        chosen = np.sort(chosen[np.argsort(-log_odds[chosen], kind="stable")[:MAX_SECTIONS]])
        scores = np.minimum(sigmoid(log_odds), _HIGHEST_SCORE)

        sections = []
        if len(chosen):
            explainer = Explainer(reading, tokens)
            offsets = [0, *accumulate(map(len, sentences))]
            for (first, stop), score in zip(found.spans[chosen], scores[chosen], strict=True):
                start_seq, end_seq = int(kept[first]), int(kept[stop - 1]) + 1
                sections.append(
                    Section(
                        start=offsets[start_seq],
                        end=offsets[end_seq],
                        start_seq=start_seq,
                        end_seq=end_seq,
                        score=round(float(score), 3),
                        reasons=explainer.reasons(first, stop),
                    )
                )

        timeline = np.full((2, len(sentences)), np.nan, np.float32)
        by_sentence = np.zeros(len(kept))
        for (first, stop), score in zip(found.spans, scores, strict=True):
            by_sentence[first:stop] = score
        timeline[:, kept] = by_sentence, signals[kept, SIGNAL_NAMES.index("likelihood")]
        verdict: Verdict = "anomalous" if sections else "clean"
        return Findings(verdict, sections, {"score": timeline[0], "likelihood": timeline[1]})
