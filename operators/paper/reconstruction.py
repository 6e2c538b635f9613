"""F2: how well an autoencoder, trained on the document, restores each sentence's Doc2Vec vector."""

import logging
from itertools import pairwise

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from numpy.typing import NDArray
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import normalize

from .preparation import Prepared
from .settings import AUTOENCODER_EPOCHS, HIDDEN_LAYERS, VECTOR_SIZE

_BATCH = 32
_LEARNING_RATE = 0.005  # Five epochs of one essay are few steps.

# Gensim reports some thirty lines of progress for every document.
logging.getLogger("gensim").setLevel(logging.ERROR)


def reconstruction_similarity(prepared: Prepared, seed: int) -> NDArray[np.float32]:
    """The cosine between each sentence's vector and its reconstruction. The same in any process."""
    _, numbers = np.unique(prepared.words[prepared.content], return_inverse=True)
    if not len(numbers):
        return np.zeros(len(prepared.spans), np.float32)
    words = list(map(str, numbers.tolist()))
    bounds = np.concatenate([[0], np.cumsum(prepared.content)])[prepared.bounds].tolist()
    sentences = [TaggedDocument(words[a:b], [i]) for i, (a, b) in enumerate(pairwise(bounds))]
    embedding = Doc2Vec(sentences, vector_size=VECTOR_SIZE, dm=0, min_count=1, workers=1, seed=seed)
    vectors = normalize(embedding.dv.vectors) * VECTOR_SIZE**0.5
    autoencoder = MLPRegressor(
        hidden_layer_sizes=HIDDEN_LAYERS,
        batch_size=min(_BATCH, len(vectors)),
        learning_rate_init=_LEARNING_RATE,
        random_state=np.random.RandomState(seed),
    )
    for _ in range(AUTOENCODER_EPOCHS):
        autoencoder.partial_fit(vectors, vectors)
    restored = normalize(autoencoder.predict(vectors))
    return np.asarray((normalize(vectors) * restored).sum(axis=1), np.float32)
