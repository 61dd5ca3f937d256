"""Find the isotherms and kinetic series in a table, and fit them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.analysis.least_squares import CurveFit, fit_series
from sorbkit.chemistry import balance
from sorbkit.chemistry.equations import separation_factor
from sorbkit.chemistry.glossary import with_unit
from sorbkit.learning.matching import match_materials
from sorbkit.learning.predictor import Predictor
from sorbkit.tables.derived import column, follow, stated_ce
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import codes
from sorbkit.tables.queries import conform, required

FEWEST_POINTS = 4
# What is varied -> the kind of series, and the columns that change along with it.
_SWEEPS = {
    "c0": ("isotherm", ("c0", "ceiling")),
    "dose": ("isotherm", ("dose", "mass", "ceiling")),
    "time": ("kinetics", ("time",)),
}


@dataclass(frozen=True, eq=False)
class Series:
    """Rows in which only `varied` changes; `x` is Ce or time. `predicted` is a model's curve: x, q and its interval."""

    kind: str
    varied: str
    rows: pd.DataFrame
    x: np.ndarray
    held: dict[str, Any]
    material: int
    fits: dict[str, CurveFit]
    predicted: pd.DataFrame | None = None

    @property
    def best(self) -> str:
        """The equation with the least AICc, or with the least error where that is undefined."""
        return min(
            self.fits, key=lambda name: (self.fits[name].aicc is None, self.fits[name].aicc or self.fits[name].sse)
        )

    @property
    def labels(self) -> dict[str, str]:
        first = self.rows.iloc[0]
        return {name: first[name] for name in ("study", "material", "solute") if isinstance(first.get(name), str)}

    @property
    def conditions(self) -> str:
        return ", ".join(with_unit(name, value) for name, value in self.held.items())

    def to_dict(self) -> dict[str, Any]:
        result = {
            "kind": self.kind,
            **self.labels,
            "varied": self.varied,
            "conditions": self.held,
            "rows": self.rows.index.tolist(),
            "points": int((self.x > 0).sum()),
            "best": self.best,
            "fits": {n: fit.to_dict() for n, fit in self.fits.items()},
        }
        if "langmuir" in self.fits and (c0 := column(self.rows, "c0").dropna()).size:
            low, high = separation_factor(self.fits["langmuir"].values[1], np.array([c0.max(), c0.min()]))
            result["separation_factor"] = {"low": low, "high": high}
        return result


def _final_concentrations(frame: pd.DataFrame) -> pd.Series:
    return stated_ce(frame).fillna(balance.final_concentration(column(frame, "c0"), frame["q"], column(frame, "dose")))


def find_series(table: Experiments) -> list[Series]:
    """The series, not yet fitted. Points at Ce = 0 or t = 0 do not count: no equation can learn from them."""
    frame = table.frame.assign(**{" material": table.groups["material"]})
    found: dict[tuple[int, ...], Series] = {}
    for varied, (kind, along) in _SWEEPS.items():
        x = column(frame, "time") if kind == "kinetics" else _final_concentrations(frame)
        held = [
            name for name in table.named("condition") if name not in along and (name != "ceiling" or "c0" not in frame)
        ]
        # A plain table of Ce and q has no C0: Ce itself is what was varied.
        swept = column(frame, varied) if varied in frame or varied != "c0" else x
        groups = pd.Series(codes(frame, [" material", *table.named("solute"), *held]), frame.index)
        usable = (x > 0) & swept.notna()
        enough = pd.DataFrame({"x": x, "swept": swept})[usable].groupby(groups).nunique().min(axis=1) >= FEWEST_POINTS
        for group, rows in frame[groups.isin(enough.index[enough]) & x.notna()].groupby(groups):
            if rows["q"][usable[groups == group]].max() > 0:
                values = rows.iloc[0][held].dropna().to_dict()
                series = Series(
                    kind,
                    varied,
                    rows.drop(columns=" material"),
                    x[rows.index].to_numpy(),
                    values,
                    rows[" material"].iloc[0],
                    {},
                )
                found.setdefault(tuple(rows.index), series)
    return [found[rows] for rows in sorted(found)]


def fitted(series: Series) -> Series:
    used = series.x > 0
    return replace(series, fits=fit_series(series.kind, series.x[used], series.rows["q"].to_numpy()[used]))


def with_prediction(series: Series, predictor: Predictor) -> Series:
    """The series with the model's curve over it, if its material is one that the model knows."""
    first = conform(series.rows.iloc[:1], predictor.train)
    measured = column(series.rows, series.varied)[lambda values: values > 0]
    same_basis = (
        column(series.rows, "basis").dropna().isin([predictor.train.basis]).all() or predictor.train.basis is None
    )
    if measured.empty or not same_basis or first[required(predictor.train)].isna().any(axis=None):
        return series
    if (
        series.varied not in predictor.train.inputs
        or match_materials(first, predictor.known.frame, predictor.train)[0] < 0
    ):
        return series
    sweep = np.unique(
        np.concatenate(
            [np.geomspace(measured.min(), measured.max(), 40), np.linspace(measured.min(), measured.max(), 25)]
        )
    )
    rows = follow(first.iloc[[0] * len(sweep)].reset_index(drop=True).assign(**{series.varied: sweep}))
    curve = predictor.predict(rows)
    if series.kind == "isotherm" and "ce_pred" not in curve:
        return series
    return replace(series, predicted=curve.assign(x=sweep if series.kind == "kinetics" else curve["ce_pred"]))


def example_series(predictor: Predictor) -> list[Series]:
    """Up to three series from different materials, the longest first, of both kinds where there are both."""
    found = sorted(
        find_series(predictor.train), key=lambda series: (series.varied == "dose", -min(len(set(series.x)), 10))
    )
    first = {(series.kind, series.material): series for series in found[::-1]}
    isotherms, kinetics = (
        [s for s in found if s.kind == kind and first[kind, s.material] is s] for kind in ("isotherm", "kinetics")
    )
    return [with_prediction(fitted(series), predictor) for series in (isotherms[:2] + kinetics + isotherms[2:])[:3]]
