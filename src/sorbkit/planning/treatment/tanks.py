"""One stirred tank and two, for every draw of a biochar."""

from dataclasses import dataclass, replace

import numpy as np

from sorbkit.chemistry.process.stages import Staged, one_tank, two_tanks
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.question import Question
from sorbkit.planning.treatment.sorbent import Sorbents

# The doses are also worked out for other limits: from this share of the limit, up to this share of the feed.
_STRICTEST, _MILDEST, _OTHER_LIMITS = 0.1, 0.7, 9
# Those are only drawn, so fewer draws will do.
_DRAWS_FOR_A_BAND = 129


@dataclass(frozen=True, eq=False)
class Tanks:
    """The `single` tank and the `double` ones, for each draw. Each holds the water for the `time` (min), if any.

    `volume` (m³) is that of each tank. `deciding` is the solute that sets the best estimate of one tank's dose.
    """

    single: Staged
    double: Staged
    deciding: str
    time: float | None
    volume: float | None


@dataclass(frozen=True, eq=False)
class DoseCurves:
    """The doses (g/L) of a `single` tank and of `double` ones, if the deciding solute had other `limits` (mg/L)."""

    limits: np.ndarray
    single: list[Bounded]
    double: list[Bounded]


def single_tank(sorbents: Sorbents, question: Question) -> Staged:
    return one_tank(sorbents.isotherms_at, sorbents.feed, np.tile(question.limit_of_each, (len(sorbents), 1)))


def _both(sorbents: Sorbents, limits: np.ndarray) -> tuple[Staged, Staged]:
    single = one_tank(sorbents.isotherms_at, sorbents.feed, limits)
    return single, two_tanks(sorbents.isotherms_at, sorbents.feed, limits, single)


def tanks(sorbents: Sorbents, question: Question) -> Tanks:
    single, double = _both(sorbents, np.tile(question.limit_of_each, (len(sorbents), 1)))
    deciding = list(question.feed)[np.argmax(single.outlet[0] / question.limit_of_each)]
    time = None if np.isnan(sorbents.time[0, 0]) else float(sorbents.time[0, 0])
    volume = question.flow * time / (24 * 60) if question.flow and time else None
    return Tanks(single, double, deciding, time, volume)


def dose_curves(sorbents: Sorbents, question: Question, deciding: str, confidence: float | None) -> DoseCurves:
    """The other solutes still compete, but their limits are set aside."""
    limit, is_deciding = question.limits[deciding], np.array(list(question.feed)) == deciding
    others = np.geomspace(_STRICTEST * limit, _MILDEST * question.feed[deciding], _OTHER_LIMITS)
    others = np.unique([*others, limit])
    cases = sorbents[np.tile(np.arange(_DRAWS_FOR_A_BAND), len(others))]
    of_cases = np.repeat(others, _DRAWS_FOR_A_BAND)[:, None]
    cases = replace(cases, near=np.where(is_deciding, of_cases, cases.near))
    single, double = (
        [Bounded.of(doses, confidence) for doses in staged.dose.reshape(len(others), -1)]
        for staged in _both(cases, np.where(is_deciding, of_cases, np.inf))
    )
    return DoseCurves(others, single, double)
