"""Chained equations with random forests, after doi:10.3390/w18121416. q is never among the predictors."""

import numpy as np

from sorbkit.chemistry.glossary import DESCRIPTORS
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Hyperparameters

DEFAULT_FOREST = {"max_features": 0.5, "min_samples_leaf": 1}
_FEW_LEVELS = ("pyrolysis_time", "heating_rate")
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
_MOST_CLASSES, _MOST_ROWS, _ROUNDS = 12, 400, 2


def is_categorical(name: str, levels: np.ndarray) -> bool:
    return len(levels) == 2 or (name in _FEW_LEVELS and len(levels) <= _MOST_CLASSES)


class ColumnModel:
    """Predicts one column from the others: as a class if it has few levels, snapped to a level if designed."""

    def __init__(self, name: str, x: np.ndarray, y: np.ndarray, forest: Hyperparameters, seed: int) -> None:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        self.levels, classes = np.unique(y, return_inverse=True)
        self.classify, self.snap = is_categorical(name, self.levels), name in _DESIGNED
        kind = RandomForestClassifier if self.classify else RandomForestRegressor
        self.trees = [
            tree.tree_
            for tree in kind(20, random_state=seed, **forest).fit(x, classes if self.classify else y).estimators_
        ]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        x = np.ascontiguousarray(x, dtype=np.float32)
        votes = np.mean([tree.predict(x).reshape(len(x), -1) for tree in self.trees], axis=0)
        if self.classify:
            return self.levels[votes.argmax(1)]
        return self.levels[np.abs(votes - self.levels).argmin(1)] if self.snap else votes[:, 0]


class Imputer:
    """Fills gaps from the training rows alone: with their medians, or with `forest` settings by chained equations."""

    def __init__(self, encoder: Encoder, x: np.ndarray, forest: Hyperparameters | None, seed: int) -> None:
        self.names, self.of_material = [feature.source for feature in encoder.features], encoder.of_material
        # A descriptor with no source is never imputed: it keeps a value apart from every real one.
        self.fixed = encoder.from_sources(*DESCRIPTORS)
        self.start = (
            np.where(self.fixed, np.nanmin(x, 0) - encoder.spread, np.nanmedian(x, 0)) if x.size else np.zeros(0)
        )
        self.models: dict[int, ColumnModel] = {}
        complete = ~np.isnan(x[:, ~self.fixed]).any(1)
        self.from_complete_rows = bool(complete.sum() >= max(30, len(x) / 4))
        if forest is None or x.shape[1] < 2:
            return
        gaps, filled = np.isnan(x), np.where(np.isnan(x), self.start, x)
        for j in sorted(np.flatnonzero(gaps.any(0) & ~self.fixed).tolist(), key=lambda j: gaps[:, j].sum()):
            rows = self.examples(filled, complete if self.from_complete_rows else ~gaps[:, j], j, seed)
            self.models[j] = ColumnModel(
                self.names[j], filled[rows][:, self.predictors(j)], filled[rows, j], forest, seed
            )
            filled[gaps[:, j], j] = self.models[j](filled[gaps[:, j]][:, self.predictors(j)])

    def predictors(self, j: int) -> np.ndarray:
        """A material's property cannot depend on the flask, or one material would get several values."""
        others = np.arange(len(self.names)) != j
        return others & self.of_material if self.of_material[j] and (others & self.of_material).any() else others

    def examples(self, filled: np.ndarray, usable: np.ndarray, j: int, seed: int) -> np.ndarray:
        """Distinct rows to learn a column from, so that a material counts once."""
        columns = self.predictors(j) | (np.arange(len(self.names)) == j)
        distinct = np.flatnonzero(usable)[np.unique(filled[usable][:, columns], axis=0, return_index=True)[1]]
        return np.random.default_rng(seed).permutation(distinct)[:_MOST_ROWS]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        gaps, filled = np.isnan(x), np.where(np.isnan(x), self.start, x)
        for _ in range(_ROUNDS):
            for j, model in self.models.items():
                if gaps[:, j].any():
                    filled[gaps[:, j], j] = model(filled[gaps[:, j]][:, self.predictors(j)])
        return filled
