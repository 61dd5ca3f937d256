"""A series with its fitted equations, and a model's curve over it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.least_squares import CurveFit, Status, fit_series
from sorbkit.analysis.curves.stages import Stage, weber_morris_stages
from sorbkit.chemistry.equations import separation_factor
from sorbkit.experiments.derived import column_or_gaps, with_derived
from sorbkit.experiments.series.finding import find_series
from sorbkit.experiments.series.series import Series, fitted_points
from sorbkit.system.strict_json import as_object
from sorbkit.uncertainty.predictor import Predictor

# A model's curve has points at even ratios, for the steep start, and at even steps, for the plateau.
_LOG_POINTS, _LINEAR_POINTS = 40, 25
# The examples of a report are few enough to take in at a glance. One place is left for kinetics, if there are any.
_EXAMPLES, _ISOTHERMS_FIRST = 3, 2
# This many distinct points show a curve's shape, so more make a series no better an example.
_LONG_ENOUGH = 10
# An equation whose AICc is this much above another's has next to no support; Burnham and Anderson (2002). One whose
# parameters cannot be reported must win by as much.
_DECISIVE = 10
# A q that goes down twice in a row, and by more than this share in all, is not scattering about a plateau.
_LEAST_FALL = 0.1
# A q that lies below zero by more than this share of the highest is not scattering about zero.
_LEAST_RELEASE = 0.1


@dataclass(frozen=True)
class SeparationFactors:
    """R_L = 1 / (1 + KL·C0), without unit, at the series' highest and lowest C0; Hall et al. (1966)."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class FittedSeries(Series):
    """`fits` is by equation. `predicted` is a model's curve: x, q and its interval, perhaps only `as_points`."""

    fits: dict[str, CurveFit] = field(repr=False)
    predicted: pd.DataFrame | None = field(default=None, repr=False)
    as_points: bool = field(default=False, repr=False)

    @cached_property
    def best(self) -> str:
        return ranking([self])[0]

    @cached_property
    def stages(self) -> list[Stage]:
        """Those of its Weber–Morris plot. An isotherm has none."""
        return weber_morris_stages(self) if self.kind == "kinetics" else []

    @property
    def is_flat(self) -> bool:
        """Whether no equation is clearly better than a constant q."""
        return all(fit.is_flat for fit in self.fits.values())

    @property
    def releases(self) -> bool:
        """Whether q is below zero at some setting, by more than the scatter about zero."""
        q = fitted_points(self)[1]
        return bool(q.min() < -_LEAST_RELEASE * q.max())

    @property
    def fall(self) -> float | None:
        """How far (%) the last q lies under the highest, if that is well beyond the scatter. No equation can fall."""
        x, q = fitted_points(self)
        q = q[np.argsort(x)]
        after_the_peak = q[q.argmax() :]
        share = 1 - q[-1] / q.max()
        is_steady = len(after_the_peak) > 2 and (np.diff(after_the_peak) < 0).all()
        return 100 * float(share) if is_steady and share > _LEAST_FALL else None

    @property
    def separation_factors(self) -> SeparationFactors | None:
        c0 = pd.Series(self.means_of(column_or_gaps(self.rows, "c0")).mean)[lambda c0: c0 > 0]
        if "langmuir" not in self.fits or c0.empty or not self.fits["langmuir"].parameters["kl"].determined:
            return None
        kl = self.fits["langmuir"].parameters["kl"].value
        return SeparationFactors(*separation_factor(kl, np.array([c0.max(), c0.min()])))


def _loss(fit: CurveFit, *, by_aicc: bool) -> float:
    is_sound = fit.status is not Status.NOT_IDENTIFIED and not fit.is_at_a_limit
    aicc = np.inf if fit.aicc is None else fit.aicc
    return (aicc if by_aicc else fit.misfit) + (0 if is_sound else _DECISIVE)


def ranking(series: Sequence[FittedSeries]) -> list[str]:
    """The equations that all these series have, the best first: by their AICc, or their error where none has one."""
    # A series that no equation describes has no say in the choice for the others.
    described = [one for one in series if not (one.is_flat or one.releases)] or series
    losses = pd.DataFrame(
        {
            name: _loss(fit, by_aicc=any(own.aicc is not None for own in one.fits.values()))
            for name, fit in one.fits.items()
        }
        for one in described
    )
    in_order = losses.dropna(axis=1).sum().sort_values(kind="stable").index
    return [name for name in in_order if all(name in one.fits for one in series)]


def fitted(series: Series) -> FittedSeries:
    """The series with its equations."""
    means = series.means("q")
    errors = np.where(means.count > 1, means.sd / np.sqrt(means.count), np.nan)[series.levels > 0]
    fits = fit_series(series.kind, *fitted_points(series), errors if np.isfinite(errors).any() else None)
    return FittedSeries(**as_object(series), fits=fits)


def with_prediction(series: FittedSeries, predictor: Predictor) -> FittedSeries:
    """The series with the model's curve over it, if its material is one that the model knows."""
    train = predictor.train
    first = train.with_all_inputs(series.rows.iloc[:1])
    measured = column_or_gaps(series.rows, series.varied)[lambda values: values > 0]
    same_basis = column_or_gaps(series.rows, "basis").dropna().isin([train.basis]).all() or train.basis is None
    if measured.empty or not same_basis or first[train.required()].isna().any(axis=None):
        return series
    if series.varied not in train.inputs or not predictor.known.match(first).found[0]:
        return series
    low, high = measured.min(), measured.max()
    sweep = np.unique(np.concatenate([np.geomspace(low, high, _LOG_POINTS), np.linspace(low, high, _LINEAR_POINTS)]))
    # Between two flasks a regressor's Ce may run backwards, so it has no isotherm to draw.
    as_points = series.kind == "isotherm" and predictor.spec.regressor is not None
    sweep = np.unique(measured) if as_points else sweep
    rows = with_derived(first.iloc[[0] * len(sweep)].reset_index(drop=True).assign(**{series.varied: sweep}))
    curve = predictor.predict(rows).table()
    if series.kind == "isotherm" and "ce_pred" not in curve:
        return series
    x = sweep if series.kind == "kinetics" else curve["ce_pred"]
    return replace(series, predicted=curve.assign(x=x), as_points=as_points)


def example_series(predictor: Predictor) -> list[FittedSeries]:
    """Up to three series from different materials, the longest first, of both kinds where there are both."""
    found = sorted(
        find_series(predictor.train),
        key=lambda series: (series.varied == "dose", -min(len(series.levels), _LONG_ENOUGH)),
    )
    best_of = {(series.kind, series.subject.study, series.subject.material): series for series in found[::-1]}
    isotherms, kinetics = (
        [series for series in found if series.kind == kind and series in best_of.values()]
        for kind in ("isotherm", "kinetics")
    )
    in_order = isotherms[:_ISOTHERMS_FIRST] + kinetics + isotherms[_ISOTHERMS_FIRST:]
    return [with_prediction(fitted(series), predictor) for series in in_order[:_EXAMPLES]]
