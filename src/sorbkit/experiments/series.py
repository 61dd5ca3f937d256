"""Series: the flasks of one experiment, in which one thing was varied."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import with_unit
from sorbkit.experiments.derived import column_or_gaps, stated_ce
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.table import Experiments

# Two more than the simplest equation has parameters, so that its errors can be estimated.
FEWEST_POINTS = 4
# What is varied -> the kind of series, and the columns that change along with it.
_SWEEPS = {
    "c0": ("isotherm", ("c0", "ceiling", "ce")),
    "dose": ("isotherm", ("dose", "mass", "ceiling")),
    "time": ("kinetics", ("time",)),
}


@dataclass(frozen=True, eq=False)
class Series:
    """Rows of one `material` in which only `varied` changes, beside those `held`. `x` is Ce (mg/L) or time (min)."""

    kind: str
    varied: str
    rows: pd.DataFrame
    x: np.ndarray
    held: dict[str, float | str]
    material: int

    @property
    def labels(self) -> dict[str, str]:
        first = self.rows.iloc[0]
        return {name: first[name] for name in ("study", "material", "solute") if isinstance(first.get(name), str)}

    @property
    def conditions(self) -> str:
        return ", ".join(with_unit(name, value) for name, value in self.held.items())


def _final_concentrations(frame: pd.DataFrame) -> pd.Series:
    """Ce (mg/L) as stated, or else from the mass balance: C0 − q·dose."""
    c0, dose = column_or_gaps(frame, "c0"), column_or_gaps(frame, "dose")
    return stated_ce(frame).fillna(balance.final_concentration(c0, frame["q"], dose))


def find_series(table: Experiments) -> list[Series]:
    """A table's series. Points at Ce = 0 or t = 0 do not count: no equation can learn from them."""
    frame = table.frame
    material = pd.Series(table.groups["material"], frame.index)
    found: dict[tuple[int, ...], Series] = {}
    for varied, (kind, along) in _SWEEPS.items():
        x = column_or_gaps(frame, "time") if kind == "kinetics" else _final_concentrations(frame)
        held = [
            name for name in table.named("condition") if name not in along and (name != "ceiling" or "c0" not in frame)
        ]
        # A plain table of Ce and q has no C0: Ce itself is what was varied.
        swept = column_or_gaps(frame, varied) if varied in frame or varied != "c0" else x
        groups = pd.Series(group_numbers(frame, [*table.named("solute"), *held], material.to_numpy()), frame.index)
        usable = (x > 0) & swept.notna()
        enough = pd.DataFrame({"x": x, "swept": swept})[usable].groupby(groups).nunique().min(axis=1) >= FEWEST_POINTS
        for group, rows in frame[groups.isin(enough.index[enough]) & x.notna()].groupby(groups):
            if rows["q"][usable[groups == group]].max() > 0:
                conditions = rows.iloc[0][held].dropna().to_dict()
                series = Series(kind, varied, rows, x[rows.index].to_numpy(), conditions, material[rows.index[0]])
                found.setdefault(tuple(rows.index), series)
    return [found[rows] for rows in sorted(found)]
