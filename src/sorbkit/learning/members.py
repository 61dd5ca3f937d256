"""The parts of the default model. Each learns values on the physical scale from a matrix."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from sorbkit.learning.kernel import learn_kernel, sample_blocks

# Caps on the rows of an exact Gaussian process, so that nothing is cubic in the size of the table.
MOST_GLOBAL_ROWS = 900
MOST_LOCAL_ROWS = 250


class Forest:
    """Extra trees. With `trim`, the outer quarters of the trees are left out of the mean."""

    def __init__(
        self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, *, trees: int, leaf: int, trim: bool, seed: int
    ) -> None:
        from sklearn.ensemble import ExtraTreesRegressor

        leaf = max(leaf, len(y) // 5000 + 1)  # keeps the saved model small
        forest = ExtraTreesRegressor(trees, min_samples_leaf=leaf, max_features=0.6, random_state=seed)
        self.trees = [tree.tree_ for tree in forest.fit(self._padded(x), y, weights).estimators_]
        self.trim = trim

    @staticmethod
    def _padded(x: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(np.clip(x, -1e30, 1e30) if x.shape[1] else np.zeros((len(x), 1)), dtype=np.float32)

    def __call__(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The estimate, and the variance between trees."""
        x = self._padded(x)
        votes = np.column_stack([tree.predict(x).ravel() for tree in self.trees])
        cut = len(self.trees) // 4
        return (np.sort(votes)[:, cut:-cut] if self.trim else votes).mean(1), votes.var(1)


class MixedProcess:
    """A smooth trend over conditions and materials, with random effects for each study and material.

    The random effects soak up what is peculiar to a laboratory, so that a study with many rows does not count as
    many laboratories. Only the trend is predicted.
    """

    def __init__(
        self, flask: np.ndarray, made: np.ndarray, y: np.ndarray, study: np.ndarray, material: np.ndarray, seed: int
    ) -> None:
        chance = np.bincount(material)[material] ** -0.5
        kept = np.random.default_rng(seed).choice(
            len(study), min(len(study), MOST_GLOBAL_ROWS), replace=False, p=chance / chance.sum()
        )
        self.flask, self.made, self.mean = flask[kept], made[kept], float(y[kept].mean())
        near = np.exp(-cdist(self.flask, self.flask) / 2)
        covariance = self._trend(self.flask, self.made) + 0.05 * np.eye(len(kept))
        covariance += (study[kept, None] == study[kept]) * (0.15 + 0.05 * near)
        covariance += (material[kept, None] == material[kept]) * (0.1 + 0.1 * near)
        self.alpha = cho_solve(cho_factor(covariance), y[kept] - self.mean)

    def _trend(self, flask: np.ndarray, made: np.ndarray) -> np.ndarray:
        def bell(a: np.ndarray, b: np.ndarray, squared_length: float) -> np.ndarray:
            return np.exp((a @ b.T - (a * a).sum(1)[:, None] / 2 - (b * b).sum(1) / 2) / squared_length)

        similar = bell(made, self.made, max(made.shape[1], 1))
        linear = np.hstack([0.012 * flask, 0.0012 * made]) @ np.hstack([self.flask, self.made]).T
        return 1 + linear + 0.6 * similar + bell(flask, self.flask, 6.25) * (0.3 + similar)

    def __call__(self, flask: np.ndarray, made: np.ndarray) -> np.ndarray:
        # In pieces that fit the processor's cache.
        pieces = (slice(start, start + 128) for start in range(0, len(flask), 128))
        return self.mean + np.concatenate([self._trend(flask[i], made[i]) @ self.alpha for i in pieces])


class LocalProcesses:
    """For each material of the table, a process over the conditions that follows its own measurements."""

    def __init__(self, flask: np.ndarray, residuals: np.ndarray, material: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        blocks = [(flask[i] - flask[i].mean(0), residuals[i]) for i in sample_blocks(material, rng, 40)]
        self.kernel = learn_kernel(blocks, flask.shape[1], steps=12)
        members = np.split(np.argsort(material, kind="stable"), np.cumsum(np.bincount(material))[:-1])
        kept = [rng.permutation(rows)[:MOST_LOCAL_ROWS] for rows in members]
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
