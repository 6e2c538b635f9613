"""Gradient-boosted trees as plain arrays, so that a model file holds no code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiled import kernel
from .settings import TREE_DEPTH

_NODE = np.dtype([("feature", "<i4"), ("threshold", "<f8"), ("value", "<f8")])
_INNER = 2**TREE_DEPTH - 1


class Trees:
    """One full binary tree a row: node `i` has the children `2i + 1` and `2i + 2`."""

    def __init__(self, nodes: NDArray[Any]) -> None:
        if nodes.dtype != _NODE or nodes.shape[1:] != (2 * _INNER + 1,):
            raise ValueError("these are not trees of the recipe's depth")
        self.nodes = nodes
        self._features = range(nodes["feature"].min(), nodes["feature"].max() + 1)

    @classmethod
    def export(cls, fitted: Any) -> "Trees":
        """From scikit-learn's gradient boosting, fitted with `init="zero"`."""
        nodes = np.zeros((len(fitted.estimators_), 2 * _INNER + 1), _NODE)
        for row, (estimator,) in zip(nodes, fitted.estimators_, strict=True):
            tree, sources = estimator.tree_, [0]
            for place in range(len(row)):
                node = sources[place]
                value = tree.value[node, 0, 0] * fitted.learning_rate
                row[place] = max(tree.feature[node], 0), tree.threshold[node], value
                # An early leaf is repeated down to the last level.
                children = [tree.children_left[node], tree.children_right[node]]
                sources += children if children[0] >= 0 else [node, node]
        return cls(nodes)

    def predict(self, rows: NDArray[np.float32]) -> NDArray[np.float64]:
        """The sum of the leaves that each row reaches: a value, or a classifier's log-odds."""
        if self._features.start < 0 or self._features.stop > rows.shape[1]:
            raise ValueError("the trees were fitted to other features")
        sums = np.zeros(len(rows))
        _predict(self.nodes, rows, sums)
        return sums


@kernel
def _predict(nodes: NDArray[Any], rows: NDArray[np.float32], sums: NDArray[np.float64]) -> None:
    for i in range(len(rows)):
        for tree in range(len(nodes)):
            place = 0
            while place < _INNER:
                node = nodes[tree, place]
                place = 2 * place + 1 + (rows[i, node.feature] > node.threshold)
            sums[i] += nodes[tree, place].value
