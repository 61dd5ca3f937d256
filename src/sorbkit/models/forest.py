"""Extremely randomised trees, with the variance between them."""

import numpy as np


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
