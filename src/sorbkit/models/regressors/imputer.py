"""Chained equations with random forests, after doi:10.3390/w18121416. q is never among the predictors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sorbkit.chemistry.glossary import DESCRIPTORS
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Hyperparameters
from sorbkit.models.regressors.trees import Trees
from sorbkit.models.stored import Arrays, nest, unnest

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
TREES, MOST_ROWS = 20, 400
# Passes over the columns. In the second, each gap sees the others' imputed values instead of medians. Saved runs
# do not hold this number, so a change would move their predictions.
ROUNDS = 2
# The published method learns from complete rows alone. Compiled tables may have almost none, so that is done only if
# they are enough to learn from, and enough of the table to stand for it.
_FEWEST_COMPLETE_ROWS, _LEAST_COMPLETE_SHARE = 30, 0.25


def is_categorical(name: str, levels: np.ndarray) -> bool:
    return len(levels) == 2 or (name in _FEW_LEVELS and len(levels) <= _MOST_CLASSES)


class KnownValues:
    """What the training rows offer to learn their gaps from. `filled` is their matrix with each gap at its `start`."""

    def __init__(self, encoder: Encoder, x: np.ndarray) -> None:
        self.names, self.of_material = [feature.source for feature in encoder.features], encoder.of_material
        # A descriptor with no source is never imputed: it keeps a value apart from every real one.
        fixed = encoder.from_sources(*DESCRIPTORS)
        self.start = np.where(fixed, np.nanmin(x, 0) - encoder.spread, np.nanmedian(x, 0)) if x.size else np.zeros(0)
        self.gaps = np.isnan(x)
        self.filled = np.where(self.gaps, self.start, x)
        # A lone column has no others to be predicted from.
        self.imputed_columns: list[int] = np.flatnonzero(self.gaps.any(0) & ~fixed).tolist() if x.shape[1] > 1 else []
        self.complete = ~self.gaps[:, ~fixed].any(1)
        enough = max(_FEWEST_COMPLETE_ROWS, len(x) * _LEAST_COMPLETE_SHARE)
        self.from_complete_rows = bool(self.complete.sum() >= enough)

    def predictors(self, column: int) -> np.ndarray:
        """A material's property cannot depend on the flask, or one material would get several values."""
        others = np.arange(len(self.names)) != column
        return others & self.of_material if self.of_material[column] and (others & self.of_material).any() else others

    def examples(self, filled: np.ndarray, usable: np.ndarray, column: int, seed: int) -> np.ndarray:
        """Distinct rows to learn a column from, so that a material counts once."""
        columns = self.predictors(column) | (np.arange(len(self.names)) == column)
        distinct = np.flatnonzero(usable)[np.unique(filled[usable][:, columns], axis=0, return_index=True)[1]]
        return np.random.default_rng(seed).permutation(distinct)[:MOST_ROWS]


@dataclass(frozen=True, eq=False)
class ColumnModel:
    """Predicts one `column` from those that are its `predictors`.

    With `classify`, the trees vote among the column's `levels`. With `snap`, their mean moves to the nearest level.
    """

    column: int
    predictors: np.ndarray
    levels: np.ndarray
    classify: bool
    snap: bool
    trees: Trees

    @classmethod
    def fit(cls, known: KnownValues, column: int, rows: np.ndarray, forest: Hyperparameters, seed: int) -> Self:
        """From `rows` of the matrix that have no gaps left."""
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        name, predictors = known.names[column], known.predictors(column)
        levels, classes = np.unique(rows[:, column], return_inverse=True)
        classify = is_categorical(name, levels)
        x, y = rows[:, predictors], classes if classify else rows[:, column]
        forest_class = RandomForestClassifier if classify else RandomForestRegressor
        fitted = forest_class(TREES, random_state=seed, **forest).fit(x, y)
        return cls(column, predictors, levels, classify, name in _DESIGNED, Trees.taken_from(fitted, x, y))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        votes = self.trees.votes(rows[:, self.predictors])
        if self.classify:
            return self.levels[votes.argmax(1)]
        return self.levels[np.abs(votes - self.levels).argmin(1)] if self.snap else votes[:, 0]

    def arrays(self) -> Arrays:
        return {
            "column": np.array(self.column),
            "predictors": self.predictors,
            "levels": self.levels,
            "classify": np.array(self.classify),
            "snap": np.array(self.snap),
            **nest("trees", self.trees.arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        levels, classify, trees = arrays["levels"], bool(arrays["classify"]), Trees.from_arrays(unnest("trees", arrays))
        if trees.value.shape[1] != (len(levels) if classify else 1):
            raise ValueError("damaged imputer")
        return cls(int(arrays["column"]), arrays["predictors"], levels, classify, bool(arrays["snap"]), trees)


@dataclass(frozen=True, eq=False)
class Imputer:
    """Fills gaps from the training rows alone: with their medians, or by chained equations.

    Gaps `start` at their column's median. Then each column, from the fewest gaps to the most, is predicted by a random
    forest of the others. Values keep their column's unit. This is section 2.1.2 of doi:10.3390/w18121416, a form of
    chained equations (van Buuren and Groothuis-Oudshoorn, 2011) that gives one value for a gap and not several draws.
    """

    start: np.ndarray
    models: tuple[ColumnModel, ...] = ()

    @classmethod
    def learn(cls, encoder: Encoder, x: np.ndarray, forest: Hyperparameters | None, seed: int) -> Self:
        """Without `forest` settings, gaps stay at the median."""
        known = KnownValues(encoder, x)
        if forest is None:
            return cls(known.start)
        filled, models = known.filled.copy(), []
        for column in sorted(known.imputed_columns, key=lambda column: known.gaps[:, column].sum()):
            missing = known.gaps[:, column]
            rows = known.examples(filled, known.complete if known.from_complete_rows else ~missing, column, seed)
            model = ColumnModel.fit(known, column, filled[rows], forest, seed)
            filled[missing, column] = model(filled[missing])
            models.append(model)
        return cls(known.start, tuple(models))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        gaps, filled = np.isnan(x), np.where(np.isnan(x), self.start, x)
        for _ in range(ROUNDS):
            for model in self.models:
                if (missing := gaps[:, model.column]).any():
                    filled[missing, model.column] = model(filled[missing])
        return filled

    def arrays(self) -> Arrays:
        arrays = {"start": self.start, "count": np.array(len(self.models))}
        for number, model in enumerate(self.models):
            arrays |= nest(str(number), model.arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        models = tuple(ColumnModel.from_arrays(unnest(str(number), arrays)) for number in range(int(arrays["count"])))
        imputer = cls(arrays["start"], models)
        # A row of nothing but gaps tries every model, which a user's rows may not do until much later.
        if not np.isfinite(imputer(np.full((1, len(imputer.start)), np.nan))).all():
            raise ValueError("damaged imputer")
        return imputer
