"""Series of coexisting ions, and their controls."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import group_numbers, positions_by
from sorbkit.experiments.nominal import WIDE
from sorbkit.experiments.series.flasks import Flasks
from sorbkit.experiments.series.series import ION, Series, only_value
from sorbkit.system.strict_json import as_object

CONTROL = "Control"


@dataclass(frozen=True, eq=False)
class IonSeries(Series):
    """`x` is the ion, or `CONTROL`, which is then the first setting. `amount` names the column of its concentration.

    A series with no control of its own has `borrowed` that many flasks with no ion, under its conditions, from others.
    """

    amount: str | None
    borrowed: int

    @property
    def has_control(self) -> bool:
        return bool(self.levels[0] == CONTROL)

    @cached_property
    def amounts(self) -> np.ndarray:
        """The ion's concentration at each setting; NaN for the control, or where it is not given."""
        means = self.means_of(self.rows[self.amount]).mean if self.amount else np.nan
        return np.where(self.levels == CONTROL, np.nan, means)

    @cached_property
    def label(self) -> str | None:
        return only_value(self.rows[self.x != CONTROL], "series")


def ion_series(flasks: Flasks, taken: pd.Index) -> Iterator[IonSeries]:
    """Flasks that differ only in a coexisting ion and its concentration. Those `taken` are in other series."""
    frame, has_ion = flasks.frame, flasks.has_ion.to_numpy()
    if not (has_ion & ~frame.index.isin(taken)).any():
        return
    nominal = flasks.nominal(WIDE, flasks.subject)
    water = group_numbers(nominal, flasks.held(ION), flasks.subject)
    ions = frame[ION].where(has_ion, CONTROL)
    # The control, and then each ion in the order in which it was typed, from its lowest concentration up.
    order = [pd.Series(np.where(has_ion, pd.factorize(ions)[0], -1), frame.index)]
    levels = frame.groupby([*order, *(nominal[name] for name in flasks.ion_amounts)], dropna=False).ngroup()
    # A label for each ion, as over blocks side by side, leaves the experiment whole. One that repeats it does not.
    labels = group_numbers(frame, flasks.labels)
    repeated = pd.Series(labels)[has_ion].groupby([water[has_ion], levels.to_numpy()[has_ion]]).nunique() > 1
    is_split = np.isin(water, repeated.index.get_level_values(0)[repeated])
    experiments = group_numbers(pd.DataFrame({"label": labels * is_split}), ["label"], water)
    for positions in positions_by(experiments):
        treated = positions[has_ion[positions]]
        if not len(treated):
            continue
        in_its_water = np.flatnonzero((water == water[treated[0]]) & ~has_ion)
        own = in_its_water[np.isin(labels[in_its_water], labels[treated])]
        control = flasks.without_repeats(own if len(own) else in_its_water)
        series = flasks.series(ION, ION, np.concatenate([control, treated]), ions, levels)
        if len(set(series.setting)) > 1:
            amount = next((name for name in flasks.ion_amounts if frame[name].iloc[treated].notna().any()), None)
            yield IonSeries(**as_object(series), amount=amount, borrowed=0 if len(own) else len(control))
