"""A protocol's regressors on its random split, as the papers report them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.input_groups import input_groups, mixed
from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import Hyperparameters, ModelSpec
from sorbkit.models.regressors.fitted import FittedRegressor
from sorbkit.protocols.intervals import Widths, width_summary, with_half_widths
from sorbkit.protocols.selection import Candidate, Selection
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.metrics import Accuracy, PublishedMetrics, accuracy, published_metrics

# Shuffles are repeated until about this many rows are predicted for an input: a small test set needs many to be
# steady, and a large one can afford few. The repeats are held between the other two numbers.
_SHUFFLED_ROWS, _FEWEST_SHUFFLES, _MOST_SHUFFLES = 1000, 2, 100


@dataclass(frozen=True)
class PartScores(PublishedMetrics, Accuracy):
    """On the training or the test part. `impossible` is the share of predictions outside the mass balance."""

    impossible: float


@dataclass(frozen=True)
class OverFolds:
    mean: float
    sd: float


@dataclass(frozen=True)
class RegressorScores:
    """`cv` is by measure; `history` has each trial's loss, None if it was pruned; `increase_in_mse` is by input."""

    train: PartScores
    test: PartScores
    cv: dict[str, OverFolds]
    parameters: Hyperparameters
    history: list[float | None]
    increase_in_mse: dict[str, float]


@dataclass(frozen=True, eq=False)
class Comparison:
    """`predicted` has a column per regressor beside `q` and `is_test`; `half_width` is the winner's, on test rows.

    Both are in mg/g.
    """

    selection: Selection
    models: dict[str, RegressorScores]
    predicted: pd.DataFrame
    half_width: np.ndarray

    @property
    def winner(self) -> str:
        return str(self.selection.spec.regressor)

    @property
    def shuffled(self) -> list[str]:
        """Whose increase in MSE to show: the regressor that the study used for it, and the winner."""
        return [name for name in dict.fromkeys([self.selection.protocol.shuffled, self.winner]) if name in self.models]

    @property
    def widths(self) -> Widths:
        """Of the winner's published intervals."""
        test = self.predicted[self.predicted["is_test"]]
        return width_summary(test["q"].to_numpy(), test[self.winner].to_numpy(), self.half_width)


def permutation_importance(
    model: FittedRegressor, table: Experiments, test: np.ndarray, groups: dict[str, list[str]], seed: int
) -> dict[str, float]:
    """The increase in the `test` rows' MSE, in (mg/g)², when one column is shuffled; positive for one that matters.

    It is the MSE after shuffling, averaged over the repeats, less the MSE before; Breiman (2001), Machine Learning 45,
    5. `groups` gives each of the user's columns the inputs that are shuffled along with it. A column is shuffled over
    the whole table, since a few test rows may all hold it at one level.
    """
    rng = np.random.default_rng(seed)
    repeats = int(np.clip(_SHUFFLED_ROWS // len(test), _FEWEST_SHUFFLES, _MOST_SHUFFLES))
    own, donors = np.tile(test, repeats), np.concatenate([rng.permutation(len(table))[test] for _ in range(repeats)])

    def squared_error(shuffled: list[str]) -> float:
        rows = mixed(table.frame, own, dict.fromkeys(shuffled, donors))
        return float(np.mean((model.unbounded(rows) - table.q[own]) ** 2))

    before = squared_error([])
    return {name: squared_error(columns) - before for name, columns in groups.items()}


def _is_heeded(columns: list[str], table: Experiments, spec: ModelSpec) -> bool:
    """Whether the regressor is given one of these inputs that varies. A gap in a text is a category of its own."""
    given = [name for name in columns if name not in spec.left_out]
    return any(table.frame[name].nunique(dropna=not table.is_text(name)) > 1 for name in given)


def _assess(table: Experiments, selection: Selection, candidate: Candidate) -> tuple[np.ndarray, RegressorScores]:
    model = FittedRegressor.fit(table.take(selection.split[0]), candidate.spec)
    predicted, folds = model.unbounded(table.frame), pd.DataFrame(candidate.folds)
    impossible = (predicted < 0) | (predicted > TOLERANCE * ceilings(table.frame))

    groups = {name: own for name, own in input_groups(table).items() if _is_heeded(own, table, candidate.spec)}

    def part(rows: np.ndarray) -> PartScores:
        usual, published = accuracy(table.q[rows], predicted[rows]), published_metrics(table.q[rows], predicted[rows])
        return PartScores(**vars(usual), **vars(published), impossible=float(impossible[rows].mean()))

    train_rows, test_rows = selection.split
    return predicted, RegressorScores(
        train=part(train_rows),
        test=part(test_rows),
        cv={name: OverFolds(folds[name].mean(), folds[name].std()) for name in ("r2", "rmse", "mae")},
        parameters=candidate.spec.parameters,
        history=[None if trial.pruned else trial.loss for trial in candidate.trials],
        increase_in_mse=permutation_importance(model, table, test_rows, groups, candidate.spec.seed),
    )


def compare(table: Experiments, selection: Selection, runner: Runner) -> Comparison:
    """The first and only use of the test rows."""
    names, (train_rows, test_rows) = list(selection.candidates), selection.split
    results = runner.run(
        "Testing regressors", [partial(_assess, table, selection, selection.candidates[name]) for name in names]
    )
    predicted = pd.DataFrame(
        {name: values for name, (values, _) in zip(names, results, strict=True)}, table.frame.index
    )
    [(_, half_width)] = runner.run(
        "Conformal intervals",
        [partial(with_half_widths, table.take(train_rows), selection.spec, table.frame.iloc[test_rows])],
    )
    predicted = predicted.assign(q=table.q, is_test=np.isin(np.arange(len(table)), test_rows))
    return Comparison(
        selection, {name: scores for name, (_, scores) in zip(names, results, strict=True)}, predicted, half_width
    )
