"""The isotherms as a bed's solver sees them.

At C = 0 a Sips isotherm has an infinite slope if n < 1, and its inverse has one if n > 1, so Newton's method fails on
either C or q. The solver's unknown is a `level` instead: the sum of a dissolved and an adsorbed part. Both C and q are
functions of it with finite slopes.

Arrays have a row for each solute and a column for each cell. `c` is C/C0, and `q` is over the solute's `loading`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit

from sorbkit.chemistry.process.iast import MolarIsotherms, loadings
from sorbkit.chemistry.process.roots import falling_root

# Below this C/C0 an isotherm is taken as straight. It is far below any limit that could be measured.
_TRACE = 1e-14
# A lone solute never rises much above its feed; past this C/C0 its isotherm goes straight on.
_MOST = 4.0
# The table's spacing in ln C. Its chords are within 10⁻⁵ of the isotherm.
_SPACING = 0.01
# A solute whose c° is above e to this power is not adsorbed at all, and a larger one would overflow.
_LN_EXCLUDED = 300.0
# A feed that covers less than e to this power of the sites is not adsorbed either, and a smaller share would underflow.
_LN_BARE = -200.0
# The search for ln ψ ends this near to it. The last step is taken along the tangents, at next to no cost.
_SETTLED = 1e-4
# After this many steps of Newton's method, the search goes on inside a bracket.
_PLAIN_STEPS = 6


@dataclass(frozen=True)
class Partition:
    """`c` and the `q` in equilibrium with it; and their slopes, of shape (solutes, levels, cells)."""

    c: np.ndarray
    q: np.ndarray
    c_slopes: np.ndarray
    q_slopes: np.ndarray


def _ln_strength(strength: np.ndarray, n: float | np.ndarray) -> np.ndarray:
    """The logarithm of k·C0."""
    return np.maximum(np.log(strength), _LN_BARE / n)


class LoneSolute:
    """One solute, whose level is c + q. Its isotherm is inverted by a table."""

    def __init__(self, isotherm: MolarIsotherms, feed: np.ndarray) -> None:
        capacity, affinity, n = (np.asarray(value).item() for value in vars(isotherm).values())
        ln_strength, spacing = _ln_strength(affinity * feed, n), _SPACING / max(n, 1)
        ln_c = spacing * np.arange(int(np.log(_TRACE) / spacing), int(np.log(_MOST) / spacing))
        ln_covered = log_expit(n * ln_strength)
        self.loading = capacity * np.exp(ln_covered)
        c, q = np.append(0, np.exp(ln_c)), np.append(0, np.exp(log_expit(n * (ln_strength + ln_c)) - ln_covered))
        level = c + q
        self._joints = level[1:-1]
        # Rounding can make two levels equal, where q has levelled off and c is still a trace. That chord is never read.
        slope = np.diff(c) / np.maximum(np.diff(level), np.diff(c))
        self._chords = np.array([c[:-1] - slope * level[:-1], slope])

    def partition(self, level: np.ndarray) -> Partition:
        intercept, slope = self._chords.take(self._joints.searchsorted(level), axis=1)
        c = intercept + slope * level
        return Partition(c, level - c, slope[None], 1 - slope[None])


@dataclass(frozen=True)
class _Surface:
    """Each solute's place on the surface, at a given ψ."""

    ln_pressure: np.ndarray
    # n·ψ/capacity, and q°/capacity.
    reduced: np.ndarray
    covered: np.ndarray
    # c°/C0, and the slope of its logarithm against ln ψ.
    c_alone: np.ndarray
    steepness: np.ndarray
    # The level at which the solute would have the surface to itself, and the slope of its logarithm against ln ψ.
    level_alone: np.ndarray
    level_steepness: np.ndarray

    def excess_of_shares(self, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """ln Σx, and its slope against ln ψ."""
        shares = level / self.level_alone
        total = shares.sum(axis=0)
        return np.log(total), (shares * self.level_steepness).sum(axis=0) / -total


class Rivals:
    """Solutes that compete by ideal adsorbed solution theory, in the symbols of `iast`.

    A level is c + x·ψ/ψ₀, where ψ₀ is a constant of the solute. So x = level/(c°/C0 + ψ/ψ₀), and Σx = 1 settles ψ.
    """

    def __init__(self, isotherms: MolarIsotherms, feed: np.ndarray) -> None:
        self._capacity, affinity, self._n = (np.asarray(values)[:, None] for values in vars(isotherms).values())
        self._ln_strength = _ln_strength(affinity * feed[:, None], self._n)
        ln_odds = self._n * self._ln_strength
        # With n > 1, a solute can be taken up better in company than alone.
        in_company = loadings(MolarIsotherms(isotherms.capacity, 1, isotherms.n), np.exp(self._ln_strength.T)).T
        self._loading = np.maximum(self._capacity * np.exp(log_expit(ln_odds)), in_company)
        self._own_pressure = np.maximum(self._capacity / self._n * np.logaddexp(0, ln_odds), in_company)
        self.loading = self._loading[:, 0]
        # Every cell is given a trace of each solute, and that alone exerts more than this ψ.
        at_trace = self._capacity / self._n * np.logaddexp(0, ln_odds + self._n * np.log(_TRACE / 2))
        self._least_ln_pressure = np.log(np.minimum(at_trace, self._own_pressure * _TRACE / 2).max())
        self._identity = np.eye(len(feed))[:, :, None]
        self._last: _Surface | None = None

    def partition(self, level: np.ndarray) -> Partition:
        # A level may dip just below zero ahead of a front. It then exerts no pressure.
        present = np.maximum(level, _TRACE)
        surface = self._last = self._settled_surface(present)
        per_level = 1 / surface.level_alone
        shares, q_alone = present * per_level, self._capacity * surface.covered
        surface_per_total = shares / q_alone
        total = 1 / surface_per_total.sum(axis=0)
        c_per_level, q_per_level = surface.c_alone * per_level, total * per_level / self._loading
        c, q = level * c_per_level, level * q_per_level

        # How c and q follow Σx back to 1, as ψ moves to undo any excess.
        stiffness = (shares * surface.level_steepness).sum(axis=0)
        filling = surface.reduced * (1 / surface.covered - 1)
        total_steepness = total * (surface_per_total * (surface.level_steepness + filling)).sum(axis=0)
        c_by_excess = c * (surface.steepness - surface.level_steepness) / stiffness
        q_by_excess = q * (total_steepness - surface.level_steepness) / stiffness
        excess, excess_slopes = shares.sum(axis=0) - 1, (level > _TRACE) * per_level
        return Partition(
            c=c + c_by_excess * excess,
            q=q + q_by_excess * excess,
            c_slopes=self._identity * c_per_level + c_by_excess[:, None] * excess_slopes,
            q_slopes=self._identity * q_per_level
            + (q_by_excess[:, None] - q[:, None] * total / q_alone) * excess_slopes,
        )

    def _settled_surface(self, level: np.ndarray) -> _Surface:
        """The surface at which Σx = 1. Levels change little between calls, so plain Newton steps usually find it."""
        high = np.log((level * self._own_pressure).sum(axis=0))
        surface = self._last if self._last and len(self._last.ln_pressure) == len(high) else self._surface(high)
        for _ in range(_PLAIN_STEPS):
            excess, slope = surface.excess_of_shares(level)
            step = -excess / slope
            if np.abs(step).max() < _SETTLED:
                return surface
            surface = self._surface(np.maximum(np.minimum(surface.ln_pressure + step, high), self._least_ln_pressure))

        def in_cells(ln_pressure: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return self._surface(ln_pressure).excess_of_shares(level[:, cells])

        low = np.full(len(high), self._least_ln_pressure)
        return self._surface(falling_root(in_cells, low, high, start=surface.ln_pressure))

    def _surface(self, ln_pressure: np.ndarray) -> _Surface:
        pressure = np.exp(ln_pressure)
        reduced = self._n / self._capacity * pressure
        covered = -np.expm1(-reduced)
        c_alone = np.exp(np.minimum((reduced + np.log(covered)) / self._n - self._ln_strength, _LN_EXCLUDED))
        steepness = reduced / (self._n * covered)
        adsorbed = pressure / self._own_pressure
        level_alone = c_alone + adsorbed
        return _Surface(
            ln_pressure,
            reduced,
            covered,
            c_alone,
            steepness,
            level_alone,
            (c_alone * steepness + adsorbed) / level_alone,
        )
