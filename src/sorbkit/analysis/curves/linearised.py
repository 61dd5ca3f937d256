"""An equation fitted as a straight line, to set beside its nonlinear fit."""

from dataclasses import dataclass

import numpy as np

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.lines import Line, fit_line
from sorbkit.experiments.series.series import fitted_points

_FEWEST_POINTS = 3


@dataclass(frozen=True, eq=False)
class LinearFit:
    """`parameters` follow from the `line`, and `differences` are theirs from the nonlinear fit's, in % of those.

    `rmse` (mg/g) is that of q itself under these parameters. It is NaN if one is negative, as no real one can be.
    """

    line: Line
    parameters: dict[str, float]
    differences: dict[str, float]
    rmse: float


def linearised(series: FittedSeries) -> dict[str, LinearFit]:
    """By equation, for those that have a linear form. A point that the form cannot take, such as ln 0, is left out."""
    x, q = fitted_points(series)
    found = {}
    for name, fit in series.fits.items():
        if not (form := fit.equation.linear):
            continue
        with np.errstate(all="ignore"):
            across, up = form.points(x, q)
            is_finite = np.isfinite(across) & np.isfinite(up)
            if len(set(across[is_finite])) < _FEWEST_POINTS:
                continue
            line = fit_line(across[is_finite], up[is_finite])
            values = np.array(form.parameters(np.float64(line.slope.value), np.float64(line.intercept.value)))
            errors = fit.equation.function(x, *values) - q if (values > 0).all() else np.nan
            differences = 100 * (values / fit.values - 1)
            found[name] = LinearFit(
                line,
                parameters=dict(zip(fit.parameters, values.tolist(), strict=True)),
                differences=dict(zip(fit.parameters, differences.tolist(), strict=True)),
                rmse=float(np.sqrt(np.mean(np.square(errors)))),
            )
    return found
