"""The Gaussian processes and the kinetic term of the default model."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from sorbkit.experiments.grouping import positions_by
from sorbkit.models.kernel import learn_kernel, sample_blocks

# Caps on the rows of an exact Gaussian process, so that nothing is cubic in the size of the table.
MOST_GLOBAL_ROWS = 900
MOST_LOCAL_ROWS = 250
_FLASK_LENGTH = 2.5


def _bell(a: np.ndarray, b: np.ndarray, length: float) -> np.ndarray:
    """exp(−|a − b|² / 2·length²), with the squares inside one matrix product, since most time is spent here."""
    a, b = a / length, b / length
    left = np.column_stack([a, -np.vecdot(a, a) / 2, np.ones(len(a))])
    right = np.column_stack([b, np.ones(len(b)), -np.vecdot(b, b) / 2])
    product = left @ right.T
    return np.exp(product, out=product)


class MixedProcess:
    """A smooth trend over conditions and materials, with random effects for each study and material.

    The random effects soak up what is peculiar to a laboratory, so that a study with many rows does not count as
    many laboratories. Only the trend is predicted.
    """

    def __init__(
        self,
        flask: np.ndarray,
        description: np.ndarray,
        y: np.ndarray,
        study: np.ndarray,
        material: np.ndarray,
        seed: int,
    ) -> None:
        chance = np.bincount(material)[material] ** -0.5
        kept = np.random.default_rng(seed).choice(
            len(study), min(len(study), MOST_GLOBAL_ROWS), replace=False, p=chance / chance.sum()
        )
        self.flask, self.description, self.mean = flask[kept], description[kept], float(y[kept].mean())
        near = np.exp(-cdist(self.flask, self.flask) / 2)
        covariance = self._trend(self.flask, self.description) + 0.05 * np.eye(len(kept))
        covariance += (study[kept, None] == study[kept]) * (0.15 + 0.05 * near)
        covariance += (material[kept, None] == material[kept]) * (0.1 + 0.1 * near)
        self.alpha = cho_solve(cho_factor(covariance), y[kept] - self.mean)

    def _trend(self, flask: np.ndarray, description: np.ndarray) -> np.ndarray:
        """The covariance of the trend."""
        similar, near = self._similar(description), _bell(flask, self.flask, _FLASK_LENGTH)
        return self._linear(flask, description, np.eye(len(self.flask))) + 0.6 * similar + near * (0.3 + similar)

    def _similar(self, description: np.ndarray) -> np.ndarray:
        return _bell(description, self.description, np.sqrt(max(description.shape[1], 1)))

    def _linear(self, flask: np.ndarray, description: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return (
            weights.sum(0)
            + 0.012 * flask @ (self.flask.T @ weights)
            + 0.0012 * description @ (self.description.T @ weights)
        )

    def __call__(self, flask: np.ndarray, description: np.ndarray) -> np.ndarray:
        """`_trend` @ alpha, in pieces that fit the processor's cache, and once for each run of one material's rows."""
        values = self.mean + self._linear(flask, description, self.alpha)
        for piece in (slice(start, start + 128) for start in range(0, len(flask), 128)):
            first = np.concatenate([[True], np.diff(description[piece], axis=0).any(1)])
            similar, copies = self._similar(description[piece][first]), first.cumsum() - 1
            near = _bell(flask[piece], self.flask, _FLASK_LENGTH)
            values[piece] += 0.6 * (similar @ self.alpha)[copies]
            values[piece] += np.vecdot(near, ((0.3 + similar) * self.alpha)[copies])
        return values


class LocalProcesses:
    """For each material of the table, a process over the conditions that follows its own measurements."""

    def __init__(self, flask: np.ndarray, residuals: np.ndarray, material: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        blocks = [(flask[i] - flask[i].mean(0), residuals[i]) for i in sample_blocks(material, rng, 40)]
        self.kernel = learn_kernel(blocks, flask.shape[1], steps=12)
        kept = [rng.permutation(rows)[:MOST_LOCAL_ROWS] for rows in positions_by(material)]
        self.starts = np.cumsum([0, *map(len, kept)])
        self.flask, self.residuals = flask[np.concatenate(kept)], residuals[np.concatenate(kept)]

    def __call__(self, flask: np.ndarray, material: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, variance = np.zeros(len(flask)), np.zeros(len(flask))
        for index in np.unique(material):
            own, rows = slice(self.starts[index], self.starts[index + 1]), material == index
            centre = self.flask[own].mean(0)
            mean[rows], variance[rows] = self.kernel.posterior(
                self.flask[own] - centre, self.residuals[own], flask[rows] - centre
            )
        return mean, variance


class Kinetics:
    """How far below equilibrium a time lies: a sum of second-order terms, so it is smooth and never falls."""

    HALF_TIMES = (2.0, 10.0, 50.0, 250.0, 1250.0)

    def __init__(self, time: np.ndarray, y: np.ndarray, series: np.ndarray) -> None:
        """`series` groups the rows that differ in time alone; only differences within them are used."""
        terms, counts = self._terms(time), np.bincount(series)
        both = np.column_stack([terms, y])
        means = np.column_stack([np.bincount(series, values) for values in both.T]) / counts[:, None]
        centred = (both - means[series]) / np.sqrt(counts[series])[:, None]
        ridge = 0.05 * np.eye(terms.shape[1])
        self.weights = nnls(
            np.vstack([centred[:, :-1], ridge]), np.concatenate([centred[:, -1], np.zeros(len(ridge))])
        )[0]

    def _terms(self, time: np.ndarray) -> np.ndarray:
        """An unstated time is taken to be long enough for equilibrium."""
        return -np.log1p(np.array(self.HALF_TIMES) / (np.nan_to_num(time, nan=1440.0)[:, None] + 0.5))

    def __call__(self, time: np.ndarray) -> np.ndarray:
        return self._terms(time) @ self.weights
