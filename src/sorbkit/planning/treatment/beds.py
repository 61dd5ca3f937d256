"""A bed of a biochar, from what flasks say of it: its size, and how long it lasts."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.process.bed import Bed
from sorbkit.chemistry.process.breakthrough import breakthrough
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.service import service_time
from sorbkit.chemistry.process.shared_isotherms import SharedIsotherms
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.question import Question
from sorbkit.planning.treatment.sizing import Sized, settled_contact_time, sized
from sorbkit.planning.treatment.sorbent import Sorbents, independent_draws
from sorbkit.uncertainty.conformal import normal_multiple

# In min: the empty-bed contact times that are tried. The shortest is taken whose life, in bed volumes, is this share
# of the longest one's: beyond it, a larger vessel buys little.
CONTACT_TIMES, _LONG_ENOUGH = (10.0, 20.0, 30.0, 60.0, 120.0), 0.7
# Each draw costs a simulation, so there are only enough for this many to lie beyond each end of the interval.
_DRAWS_BEYOND = 3
# A curve is drawn at so many times, up to this multiple of its life or of the time in which the bed would fill.
_CURVE_POINTS, _CURVE_REACH = 200, 1.6
# A front that is sharper than one of so many cells looks upright anyway.
_CURVE_CELLS = 60
# No fit says how it carries over to a bed. So the capacity and the rate are taken to be off by these factors one time
# in ten: from flasks, whose powder is quicker than granules; and from a column of another packing and flow. They are
# judgements.
FROM_FLASKS, FROM_A_COLUMN = (2.0, 5.0), (2.0, 2.0)


@dataclass(frozen=True, eq=False)
class Grains:
    """For each draw: the `isotherms` in a bed, and the `rates` (1/min) of their linear driving forces."""

    isotherms: SharedIsotherms
    rates: np.ndarray

    def of_draw(self, draw: int) -> tuple[dict[str, Isotherm], dict[str, float]]:
        own = self.isotherms
        constants = zip(own.solutes, own.qmax[draw], own.k[draw], own.n[draw], own.molar_masses, strict=True)
        isotherms = {name: Isotherm(*map(float, numbers)) for name, *numbers in constants}
        return isotherms, dict(zip(own.solutes, self.rates[draw].tolist(), strict=True))

    def life(self, draw: int, bed: Bed, question: Question) -> float:
        """The bed volumes that pass before a solute is over its limit."""
        isotherms, rates = self.of_draw(draw)
        return service_time(isotherms, question.feed, question.limits, bed, rates) / bed.contact_time


def draws_for_a_bed(confidence: float) -> int:
    """With the best estimate."""
    return 1 + 2 ** int(np.ceil(np.log2(2 * _DRAWS_BEYOND / (1 - confidence))))


def carried_over(draws: int, factors: tuple[float, float], covariance: np.ndarray | float = 0.0) -> np.ndarray:
    """Columns of factors on each draw's capacity and rate. `covariance` is that of their fitted logarithms."""
    in_all = covariance + np.diag((np.log(factors) / normal_multiple(0.9)) ** 2)
    return np.exp(independent_draws(draws, 2, seed=1) @ np.linalg.cholesky(in_all).T).T[:, :, None]


def grains_from_flasks(sorbents: Sorbents, dose: float, time: np.ndarray, half_time: float | None) -> Grains:
    """The isotherms of flasks at this `dose` (g/L) after each solute's `time` (min), and the rates ln 2 / half time.

    Under a linear driving force, grains in a steady water fill as 1 − exp(−rate·t), which is a half at that time.
    """
    in_a_bed = replace(sorbents, near=sorbents.feed, time=np.broadcast_to(time, sorbents.feed.shape))
    isotherms = in_a_bed.isotherms(np.full(len(sorbents), dose))
    of_capacity, of_rate = carried_over(len(sorbents), FROM_FLASKS)
    half_times = np.full(sorbents.feed.shape, half_time) if half_time else in_a_bed.half_time
    return Grains(replace(isotherms, qmax=isotherms.qmax * of_capacity), of_rate * np.log(2) / half_times)


@dataclass(frozen=True, eq=False)
class PlannedBed:
    """A bed of some `size`. `lives` are those of each draw, and `life` is their summary, in bed volumes."""

    size: Sized
    grains: Grains
    lives: np.ndarray
    life: Bounded

    @property
    def days(self) -> Bounded:
        return self.life.times(self.size.bed.contact_time / (24 * 60))

    @property
    def doses(self) -> np.ndarray:
        """Each draw's biochar for a litre of water (g/L)."""
        with np.errstate(divide="ignore"):
            return self.size.bed.bulk_density / self.lives

    def curve(self, life: float, question: Question) -> pd.DataFrame:
        """C/C0 of each solute against bed volumes, for the draw whose life is nearest to this one."""
        bed, draw = self.size.bed, int(np.abs(self.lives - life).argmin())
        feed = np.array(list(question.feed.values()))
        held = self.grains.isotherms.uptake(np.tile(feed, (len(self.lives), 1)))[draw]
        full = (bed.bulk_density * held / feed)[np.isfinite(question.limit_of_each)].max()
        volumes = np.linspace(0, _CURVE_REACH * max(full, self.lives[draw], 1), _CURVE_POINTS)
        isotherms, rates = self.grains.of_draw(draw)
        return breakthrough(
            isotherms, question.feed, bed, rates, volumes * bed.contact_time, cells=_CURVE_CELLS
        ).set_axis(volumes)


def planned_bed(grains: Grains, question: Question, confidence: float | None) -> PlannedBed:
    """At the contact time that the question settles, or else at the shortest that uses the biochar well."""
    settled = settled_contact_time(question.bed, question.flow)
    sizes = [sized(question.bed, question.flow, time) for time in ([settled] if settled else CONTACT_TIMES)]
    longest = grains.life(0, sizes[-1].bed, question)
    size = next((own for own in sizes[:-1] if grains.life(0, own.bed, question) >= _LONG_ENOUGH * longest), sizes[-1])
    lives = np.array([grains.life(draw, size.bed, question) for draw in range(len(grains.rates))])
    return PlannedBed(size, grains, lives, Bounded.of(lives, confidence))
