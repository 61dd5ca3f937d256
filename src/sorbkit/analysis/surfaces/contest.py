"""The response surface and the isotherm model, each predicting the same runs without having seen them."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd

from sorbkit.analysis.surfaces.anova import SIGNIFICANCE
from sorbkit.analysis.surfaces.reduction import reduced
from sorbkit.analysis.surfaces.regression import Regression
from sorbkit.analysis.surfaces.responses import Response
from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.designs.variables import Variable, numeric_positions
from sorbkit.models.interface import ModelSpec
from sorbkit.system.errors import InputError
from sorbkit.tables.designed.flasks import FIRST_ROW, DesignFlasks
from sorbkit.uncertainty.fitting import FEWEST_ROWS, check_fit, refitted_uptake

# Fewer left-out settings cannot tell two models apart, and more take too long.
_FEWEST_SETTINGS, _MOST_SETTINGS = 5, 40
# One model is to be believed if its RMSE is below this share of the other's, and a one-sided signed-rank test of the
# settings' errors is significant.
_CLEARLY_LESS = 0.8


class Winner(Enum):
    SURFACE = "surface"
    ISOTHERM = "isotherm"
    NEITHER = "neither"


@dataclass(frozen=True, eq=False)
class Contest:
    """The left-out `runs`, by position in the fit, with what was `measured` and what each model gave for them.

    Replicates share their number in `settings`. `at_optimum` is the isotherm model's prediction there.
    """

    runs: np.ndarray
    settings: np.ndarray
    measured: np.ndarray
    by_surface: np.ndarray
    by_isotherm: np.ndarray
    at_optimum: float

    def rmse(self, predicted: np.ndarray) -> float:
        return float(np.sqrt(np.mean((predicted - self.measured) ** 2)))

    @property
    def winner(self) -> Winner:
        from scipy.stats import wilcoxon

        errors = pd.DataFrame({"surface": self.by_surface, "isotherm": self.by_isotherm}).sub(self.measured, axis=0)
        by_setting = errors.abs().groupby(self.settings).mean()
        surface, isotherm = self.rmse(self.by_surface), self.rmse(self.by_isotherm)
        if min(surface, isotherm) >= _CLEARLY_LESS * max(surface, isotherm):
            return Winner.NEITHER
        side = "less" if surface < isotherm else "greater"
        if wilcoxon(by_setting["surface"], by_setting["isotherm"], alternative=side).pvalue >= SIGNIFICANCE:
            return Winner.NEITHER
        return Winner.SURFACE if surface < isotherm else Winner.ISOTHERM


def to_believe(response: Response, contest: Contest) -> Winner:
    """A doubtful surface cannot win: the centre is never left out, so the contest does not see a slip there."""
    return Winner.NEITHER if response.is_doubtful and contest.winner is Winner.SURFACE else contest.winner


def _as_response(q: np.ndarray, rows: pd.DataFrame, response: Variable, per_q: float) -> np.ndarray:
    return per_q * (q if response.quantity == "q" else 100 * q / ceilings(rows))


def _settings_to_leave_out(fit: Regression, is_flask: np.ndarray) -> np.ndarray:
    """The centre stays in: without it, the squares of most designs cannot be estimated."""
    layout, settings = fit.layout, fit.layout.settings
    numeric = layout.coded[:, numeric_positions(layout.factors)]
    is_centre = (numeric == np.median(numeric, axis=0)).all(axis=1) & bool(numeric.size)
    offered = np.random.default_rng(0).permutation(np.unique(settings[is_flask & ~is_centre]))[:_MOST_SETTINGS]
    terms = list(fit.polynomial.terms)
    return np.array([own for own in offered if layout.take(settings != own).can_estimate(terms)], int)


def contest_of(
    response: Variable, full: Regression, flasks: DesignFlasks, optimum: pd.DataFrame | None, *, reducing: bool
) -> Contest:
    """Each setting is left out in turn with its replicates, and both models are fitted afresh, reduction included.

    The `response` is q or the removal. Raises an InputError that says why, if the isotherm model cannot take part.
    """
    table, settings = flasks.table, full.layout.settings
    check_fit(table)
    run_of_flask = table.frame.index.to_numpy() - FIRST_ROW
    left_out = _settings_to_leave_out(full, np.isin(np.arange(len(settings)), run_of_flask))
    if len(left_out) < _FEWEST_SETTINGS or table.count("row") <= FEWEST_ROWS:
        raise InputError("too_few_runs", "the design has too few runs that can be left out.")
    # The user's unit, as a multiple of the glossary's: it is the same in every run, and tells nothing of any.
    in_glossary = _as_response(table.q, table.frame, response, 1.0)
    per_q = float(np.median(full.measured[run_of_flask][in_glossary > 0] / in_glossary[in_glossary > 0]))
    by_surface, by_isotherm = np.full((2, len(settings)), np.nan)
    for setting in left_out:
        is_out = settings[run_of_flask] == setting
        runs, rows = run_of_flask[is_out], table.frame[is_out].drop(columns=["q", "ce", "removal"], errors="ignore")
        fit = full.refitted(runs=settings != setting)
        fit = reduced(fit) if reducing else fit
        by_surface[runs] = fit.rows(full.layout.coded[runs]) @ fit.coefficients
        by_isotherm[runs] = _as_response(refitted_uptake(table.take(~is_out), ModelSpec(), rows), rows, response, per_q)
    at_optimum = np.nan
    if optimum is not None:
        rows = table.with_all_inputs(optimum)
        at_optimum = _as_response(refitted_uptake(table, ModelSpec(), rows), rows, response, per_q)[0]
    runs = np.flatnonzero(np.isfinite(by_isotherm))
    return Contest(runs, settings[runs], full.measured[runs], by_surface[runs], by_isotherm[runs], float(at_optimum))
