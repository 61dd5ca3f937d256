"""The fitted curves' constants, under the names and in the units that papers give."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sorbkit.analysis.columns.fits import CURVES, FittedCurve
from sorbkit.analysis.curves.least_squares import Parameter, Status
from sorbkit.analysis.curves.lines import student_t
from sorbkit.chemistry import references
from sorbkit.chemistry.column_equations import clark_ln_a
from sorbkit.chemistry.process.bed import ML_PER_L
from sorbkit.chemistry.references import Reference
from sorbkit.experiments.column_runs import Axis, ColumnRun

# e to a higher power is no float.
_LARGEST_LN = 700
# An interval that reaches further than a factor of ten leaves a constant's size unknown.
_WIDEST = math.log(10)


@dataclass(frozen=True)
class Named:
    """An equation as papers know it: which of `fits.CURVES` it is, and the symbol of each constant."""

    label: str
    curve: str
    notation: str
    symbols: dict[str, str]
    reference: Reference


NAMED = {
    "thomas": Named(
        "Thomas",
        "logistic",
        "C/C_{0} = 1 / (1 + exp(k_{Th}q_{0}m/Q − k_{Th}C_{0}t))",
        {"k": "k_{Th}", "q0": "q_{0}"},
        references.THOMAS,
    ),
    "yoon_nelson": Named(
        "Yoon–Nelson",
        "logistic",
        "C/C_{0} = 1 / (1 + exp(k_{YN}(τ − t)))",
        {"k": "k_{YN}", "tau": "τ"},
        references.YOON_NELSON,
    ),
    "bohart_adams": Named(
        "Bohart–Adams",
        "logistic",
        "C/C_{0} = 1 / (1 + exp(k_{BA}N_{0}H/u − k_{BA}C_{0}t))",
        {"k": "k_{BA}", "n0": "N_{0}"},
        references.BOHART_ADAMS,
    ),
    "yan": Named("Yan", "yan", CURVES["yan"].notation, {"a": "a", "tau": "τ", "q0": "q_{0}"}, references.YAN),
    "clark": Named("Clark", "clark", CURVES["clark"].notation, {"a": "A", "r": "r", "n": "n"}, references.CLARK),
}


@dataclass(frozen=True, eq=False)
class ColumnFit:
    """One of `NAMED`, with those `parameters` that the run's dimensions allow.

    It `is_extrapolated` if its half time lies beyond the run.
    """

    curve: FittedCurve
    parameters: dict[str, Parameter]
    is_extrapolated: bool

    @property
    def status(self) -> Status:
        if not all(parameter.determined for parameter in self.parameters.values()):
            return Status.NOT_IDENTIFIED
        return Status.EXTRAPOLATED if self.is_extrapolated else Status.OK


def from_logarithm(ln_value: float, ln_error: float, freedom: float, unit: str = "") -> Parameter:
    """A positive constant with the 95% interval of its logarithm. It is determined if that is within tenfold."""
    reach = student_t(freedom) * ln_error
    value, low, high = (
        math.exp(own) if own < _LARGEST_LN else math.inf for own in (ln_value, ln_value - reach, ln_value + reach)
    )
    return Parameter(value, value * ln_error, low, high if high < math.inf else None, unit, reach < _WIDEST)


def _scaled(curve: FittedCurve, at: int, factor: float | None, unit: str) -> Parameter | None:
    """A fitted value times a factor; None if the factor is not known."""
    if not factor:
        return None
    return from_logarithm(
        math.log(curve.fit.values[at] * factor), math.sqrt(abs(curve.covariance[at, at])), curve.freedom, unit
    )


def _ratio(above: list[float | None], below: list[float | None]) -> float | None:
    known = [own for own in above if own], [own for own in below if own]
    return math.prod(known[0]) / math.prod(known[1]) if all(above) and all(below) else None


def _clark_a(curve: FittedCurve, excess: float, *, is_determined: bool) -> Parameter:
    """A is e to a large power, so its interval may span powers of ten although the curve is well known."""
    r, tau = curve.fit.values[:2]
    slopes = np.array([r * tau, r * tau, excess * math.log(2) / (1 - 2**-excess)])[: len(curve.fit.values)]
    a = from_logarithm(clark_ln_a(r, tau, excess), math.sqrt(abs(slopes @ curve.covariance @ slopes)), curve.freedom)
    return replace(a, determined=is_determined and a.high is not None)


def _clark(curve: FittedCurve, r: Parameter | None, given_n: float | None) -> dict[str, Parameter | None]:
    if given_n:
        n = Parameter(given_n, 0.0, given_n, given_n, "", True)
    else:
        excess = _scaled(curve, 2, 1.0, "")
        assert excess
        high, is_determined = excess.high and 1 + excess.high, excess.determined and not curve.fit.is_at_a_limit
        n = Parameter(1 + excess.value, excess.stderr, 1 + excess.low, high, "", is_determined)
    a = _clark_a(curve, n.value - 1, is_determined=n.determined and bool(r and r.determined))
    return {"a": a, "r": r, "n": n}


def named_fits(run: ColumnRun, curves: dict[str, FittedCurve], given_n: float | None = None) -> dict[str, ColumnFit]:
    """Each equation of which a constant can be given. Where the times are not known, k and τ are in L or in BV."""
    setup, minutes, litres = run.setup, run.per_x(Axis.TIME), run.per_x(Axis.VOLUME)
    along, unit = (minutes, "min") if minutes else (1.0, run.axis.value)
    mg_per_g = _ratio([setup.c0, litres], [setup.mass])
    mg_per_litre = _ratio([setup.c0, run.per_x(Axis.BED_VOLUMES)], [])
    fits = {}
    for name, named in NAMED.items():
        if not (curve := curves.get(named.curve)):
            continue
        rate, tau = _scaled(curve, 0, 1 / along, f"1/{unit}"), _scaled(curve, 1, along, unit)
        q0 = _scaled(curve, 1, mg_per_g, "mg/g")
        match name:
            case "thomas":
                own = {"k": _scaled(curve, 0, _ratio([ML_PER_L], [minutes, setup.c0]), "mL/(mg·min)"), "q0": q0}
            case "yoon_nelson":
                own = {"k": rate, "tau": tau}
            case "bohart_adams":
                k = _scaled(curve, 0, _ratio([], [minutes, setup.c0]), "L/(mg·min)")
                own = {"k": k, "n0": _scaled(curve, 1, mg_per_litre, "mg/L")}
            case "yan":
                own = {"a": _scaled(curve, 0, 1.0, ""), "tau": tau, "q0": q0}
            case _:
                own = _clark(curve, rate, given_n)
        if known := {key: parameter for key, parameter in own.items() if parameter}:
            fits[name] = ColumnFit(curve, known, bool(curve.fit.values[1] > run.x[-1]))
    return fits
