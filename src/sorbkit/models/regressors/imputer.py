"""Chained equations with random forests, after doi:10.3390/w18121416. q is never among the predictors."""

import numpy as np

from sorbkit.chemistry.glossary import DESCRIPTORS
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Hyperparameters

# Where tuning starts: fully grown trees, as a column has few distinct rows, and half the columns for each split.
DEFAULT_FOREST = {"max_features": 0.5, "min_samples_leaf": 1}
# Settings for which laboratories keep to a few round values, so that they are imputed as classes.
_FEW_LEVELS = ("pyrolysis_time", "heating_rate")
# Inputs that are set and not measured. A value between those in the table is one that nobody chose.
_DESIGNED = (
    "time",
    "dose",
    "pyrolysis_temperature",
    "temperature",
    "c0",
    "stirring_speed",
    "competing_concentration",
    *_FEW_LEVELS,
)
# With more levels than this, each class would have too few rows, so the column is treated as a number.
_MOST_CLASSES = 12
# The trees in a column's forest, and the rows that it learns from. Every column with gaps needs a forest in every fold,
# so these give up some accuracy for time.
_TREES, _MOST_ROWS = 20, 400
# Passes over the columns. In the second, each gap sees the others' imputed values instead of medians.
_ROUNDS = 2
# The published method learns from complete rows alone. Compiled tables may have almost none, so that is done only if
# they are enough to learn from, and enough of the table to stand for it.
_FEWEST_COMPLETE_ROWS, _LEAST_COMPLETE_SHARE = 30, 0.25


def is_categorical(name: str, levels: np.ndarray) -> bool:
    return len(levels) == 2 or (name in _FEW_LEVELS and len(levels) <= _MOST_CLASSES)


class ColumnModel:
    """Predicts one column from the others: as a class if it has few levels, snapped to a level if designed."""

    def __init__(self, name: str, x: np.ndarray, y: np.ndarray, forest: Hyperparameters, seed: int) -> None:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        self.levels, classes = np.unique(y, return_inverse=True)
        self.classify, self.snap = is_categorical(name, self.levels), name in _DESIGNED
        forest_class = RandomForestClassifier if self.classify else RandomForestRegressor
        fitted = forest_class(_TREES, random_state=seed, **forest).fit(x, classes if self.classify else y)
        self.trees = [tree.tree_ for tree in fitted.estimators_]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        x = np.ascontiguousarray(x, dtype=np.float32)
        votes = np.mean([tree.predict(x).reshape(len(x), -1) for tree in self.trees], axis=0)
        if self.classify:
            return self.levels[votes.argmax(1)]
        return self.levels[np.abs(votes - self.levels).argmin(1)] if self.snap else votes[:, 0]


class Imputer:
    """Fills gaps from the training rows alone: with their medians, or with `forest` settings by chained equations.

    Gaps start at their column's median. Then each column, from the fewest gaps to the most, is predicted by a random
    forest of the others. Values keep their column's unit. This is section 2.1.2 of doi:10.3390/w18121416, a form of
    chained equations (van Buuren and Groothuis-Oudshoorn, 2011) that gives one value for a gap and not several draws.
    """

    def __init__(self, encoder: Encoder, x: np.ndarray, forest: Hyperparameters | None, seed: int) -> None:
        self.names, self.of_material = [feature.source for feature in encoder.features], encoder.of_material
        # A descriptor with no source is never imputed: it keeps a value apart from every real one.
        self.fixed = encoder.from_sources(*DESCRIPTORS)
        self.start = (
            np.where(self.fixed, np.nanmin(x, 0) - encoder.spread, np.nanmedian(x, 0)) if x.size else np.zeros(0)
        )
        self.models: dict[int, ColumnModel] = {}
        complete = ~np.isnan(x[:, ~self.fixed]).any(1)
        self.from_complete_rows = bool(complete.sum() >= max(_FEWEST_COMPLETE_ROWS, len(x) * _LEAST_COMPLETE_SHARE))
        if forest is None or x.shape[1] < 2:
            return
        gaps, filled = np.isnan(x), np.where(np.isnan(x), self.start, x)
        incomplete = np.flatnonzero(gaps.any(0) & ~self.fixed).tolist()
        for column in sorted(incomplete, key=lambda column: gaps[:, column].sum()):
            missing, predictors = gaps[:, column], self.predictors(column)
            rows = self.examples(filled, complete if self.from_complete_rows else ~missing, column, seed)
            model = ColumnModel(self.names[column], filled[rows][:, predictors], filled[rows, column], forest, seed)
            self.models[column] = model
            filled[missing, column] = model(filled[missing][:, predictors])

    def predictors(self, column: int) -> np.ndarray:
        """A material's property cannot depend on the flask, or one material would get several values."""
        others = np.arange(len(self.names)) != column
        return others & self.of_material if self.of_material[column] and (others & self.of_material).any() else others

    def examples(self, filled: np.ndarray, usable: np.ndarray, column: int, seed: int) -> np.ndarray:
        """Distinct rows to learn a column from, so that a material counts once."""
        columns = self.predictors(column) | (np.arange(len(self.names)) == column)
        distinct = np.flatnonzero(usable)[np.unique(filled[usable][:, columns], axis=0, return_index=True)[1]]
        return np.random.default_rng(seed).permutation(distinct)[:_MOST_ROWS]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        gaps, filled = np.isnan(x), np.where(np.isnan(x), self.start, x)
        for _ in range(_ROUNDS):
            for column, model in self.models.items():
                if gaps[:, column].any():
                    filled[gaps[:, column], column] = model(filled[gaps[:, column]][:, self.predictors(column)])
        return filled
