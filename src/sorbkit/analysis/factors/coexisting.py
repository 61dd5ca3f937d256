"""What coexisting ions do to uptake, and which of the differences are real."""

import warnings
from dataclasses import dataclass, field

import numpy as np

from sorbkit.analysis.curves.lines import LEVEL
from sorbkit.analysis.factors.differences import Replicates
from sorbkit.experiments.series.coexisting import IonSeries


@dataclass(frozen=True)
class IonEffect:
    """The `change` from the control, in % of it, with its 95% interval and p by Dunnett's test; NaN if untested."""

    ion: str
    concentration: float
    change: float
    low: float
    high: float
    p: float

    @property
    def is_real(self) -> bool:
        return self.p < 1 - LEVEL


@dataclass(frozen=True, eq=False)
class Interference:
    """The `effects` are in the order of the settings after the control. `assumed` is as in `Replicates`."""

    series: IonSeries = field(repr=False)
    effects: list[IonEffect]
    assumed: bool = False

    @property
    def is_tested(self) -> bool:
        return any(np.isfinite(effect.p) for effect in self.effects)


def interference(series: IonSeries) -> Interference:
    """Each ion and concentration against the control.

    Among a dozen t tests one would pass by chance. The test of Dunnett (1955) keeps that risk at 5% for all together,
    and so do its intervals.
    """
    replicates = Replicates.of(series)
    control, *treated = replicates.samples
    if not series.has_control or control.mean() <= 0:
        return Interference(series, [])
    low = high = p = np.full(len(treated), np.nan)
    if np.isfinite(replicates.sd):
        from scipy.stats import dunnett  # it takes half a second to load

        with warnings.catch_warnings():  # replicates that agree exactly, as at complete removal, are no fault
            warnings.filterwarnings("ignore", "Precision loss", RuntimeWarning)
            test = dunnett(*treated, control=control, rng=0)  # its integral is sampled
        (low, high), p = test.confidence_interval(LEVEL), test.pvalue
    in_percent = 100 * np.array([replicates.means[1:] - control.mean(), low, high]) / control.mean()
    effects = zip(series.levels[1:], series.amounts[1:].tolist(), *in_percent.tolist(), p.tolist(), strict=True)
    return Interference(series, [IonEffect(*own) for own in effects], replicates.assumed)
