"""What leaves a packed bed, against time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from sorbkit.chemistry.process.bed import Bed
from sorbkit.chemistry.process.checks import amounts, number
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.solver.allowance import Allowance, OutOfWork
from sorbkit.chemistry.process.solver.cells import grids
from sorbkit.chemistry.process.solver.problem import Problem, problems
from sorbkit.chemistry.process.solver.stepping import Stepper
from sorbkit.system.errors import InputError

FINEST_TOLERANCE, COARSEST_TOLERANCE = 1e-5, 0.1
FEWEST_CELLS, MOST_CELLS = 8, 4000
# Two grids can agree at a few times by luck, so between those they must agree within this many tolerances.
_BETWEEN_TIMES = 10
# The mass balance must close to this share of the tolerance: by default, to 0.05%.
_OF_BALANCE = 0.1


def breakthrough(
    isotherms: Mapping[str, Isotherm],
    feed: Mapping[str, float],
    bed: Bed,
    rate: float | Mapping[str, float],
    times: ArrayLike,
    *,
    tolerance: float = 0.005,
    cells: int | None = None,
) -> pd.DataFrame:
    """The breakthrough curves of a clean bed under a steady feed.

    The water flows and disperses along the bed, and the grains approach equilibrium by a linear driving force:

        ∂C/∂t = −u·∂C/∂z + D·∂²C/∂z² − (ρ/ε)·∂q/∂t,   ∂q/∂t = rate·(q*(C) − q)

    Here u, D, ρ and ε are the bed's velocity, dispersion, bulk density and porosity, and the boundaries are
    Danckwerts'. Solutes compete for q* as in `compete`, so one that is displaced leaves above its feed for a while.

    Parameters
    ----------
    isotherms : mapping of str to Isotherm
        Each solute's isotherm on its own.
    feed : mapping of str to float
        Each solute's C0 (mg/L).
    bed : Bed
        The column and its flow.
    rate : float, or mapping of str to float
        Of the linear driving force (1/min), for all solutes or for each. For diffusion into spheres of radius R, it is
        about 15·D/R² (Glueckauf).
    times : array
        Since the feed began (min), in any order.
    tolerance : float, default 0.005
        The error allowed in C/C0, from 0.00001 to 0.1; for a solute that overshoots, as a share of its peak. Cells
        and steps are halved until the curves move by less. If that would take over about a minute, the call is
        refused with the accuracy that was reached.
    cells : int, optional
        Use this many cells, from 8 to 4,000, and leave the error unchecked. The result is then smooth in the
        parameters, as a fit needs. A refined result's `attrs["cells"]` says how many were enough.

    Returns
    -------
    DataFrame
        C/C0 at the outlet, with `times` as its index and a column for each solute of `feed`; 0 for one that is not fed.

    References
    ----------
    Glueckauf, E. (1955). Trans. Faraday Soc. 51, 1540–1551.
    Danckwerts, P.V. (1953). Chem. Eng. Sci. 2, 1–13.

    Examples
    --------
    >>> bed = Bed(height=10, diameter=1.5, mass=6, porosity=0.45, flow=8, dispersion=0.3)
    >>> curve = breakthrough({"Pb": Isotherm(60, 0.2)}, {"Pb": 20}, bed, rate=0.004, times=[600, 1372, 1726, 2486])
    >>> curve["Pb"].round(2).tolist()
    [0.0, 0.05, 0.5, 0.95]
    """
    groups = problems(isotherms, feed, bed, rate)
    minutes = np.atleast_1d(amounts(times, "each time (min)"))
    _check_request(minutes, tolerance, cells)
    solutes = pd.Index([name for name, _ in feed.items()])
    ratios, most_cells, allowance = np.zeros((len(minutes), len(solutes))), 0, Allowance()
    for problem in groups:
        arrived = minutes > problem.delay
        if not arrived.any():
            continue
        wanted = minutes[arrived]
        curve = _fixed(problem, wanted, cells, allowance) if cells else _refined(problem, wanted, tolerance, allowance)
        ratios[np.ix_(arrived, solutes.get_indexer(problem.solutes))] = curve.at(wanted)
        most_cells = max(most_cells, curve.cells)
    frame = pd.DataFrame(ratios, index=pd.Index(minutes, name="time"), columns=solutes)
    frame.attrs["cells"] = most_cells or FEWEST_CELLS
    return frame


def _check_request(minutes: np.ndarray, tolerance: float, cells: int | None) -> None:
    if minutes.ndim > 1:
        raise InputError("not_a_list", "times must be one list of minutes, not a table of them.")
    if not FINEST_TOLERANCE <= number(tolerance, "the tolerance") <= COARSEST_TOLERANCE:
        raise InputError(
            "impossible_tolerance",
            "the tolerance must be from {finest:g} to {coarsest:g}, not {tolerance:g}.",
            finest=FINEST_TOLERANCE,
            coarsest=COARSEST_TOLERANCE,
            tolerance=tolerance,
        )
    if cells is not None and not (isinstance(cells, Integral) and FEWEST_CELLS <= cells <= MOST_CELLS):
        raise InputError(
            "impossible_cells",
            "cells must be a whole number from {fewest} to {most}, not {cells}.",
            fewest=FEWEST_CELLS,
            most=MOST_CELLS,
            cells=cells,
        )


@dataclass(frozen=True)
class _Curve:
    """The outlet on one grid."""

    cells: int
    times: np.ndarray
    outlet: PchipInterpolator
    # Each solute's highest C/C0, and no less than 1.
    peak: np.ndarray
    # The most by which what stayed in the bed differs from what it holds, as a share of that.
    imbalance: float

    @classmethod
    def of(cls, problem: Problem, cells: int, wanted: np.ndarray, allowance: Allowance) -> "_Curve":
        moments, end = [], wanted.max()
        for moment in Stepper(problem, cells, allowance).moments(wanted.min()):
            moments.append(moment)
            # A spline's last piece has another form than the rest, so it is kept beyond the times wanted.
            if len(moments) > 2 and moments[-2].time >= end:
                break
        times = np.array([moment.time for moment in moments])
        ratios, held = np.maximum([one.outlet for one in moments], 0), np.array([one.held for one in moments])
        if len(problem.solutes) == 1:
            # A lone solute can only rise to its feed.
            ratios = np.maximum.accumulate(np.minimum(ratios, 1))
        # Slopes far ahead of a front are so small that the spline's mean of their inverses overflows, harmlessly.
        with np.errstate(over="ignore"):
            outlet = PchipInterpolator(times, ratios)
        stayed = times[-1] - times[0] - outlet.integrate(times[0], times[-1])
        imbalance = (np.abs(held[0] + stayed - held[-1]) / held.max(axis=0)).max()
        return cls(cells, times, outlet, np.maximum(ratios.max(axis=0), 1), imbalance)

    def at(self, times: np.ndarray) -> np.ndarray:
        return np.maximum(self.outlet(np.maximum(times, self.times[0])), 0)

    def distance(self, other: "_Curve", times: np.ndarray) -> float:
        return (np.abs(self.at(times) - other.at(times)) / self.peak).max(initial=0)


def _fixed(problem: Problem, wanted: np.ndarray, cells: int, allowance: Allowance) -> _Curve:
    try:
        return _Curve.of(problem, cells, wanted, allowance)
    except OutOfWork:
        raise InputError("bed_too_slow", "this bed takes too long to solve on {cells} cells.", cells=cells) from None


def _refined(problem: Problem, wanted: np.ndarray, tolerance: float, allowance: Allowance) -> _Curve:
    """The first curve that is within the tolerance of the one on half as many cells.

    If halving the cells at least halves the error, that distance is no less than the error of the finer curve.
    """
    curves = (_Curve.of(problem, cells, wanted, allowance) for cells in grids(problem))
    error = math.inf
    try:
        finer = next(curves)
        while error > tolerance:
            coarser, finer = finer, next(curves)
            between = finer.times[(finer.times > wanted.min()) & (finer.times < wanted.max())]
            error = max(
                finer.distance(coarser, wanted),
                finer.distance(coarser, between) / _BETWEEN_TIMES,
                finer.imbalance / _OF_BALANCE,
            )
    except OutOfWork:
        raise InputError(
            "front_too_sharp",
            "the front of {solutes} is too sharp to follow within {tolerance:g} in C/C0: the finest grid that there "
            "was time for may be off by {error:.2g}. Allow a larger tolerance, or give a lower rate or more dispersion.",
            solutes=problem.solutes,
            tolerance=tolerance,
            error=min(error, 1),
        ) from None
    return finer
