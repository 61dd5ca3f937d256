"""How good the model is on rows, materials, studies and ions that it has not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.analysis.nested import CONFIDENCE, nested_predictions
from sorbkit.analysis.verdict import verdict
from sorbkit.learning.fitting import check_fit
from sorbkit.learning.intervals import groups_needed
from sorbkit.learning.metrics import accuracy, group_mean, log_errors
from sorbkit.learning.out_of_fold import OutOfFold
from sorbkit.learning.parallel import Runner
from sorbkit.learning.predictor import GROUP_WORDS
from sorbkit.learning.settings import LEVELS, Settings
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import codes

# Fewer groups leave too little both to calibrate on and to hold out.
_FEWEST = {"row": 15, "material": 3, "study": 3, "ion": 3}
_RESAMPLES = 200
_MEASURES = ("r2", "rmse", "mae", "typical_error", "coverage")


@dataclass(frozen=True, eq=False)
class Scorecard:
    """By level: `scores` holds the measures, `skipped` why there are none, and `predictions` the held-out rows."""

    scores: dict[str, dict[str, Any]]
    skipped: dict[str, str]
    verdict: list[str]
    predictions: dict[str, pd.DataFrame]

    def table(self) -> pd.DataFrame:
        """The main measures, a row per level."""
        return pd.DataFrame(
            {level: {name: scores[name] for name in _MEASURES} for level, scores in self.scores.items()}
        ).T

    def to_dict(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "scores": self.scores, "skipped": self.skipped, "confidence": CONFIDENCE}

    def __repr__(self) -> str:
        return "\n".join([*self.verdict, self.table().round(3).to_string()] if self.scores else self.verdict)


def _measures(rows: dict[str, np.ndarray]) -> dict[str, float]:
    return accuracy(rows["q"], rows["q_pred"]) | {"coverage": group_mean(rows["inside"], rows["group"])}


def _with_uncertainty(rows: pd.DataFrame, seed: int) -> dict[str, Any]:
    """The measures, and the 5th and 95th percentile of each when whole groups are resampled."""
    arrays = {name: rows[name].to_numpy() for name in ("q", "q_pred", "inside", "group")}
    members, rng = list(rows.groupby("group").indices.values()), np.random.default_rng(seed)
    sizes, order = np.array([len(m) for m in members]), np.concatenate(members)
    starts, draws = np.cumsum(sizes) - sizes, []
    for _ in range(_RESAMPLES if len(members) > 2 else 0):
        picked = rng.integers(len(members), size=len(members))
        copy = np.repeat(np.arange(len(picked)), sizes[picked])
        # The picked groups' rows, without a loop: at the row level there are about as many groups as rows.
        within = np.arange(len(copy)) - (np.cumsum(sizes[picked]) - sizes[picked])[copy]
        at = order[starts[picked][copy] + within]
        draws.append(_measures({name: values[at] for name, values in arrays.items()} | {"group": copy}))
    spread = pd.DataFrame(draws, columns=list(_MEASURES), dtype=float).quantile([0.05, 0.95], interpolation="nearest")
    return _measures(arrays) | {"uncertainty": spread.to_dict("list"), "rows": len(rows), "groups": len(members)}


def ranking(table: Experiments, predicted: np.ndarray, fold: np.ndarray) -> dict[str, Any]:
    """How often two materials of a study, under the same conditions and over 10% apart, are put in the right order.

    Both must be in one fold: otherwise each was predicted by a model that knew the other, which reverses them.
    """
    rows = pd.DataFrame(
        {
            "study": table.groups["study"],
            "flask": codes(table.frame, table.named("condition", "solute")) * (fold.max() + 1) + fold,
            "material": table.groups["material"],
            "q": table.q,
            "predicted": predicted,
        }
    )
    means = rows.groupby(["study", "flask", "material"], as_index=False).mean().groupby(["study", "flask"]).head(40)
    pairs = means.merge(means, on=["study", "flask"]).query("q_x > 1.1 * q_y")
    right = (np.sign(pairs["predicted_x"] - pairs["predicted_y"]) + 1) / 2
    return {
        "pairs": len(pairs),
        "correct": group_mean(right.to_numpy(), pairs["study"].to_numpy()) if len(pairs) else None,
    }


def _level_scores(table: Experiments, rows: pd.DataFrame, level: str, seed: int) -> dict[str, Any]:
    q, predicted, study = table.q, rows["q_pred"].to_numpy(), table.groups["study"]
    errors = pd.Series(log_errors(q, predicted)).groupby(study).median().dropna()
    return _with_uncertainty(rows, seed) | {
        "guaranteed": table.count(level) * 0.8 >= groups_needed(CONFIDENCE),
        "width": float((rows["q_high"] - rows["q_low"]).median()),
        "width_factor": float(np.sqrt((rows["q_high"] / rows["q_low"]).median())),
        "per_study": {"mae": group_mean(np.abs(predicted - q), study), "typical_error": float(np.exp(errors.mean()))},
        "baselines": {name: accuracy(q, rows[name].to_numpy()) for name in ("mean", "conditions_only")},
        "solutes": {str(name): _with_uncertainty(part, seed) for name, part in rows.groupby("solute")}
        if 1 < table.count("ion") <= 30
        else {},
        "ranking": ranking(table, predicted, rows["fold"].to_numpy()) if level in ("material", "study") else None,
    }


def evaluate(folds: OutOfFold, settings: Settings, runner: Runner) -> Scorecard:
    """Nested cross-validation at each level that the table supports."""
    table = folds.table
    check_fit(table)
    skipped = {
        level: f"The table has {table.count(level)} of the {fewest} {GROUP_WORDS[level]} that this needs."
        for level, fewest in _FEWEST.items()
        if table.count(level) < fewest
    }
    if "study" not in table.frame:
        skipped["study"] = "The table has no study column."
    predictions = nested_predictions(folds, [level for level in LEVELS if level not in skipped], settings, runner)
    scores = {level: _level_scores(table, rows, level, settings.seed) for level, rows in predictions.items()}
    return Scorecard(scores, skipped, verdict(scores, table.source.simulated), predictions)
