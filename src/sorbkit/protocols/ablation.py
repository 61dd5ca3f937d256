"""Does pooling ions help, and can descriptors predict an ion that was left out?"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import stdtr

from sorbkit.chemistry.glossary import DESCRIPTORS
from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import ModelSpec
from sorbkit.protocols.intervals import Widths, as_published, width_summary, with_half_widths
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.fitting import refitted_uptake
from sorbkit.uncertainty.metrics import Accuracy, accuracy
from sorbkit.uncertainty.splits import Fold, level_folds, random_split

VARIANTS = {"single": "One model per ion", "label": "Pooled, ion as a label", "descriptors": "Pooled, ion descriptors"}
# Random splits. One cannot tell a difference from luck; many cost time and gain little, since they share their rows.
REPEATS = 8
# The 70/30 split of doi:10.3390/w18121416.
TEST_SHARE = 0.3
# The distinct rows that an ion needs for a model of its own. This leaves about ten to learn from, two for each fold.
_FEWEST_ROWS = 15
# These studies take about a hundred fits, so a larger table is sampled.
MOST_ROWS = 2000


@dataclass(frozen=True)
class VariantScores:
    """One variant on one ion: its mean `accuracy` over the splits, and its intervals on the first.

    `p` compares its RMSE with that of the pooled model with descriptors.
    """

    accuracy: Accuracy
    rmse_sd: float
    p: float | None
    widths: Widths


@dataclass(frozen=True)
class UnseenScores:
    accuracy: Accuracy
    rows: int


@dataclass(frozen=True, eq=False)
class IonStudies:
    """`ablation` and `unseen` are by ion, then by variant. `example` holds the first split's test rows."""

    regressor: str | None
    ablation: dict[str, dict[str, VariantScores]]
    unseen: dict[str, dict[str, UnseenScores]]
    example: pd.DataFrame


def _as_seen_by(variant: str, table: Experiments) -> Experiments:
    """For the variant `label`, the solutes get names that no ion has: that hides descriptors and masses."""
    if variant != "label":
        return table
    inputs = {name: role for name, role in table.inputs.items() if name not in DESCRIPTORS}
    return replace(table, frame=table.frame.assign(solute="solute " + table.frame["solute"]), inputs=inputs)


def corrected_p(differences: np.ndarray) -> float:
    """Two-sided p of the corrected resampled t-test, which allows for the splits sharing most of their rows.

    `differences` holds one model's score less another's on each of J random splits, in any one unit. With s² their
    sample variance, and J − 1 degrees of freedom,

        t = mean / √((1/J + test rows / training rows)·s²)

    Nadeau and Bengio (2003), Machine Learning 52, 239–281, doi:10.1023/A:1024068626366.
    """
    splits, test_per_training_row = len(differences), TEST_SHARE / (1 - TEST_SHARE)
    standard_error = np.sqrt((1 / splits + test_per_training_row) * differences.var(ddof=1))
    return float(2 * stdtr(splits - 1, -abs(differences.mean()) / standard_error)) if standard_error else 1.0


def _test_rows(table: Experiments, ions: list[str], seed: int) -> np.ndarray:
    """30% of each ion's distinct rows, replicates together. A mixture goes with the first ion that it holds."""
    mixture, (is_test, is_placed) = table.groups["mixture"], np.zeros((2, len(table)), bool)
    for ion in ions:
        sets = np.unique(mixture[(table.frame["solute"] == ion).to_numpy() & ~is_placed])
        is_test |= np.isin(mixture, sets[random_split(len(sets), TEST_SHARE, seed)[1]])
        is_placed |= np.isin(mixture, sets)
    return is_test


def _one_split(table: Experiments, spec: ModelSpec, ions: list[str], repeat: int, variant: str) -> pd.DataFrame:
    is_test, seen = _test_rows(table, ions, spec.seed + repeat), _as_seen_by(variant, table)
    if variant == "single":
        rows_of_models = [(table.frame["solute"] == ion).to_numpy() for ion in ions]
    else:
        rows_of_models = [np.ones(len(table), bool)]
    parts = []
    for own in rows_of_models:
        train, test = seen.take(own & ~is_test), seen.frame[own & is_test]
        # Intervals take five more fits, so only the first split has them.
        predicted, half = (as_published(train, spec, test), np.nan) if repeat else with_half_widths(train, spec, test)
        measured = table.frame.loc[test.index, ["solute", "q"]]
        parts.append(measured.assign(predicted=predicted, half=half, repeat=repeat, variant=variant))
    return pd.concat(parts)


def _ablation(rows: pd.DataFrame) -> dict[str, VariantScores]:
    """One ion's scores by variant."""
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
        result[str(variant)] = VariantScores(Accuracy(**splits.mean()), splits["rmse"].std(), p, widths)
    return result


def _left_out(table: Experiments, spec: ModelSpec, fold: Fold, variant: str) -> pd.DataFrame:
    seen = _as_seen_by(variant, table)
    predicted = refitted_uptake(seen.take(fold[0]), spec, seen.frame.iloc[fold[1]])
    return table.frame.iloc[fold[1]][["solute", "q"]].assign(predicted=predicted, variant=variant)


def ion_studies(table: Experiments, spec: ModelSpec, runner: Runner) -> IonStudies | None:
    """The ablation of doi:10.3390/w18121416 (section 2.5), and sorbkit's own test of each ion left out.

    None for a table with fewer than two solutes. `spec` must not have been tuned on these rows.
    """
    if table.count("ion") < 2:
        return None
    table = table.take(np.sort(np.random.default_rng(spec.seed).permutation(len(table))[:MOST_ROWS]))
    distinct = pd.Series(table.groups["row"]).groupby(table.frame["solute"].to_numpy()).nunique()
    ions = distinct.index[distinct >= _FEWEST_ROWS].tolist()
    splits = [
        partial(_one_split, table, spec, ions, repeat, variant)
        for repeat in range(REPEATS)
        for variant in VARIANTS
        if ions
    ]
    folds = [
        partial(_left_out, table, spec, fold, variant)
        for fold in level_folds(table.groups, "ion", spec.seed)
        for variant in ("descriptors", "label")
    ]
    results = runner.run("Comparing ions", [*splits, *folds])
    tested = pd.concat(results[: len(splits)]) if ions else pd.DataFrame(columns=["solute", "repeat"])
    unseen: dict[str, dict[str, UnseenScores]] = {}
    for (ion, variant), rows in pd.concat(results[len(splits) :]).groupby(["solute", "variant"]):
        scores = accuracy(rows["q"].to_numpy(), rows["predicted"].to_numpy())
        unseen.setdefault(ion, {})[variant] = UnseenScores(scores, len(rows))
    return IonStudies(
        spec.regressor,
        {ion: _ablation(rows) for ion, rows in tested.groupby("solute")},
        unseen,
        tested[tested["repeat"] == 0],
    )
