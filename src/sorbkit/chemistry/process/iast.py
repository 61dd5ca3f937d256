"""Ideal adsorbed solution theory (IAST) for Sips isotherms, in moles.

Solutes that share a surface are at one reduced spreading pressure ψ (mmol/g). On its own, a solute would reach it at
the concentration c° and the loading q°:

    ψ = (capacity/n)·ln(1 + (affinity·c°)ⁿ),   q° = capacity·(1 − exp(−n·ψ/capacity))

Its share of all that is adsorbed is x = c/c°. The shares add up to 1, which settles ψ, and the total loading follows
from 1/total = Σ x/q°. Everything is worked in logarithms, since c° spans hundreds of decades.

Public arrays have a row for each mixture. Private ones have a row for each solute, which makes the sums quicker.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sorbkit.chemistry.process.roots import falling_root

# Below this logarithm, ln(1 + y) and 1 − exp(−y) are y to the last digit.
_LN_NEGLIGIBLE = -40.0


@dataclass(frozen=True)
class MolarIsotherms:
    """Sips isotherms, q = capacity·(affinity·c)ⁿ / (1 + (affinity·c)ⁿ), in mmol/g and L/mmol.

    Each field broadcasts to (mixtures, solutes), so every mixture may have isotherms of its own. All values are above
    zero; those of a solute that is absent from a mixture are not read.
    """

    capacity: ArrayLike
    affinity: ArrayLike
    n: ArrayLike


@dataclass(frozen=True)
class MixedFlask:
    """Flasks at equilibrium: `q` (mmol/g) and `ce` (mmol/L), each of shape (mixtures, solutes)."""

    q: np.ndarray
    ce: np.ndarray


def loadings(isotherms: MolarIsotherms, ce: ArrayLike) -> np.ndarray:
    """What an adsorbent holds of each solute, at equilibrium with a mixture.

        Σ ce/c°(ψ) = 1,   q = total·ce/c°

    Parameters
    ----------
    isotherms : MolarIsotherms
        Of each solute on its own.
    ce : array of shape (mixtures, solutes)
        Concentrations at equilibrium (mmol/L), zero or more. A NaN makes its whole row NaN.

    Returns
    -------
    array of shape (mixtures, solutes)
        q (mmol/g).

    References
    ----------
    Radke, C.J. and Prausnitz, J.M. (1972). AIChE J. 18, 761–768.

    Examples
    --------
    With equal capacities and n = 1, the theory gives the extended Langmuir isotherm: 0.3 × (4, 1) / (1 + 4 + 1).

    >>> loadings(MolarIsotherms(capacity=0.3, affinity=[40, 10], n=1), [[0.1, 0.1]]).round(9).tolist()
    [[0.2, 0.05]]
    """
    ce = np.asarray(ce, dtype=float)
    q, solved = _blank_result(ce)
    mixtures = _Mixtures.of(isotherms, ce, solved)

    def excess_of_shares(ln_pressure: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        some = mixtures.take(rows)
        alone = some.alone_at(ln_pressure)
        ln_sum, shares = _ln_sum(some.ln_c - alone.ln_c)
        return ln_sum, -(shares * alone.steepness).sum(axis=0)

    low = mixtures.ln_pressures(times=1).max(axis=0)
    alone = mixtures.alone_at(falling_root(excess_of_shares, low, mixtures.highest_ln_pressure(), start=low))
    ln_shares = mixtures.ln_c - alone.ln_c
    q[solved] = np.exp(ln_shares - _ln_sum(ln_shares - alone.ln_q)[0]).T
    return q


def mixed_flask(isotherms: MolarIsotherms, c0: ArrayLike, dose: ArrayLike) -> MixedFlask:
    """Where flasks of several solutes come to rest.

    With the mass balance c0 = ce + dose·q, a solute's share of all that is adsorbed is

        x = c0 / (c°(ψ) + dose·total)

    For a trial ψ, the total is the mean of the q° that these shares give. Their sum then falls as ψ rises, so it is 1
    at one ψ only. Neither ce nor q is found as a difference, so both keep their digits however small they are.

    Parameters
    ----------
    isotherms : MolarIsotherms
        Of each solute on its own.
    c0 : array of shape (mixtures, solutes)
        Initial concentrations (mmol/L); zero for a solute that is absent. A NaN makes its whole row NaN.
    dose : float or array of shape (mixtures,)
        Adsorbent (g/L), zero or more.

    Returns
    -------
    MixedFlask
        `q` (mmol/g) and `ce` (mmol/L).

    References
    ----------
    Radke, C.J. and Prausnitz, J.M. (1972). AIChE J. 18, 761–768.

    Examples
    --------
    >>> flask = mixed_flask(MolarIsotherms(capacity=0.3, affinity=[40, 10], n=1), [[0.5, 0.2]], dose=2)
    >>> flask.ce.round(9).tolist(), flask.q.round(9).tolist()
    ([[0.1, 0.1]], [[0.2, 0.05]])
    """
    c0 = np.asarray(c0, dtype=float)
    dose = np.broadcast_to(np.asarray(dose, dtype=float), len(c0))
    q, solved = _blank_result(np.where(np.isnan(dose)[:, None], np.nan, c0))
    ce = q.copy()
    mixtures, ln_dose = _Mixtures.of(isotherms, c0, solved), _ln(dose[solved])
    # Each search for the total starts where the last one ended.
    ln_total = np.zeros(len(ln_dose))

    def flasks_at(ln_pressure: np.ndarray, rows: np.ndarray) -> _Trial:
        some = mixtures.take(rows)
        alone = some.alone_at(ln_pressure)
        ln_total[rows] = _ln_total(some.ln_c, ln_dose[rows], alone, start=ln_total[rows])
        return _Trial.of(some.ln_c, ln_dose[rows], alone.ln_c, alone.ln_q, ln_total[rows])

    def excess_of_shares(ln_pressure: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return flasks_at(ln_pressure, rows).excess_along(mixtures.take(rows).alone_at(ln_pressure))

    # Of each solute, either half is left in the water, or half is adsorbed; and n·ψ ≥ q° ≥ q.
    half_adsorbed = mixtures.ln_c - np.log(2 * mixtures.n) - np.maximum(ln_dose, np.finfo(float).min)
    low = np.minimum(mixtures.ln_pressures(times=0.5), half_adsorbed).max(axis=0)
    ln_pressure = falling_root(excess_of_shares, low, mixtures.highest_ln_pressure(), start=low)
    flasks = flasks_at(ln_pressure, np.arange(len(ln_dose)))
    q[solved], ce[solved] = np.exp(flasks.ln_shares + ln_total).T, c0[solved] * flasks.left.T
    return MixedFlask(q=q, ce=ce)


@dataclass(frozen=True)
class _Alone:
    """Each solute on its own, at a given ψ: ln c°, ln q°, and their slopes against ln ψ."""

    ln_c: np.ndarray
    ln_q: np.ndarray
    steepness: np.ndarray
    filling: np.ndarray


@dataclass(frozen=True)
class _Mixtures:
    """Concentrations and isotherms, each of shape (solutes, mixtures). Every mixture holds some solute."""

    ln_c: np.ndarray
    ln_capacity: np.ndarray
    ln_affinity: np.ndarray
    n: np.ndarray

    @classmethod
    def of(cls, isotherms: MolarIsotherms, c: np.ndarray, rows: np.ndarray) -> "_Mixtures":
        capacity, affinity, n = (
            np.where(c > 0, values, 1.0)[rows].T.copy()
            for values in (isotherms.capacity, isotherms.affinity, isotherms.n)
        )
        return cls(_ln(c[rows].T.copy()), np.log(capacity), np.log(affinity), n)

    def take(self, rows: np.ndarray) -> "_Mixtures":
        return _Mixtures(*(values.take(rows, axis=1) for values in vars(self).values()))

    def ln_pressures(self, times: float | np.ndarray) -> np.ndarray:
        """ln ψ of each solute on its own, at so many times its concentration."""
        ln_odds = self.n * (self.ln_affinity + self.ln_c + np.log(times))
        ln_reduced = np.where(ln_odds < _LN_NEGLIGIBLE, ln_odds, _ln(np.logaddexp(0, ln_odds)))
        return self.ln_capacity - np.log(self.n) + ln_reduced

    def highest_ln_pressure(self) -> np.ndarray:
        """At this ln ψ none of the N solutes has a share above 1/N, so the true one is no higher."""
        return self.ln_pressures(times=np.isfinite(self.ln_c).sum(axis=0)).max(axis=0)

    def alone_at(self, ln_pressure: np.ndarray) -> _Alone:
        ln_reduced = ln_pressure + np.log(self.n) - self.ln_capacity
        reduced = np.exp(ln_reduced)
        ln_covered = np.where(ln_reduced < _LN_NEGLIGIBLE, ln_reduced, _ln(-np.expm1(-reduced)))
        return _Alone(
            ln_c=(reduced + ln_covered) / self.n - self.ln_affinity,
            ln_q=self.ln_capacity + ln_covered,
            steepness=np.exp(ln_reduced - ln_covered) / self.n,
            filling=np.exp(ln_reduced - ln_covered - reduced),
        )


@dataclass(frozen=True)
class _Trial:
    """Flasks at a trial ψ and total loading. At equilibrium both Σx and Σq/q° are 1."""

    ln_shares: np.ndarray
    # The part of each solute that is still dissolved.
    left: np.ndarray
    # ln Σx and ln Σq/q°, with each solute's part in those sums.
    excess_shares: np.ndarray
    excess_surface: np.ndarray
    of_shares: np.ndarray
    of_surface: np.ndarray
    # How fast ln Σx falls, and ln Σq/q° rises, with the logarithm of the total.
    shares_fall: np.ndarray
    surface_rise: np.ndarray

    @classmethod
    def of(
        cls,
        ln_c0: np.ndarray,
        ln_dose: np.ndarray,
        ln_c_alone: np.ndarray,
        ln_q_alone: np.ndarray,
        ln_total: np.ndarray,
    ) -> "_Trial":
        ln_held = np.logaddexp(ln_c_alone, ln_dose + ln_total)
        ln_shares = ln_c0 - ln_held
        left, taken = np.exp(ln_c_alone - ln_held), np.exp(ln_dose + ln_total - ln_held)
        excess_shares, of_shares = _ln_sum(ln_shares)
        excess_surface, of_surface = _ln_sum(ln_shares + ln_total - ln_q_alone)
        shares_fall, surface_rise = (of_shares * taken).sum(axis=0), (of_surface * left).sum(axis=0)
        return cls(ln_shares, left, excess_shares, excess_surface, of_shares, of_surface, shares_fall, surface_rise)

    def excess_along(self, alone: _Alone) -> tuple[np.ndarray, np.ndarray]:
        """The excess of the two sums and its slope against ln ψ, as the total moves to keep them equal."""
        shares_slope = -(self.of_shares * self.left * alone.steepness).sum(axis=0)
        surface_slope = -(self.of_surface * (self.left * alone.steepness + alone.filling)).sum(axis=0)
        weight = self.surface_rise / (self.surface_rise + self.shares_fall)
        return (
            weight * self.excess_shares + (1 - weight) * self.excess_surface,
            weight * shares_slope + (1 - weight) * surface_slope,
        )


def _ln_total(ln_c0: np.ndarray, ln_dose: np.ndarray, alone: _Alone, start: np.ndarray) -> np.ndarray:
    """The total loading at which Σx = Σq/q°. It is a mean of the q°, so it lies among them."""

    def excess(ln_total: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        trial = _Trial.of(ln_c0[:, rows], ln_dose[rows], alone.ln_c[:, rows], alone.ln_q[:, rows], ln_total)
        return trial.excess_shares - trial.excess_surface, -(trial.shares_fall + trial.surface_rise)

    present = np.isfinite(ln_c0)
    low = alone.ln_q.min(axis=0, where=present, initial=np.inf)
    high = alone.ln_q.max(axis=0, where=present, initial=-np.inf)
    return falling_root(excess, low, high, start)


def _blank_result(c: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Zeros, with NaN in the rows that have a gap; and a mask of the rows that are left to solve."""
    gaps = np.isnan(c).any(axis=1)
    return np.where(gaps[:, None], np.nan, np.zeros(c.shape)), ~gaps & (c > 0).any(axis=1)


def _ln(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(values)


def _ln_sum(ln_terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The logarithm of a sum over the solutes, and each one's part in it."""
    ln_largest = ln_terms.max(axis=0)
    terms = np.exp(ln_terms - ln_largest)
    total = terms.sum(axis=0)
    return ln_largest + np.log(total), terms / total
