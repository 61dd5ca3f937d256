"""Does pooling ions help, and can descriptors predict an ion that was left out?"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from sorbkit.analysis.published_intervals import as_published, half_widths, width_summary
from sorbkit.learning.metrics import accuracy
from sorbkit.learning.parallel import Runner
from sorbkit.learning.point import held_out
from sorbkit.learning.settings import Recipe
from sorbkit.learning.splits import Fold, level_folds, random_split
from sorbkit.tables.experiments import Experiments

VARIANTS = {"single": "One model per ion", "label": "Pooled, ion as a label", "descriptors": "Pooled, ion descriptors"}
REPEATS, TEST_SHARE = 8, 0.3
_FEWEST_ROWS = 15
# These studies take about a hundred fits, so a larger table is sampled.
MOST_ROWS = 2000


@dataclass(frozen=True, eq=False)
class IonStudies:
    """`ablation[ion][variant]` and `unseen[ion][variant]` hold measures; `example` the first split's test rows."""

    regressor: str | None
    ablation: dict[str, dict[str, Any]]
    unseen: dict[str, dict[str, Any]]
    example: pd.DataFrame

    def to_dict(self) -> dict[str, Any]:
        return {
            "regressor": self.regressor or "auto",
            "repeats": REPEATS,
            "ablation": self.ablation,
            "unseen": self.unseen,
        }


def corrected_p(differences: np.ndarray) -> float:
    """Two-sided p of Nadeau and Bengio's t-test, which allows for the splits sharing most of their rows."""
    error = np.sqrt((1 / len(differences) + TEST_SHARE / (1 - TEST_SHARE)) * differences.var(ddof=1))
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error)) if error else 1.0


def _test_rows(table: Experiments, ions: list[str], seed: int) -> np.ndarray:
    """30% of each ion's distinct rows, replicates together."""
    is_test = np.zeros(len(table), bool)
    for ion in ions:
        sets = np.unique(table.groups["row"][table.frame["solute"] == ion])
        is_test |= np.isin(table.groups["row"], sets[random_split(len(sets), TEST_SHARE, seed)[1]])
    return is_test


def _one_split(table: Experiments, recipe: Recipe, ions: list[str], repeat: int, variant: str) -> pd.DataFrame:
    is_test, recipe = _test_rows(table, ions, recipe.seed + repeat), replace(recipe, ion_label=variant == "label")
    parts = []
    for own in (
        [(table.frame["solute"] == ion).to_numpy() for ion in ions]
        if variant == "single"
        else [np.ones(len(table), bool)]
    ):
        train, test = table.take(own & ~is_test), table.frame[own & is_test]
        predicted = as_published(train, recipe, test)
        half = half_widths(train, recipe, test, predicted) if repeat == 0 else np.nan  # five more fits, so only once
        parts.append(test[["solute", "q"]].assign(predicted=predicted, half=half, repeat=repeat, variant=variant))
    return pd.concat(parts)


def _ablation(rows: pd.DataFrame) -> dict[str, Any]:
    """One ion's measures by variant; `p` compares a variant's RMSE with that of the pooled model with descriptors."""
    scores = {
        variant: pd.DataFrame(
            accuracy(split["q"].to_numpy(), split["predicted"].to_numpy()) for _, split in part.groupby("repeat")
        )
        for variant, part in rows.groupby("variant", sort=False)
    }
    result = {}
    for variant, splits in scores.items():
        first = rows[(rows["variant"] == variant) & (rows["repeat"] == 0)]
        p = (
            None
            if variant == "descriptors"
            else corrected_p((splits["rmse"] - scores["descriptors"]["rmse"]).to_numpy())
        )
        widths = width_summary(*(first[name].to_numpy() for name in ("q", "predicted", "half")))
        result[str(variant)] = splits.mean().to_dict() | {"rmse_sd": splits["rmse"].std(), "p": p} | widths
    return result


def _left_out(table: Experiments, recipe: Recipe, fold: Fold, variant: str) -> pd.DataFrame:
    predicted = held_out(table, replace(recipe, ion_label=variant == "label"), fold)[0]
    return table.frame.iloc[fold[1]][["solute", "q"]].assign(predicted=predicted, variant=variant)


def ion_studies(table: Experiments, recipe: Recipe, runner: Runner) -> IonStudies | None:
    """None for a table with fewer than two solutes. `recipe` must not have been tuned on these rows."""
    if table.count("ion") < 2:
        return None
    table = table.take(np.sort(np.random.default_rng(recipe.seed).permutation(len(table))[:MOST_ROWS]))
    distinct = pd.Series(table.groups["row"]).groupby(table.frame["solute"].to_numpy()).nunique()
    ions = distinct.index[distinct >= _FEWEST_ROWS].tolist()
    splits = [
        partial(_one_split, table, recipe, ions, repeat, variant)
        for repeat in range(REPEATS)
        for variant in VARIANTS
        if ions
    ]
    folds = [
        partial(_left_out, table, recipe, fold, v)
        for fold in level_folds(table.groups, "ion", recipe.seed)
        for v in ("descriptors", "label")
    ]
    results = runner.run("Comparing ions", [*splits, *folds])
    tested = pd.concat(results[: len(splits)]) if ions else pd.DataFrame(columns=["solute", "repeat"])
    unseen: dict[str, dict[str, Any]] = {}
    for (ion, variant), rows in pd.concat(results[len(splits) :]).groupby(["solute", "variant"]):
        unseen.setdefault(ion, {})[variant] = accuracy(rows["q"].to_numpy(), rows["predicted"].to_numpy()) | {
            "rows": len(rows)
        }
    return IonStudies(
        recipe.regressor,
        {ion: _ablation(rows) for ion, rows in tested.groupby("solute")},
        unseen,
        tested[tested["repeat"] == 0],
    )
