"""The question-only baseline, which knows no fact: logistic regression on whatever features it is given."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from raquel2_assets.hashing import stable_hash

_FOLDS = 5
_STEPS = 40
_L2_PENALTY = 1.0


class Example(NamedTuple):
    group: str
    """Examples of one group are never in both the training and the test part."""
    features: Iterable[str]
    label: bool


def baseline_accuracy(examples: Sequence[Example]) -> float:
    """Balanced accuracy under grouped cross-validation. Chance is 0.5, whatever the share of each label."""
    labels = np.array([example.label for example in examples])
    if labels.all() or not labels.any():
        return 1.0
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(feature, len(columns)))
        for row, example in enumerate(examples)
        for feature in sorted({"", *example.features})
    ]
    rows, features = np.array(cells).T
    folds = np.array([stable_hash(example.group) % _FOLDS for example in examples])
    scores = np.zeros(len(labels))

    for fold in range(_FOLDS):
        training = folds != fold
        sizes = np.where(labels, (training & labels).sum(), (training & ~labels).sum())
        weight = training * training.sum() / (2 * np.maximum(sizes, 1))
        # Nesterov's accelerated gradient descent. Step sizes come from a diagonal upper bound on the Hessian.
        curvature = np.bincount(features, (weight * np.bincount(rows))[rows]) / 4 + _L2_PENALTY
        coef = lookahead = np.zeros(len(columns))
        for step in range(_STEPS):
            error = weight * ((1 + np.tanh(np.bincount(rows, lookahead[features]) / 2)) / 2 - labels)
            gradient = np.bincount(features, error[rows]) + _L2_PENALTY * lookahead
            previous, coef = coef, lookahead - gradient / curvature
            lookahead = coef + step / (step + 3) * (coef - previous)
        scores[~training] = np.bincount(rows, coef[features])[~training]

    # A tie is half right. Rounding keeps the last bits of the arithmetic, which differ between machines, out of it.
    said_true = (np.sign(scores.round(6)) + 1) / 2
    return float(said_true[labels].mean() + 1 - said_true[~labels].mean()) / 2
