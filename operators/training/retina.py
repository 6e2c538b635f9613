"""Training the retina as section 3 describes: snippets, a self-organising map, contexts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ...schemas.errors import TextseamError
from ..folding import fold
from ..pairs.characters import join
from ..retina import CELLS, SIDE, Retina
from ..stop_words import is_content_word
from ..tokens import Keys, tokenise
from ..vocabulary import Vocabulary
from .corpus import Progress, TrainingText

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class RetinaSettings:
    words: int = 30_000
    contexts: int = 64
    """The cells that a word keeps."""
    characters: int = 40_000
    """Taken from the middle of each text, so that long books do not fill the map."""
    snippet_tokens: int = 150
    dimensions: int = 96
    """Snippets are compared in a truncated SVD of their words, which keeps the map affordable."""
    schedule: tuple[tuple[int, float], ...] = (
        *((8, radius) for radius in (3, 2, 1.5, 1)),
        *((16, radius) for radius in (2, 1.5, 1)),
        *((32, radius) for radius in (2, 1.5, 1)),
        *((64, radius) for radius in (1.5, 1, 0.8)),
        *((SIDE, radius) for radius in (1.2, 0.8, 0.6)),
    )
    """The map's side and the neighbourhood's radius in each epoch, from coarse to fine."""
    blur: float = 1.0
    """How far a snippet counts for the cells around its own."""


def train_retina(
    texts: Sequence[TrainingText],
    seed: int,
    progress: Progress,
    settings: RetinaSettings = RetinaSettings(),
) -> Retina:
    """Learn a vocabulary, its frequencies and its fingerprints. Labels are not used."""
    words, documents = _read(texts, settings, progress)
    vocabulary = Vocabulary(words)
    ids = [vocabulary.lookup(keys) for keys in documents]
    counts = np.bincount(np.concatenate(ids) + 1, minlength=len(words) + 1)
    content = np.array([is_content_word(word) for word in words], bool)
    snippets = _snippets(ids, content, settings.snippet_tokens)
    if min(*snippets.shape, content.sum()) < 2:
        raise TextseamError("There is too little text to train a retina on")
    places = _organise(_embed(snippets, settings.dimensions, seed), settings, seed, progress)
    contexts = _contexts(snippets, places, settings, progress)
    return Retina(words, (counts[1:] / counts.sum()).astype(np.float32), contexts)


def _read(
    texts: Sequence[TrainingText], settings: RetinaSettings, progress: Progress
) -> tuple[list[str], list[Keys]]:
    """The tokens that most texts use, and the keys of each text's excerpt."""
    spellings: dict[int, str] = {}
    documents, distinct = [], [np.empty(0, np.uint64)]
    for text in progress(texts, "Reading the retina's texts"):
        start = max(len(text.text) - settings.characters, 0) // 2
        tokens = tokenise(*join([fold(text.text[start : start + settings.characters])]))
        keys, firsts = np.unique(tokens.keys, return_index=True)
        for key, first in zip(keys.tolist(), firsts.tolist(), strict=True):
            if key not in spellings:
                spellings[key] = tokens.word(first).encode().lower().decode()
        documents.append(tokens.keys.copy())
        distinct.append(keys)
    keys, spread = np.unique(np.concatenate(distinct), return_counts=True)
    if not len(keys):
        raise TextseamError("There is no text to train a retina on")
    commonest = keys[np.argsort(-spread, kind="stable")[: settings.words]]
    return [spellings[key] for key in commonest.tolist()], documents


def _snippets(
    documents: list[NDArray[np.int32]], content: NDArray[np.bool_], length: int
) -> sparse.csr_array:
    """Which content words each run of `length` tokens has."""
    rows, columns, count = [], [], 0
    for ids in documents:
        kept = np.flatnonzero((ids >= 0) & content[ids])
        pieces = max(len(ids) // length, 1)
        rows.append((count + np.minimum(kept // length, pieces - 1)).astype(np.int32))
        columns.append(ids[kept])
        count += pieces
    at = np.concatenate(rows), np.concatenate(columns)
    matrix = sparse.csr_array((np.ones(len(at[0]), np.float32), at), (count, len(content)))
    matrix.data[:] = 1
    return matrix


def _embed(snippets: sparse.csr_array, dimensions: int, seed: int) -> Vectors:
    rarity = np.log((snippets.shape[0] + 2) / (snippets.sum(axis=0) + 1)).astype(np.float32)
    weighted = normalize(snippets @ sparse.diags_array(rarity))
    left, strengths, _ = randomized_svd(weighted, dimensions, n_iter=3, random_state=seed)
    return np.asarray(normalize(left * np.sqrt(strengths)), np.float32)


def _nearest(vectors: Vectors, prototypes: Vectors) -> NDArray[np.int64]:
    blocks = range(0, len(vectors), 512)
    return np.concatenate([(vectors[i : i + 512] @ prototypes.T).argmax(1) for i in blocks])


def _membership(places: NDArray[np.int64], cells: int) -> sparse.csr_array:
    ones = np.ones(len(places), np.float32)
    return sparse.csr_array((ones, (places, np.arange(len(places)))), (cells, len(places)))


def _organise(
    vectors: Vectors, settings: RetinaSettings, seed: int, progress: Progress
) -> NDArray[np.int64]:
    """Kohonen's batch map on the unit sphere. Returns each snippet's cell."""
    side = settings.schedule[0][0]
    grid = vectors[np.random.default_rng(seed).integers(len(vectors), size=(side, side))]
    for side, radius in progress(settings.schedule, "Organising the retina's map"):
        grid = grid.repeat(side // len(grid), 0).repeat(side // len(grid), 1)
        grid = ndimage.gaussian_filter(grid, (0.5, 0.5, 0)) if radius > 1 else grid
        places = _nearest(vectors, normalize(grid.reshape(side * side, -1)))
        sums = (_membership(places, side * side) @ vectors).reshape(grid.shape)
        # A trace of the old prototype keeps a cell alive when no snippet falls near it.
        moved = ndimage.gaussian_filter(sums, (radius, radius, 0), mode="constant") + grid * 1e-3
        grid = normalize(moved.reshape(side * side, -1)).reshape(grid.shape)
    return _nearest(vectors, grid.reshape(CELLS, -1))


def _contexts(
    snippets: sparse.csr_array,
    places: NDArray[np.int64],
    settings: RetinaSettings,
    progress: Progress,
) -> NDArray[np.int16]:
    """For each word, the cells in whose snippets it is commonest, best first, padded with -1."""
    distance = np.abs(np.subtract.outer(np.arange(SIDE), np.arange(SIDE)))
    line = np.exp(-0.5 * (distance / settings.blur) ** 2) * (distance <= 2 * settings.blur)
    blur = sparse.kron(*[sparse.csr_array(line.astype(np.float32))] * 2, format="csr")
    uses = (_membership(places, CELLS) @ snippets).T.tocsr()
    sizes = blur @ uses.sum(axis=0)
    shares = (blur @ sparse.diags_array(1 / (sizes + sizes.mean()))).tocsr()
    contexts = np.full((snippets.shape[1], settings.contexts), -1, np.int16)
    for first in progress(range(0, len(contexts), 1000), "Finding each word's contexts"):
        block = uses[first : first + 1000] @ shares
        for row in range(block.shape[0]):
            span = slice(block.indptr[row], block.indptr[row + 1])
            best = np.argsort(-block.data[span], kind="stable")[: settings.contexts]
            contexts[first + row, : len(best)] = block.indices[span][best]
    return contexts
