"""The measures of held-out predictions at one level."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.table import Experiments
from sorbkit.uncertainty.conformal import CONFIDENCE, groups_needed
from sorbkit.uncertainty.metrics import Accuracy, accuracy, group_mean, log_errors, residual_error
from sorbkit.uncertainty.skill import solutes_without_skill
from sorbkit.uncertainty.splits import FOLDS

MAIN_MEASURES = ("r2", "rmse", "mae", "typical_error", "residual_error", "coverage")
# The bootstrap gives a 90% range, like the intervals. These resamples leave ten beyond each end; more take longer.
_PERCENTILES, _RESAMPLES = (0.05, 0.95), 200
# Two groups can be resampled in only three ways, which is no distribution.
_FEWEST_TO_RESAMPLE = 3
# A pair is ranked only if one q is this many times the other: a smaller difference may be measurement error.
_CLEARLY_MORE = 1.1
# Pairs grow with the square of the materials under one set of conditions, so only this many of those are paired.
_MOST_PAIRED = 40
# Beyond this many solutes, scores for each are too long a list to read, and each costs a bootstrap.
_MOST_SOLUTES_LISTED = 30
# The share of the groups that is left to conformalise on, when one fold is held out.
_TRAINING_SHARE = 1 - 1 / FOLDS


@dataclass(frozen=True)
class Measures(Accuracy):
    """Accuracy, and the share of rows inside their intervals, in which each group counts once.

    `residual_error` is the typical error of Ce/C0; NaN without a ceiling, or if nothing is left in any flask.
    `uncertainty` has each main measure's 5th and 95th percentile when whole groups are resampled.
    """

    residual_error: float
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

    It is `guaranteed` if the folds had enough groups for the confidence. `no_skill` names the solutes on which the
    model has none, in a table of several.
    """

    has_ceiling: bool
    guaranteed: bool
    width: float
    width_factor: float
    per_study: PerStudy
    baselines: Baselines
    solutes: dict[str, Measures]
    no_skill: list[str]
    ranking: Ranking | None


def _resampled(rows: pd.DataFrame, seed: int) -> Iterator[dict[str, float]]:
    """The main measures of each resample of whole groups.

    A resample draws as many groups as there are, with replacement. Rows of one group are alike, so drawing single rows
    would make the measures look surer than they are. This is the cluster bootstrap; Field and Welsh (2007), Journal of
    the Royal Statistical Society B 69, 369. The predictions stay as they are: no model is refitted.
    """
    q, predicted, ceiling, covered = (rows[name].to_numpy() for name in ("q", "q_pred", "ceiling", "inside"))
    groups, rng = list(rows.groupby("group").indices.values()), np.random.default_rng(seed)
    sizes, rows_by_group = np.array([len(group) for group in groups]), np.concatenate(groups)
    starts = np.cumsum(sizes) - sizes
    for _ in range(_RESAMPLES if len(groups) >= _FEWEST_TO_RESAMPLE else 0):
        picked = rng.integers(len(groups), size=len(groups))
        # The picked groups' rows, without a loop: at the row level there are about as many groups as rows.
        pick_of_row = np.repeat(np.arange(len(picked)), sizes[picked])
        place_in_group = np.arange(len(pick_of_row)) - (np.cumsum(sizes[picked]) - sizes[picked])[pick_of_row]
        drawn = rows_by_group[starts[picked][pick_of_row] + place_in_group]
        yield vars(accuracy(q[drawn], predicted[drawn])) | {
            "residual_error": residual_error(q[drawn], predicted[drawn], ceiling[drawn]),
            "coverage": group_mean(covered[drawn], pick_of_row),
        }


def _measures(rows: pd.DataFrame, seed: int) -> Measures:
    draws = pd.DataFrame(_resampled(rows, seed), columns=list(MAIN_MEASURES), dtype=float)
    q, predicted, ceiling = (rows[name].to_numpy() for name in ("q", "q_pred", "ceiling"))
    return Measures(
        **vars(accuracy(q, predicted)),
        residual_error=residual_error(q, predicted, ceiling),
        coverage=group_mean(rows["inside"].to_numpy(), rows["group"].to_numpy()),
        uncertainty=draws.quantile(list(_PERCENTILES), interpolation="nearest").to_dict("list"),
        rows=len(rows),
        groups=rows["group"].nunique(),
    )


def ranking(table: Experiments, predicted: np.ndarray, fold: np.ndarray) -> Ranking:
    """How often two materials of a study, under the same conditions and over 10% apart, are put in the right order.

    A pair counts 1 if the `predicted` q (mg/g) has the measured order, ½ if it is tied, and 0 otherwise. That is the
    concordance index of Harrell et al. (1982); which pairs count, and that each study counts once, is sorbkit's own.

    Both must be in one `fold`: otherwise each was predicted by a model that knew the other, which reverses them.
    """
    conditions = group_numbers(table.frame, table.named("condition", "solute"))
    rows = pd.DataFrame(
        {
            "study": table.groups["study"],
            "conditions_and_fold": conditions * (fold.max() + 1) + fold,
            "material": table.groups["material"],
            "q": table.q,
            "predicted": predicted,
        }
    )
    comparable = ["study", "conditions_and_fold"]
    means = rows.groupby([*comparable, "material"], as_index=False).mean().groupby(comparable).head(_MOST_PAIRED)
    pairs = means.merge(means, on=comparable, suffixes=("_better", "_worse"))
    pairs = pairs[pairs["q_better"] > _CLEARLY_MORE * pairs["q_worse"]]
    right = (np.sign(pairs["predicted_better"] - pairs["predicted_worse"]) + 1) / 2
    return Ranking(len(pairs), group_mean(right.to_numpy(), pairs["study"].to_numpy()) if len(pairs) else None)


def level_scores(table: Experiments, rows: pd.DataFrame, level: str, seed: int) -> LevelScores:
    """From the table's `rows` as they were predicted when held out at this level.

    `width` is median(high − low) in mg/g, and `width_factor` is √median(high / low). The typical error per study is
    exp(mean over studies of each one's median |ln(predicted / measured)|). These summaries are sorbkit's own.
    """
    q, predicted, study = table.q, rows["q_pred"].to_numpy(), table.groups["study"]
    ceiling, several_solutes = ceilings(table.frame), table.count("ion") > 1
    rows = rows.assign(ceiling=ceiling)
    study_errors = pd.Series(log_errors(q, predicted)).groupby(study).median().dropna()
    by_solute = rows.groupby("solute") if several_solutes and table.count("ion") <= _MOST_SOLUTES_LISTED else ()
    return LevelScores(
        **vars(_measures(rows, seed)),
        has_ceiling=bool((ceiling > 0).any()),
        guaranteed=table.count(level) * _TRAINING_SHARE >= groups_needed(CONFIDENCE),
        width=float((rows["q_high"] - rows["q_low"]).median()),
        width_factor=float(np.sqrt((rows["q_high"] / rows["q_low"]).median())),
        per_study=PerStudy(group_mean(np.abs(predicted - q), study), float(np.exp(study_errors.mean()))),
        baselines=Baselines(accuracy(q, rows["mean"].to_numpy()), accuracy(q, rows["conditions_only"].to_numpy())),
        solutes={str(solute): _measures(part, seed) for solute, part in by_solute},
        no_skill=solutes_without_skill(q, predicted, ceiling, rows["solute"].to_numpy()) if several_solutes else [],
        ranking=ranking(table, predicted, rows["fold"].to_numpy()) if level in ("material", "study") else None,
    )
