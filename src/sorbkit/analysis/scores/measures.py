"""The measures of held-out predictions at one level."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.table import Experiments
from sorbkit.uncertainty.conformal import CONFIDENCE, groups_needed
from sorbkit.uncertainty.metrics import Accuracy, accuracy, group_mean, log_errors

_RESAMPLES = 200
MAIN_MEASURES = ("r2", "rmse", "mae", "typical_error", "coverage")


@dataclass(frozen=True)
class Measures(Accuracy):
    """Accuracy, and the share of rows inside their intervals, in which each group counts once.

    `uncertainty` has each main measure's 5th and 95th percentile when whole groups are resampled.
    """

    coverage: float
    uncertainty: dict[str, list[float]]
    rows: int
    groups: int


@dataclass(frozen=True)
class PerStudy:
    """Errors in which each study counts once: MAE (mg/g), and the typical error."""

    mae: float
    typical_error: float


@dataclass(frozen=True)
class Baselines:
    """What a model must beat: the training rows' mean, and a model that knows nothing of the material."""

    mean: Accuracy
    conditions_only: Accuracy


@dataclass(frozen=True)
class Ranking:
    """The share of `pairs` of materials that were put in the right order; None without pairs."""

    pairs: int
    correct: float | None


@dataclass(frozen=True)
class LevelScores(Measures):
    """The median interval is `width` mg/g wide, and reaches `width_factor` each way.

    It is `guaranteed` if the folds had enough groups for the confidence.
    """

    guaranteed: bool
    width: float
    width_factor: float
    per_study: PerStudy
    baselines: Baselines
    solutes: dict[str, Measures]
    ranking: Ranking | None


def _resampled(rows: pd.DataFrame, seed: int) -> Iterator[dict[str, float]]:
    """The main measures of each resample of whole groups."""
    q, predicted, covered = (rows[name].to_numpy() for name in ("q", "q_pred", "inside"))
    groups, rng = list(rows.groupby("group").indices.values()), np.random.default_rng(seed)
    sizes, order = np.array([len(group) for group in groups]), np.concatenate(groups)
    starts = np.cumsum(sizes) - sizes
    for _ in range(_RESAMPLES if len(groups) > 2 else 0):
        picked = rng.integers(len(groups), size=len(groups))
        copy = np.repeat(np.arange(len(picked)), sizes[picked])
        # The picked groups' rows, without a loop: at the row level there are about as many groups as rows.
        within = np.arange(len(copy)) - (np.cumsum(sizes[picked]) - sizes[picked])[copy]
        at = order[starts[picked][copy] + within]
        yield vars(accuracy(q[at], predicted[at])) | {"coverage": group_mean(covered[at], copy)}


def _measures(rows: pd.DataFrame, seed: int) -> Measures:
    draws = pd.DataFrame(_resampled(rows, seed), columns=list(MAIN_MEASURES), dtype=float)
    return Measures(
        **vars(accuracy(rows["q"].to_numpy(), rows["q_pred"].to_numpy())),
        coverage=group_mean(rows["inside"].to_numpy(), rows["group"].to_numpy()),
        uncertainty=draws.quantile([0.05, 0.95], interpolation="nearest").to_dict("list"),
        rows=len(rows),
        groups=rows["group"].nunique(),
    )


def ranking(table: Experiments, predicted: np.ndarray, fold: np.ndarray) -> Ranking:
    """How often two materials of a study, under the same conditions and over 10% apart, are put in the right order.

    Both must be in one fold: otherwise each was predicted by a model that knew the other, which reverses them.
    """
    rows = pd.DataFrame(
        {
            "study": table.groups["study"],
            "flask": group_numbers(table.frame, table.named("condition", "solute")) * (fold.max() + 1) + fold,
            "material": table.groups["material"],
            "q": table.q,
            "predicted": predicted,
        }
    )
    means = rows.groupby(["study", "flask", "material"], as_index=False).mean().groupby(["study", "flask"]).head(40)
    pairs = means.merge(means, on=["study", "flask"]).query("q_x > 1.1 * q_y")
    right = (np.sign(pairs["predicted_x"] - pairs["predicted_y"]) + 1) / 2
    return Ranking(len(pairs), group_mean(right.to_numpy(), pairs["study"].to_numpy()) if len(pairs) else None)


def level_scores(table: Experiments, rows: pd.DataFrame, level: str, seed: int) -> LevelScores:
    """From the table's `rows` as they were predicted when held out at this level."""
    q, predicted, study = table.q, rows["q_pred"].to_numpy(), table.groups["study"]
    study_errors = pd.Series(log_errors(q, predicted)).groupby(study).median().dropna()
    by_solute = rows.groupby("solute") if 1 < table.count("ion") <= 30 else ()
    return LevelScores(
        **vars(_measures(rows, seed)),
        guaranteed=table.count(level) * 0.8 >= groups_needed(CONFIDENCE),
        width=float((rows["q_high"] - rows["q_low"]).median()),
        width_factor=float(np.sqrt((rows["q_high"] / rows["q_low"]).median())),
        per_study=PerStudy(group_mean(np.abs(predicted - q), study), float(np.exp(study_errors.mean()))),
        baselines=Baselines(accuracy(q, rows["mean"].to_numpy()), accuracy(q, rows["conditions_only"].to_numpy())),
        solutes={str(solute): _measures(part, seed) for solute, part in by_solute},
        ranking=ranking(table, predicted, rows["fold"].to_numpy()) if level in ("material", "study") else None,
    )
