"""Isotherms of mixtures: what single solutes predict, and the extended Langmuir isotherm as it is fitted."""

from dataclasses import dataclass

import numpy as np

from sorbkit.analysis.curves.least_squares import CurveFit, fit_equation, fit_from
from sorbkit.chemistry import references
from sorbkit.chemistry.catalogue import EQUATIONS, Constant, Equation
from sorbkit.chemistry.process.shared_isotherms import SharedIsotherms
from sorbkit.chemistry.process.sharing import sharing_groups

EXTENDED_LANGMUIR = "q_{i} = q_{max,i}K_{i}C_{i}/(1 + ΣK_{j}C_{j})"
# Points beyond the number of parameters, without which their errors would rest on a single residual.
_SPARE_POINTS = 2


@dataclass(frozen=True, eq=False)
class Points:
    """For each mean of replicates: every solute's `ce` (mg/L), the position of its `own`, and that one's `q`."""

    solutes: tuple[str, ...]
    ce: np.ndarray
    own: np.ndarray
    q: np.ndarray
    is_mixed: np.ndarray

    def of_own(self, values: np.ndarray) -> np.ndarray:
        return values[np.arange(len(self.q)), self.own]


def extended_langmuir(points: Points, qmax: np.ndarray, k: np.ndarray) -> np.ndarray:
    """Each point's q (mg/g), from each solute's qmax (mg/g) and K (L/mg); Butler and Ockrent (1930).

        qᵢ = qmaxᵢ·Kᵢ·Cᵢ / (1 + Σ Kⱼ·Cⱼ)

    The sum is over the solutes that share sites with i.
    """
    groups = sharing_groups(points.solutes)
    share_sites = np.array(
        [[any(a in own and b in own for own in groups) for b in points.solutes] for a in points.solutes]
    )
    strength = k * points.ce
    return points.of_own(qmax * strength / (1 + strength @ share_sites))


def _single_fits(points: Points, name: str) -> list[CurveFit]:
    """One equation for each solute on its own; none unless every solute has the points for it."""
    equation, fits = EQUATIONS["isotherm"][name], []
    for at in range(len(points.solutes)):
        own = (points.own == at) & ~points.is_mixed & (points.ce[:, at] > 0)
        if own.sum() < len(equation.constants) + _SPARE_POINTS or points.q[own].max() <= 0:
            return []
        fits.append(fit_equation(equation, points.ce[own, at], points.q[own]))
    return fits


def _as_sips(langmuir: CurveFit, sips: CurveFit | None) -> tuple[float, ...]:
    """qmax, K and n of whichever has the better AICc."""
    if sips and sips.aicc is not None and langmuir.aicc is not None and sips.aicc < langmuir.aicc:
        return tuple(sips.values)
    return (*langmuir.values, 1.0)


def from_single_solutes(points: Points, masses: np.ndarray) -> dict[str, np.ndarray]:
    """Each point's q at its measured Ce, by each theory, with nothing fitted to the mixtures.

    Empty unless every solute has an isotherm of its own. `masses` are in g/mol.
    """
    if not (langmuir := _single_fits(points, "langmuir")):
        return {}
    sips = _single_fits(points, "sips")
    constants = np.array([_as_sips(own, sips[at] if sips else None) for at, own in enumerate(langmuir)]).T
    qmax, k, n = (np.broadcast_to(own, points.ce.shape) for own in constants)
    isotherms = SharedIsotherms(qmax, k, n, points.solutes, masses)
    return {
        "alone": points.of_own(isotherms.alone(points.ce)),
        "extended_langmuir": extended_langmuir(points, *np.array([own.values for own in langmuir]).T),
        "iast": points.of_own(isotherms.uptake(points.ce)),
    }


@dataclass(frozen=True, eq=False)
class ExtendedFit:
    """The `fit` has a `qmax` and a `kl` for each solute, named as in `qmax Pb(II)`; `q` is each point's (mg/g)."""

    fit: CurveFit
    q: np.ndarray


def fit_extended_langmuir(points: Points) -> ExtendedFit | None:
    """To the mixtures and any single solutes together. Each q counts as a share of its solute's largest."""
    count = len(points.solutes)
    largest = np.array([points.q[points.own == at].max(initial=0) for at in range(count)])
    enough = np.bincount(points.own, minlength=count) > _SPARE_POINTS
    if not (enough.all() and (largest > 0).all() and (points.ce > 0).any(axis=0).all()):
        return None
    unit = largest[points.own]

    def shares(_: np.ndarray, *constants: float) -> np.ndarray:
        return extended_langmuir(points, np.array(constants[:count]), np.array(constants[count:])) / unit

    constants = {f"qmax {name}": Constant("q_{max}", "mg/g") for name in points.solutes}
    constants |= {f"kl {name}": Constant("K_{L}", "L/mg") for name in points.solutes}
    middle = np.array([np.median(own[own > 0]) for own in points.ce.T])
    start = np.concatenate([largest, 1 / middle])
    equation = Equation(
        "Extended Langmuir", shares, EXTENDED_LANGMUIR, constants, lambda *_: tuple(start), references.BUTLER_OCKRENT
    )
    fit = fit_from(start, equation, np.arange(len(unit)), points.q / unit)
    return ExtendedFit(fit, shares(unit, *fit.values) * unit)
