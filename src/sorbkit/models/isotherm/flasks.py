"""What the isotherm and the rate law need to know of a flask: its concentration, its dose and its time."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings, column_or_gaps
from sorbkit.models.stored import Arrays

# These act through the isotherm, the mass balance and the rate law alone. Ce is an input only where there is no C0.
FLASK_INPUTS = ("c0", "ce", "dose", "ceiling", "time")
# In min. A flask with no contact time is taken to have had the customary day, or the table's longest time if shorter.
_DAY = 1440.0
# In min. Where a table has no times at all, its flasks are at equilibrium, which this is long enough for.
_FOREVER = 1e12
# In min. Keeps the logarithm of time zero finite, for a table that has uptake even then.
_INSTANT = 0.01
# Sips' exponent may pass 1, as some measured isotherms are S-shaped. Where only C0/dose is known it may not: removal
# would then fall with C0/dose, and so with a larger dose.
_STEEPEST, _STEEPEST_WITHOUT_DOSE = 2.0, 1.0
# The lowest C0 that a table of only C0/dose is taken to have used, as a share of its smallest usual C0/dose at 1 g/L.
_SMALLEST_USUAL, _LOWEST_C0_SHARE = 0.05, 0.3
# Keeps the logarithm of an empty flask finite.
_TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Flasks:
    """Concentrations and uptakes are in multiples of `unit`, which is in mg/L or mg/g.

    `ln_c0` is that of C0, or of Ce where that is all there is. `ln_load` is that of C0/dose. `ln_dose` (g/L) is 0
    where the table had one dose only; `ln_untried` is then that of the dose over that one. A flask whose `ceiling`
    (mg/g) is NaN has no mass balance: its concentration stays as it is. `steepest` is the limit of Sips' exponent.
    """

    ln_c0: np.ndarray
    ln_load: np.ndarray
    ln_dose: np.ndarray
    ln_untried: np.ndarray
    ln_time: np.ndarray
    unit: np.ndarray
    ceiling: np.ndarray
    steepest: float

    def __len__(self) -> int:
        return len(self.unit)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: values[rows] for name, values in vars(self).items() if name != "steepest"})


def _numbers(frame: pd.DataFrame, name: str) -> np.ndarray:
    return column_or_gaps(frame, name).to_numpy(float)


def _positive_quantile(values: np.ndarray, share: float, otherwise: float) -> float:
    return float(np.quantile(values[values > 0], share)) if (values > 0).any() else otherwise


@dataclass(frozen=True)
class FlaskReader:
    """How rows become `Flasks`, and what stands in for whatever the training table or a row leaves unstated.

    Only the columns that are `heeded` count. `usual_c0` and `lowest_c0` are in mmol/L, `usual_dose` in g/L and
    `usual_time` in min.
    """

    heeded: tuple[str, ...]
    usual_c0: float
    lowest_c0: float
    usual_dose: float
    usual_time: float
    dose_varied: bool
    steepest: float

    @classmethod
    def suited_to(cls, frame: pd.DataFrame, inputs: Collection[str], masses: np.ndarray, weights: np.ndarray) -> Self:
        """For training rows with these scaling `masses` (g/mol). The `weights` say how much each row counts."""
        # An isotherm that was measured against Ce solves any flask.
        heeded = [name for name in FLASK_INPUTS if name in inputs or ("ce" in inputs and name != "time")]
        frame = frame.filter(heeded)
        dose, time, ceiling = _numbers(frame, "dose"), _numbers(frame, "time"), ceilings(frame)
        lacks_dose = np.isnan(dose[ceiling > 0])
        reader = cls(
            heeded=tuple(heeded),
            usual_c0=1.0,
            lowest_c0=_LOWEST_C0_SHARE * _positive_quantile(ceiling / masses, _SMALLEST_USUAL, 0.0),
            usual_dose=_positive_quantile(dose, 0.5, 1.0),
            usual_time=min(_positive_quantile(time, 1.0, _DAY), _DAY) if (time > 0).any() else _FOREVER,
            dose_varied=len(np.unique(dose[dose > 0])) > 1,
            steepest=_STEEPEST_WITHOUT_DOSE if lacks_dose.sum() > len(lacks_dose) / 2 else _STEEPEST,
        )
        concentration = reader._concentration(frame, masses)
        stated = concentration > 0
        usual = np.exp(np.average(np.log(concentration[stated]), weights=weights[stated])) if stated.any() else 1.0
        return replace(reader, usual_c0=float(usual))

    def _concentration(self, frame: pd.DataFrame, masses: np.ndarray) -> np.ndarray:
        """In mmol/L; NaN if the row has none.

        C0/dose alone is read as a C0 at the usual dose. Towards zero it is read as more and more adsorbent at the
        lowest C0, so that there too enough adsorbent leaves nothing in solution.
        """
        c0 = _numbers(frame, "c0") / masses
        from_ceiling = (ceilings(frame) / masses + self.lowest_c0) * self.usual_dose
        without_c0 = np.where(np.isnan(from_ceiling), _numbers(frame, "ce") / masses, from_ceiling)
        return np.where(np.isnan(c0), without_c0, c0)

    def __call__(self, frame: pd.DataFrame, masses: np.ndarray) -> Flasks:
        frame = frame.filter(self.heeded)
        unit, ceiling = masses * self.usual_c0, ceilings(frame)
        c0 = np.nan_to_num(self._concentration(frame, masses) / self.usual_c0, nan=1.0)
        dose = np.nan_to_num(_numbers(frame, "dose"), nan=self.usual_dose)
        time = np.nan_to_num(_numbers(frame, "time"), nan=self.usual_time)
        ln_c0, ln_dose = np.log(np.maximum(c0, _TINY)), np.log(np.maximum(dose, _TINY))
        return Flasks(
            ln_c0=ln_c0,
            ln_load=np.where(np.isnan(ceiling), ln_c0 - ln_dose, np.log(np.maximum(ceiling / unit, _TINY))),
            ln_dose=ln_dose * self.dose_varied,
            ln_untried=(ln_dose - np.log(self.usual_dose)) * (not self.dose_varied),
            ln_time=np.log(time + _INSTANT),
            unit=unit,
            ceiling=ceiling,
            steepest=self.steepest,
        )

    def arrays(self) -> Arrays:
        return {
            "heeded": np.array(self.heeded, str),
            "usual_c0": np.array(self.usual_c0),
            "lowest_c0": np.array(self.lowest_c0),
            "usual_dose": np.array(self.usual_dose),
            "usual_time": np.array(self.usual_time),
            "dose_varied": np.array(self.dose_varied),
            "steepest": np.array(self.steepest),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            heeded=tuple(arrays["heeded"].tolist()),
            usual_c0=float(arrays["usual_c0"]),
            lowest_c0=float(arrays["lowest_c0"]),
            usual_dose=float(arrays["usual_dose"]),
            usual_time=float(arrays["usual_time"]),
            dose_varied=bool(arrays["dose_varied"]),
            steepest=float(arrays["steepest"]),
        )
