"""Stirred tanks: the dose that brings a water down to its limits, in one tank or in two in counter-current.

In each tank the adsorbent reaches the isotherm at the concentration that leaves it. Of two tanks, the water enters the
first and fresh adsorbent the second, so that the adsorbent leaves from the stronger water. The balances are

    one tank:    C0 = Ce + dose·q(Ce)
    two tanks:   C0 = Ce + dose·q(C1),   C1 = Ce + dose·q(Ce)

Treybal (1980), Mass-Transfer Operations, 3rd edition, chapter 11.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sorbkit.chemistry.process.shared_isotherms import SharedIsotherms

# The isotherms of some cases, by position, each at its dose (g/L).
IsothermsAt = Callable[[np.ndarray, np.ndarray], SharedIsotherms]

# In g/L. Doses are sought from a nanogram a litre to far beyond any slurry.
_LEAST_DOSE, _MOST_DOSE = 1e-9, 1e6
# Doses and balances are settled to this share, far more closely than a dose can be weighed.
_SETTLED = 1e-7
# The first of two tanks is brought in by degrees, so that Newton's method always starts near its root.
_DEGREES = (1e-3, 0.03, 0.3, 1.0)
# At each degree it takes about five steps. A step is halved this often, at most, until it helps.
_MOST_STEPS, _MOST_HALVINGS = 30, 8
# In logarithms: the difference that gives a slope, and the longest step of a dose.
_NUDGE, _LONGEST_STEP = 1e-5, 2.0
# In mg/L. A solute that is held far more strongly than the deciding one leaves nothing, which is this little.
_NOTHING = 1e-250


@dataclass(frozen=True, eq=False)
class Staged:
    """For each case: the `dose` (g/L), which is infinite where none will do, and the `outlet` of each solute (mg/L)."""

    dose: np.ndarray
    outlet: np.ndarray


def _excess(outlet: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """ln(outlet/limit) of the solute that is worst off."""
    return (np.log(outlet.clip(_NOTHING)) - np.log(limits)).max(axis=1)


def one_tank(isotherms_at: IsothermsAt, feed: np.ndarray, limits: np.ndarray) -> Staged:
    """The least dose with which every solute leaves one tank within its limit.

    Parameters
    ----------
    isotherms_at : callable
        Takes the positions of some cases and their doses (g/L), and gives their isotherms at those doses.
    feed : array
        Concentrations above zero (mg/L), with a row for each case and a column for each solute.
    limits : array
        The highest outlet concentrations (mg/L), of the same shape; infinite for a solute without one. In each case
        some solute must be above its limit.

    Returns
    -------
    Staged

    Examples
    --------
    With qmax 60 mg/g and K 0.2 L/mg, q is 10 mg/g at 1 mg/L. One tank then needs (21 − 1)/10 g/L:

    >>> lead = SharedIsotherms(np.array([[60.0]]), np.array([[0.2]]), np.array([[1.0]]), ("Pb",), np.array([207.2]))
    >>> one_tank(lambda cases, dose: lead, np.array([[21.0]]), np.array([[1.0]])).dose.round(5).tolist()
    [2.0]
    """
    from scipy.optimize.elementwise import find_root

    def outlet(ln_dose: np.ndarray, cases: np.ndarray) -> np.ndarray:
        return isotherms_at(cases, np.exp(ln_dose)).in_flasks(feed[cases], np.exp(ln_dose))[1]

    def excess(ln_dose: np.ndarray, cases: np.ndarray) -> np.ndarray:
        cases = cases.astype(int)
        if feed.shape[1] > 1:
            return _excess(outlet(ln_dose, cases), limits[cases])
        # A solute with no rival needs no flask to be solved.
        held = isotherms_at(cases, np.exp(ln_dose)).alone(limits[cases]).clip(_NOTHING)
        return np.log((feed - limits)[cases] / held)[:, 0] - ln_dose

    cases, (least, most) = np.arange(len(feed)), np.log([_LEAST_DOSE, _MOST_DOSE])
    root = find_root(excess, (least, most), args=(cases,), tolerances={"xatol": _SETTLED})
    is_hopeless = ~root.success & (root.f_bracket[1] > 0)
    ln_dose = np.select([root.success, is_hopeless], [root.x, most], least)
    return Staged(np.where(is_hopeless, np.inf, np.exp(ln_dose)), outlet(ln_dose, cases))


@dataclass(frozen=True, eq=False)
class _Balances:
    """Two tanks, of which the first works to some `degree`: at 0 they are one tank, and at 1 they are two.

    Each case's unknowns are the logarithms of its outlets and then of its dose.
    """

    isotherms_at: IsothermsAt
    feed: np.ndarray
    limits: np.ndarray
    degree: float

    def misfit(self, cases: np.ndarray, unknowns: np.ndarray) -> np.ndarray:
        """For each solute, ln(the feed that the unknowns imply / the real one); and then the excess over the limits."""
        outlet, dose = np.exp(unknowns[:, :-1]), np.exp(unknowns[:, -1:])
        isotherms = self.isotherms_at(cases, dose[:, 0])
        between = outlet + self.degree * dose * isotherms.uptake(outlet)
        of_feed = np.log((outlet + dose * isotherms.uptake(between)) / self.feed[cases])
        of_feed[(outlet < 2 * _NOTHING) & (of_feed > 0)] = 0
        return np.column_stack([of_feed, _excess(outlet, self.limits[cases])])

    def _improved(self, cases: np.ndarray, unknowns: np.ndarray, misfit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """After one step of Newton's method."""
        nudged = [self.misfit(cases, unknowns + nudge) for nudge in _NUDGE * np.eye(unknowns.shape[1])]
        slopes = (np.stack(nudged, axis=2) - misfit[:, :, None]) / _NUDGE
        step = -(np.linalg.pinv(slopes) @ misfit[:, :, None])[:, :, 0]
        step /= np.maximum(np.abs(step[:, -1:]) / _LONGEST_STEP, 1)
        # No outlet is above its feed.
        lowest, highest = np.log(_NOTHING), np.log(np.column_stack([self.feed[cases], np.full(len(cases), _MOST_DOSE)]))
        moved, left, worse = unknowns.copy(), misfit.copy(), np.arange(len(cases))
        for halvings in range(_MOST_HALVINGS):
            moved[worse] = np.clip(unknowns[worse] + step[worse] / 2**halvings, lowest, highest[worse])
            left[worse] = self.misfit(cases[worse], moved[worse])
            if not len(worse := worse[(left[worse] ** 2).sum(axis=1) >= (misfit[worse] ** 2).sum(axis=1)]):
                break
        return moved, left

    def solved(self, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The unknowns, and which cases have settled."""
        unknowns, misfit = start.copy(), self.misfit(np.arange(len(start)), start)
        for _ in range(_MOST_STEPS):
            if not len(cases := np.flatnonzero(np.abs(misfit).max(axis=1) > _SETTLED)):
                break
            unknowns[cases], misfit[cases] = self._improved(cases, unknowns[cases], misfit[cases])
        return unknowns, np.abs(misfit).max(axis=1) <= _SETTLED


def two_tanks(isotherms_at: IsothermsAt, feed: np.ndarray, limits: np.ndarray, single: Staged) -> Staged:
    """The least dose with which every solute leaves two tanks in counter-current within its limit.

    A case that does not settle keeps the dose of the last degree that did, which is enough, though not the least.

    Parameters
    ----------
    isotherms_at, feed, limits
        As for `one_tank`.
    single : Staged
        What `one_tank` gives.

    Returns
    -------
    Staged

    Examples
    --------
    With q = 60·0.2·C/(1 + 0.2·C) and 1 g/L, 1 mg/L leaves the second tank, so 1 + 10 enter it. The adsorbent then
    holds 41.25 mg/g, and the feed is 42.25 mg/L:

    >>> lead = SharedIsotherms(np.array([[60.0]]), np.array([[0.2]]), np.array([[1.0]]), ("Pb",), np.array([207.2]))
    >>> water = (lambda cases, dose: lead), np.array([[42.25]]), np.array([[1.0]])
    >>> two_tanks(*water, one_tank(*water)).dose.round(5).tolist()
    [1.0]
    """
    unknowns = np.log(np.column_stack([single.outlet.clip(_NOTHING), np.minimum(single.dose, _MOST_DOSE)]))
    is_met = np.isfinite(single.dose)
    for degree in _DEGREES:
        found, settled = _Balances(isotherms_at, feed, limits, degree).solved(unknowns)
        unknowns[settled], is_met = found[settled], is_met | settled
    return Staged(np.where(is_met, np.exp(unknowns[:, -1]), np.inf), np.exp(unknowns[:, :-1]))
