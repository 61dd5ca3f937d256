"""Fitted linear, support-vector and neighbour regressors of scikit-learn as plain arrays, which predict without it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.spatial.distance import cdist

from sorbkit.models.stored import Arrays

# Distances that are held at once, between new rows and stored ones: 8 MB.
_DISTANCES_AT_ONCE = 1_000_000
# Keeps exp finite for a row far outside the table. e⁷⁰ is far beyond any uptake.
_LARGEST_EXPONENT = 70


def _in_batches(predict: Callable[[np.ndarray], np.ndarray], x: np.ndarray, stored_rows: int) -> np.ndarray:
    batches = len(x) * stored_rows // _DISTANCES_AT_ONCE + 1
    return np.concatenate([predict(rows) for rows in np.array_split(x, batches)])


@dataclass(frozen=True, eq=False)
class Linear:
    """y = x·coefficients + intercept."""

    KIND: ClassVar[str] = "linear"

    coefficients: np.ndarray
    intercept: float

    @classmethod
    def taken_from(cls, estimator: Any, x: np.ndarray, y: np.ndarray) -> Self:
        return cls(estimator.coef_, float(estimator.intercept_))

    def predict(self, x: np.ndarray) -> np.ndarray:
        return x @ self.coefficients + self.intercept

    def arrays(self) -> Arrays:
        return {"coefficients": self.coefficients, "intercept": np.array(self.intercept)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["coefficients"], float(arrays["intercept"]))


class LogLinear(Linear):
    """ln y = x·coefficients + intercept."""

    KIND: ClassVar[str] = "log_linear"

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(super().predict(x), _LARGEST_EXPONENT))


@dataclass(frozen=True, eq=False)
class SupportVectors:
    """y = Σ weight·exp(−gamma·|x − vector|²) + intercept, summed over the `vectors`."""

    KIND: ClassVar[str] = "support_vectors"

    vectors: np.ndarray
    weights: np.ndarray
    gamma: float
    intercept: float

    @classmethod
    def taken_from(cls, estimator: Any, x: np.ndarray, y: np.ndarray) -> Self:
        weights, intercept = estimator.dual_coef_[0], float(estimator.intercept_[0])
        return cls(estimator.support_vectors_, weights, float(estimator.gamma), intercept)

    def _weighted_sum(self, x: np.ndarray) -> np.ndarray:
        return np.exp(-self.gamma * cdist(x, self.vectors, "sqeuclidean")) @ self.weights

    def predict(self, x: np.ndarray) -> np.ndarray:
        return _in_batches(self._weighted_sum, x, len(self.vectors)) + self.intercept

    def arrays(self) -> Arrays:
        return {
            "vectors": self.vectors,
            "weights": self.weights,
            "gamma": np.array(self.gamma),
            "intercept": np.array(self.intercept),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["vectors"], arrays["weights"], float(arrays["gamma"]), float(arrays["intercept"]))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The mean of the `targets` of the `count` nearest `rows`.

    The distance is Minkowski's with this `power`: 1 adds the differences, and 2 is Euclid's. Of rows that are equally
    far, the earlier is taken.
    """

    KIND: ClassVar[str] = "equal_neighbours"

    rows: np.ndarray
    targets: np.ndarray
    count: int
    power: float

    @classmethod
    def taken_from(cls, estimator: Any, x: np.ndarray, y: np.ndarray) -> Self:
        return cls(x, y, int(estimator.n_neighbors), float(estimator.p))

    def _weights(self, distance: np.ndarray) -> np.ndarray:
        return np.ones_like(distance)

    def _weighted_mean(self, x: np.ndarray) -> np.ndarray:
        distances = cdist(x, self.rows, "minkowski", p=self.power)
        # On a grid of conditions many rows are equally far. As float32 they tie, so that the choice among them does not
        # hang on a computer's rounding errors.
        remaining = np.minimum(distances, np.finfo(np.float32).max).astype(np.float32)
        nearest = np.empty((len(x), self.count), int)
        for rank in range(self.count):
            nearest[:, rank] = remaining.argmin(1)
            remaining[np.arange(len(x)), nearest[:, rank]] = np.inf
        weights = self._weights(np.take_along_axis(distances, nearest, axis=1))
        return (weights * self.targets[nearest]).sum(1) / weights.sum(1)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return _in_batches(self._weighted_mean, x, len(self.rows))

    def arrays(self) -> Arrays:
        return {
            "rows": self.rows,
            "targets": self.targets,
            "count": np.array(self.count),
            "power": np.array(self.power),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        rows, targets, count = arrays["rows"], arrays["targets"], int(arrays["count"])
        if targets.shape != (len(rows),) or not 1 <= count <= len(rows):
            raise ValueError("damaged neighbours")
        return cls(rows, targets, count, float(arrays["power"]))


class WeightedNeighbours(Neighbours):
    """Each neighbour is weighted by 1/distance. If some are at no distance, only they count."""

    KIND: ClassVar[str] = "neighbours"

    def _weights(self, distance: np.ndarray) -> np.ndarray:
        coincides = distance == 0
        return np.where(coincides.any(1, keepdims=True), coincides, 1 / np.where(coincides, 1, distance))
