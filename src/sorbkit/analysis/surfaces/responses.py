"""All that is worked out for one response."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from sorbkit.analysis.surfaces.aliasing import Aliasing, Layout, aliasing_of, polynomial_for
from sorbkit.analysis.surfaces.anova import SIGNIFICANCE, Anova, Quality, anova_of, quality_of, share_explained
from sorbkit.analysis.surfaces.equations import ActualEquation, actual_equations
from sorbkit.analysis.surfaces.reduction import press_of_reducing, reduced
from sorbkit.analysis.surfaces.regression import Regression
from sorbkit.analysis.surfaces.terms import Polynomial
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import Variable
from sorbkit.system.errors import at_place

_LIKE_A_SHARE = re.compile(r"removal|efficiency|adsorption$|yield|recovery|percent|率")


@dataclass(frozen=True, eq=False)
class Fitted:
    """A polynomial that was fitted to a response, with its analysis. `full` is the one that it was reduced from."""

    fit: Regression
    full: Regression | None = None

    @property
    def coefficients(self) -> dict[str, float]:
        """In coded units, by term."""
        return dict(zip(self.fit.polynomial.column_names, self.fit.coefficients.tolist(), strict=True))

    @cached_property
    def equations(self) -> list[ActualEquation]:
        return actual_equations(self.fit)

    @cached_property
    def anova(self) -> Anova:
        return anova_of(self.fit)

    @cached_property
    def as_usual(self) -> Quality:
        """As if the terms had been chosen before the runs were made, which is what other programs report."""
        return quality_of(self.fit)

    @cached_property
    def quality(self) -> Quality:
        """A reduced model's predicted R² repeats the reduction without each run."""
        if self.full is None:
            return self.as_usual
        press = press_of_reducing(self.full)
        return replace(self.as_usual, press=press, predicted_r2=share_explained(self.fit, press))

    @property
    def outlier_limit(self) -> float:
        """By Bonferroni's rule, a sound design has a studentised residual beyond this once in twenty."""
        fit = self.fit
        return float(stdtrit(fit.freedom - 1, 1 - SIGNIFICANCE / 2 / len(fit.measured))) if fit.freedom > 1 else np.nan

    @property
    def outliers(self) -> np.ndarray:
        """Their positions."""
        return np.flatnonzero(np.abs(self.fit.studentised) > self.outlier_limit)


@dataclass(frozen=True, eq=False)
class Response:
    """The `variable` in the `runs` that have it, by position. Of its `full` and `reduced` models, one is `chosen`."""

    variable: Variable
    runs: np.ndarray
    full: Fitted
    reduced: Fitted
    is_reduced: bool

    @property
    def chosen(self) -> Fitted:
        return self.reduced if self.is_reduced else self.full

    @property
    def fit(self) -> Regression:
        return self.chosen.fit

    @property
    def is_reducible(self) -> bool:
        """Whether reduction drops a term."""
        return self.reduced.fit.polynomial != self.full.fit.polynomial

    @property
    def is_insignificant(self) -> bool:
        """Whether the chosen model has no term left, or fails its F test. One that cannot be tested does not."""
        model = self.chosen.anova.model
        return not model.df or bool(np.isfinite(model.p) and not model.is_significant)

    @property
    def outlying_runs(self) -> np.ndarray:
        """Their positions among all runs."""
        return self.runs[self.chosen.outliers]

    @property
    def is_doubtful(self) -> bool:
        """Whether the model must not be recommended, however well it predicts the runs that can be left out."""
        return self.is_insignificant or bool(len(self.outlying_runs))

    @cached_property
    def aliasing(self) -> Aliasing:
        return aliasing_of(self.full.fit.layout, self.full.fit.polynomial)

    @property
    def is_share(self) -> bool:
        """Whether it cannot pass 100: it is in %, or it has no unit, was never above 100, and is called like one."""
        variable = self.variable
        if variable.unit:
            return variable.unit.strip("wt. ") == "%"
        return bool(_LIKE_A_SHARE.search(variable.name.casefold())) and 1 < self.fit.measured.max() <= 100


def _measured(runs: DesignedRuns, variable: Variable) -> tuple[np.ndarray, Layout]:
    """The positions of the runs that have this response, and their layout."""
    own = np.flatnonzero(np.isfinite(runs.measured(variable)))
    return own, Layout(runs.factors, runs.coded, runs.blocks).take(own)


def response_with(
    runs: DesignedRuns, variable: Variable, terms: Polynomial, kept: Polynomial | None, *, reducing: bool
) -> Response:
    """With these `terms`, of which those that reduction has `kept` may be known already."""
    own, layout = _measured(runs, variable)
    full = Regression(terms, layout, runs.measured(variable)[own])
    return Response(variable, own, Fitted(full), Fitted(full.refitted(kept) if kept else reduced(full), full), reducing)


def response_of(runs: DesignedRuns, variable: Variable, model: str, *, reducing: bool) -> Response:
    with at_place(f"{runs.name}: '{variable.header}'"):
        terms = polynomial_for(_measured(runs, variable)[1], model)
    return response_with(runs, variable, terms, None, reducing=reducing)
