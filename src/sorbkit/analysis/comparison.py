"""A protocol's regressors on its random split, as the papers report them."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.analysis.players import mixed, players
from sorbkit.analysis.published_intervals import half_widths, width_summary
from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.learning.metrics import accuracy, published_metrics
from sorbkit.learning.parallel import Runner
from sorbkit.learning.protocols import Candidate, Selection
from sorbkit.learning.scale import ceilings
from sorbkit.learning.single import Single
from sorbkit.tables.experiments import Experiments


@dataclass(frozen=True, eq=False)
class Comparison:
    """`predicted` has a column per regressor beside `q` and `is_test`; `half_width` is the winner's, on test rows."""

    selection: Selection
    models: dict[str, dict[str, Any]]
    predicted: pd.DataFrame
    half_width: np.ndarray

    @property
    def winner(self) -> str:
        return str(self.selection.recipe.regressor)

    def to_dict(self) -> dict[str, Any]:
        test = self.predicted[self.predicted["is_test"]]
        return {
            "winner": self.winner,
            "models": self.models,
            "train_rows": len(self.selection.split[0]),
            "test_rows": len(test),
            "trials": self.selection.protocol.trials,
            "imputation": self.selection.imputation,
            "unavailable": list(self.selection.missing),
            "intervals": width_summary(test["q"].to_numpy(), test[self.winner].to_numpy(), self.half_width),
        }


def permutation_importance(
    model: Single, test: Experiments, members: dict[str, list[str]], seed: int
) -> dict[str, float]:
    """The increase in test MSE when one column is shuffled; positive for a column that matters."""
    rng, repeats = np.random.default_rng(seed), int(np.clip(600 // len(test), 2, 20))
    rows, q = test.frame.iloc[np.tile(np.arange(len(test)), repeats)], np.tile(test.q, repeats)
    donors = test.frame.iloc[np.concatenate([rng.permutation(len(test)) for _ in range(repeats)])]
    before = np.mean((model.unbounded(test.frame) - test.q) ** 2)
    shuffled = {name: mixed(rows, donors, {name: np.ones(len(rows), bool)}, members) for name in members}
    return {name: float(np.mean((model.unbounded(frame) - q) ** 2) - before) for name, frame in shuffled.items()}


def _assess(table: Experiments, selection: Selection, candidate: Candidate) -> tuple[np.ndarray, dict[str, Any]]:
    model = Single(table.take(selection.split[0]), candidate.recipe)
    predicted, folds = model.unbounded(table.frame), pd.DataFrame(candidate.folds)
    impossible = (predicted < 0) | (predicted > TOLERANCE * ceilings(table.frame))
    parts = {
        part: accuracy(table.q[rows], predicted[rows])
        | published_metrics(table.q[rows], predicted[rows])
        | {"impossible": float(impossible[rows].mean())}
        for part, rows in zip(("train", "test"), selection.split, strict=True)
    }
    return predicted, parts | {
        "cv": {name: {"mean": folds[name].mean(), "sd": folds[name].std()} for name in ("r2", "rmse", "mae")},
        "parameters": candidate.recipe.parameters,
        "history": [None if trial.pruned else trial.loss for trial in candidate.trials],
        "increase_in_mse": permutation_importance(
            model, table.take(selection.split[1]), players(table), candidate.recipe.seed
        ),
    }


def compare(table: Experiments, selection: Selection, runner: Runner) -> Comparison:
    """The first and only use of the test rows."""
    names, (train, test) = list(selection.candidates), selection.split
    results = runner.run(
        "Testing regressors", [partial(_assess, table, selection, selection.candidates[name]) for name in names]
    )
    predicted = pd.DataFrame(
        {name: values for name, (values, _) in zip(names, results, strict=True)}, table.frame.index
    )
    winner = predicted[selection.recipe.regressor].to_numpy()[test]
    [half] = runner.run(
        "Conformal intervals",
        [partial(half_widths, table.take(train), selection.recipe, table.frame.iloc[test], winner)],
    )
    predicted = predicted.assign(q=table.q, is_test=np.isin(np.arange(len(table)), test))
    return Comparison(
        selection, {name: scores for name, (_, scores) in zip(names, results, strict=True)}, predicted, half
    )
