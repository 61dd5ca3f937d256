"""What leaves a packed bed, against time."""

from collections.abc import Mapping
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sorbkit.chemistry.process.bed import Bed
from sorbkit.chemistry.process.checks import amounts, number
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.solver.curves import fixed_curve, refined_curve
from sorbkit.chemistry.process.solver.problem import problems
from sorbkit.system.errors import InputError

FINEST_TOLERANCE, COARSEST_TOLERANCE = 1e-5, 0.1
FEWEST_CELLS, MOST_CELLS = 8, 4000
# Two billion years, in minutes. A larger number is a time stamp or a slip.
LONGEST_TIME = 1e15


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
        and steps are halved until the curves move by less. If that would take over about half a minute, a warning
        is logged with the accuracy that was reached; or, if that is worse than 0.05, the call is refused.
    cells : int, optional
        Use this many cells, from 8 to 4,000, and leave the error unchecked. A lone solute's curve is then smooth
        in the parameters, as a fit needs. About 40 suit a measured column; a refined result's `attrs["cells"]`
        is a guide.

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
    ratios, most_cells = np.zeros((len(minutes), len(solutes))), FEWEST_CELLS
    for problem in groups:
        arrived = minutes > problem.delay
        if not arrived.any():
            continue
        wanted = minutes[arrived]
        curve = fixed_curve(problem, wanted, cells) if cells else refined_curve(problem, wanted, tolerance)
        ratios[np.ix_(arrived, solutes.get_indexer(problem.solutes))] = curve.at(wanted)
        most_cells = max(most_cells, curve.cells)
    frame = pd.DataFrame(ratios, index=pd.Index(minutes, name="time"), columns=solutes)
    frame.attrs["cells"] = most_cells
    return frame


def _check_request(minutes: np.ndarray, tolerance: float, cells: int | None) -> None:
    if minutes.ndim > 1:
        raise InputError("not_a_list", "times must be one list of minutes, not a table of them.")
    if (minutes > LONGEST_TIME).any():
        raise InputError(
            "time_too_long", "times are minutes since the feed began, so {time:g} is too long.", time=minutes.max()
        )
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
