"""How long a bed keeps its outlet within limits."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np

from sorbkit.chemistry.process.bed import Bed
from sorbkit.chemistry.process.checks import positive
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.solver.allowance import Allowance, OutOfWork
from sorbkit.chemistry.process.solver.grid import Grid
from sorbkit.chemistry.process.solver.problem import Problem, by_solute, problems
from sorbkit.chemistry.process.solver.stepping import Moment, Stepper
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message, log

# Two grids must give times within this share of each other, or of a pore volume. The finer errs by half that or less.
_AGREEMENT, _OF_PORE_VOLUME = 0.035, 0.1
# The first grid. For that agreement, it need not draw a front that is narrower than this share of the bed.
_FEWEST_CELLS, _FINEST_FRONT = 14, 0.02
# The first steps are rough, so a time that falls within this many is found again with shorter ones.
_STEPS_TO_TRUST = 6
# The solver follows C/C0 down to here.
LEAST_RATIO = 1e-9
# The outlet nears the feed without reaching it, so a limit closer than this is taken to be this close.
_NEAREST_TO_FEED = 0.9999
# A solute that is fed just at its limit must overshoot by more than the solver's noise.
_LEAST_OVERSHOOT = 1.01
# About three seconds, since a design asks for many such times.
_ALLOWED_WORK = 1e7


def service_time(
    isotherms: Mapping[str, Isotherm],
    feed: Mapping[str, float],
    limits: Mapping[str, float],
    bed: Bed,
    rate: float | Mapping[str, float],
) -> float:
    """The time at which the outlet of a clean bed first passes a limit, to about 2% or a fraction of a pore volume.

    The model is that of `breakthrough`. A solute that is fed within its limit can still end the run, if a rival
    displaces it. Should the grids not agree in the time allowed, a warning is logged with the two finest results.

    Parameters
    ----------
    isotherms : mapping of str to Isotherm
        Each solute's isotherm on its own.
    feed : mapping of str to float
        Each solute's C0 (mg/L).
    limits : mapping of str to float
        The most that may leave (mg/L), for some or all solutes of `feed`; at least 10⁻⁹ of it.
    bed : Bed
        The column and its flow.
    rate : float, or mapping of str to float
        Of the linear driving force (1/min), for all solutes or for each.

    Returns
    -------
    float
        Minutes; divide by `bed.contact_time` for bed volumes. It is about `bed.residence_time` if the bed leaks from
        the start, and infinite if the feed is within all its limits.

    Examples
    --------
    >>> bed = Bed(height=10, diameter=1.5, mass=6, porosity=0.45, flow=8, dispersion=0.3)
    >>> round(service_time({"Pb": Isotherm(60, 0.2)}, {"Pb": 20}, {"Pb": 1}, bed, rate=0.004), -2)
    1400.0
    """
    groups = problems(isotherms, feed, bed, rate)
    ratios = _ratios(by_solute(limits, "limits"), by_solute(feed, "feed"))
    limited = [(problem, np.array([ratios.get(name, math.inf) for name in problem.solutes])) for problem in groups]
    soonest = math.inf
    # A group that is fed above a limit is sure to pass it. Another need only be followed until then.
    for problem, highest in sorted(limited, key=lambda pair: pair[1].min()):
        may_overshoot = len(highest) > 1 and math.isfinite(highest.min()) and math.isfinite(soonest)
        if highest.min() < 1 or may_overshoot:
            soonest = min(soonest, _refined(problem, highest, until=soonest))
    return soonest


def _ratios(limits: dict[str, float], feed: dict[str, float]) -> dict[str, float]:
    """The limits as C/C0."""
    ratios = {}
    for name, limit in limits.items():
        if name not in feed:
            raise InputError(
                "limit_without_feed",
                "'{solute}' has a limit, but is not in the feed: {solutes}.",
                solute=name,
                solutes=list(feed),
            )
        ratio = positive(limit, f"the limit of {name} (mg/L)") / feed[name] if feed[name] else math.inf
        if ratio < LEAST_RATIO:
            raise InputError(
                "limit_too_low", "the limit of {solute} is below a billionth of its feed. Is it in mg/L?", solute=name
            )
        ratios[name] = min(ratio, _NEAREST_TO_FEED) if ratio < 1 else max(ratio, _LEAST_OVERSHOOT)
    return ratios


def _refined(problem: Problem, highest: np.ndarray, until: float) -> float:
    allowance, found = Allowance(_ALLOWED_WORK), []
    negligible = _OF_PORE_VOLUME * problem.residence_time
    with suppress(OutOfWork):
        for cells in allowance.grids(_FEWEST_CELLS):
            stepper = Stepper(problem, Grid.of(problem, cells, _FINEST_FRONT), allowance)
            # Most beds hold for many pore volumes, so the first one is followed only if the bed leaks early.
            time = _first_passing(stepper.adaptive_course(math.inf), highest, until, least_steps=_STEPS_TO_TRUST)
            if time is None:
                time = _first_passing(stepper.adaptive_course(problem.delay + problem.residence_time), highest, until)
            found.append(time or problem.residence_time)
            if len(found) > 1 and math.isclose(found[-1], found[-2], rel_tol=_AGREEMENT, abs_tol=negligible):
                return found[-1]
    if len(found) < 2:
        raise InputError("front_too_sharp", "the fronts of {solutes} are too sharp to follow.", solutes=problem.solutes)
    log.warning(
        Message(
            "service_time_unsettled",
            "The bed's service time did not settle: the two finest grids gave {coarser:.4g} and {finer:.4g} min.",
            coarser=found[-2],
            finer=found[-1],
        )
    )
    return found[-1]


def _first_passing(moments: Iterator[Moment], highest: np.ndarray, until: float, least_steps: int = 1) -> float | None:
    """When the outlet passes `highest`, and no later than `until`; None if it does within `least_steps`."""
    steps, before, after = 0, None, next(moments)
    while not (after.outlet > highest).any():
        if after.time > until:
            return until
        steps, before, after = steps + 1, after, next(moments)
    return min(_crossing(before, after, highest), until) if before and steps >= least_steps else None


def _crossing(before: Moment, after: Moment, highest: np.ndarray) -> float:
    """The foot of a front rises about exponentially, so the step is divided by logarithms."""
    passed = after.outlet > highest
    start, end = np.maximum(before.outlet[passed], LEAST_RATIO**2), after.outlet[passed]
    share = (np.log(highest[passed] / start) / np.log(end / start)).min()
    return float(before.time + share * (after.time - before.time))
