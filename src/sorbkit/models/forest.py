"""Extremely randomised trees, with the variance between them."""

import numpy as np

# Leaves grow with the table, so that a tree has no more than about this many and the saved model stays small.
_MOST_LEAVES = 5000
# The share of the columns that each split chooses among. Fewer make the trees differ more, and each tree worse.
_COLUMNS_PER_SPLIT = 0.6
# Trimming drops this share of the votes at each end, so that a few trees that land in a wild study do not count.
_TRIMMED_SHARE = 0.25
# The trees work in float32, and refuse infinity; this is well inside that type's range.
_LARGEST_INPUT = 1e30


class Forest:
    """Extra trees, after Geurts, Ernst and Wehenkel (2006), Machine Learning 63, 3–42.

    The estimate is the mean of the trees' votes; with `trim`, of their middle half. `weights` has one for each row,
    and `leaf` is the fewest rows in a leaf.
    """

    def __init__(
        self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, *, trees: int, leaf: int, trim: bool, seed: int
    ) -> None:
        from sklearn.ensemble import ExtraTreesRegressor

        leaf = max(leaf, len(y) // _MOST_LEAVES + 1)
        forest = ExtraTreesRegressor(trees, min_samples_leaf=leaf, max_features=_COLUMNS_PER_SPLIT, random_state=seed)
        self.trees = [tree.tree_ for tree in forest.fit(self._padded(x), y, weights).estimators_]
        self.trim = trim

    @staticmethod
    def _padded(x: np.ndarray) -> np.ndarray:
        finite = np.clip(x, -_LARGEST_INPUT, _LARGEST_INPUT) if x.shape[1] else np.zeros((len(x), 1))
        return np.ascontiguousarray(finite, dtype=np.float32)

    def __call__(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The estimate, in the unit of y, and the variance between trees, in its square."""
        x = self._padded(x)
        votes = np.column_stack([tree.predict(x).ravel() for tree in self.trees])
        cut = int(len(self.trees) * _TRIMMED_SHARE)
        return (np.sort(votes)[:, cut:-cut] if self.trim else votes).mean(1), votes.var(1)
