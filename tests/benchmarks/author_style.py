"""The author-style baseline of the paper's Table 1, after Kuznetsov et al. 2016.

    python -m tests.benchmarks.author_style TRAINING_CORPUS CORPUS OUT [CORPUS OUT ...]

Each sentence is described by how specific its words and character n-grams are to it, by its
punctuation and by its lengths, and then by the same for two sentences on either side. Boosted trees
turn that into a style function, and its outliers are the detections. This is our reading of the
method and not its authors' code. It leaves out their part-of-speech counts.
"""

import sys
from itertools import product
from pathlib import Path

import numba
import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from textseam.operators.folding import fold
from textseam.operators.measures import scores, tally
from textseam.operators.pairs.characters import join
from textseam.operators.sentences import split_sentences
from textseam.operators.tokens import LOWER, tokenise
from textseam.stream import pan

MARKS = "!,.?-;"
NEIGHBOURS = 2
FITTED_TEXTS, TUNING_TEXTS = 250, 100


@numba.njit
def frequency_classes(ids, counts, bounds):
    """Mean, 5th and 95th percentile of log2(n(commonest) / (n(unit) - n_sentence(unit) + 1))."""
    rows, inside = np.zeros((len(bounds) - 1, 3)), np.zeros(len(counts), np.int64)
    commonest = counts.max() if len(counts) else 1
    classes = np.log2(commonest / np.arange(1, commonest + 1))
    for i in range(len(rows)):
        units = ids[bounds[i] : bounds[i + 1]]
        if len(units):
            for unit in units:
                inside[unit] += 1
            values = np.sort(classes[counts[units] - inside[units]])
            inside[units] = 0
            tail = len(units) // 20
            rows[i] = values.mean(), values[tail], values[-1 - tail]
    return rows


def specificity(units, bounds):
    return frequency_classes(*np.unique(units, return_inverse=True, return_counts=True)[1:], bounds)


def sums(values, bounds):
    return np.diff(np.concatenate([[0], np.cumsum(values)])[bounds])


def describe(text):
    """A row of features for each sentence, and the sentences' offsets."""
    sentences = split_sentences(text) or [""]
    # PAN's white space gives its cases away, so every gap becomes one space.
    codes, bounds = join([" ".join(fold(s).lower().split()) + " " for s in sentences])
    tokens = tokenise(codes, bounds)
    words = np.flatnonzero(tokens.shapes >= LOWER)
    word_bounds = np.searchsorted(words, tokens.bounds)
    columns = [specificity(tokens.keys[words], word_bounds)]
    grams = np.zeros(len(codes), np.uint64)
    for length in range(1, 5):
        grams = grams << np.uint64(16) ^ np.roll(codes, 1 - length)
        if length != 2:
            columns.append(specificity(grams, bounds))
    columns += [sums(codes == ord(mark), bounds) / np.diff(bounds) for mark in MARKS]
    letters = sums((tokens.ends - tokens.starts)[words], word_bounds)
    columns += [np.diff(bounds), letters / np.maximum(np.diff(word_bounds), 1)]
    rows = np.column_stack(columns).astype(np.float32)
    padded = np.pad(rows, ((NEIGHBOURS, NEIGHBOURS), (0, 0)), mode="edge")
    window = [padded[shift : shift + len(rows)] for shift in range(2 * NEIGHBOURS + 1)]
    return np.hstack(window), np.cumsum([0, *map(len, sentences)])


def outliers(style, offsets, threshold, gap):
    """Runs of sentences above the threshold, joined across at most `gap` that are not."""
    above = np.flatnonzero(style > threshold)
    runs = np.split(above, np.flatnonzero(np.diff(above) > gap + 1) + 1)
    return [(int(offsets[run[0]]), int(offsets[run[-1] + 1])) for run in runs if len(run)]


def train(corpus):
    """The style function, and the threshold and gap that give other texts the best plagdet."""
    paths = pan.list_corpus(corpus)
    order = np.random.default_rng(0).permutation(len(paths))[: FITTED_TEXTS + TUNING_TEXTS]
    documents = [pan.read_document(paths[i]) for i in order]
    split = len(documents) * FITTED_TEXTS // (FITTED_TEXTS + TUNING_TEXTS)
    blocks, labels = [], []
    for document in documents[:split]:
        rows, offsets = describe(document.text)
        middles, inside = (offsets[:-1] + offsets[1:]) / 2, np.zeros(len(rows))
        for start, end in document.cases:
            inside[(start <= middles) & (middles < end)] = 1
        blocks.append(rows)
        labels.append(inside)
    trees = HistGradientBoostingRegressor(
        max_iter=200, max_depth=4, early_stopping=False, random_state=0
    ).fit(np.concatenate(blocks), np.concatenate(labels))
    tuning = []
    for document in documents[split:]:
        rows, offsets = describe(document.text)
        tuning.append((document, trees.predict(rows), offsets))

    def plagdet(rule):
        tallies = [tally(d.text, d.cases, outliers(style, at, *rule)) for d, style, at in tuning]
        return scores(tallies).plagdet

    return trees, max(product(np.arange(0.1, 0.8, 0.05).tolist(), (0, 2, 5, 10, 20)), key=plagdet)


def main(training, *pairs):
    trees, rule = train(training)
    print(f"threshold {rule[0]:.2f}, gap {rule[1]}")
    for corpus, out in zip(pairs[::2], pairs[1::2], strict=True):
        out.mkdir(parents=True, exist_ok=True)
        for document in pan.read_corpus(corpus):
            rows, offsets = describe(document.text)
            spans = outliers(trees.predict(rows), offsets, *rule)
            pan.write_detections(out, document.name, spans, [])


if __name__ == "__main__":
    if len(sys.argv) < 4 or len(sys.argv) % 2:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
