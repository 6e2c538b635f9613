"""Learning Punkt's parameters."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nltk.tokenize.punkt import PunktTrainer

from ..folding import fold
from .corpus import Progress, TrainingText

SAMPLE_TEXTS = 1500
SAMPLE_CHARACTERS = 5000
KEPT_CONTEXTS = 6000
KNOWN_ABBREVIATIONS = """st mt jr sr gen col lieut lt sgt gov sen hon esq etc viz cf e.g i.e al fig
figs eq vol vols pp ch chap ed eds approx ca inc ltd co corp dept univ ave jan feb apr aug sept oct
nov dec a.m p.m u.s u.k u.n u.s.a ph.d b.c a.d d.c lb lbs oz ft"""


def train_punkt(texts: Sequence[TrainingText], file: Path, seed: int, progress: Progress) -> None:
    """Learn from the middles of a sample of the texts, and add the usual abbreviations."""
    sample = random.Random(seed).sample(list(texts), min(SAMPLE_TEXTS, len(texts)))
    middles = [fold(t.text[len(t.text) // 3 :][:SAMPLE_CHARACTERS]) for t in sample]
    trainer = PunktTrainer()
    for batch in progress(["\n".join(middles)], "Punkt"):
        trainer.train(batch)
    learned = trainer.get_params()
    counts = Counter(word for middle in middles for word in middle.lower().split())
    # A rare word that happened to end its few sentences is not an abbreviation.
    abbreviations = {
        word
        for word in learned.abbrev_types
        if counts[word + "."] >= 3 + 3 * counts[word] and word.replace(".", "").isalpha()
    }
    common = [word for word, _ in counts.most_common(KEPT_CONTEXTS) if word.isalpha()]
    written = Counter(word.strip(",") for middle in middles for word in middle.split())
    not_names = {word for word, n in written.items() if n > 2 and word.isalpha() and word.islower()}
    parameters = {
        "format_version": 1,
        "abbreviations": sorted(abbreviations.union(KNOWN_ABBREVIATIONS.split())),
        "starters": sorted(word for word in learned.sent_starters if word in not_names),
        "contexts": {word: learned.ortho_context[word] for word in sorted(common)},
    }
    file.write_text(json.dumps(parameters, separators=(",", ":")), encoding="utf-8")
