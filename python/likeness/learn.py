"""ITML and Sub-SML as scikit-learn estimators.

Pairs are an array of (pairs, 2, features), with a label over 0 for one person. `fit` also takes
(faces, features) with each face's person, and deals pairs from them.
"""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted

from . import _core

type _Floats = NDArray[np.float64]
type _Pairs = list[tuple[int, int, bool]]
type _Fit = tuple[_core.LearnedMetric, int, bool]


def _unpack(pairs: ArrayLike, y: ArrayLike | None = None) -> tuple[NDArray[Any], _Pairs]:
    """The points as rows, and the pairs of those."""
    array = check_array(pairs, allow_nd=True)
    if array.ndim != 3 or array.shape[1] != 2:
        raise ValueError(f"the pairs have the shape {array.shape}. Give (pairs, 2, features).")
    same = np.zeros(len(array), bool) if y is None else np.asarray(y) > 0
    check_consistent_length(array, same)
    return array.reshape(-1, array.shape[2]), [
        (2 * i, 2 * i + 1, bool(one)) for i, one in enumerate(same)
    ]


class _PairLearner(BaseEstimator):  # type: ignore[misc]
    random_state: int

    def _learn(self, points: _Floats, pairs: _Pairs) -> _Fit:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns the metric, and a threshold on the same pairs."""
        if np.ndim(X) == 2:
            points = check_array(X)
            check_consistent_length(points, y)
            pairs = _core.deal_pairs([repr(person) for person in np.asarray(y)], self.random_state)
        else:
            points, pairs = _unpack(X, y)
        self.metric_, self.n_iter_, converged = self._learn(points, pairs)
        self.n_features_in_ = points.shape[1]
        if not converged:
            warnings.warn(
                "the fit has not converged. Raise max_iter.", ConvergenceWarning, stacklevel=2
            )
        return self

    def calibrate_threshold(self, pairs: ArrayLike, y: ArrayLike) -> Self:
        """Sets the threshold again. Pairs of other people give a truer one than `fit` can."""
        check_is_fitted(self)
        self.metric_.calibrate(*_unpack(pairs, y))
        return self

    def decision_function(self, pairs: ArrayLike) -> _Floats:
        """The log-odds that each pair is of one person, were both kinds equally common."""
        check_is_fitted(self)
        return self.metric_.score(*_unpack(pairs))

    def predict(self, pairs: ArrayLike) -> NDArray[np.int_]:
        """1 for one person, and -1 for two."""
        return np.where(self.decision_function(pairs) >= 0, 1, -1)

    def score(self, pairs: ArrayLike, y: ArrayLike) -> float:
        """The share of the pairs that it gets right."""
        check_consistent_length(pairs, y)
        return float(np.mean((self.predict(pairs) > 0) == (np.asarray(y) > 0)))


class ITML(TransformerMixin, _PairLearner):  # type: ignore[misc]
    """A Mahalanobis distance that stays near the Euclidean one."""

    def __init__(
        self,
        *,
        slack_weight: float = 1.0,
        bounds: tuple[float, float] | None = None,
        tol: float = 1e-3,
        max_iter: int = 1000,
        random_state: int = 0,
    ) -> None:
        self.slack_weight = slack_weight
        self.bounds = bounds
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _learn(self, points: _Floats, pairs: _Pairs) -> _Fit:
        return _core.fit_itml(
            points, pairs, self.slack_weight, self.bounds, self.tol, self.max_iter
        )

    def get_mahalanobis_matrix(self) -> _Floats:
        check_is_fitted(self)
        return self.metric_.distance

    def transform(self, X: ArrayLike) -> _Floats:
        """Into the space in which the learned distance is the Euclidean one."""
        factor = np.linalg.cholesky(self.get_mahalanobis_matrix())
        return np.asarray(check_array(X) @ factor)


class SubSML(_PairLearner):
    """A similarity less a distance, after whitening how one person's faces vary."""

    def __init__(
        self,
        *,
        regularization: float = 10.0,
        shrinkage: float | None = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
        random_state: int = 0,
    ) -> None:
        self.regularization = regularization
        self.shrinkage = shrinkage
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _learn(self, points: _Floats, pairs: _Pairs) -> _Fit:
        return _core.fit_sub_sml(
            points, pairs, self.regularization, self.shrinkage, self.tol, self.max_iter
        )
