"""Series that no isotherm and rate could explain together. No model is fitted: the order of the flasks is enough.

Of two flasks of one material and solute in the same water, take one that had at least as long as the other:

1. If it began with at least as much C0 and no more dose, it cannot hold less: q rises with C0 and time, and not with
   the dose.
2. If it began with at least as much C0 and a larger dose, it cannot take less out of a litre: q·dose rises with dose.
3. If it leaves more in solution, it cannot hold far less: an isotherm rises with Ce.

Each follows from the mass balance, q·dose = C0 − Ce, and an uptake that rises with concentration and time. The
allowances for error are sorbkit's own. Rows without C0 are not compared: C0/dose alone does not order two flasks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES
from sorbkit.experiments.findings import Finding, FindingKind, row_list
from sorbkit.experiments.grouping import group_numbers, label_key, positions_by
from sorbkit.experiments.materials import material_numbers
from sorbkit.experiments.nominal import SLIGHT, with_nominal
from sorbkit.system.display import capitalised, cell_text

CONTRADICTION = FindingKind(
    "contradiction",
    "{subject} contradicts {other}: {evidence}.{likewise} A value or a unit may be wrong, or a condition that "
    "the table lacks may differ. The rows are kept, but no model can follow them all.",
)

# Repeats of a flask seldom differ by over 20%, so a shortfall by this factor is well beyond scatter.
_CLEARLY_LESS = 1.5
# At one Ce, q often does fall with the dose, as particles clump or shift the pH. So law 3 allows this factor.
_FAR_LESS = 4
# A small slip in one q can move its Ce severalfold, so law 3 must be broken by this many flasks of one series.
_FEWEST_FAR_LESS = 2
# q is a difference of two concentrations, so it is no surer than this share of the ceiling, however small it is.
_ERROR_OF_REMOVAL = 0.02
# Near complete removal, a Ce that is computed from q is no surer than this share of C0.
_ERROR_OF_RESIDUAL = 0.05
# A measured C0 or a noted time within this share of another stands for the same setting.
_SAME_SETTING = 0.05
# A kinetic series has levelled off at this share of its highest q, if it then ran on for this many times as long.
_LEVEL, _RAN_ON = 0.9, 2
# Two flasks that differ in one setting may do so by chance; this many are a series.
_FEWEST_IN_SERIES = 3
# Pairs grow with the square of the flasks in one water, so each is compared with this many, spread over the others.
_MOST_PARTNERS = 100
# A message names this many further materials, and this many spans of a series' rows, and counts the rest.
_MOST_NAMED, _MOST_SPANS = 4, 4

_SERIES_NAMES = {"c0": "the isotherm", "dose": "the dose series", "time": "the kinetic series"}
_SETTINGS = list(_SERIES_NAMES)
_NO_SERIES = "a single flask"
_LESS_HELD = "q is {low_q} mg/g in {low} and {high_q} in {high}, though the first flask "
_EVIDENCE = {
    1: _LESS_HELD + "had as much C0 and time and no more dose",
    2: "{low_taken} mg/L are removed in {low} and {high_taken} in {high}, though the first flask had a larger dose "
    "and as much C0 and time",
    3: _LESS_HELD + "leaves more in solution",
}


@dataclass(frozen=True)
class _Flask:
    """A flask of a series, as a message names it. `rows` are its replicates; q is in mg/g and the dose in g/L."""

    study: str
    sample: str
    series_name: str
    series_rows: np.ndarray
    rows: np.ndarray
    q: float
    dose: float

    @property
    def place(self) -> str:
        return row_list(self.rows, _MOST_SPANS) + (" (median)" if len(self.rows) > 1 else "")

    @property
    def series(self) -> str:
        return f"{self.series_name} ({row_list(self.series_rows, _MOST_SPANS)})"

    def shares_series(self, other: "_Flask") -> bool:
        return bool(self.series_rows[0] == other.series_rows[0])


@dataclass(frozen=True)
class _Conflict:
    """By this `law`, the flask `low` holds too little beside `high`."""

    low: _Flask
    high: _Flask
    law: int


def _waters(frame: pd.DataFrame) -> np.ndarray:
    """A number for each material, solute and water. Rows that state different settings do not share one."""
    inputs = [name for name in frame if name not in GLOSSARY or GLOSSARY[name].role in INPUT_ROLES]
    held = [name for name in inputs if name not in (*_SETTINGS, "ceiling")]
    alike = group_numbers(frame, held, within=material_numbers(frame, []))
    return group_numbers(frame.reindex(columns=_SETTINGS).isna(), _SETTINGS, within=alike)


def _with_series(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with the number and the `name` of each one's `series`.

    Series cross at a shared flask, which each of them measures again. Such a row goes to the one it is typed nearest.
    """
    nominal = with_nominal(rows[_SETTINGS], SLIGHT, rows["water"].to_numpy())
    candidates, distances = [], []
    for varied in _SETTINGS:
        series = group_numbers(nominal, [name for name in _SETTINGS if name != varied], within=rows["water"].to_numpy())
        is_series = nominal[varied].groupby(series).transform("nunique") >= _FEWEST_IN_SERIES
        middle = rows["row"].groupby(series).transform("median")
        candidates.append(series)
        distances.append((rows["row"] - middle).abs().where(is_series, np.inf))
    in_series, nearest = np.isfinite(distances).any(axis=0), np.argmin(distances, axis=0)
    rows = rows.assign(
        name=np.where(in_series, np.array([*_SERIES_NAMES.values()])[nearest], _NO_SERIES),
        series=np.where(in_series, np.choose(nearest, candidates), group_numbers(rows, ["water", *_SETTINGS])),
    )
    return rows.assign(series=group_numbers(rows, ["name", "series"]))


def _settling_times(flasks: pd.DataFrame) -> pd.Series:
    """For each flask, the time (min) by which every kinetic series in its water had levelled off; else infinity."""
    kinetics = flasks[flasks["name"] == _SERIES_NAMES["time"]]
    series = kinetics.groupby("series")
    level = kinetics["q"] >= _LEVEL * series["q"].transform("max")
    reached = kinetics["time"].where(level).groupby(kinetics["series"]).transform("min")
    settled = reached.where(_RAN_ON * reached <= series["time"].transform("max"), np.inf)
    return flasks["water"].map(settled.groupby(kinetics["water"]).max()).fillna(np.inf)


def _partners(water: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Positions of ordered pairs within each water, a batch at a time. `water` must be sorted."""
    _, starts, sizes = np.unique(water, return_index=True, return_counts=True)
    start, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
    stride = np.maximum((size - 1) / _MOST_PARTNERS, 1)
    for step in range(min(sizes.max() - 1, _MOST_PARTNERS)):
        own = np.flatnonzero(size > step + 1)
        ahead = 1 + (step * stride[own]).astype(int)
        yield own, start[own] + (own - start[own] + ahead) % size[own]


def _shortfalls(flasks: pd.DataFrame) -> pd.DataFrame:
    """Each flask that holds too little (`low`), beside the one that shows this best (`high`).

    There is a row for each `law` that it breaks and each `kind` of series that shows it. `excess` is the shortfall
    over what the law allows.
    """
    c0, dose, time, q, ceiling = (flasks[name].to_numpy() for name in (*_SETTINGS, "q", "ceiling"))
    error = np.nan_to_num(_ERROR_OF_REMOVAL * ceiling)
    most_q, least_q = np.maximum(q + error, np.finfo(np.float32).tiny), q - error
    ce = c0 * (1 - q / ceiling)
    least_ce, most_ce = ce - _ERROR_OF_RESIDUAL * c0, ce.clip(0) + _ERROR_OF_RESIDUAL * c0
    # Only law 3 is loose enough to count all times on a plateau as one: other flasks may be slower than the series.
    useful_time = np.minimum(time, _settling_times(flasks).to_numpy())
    nearly = 1 - _SAME_SETTING

    kind, kinds = pd.factorize(flasks["name"])
    worst = {law: np.ones((len(flasks), len(kinds))) for law in _EVIDENCE}
    witness = {law: np.zeros((len(flasks), len(kinds)), int) for law in _EVIDENCE}
    for own, partner in _partners(flasks["water"].to_numpy()):
        holds_less = least_q[partner] > _CLEARLY_LESS * most_q[own]
        low, high = own[holds_less], partner[holds_less]
        shortfall = least_q[high] / most_q[low]
        had_as_much = (c0[low] >= nearly * c0[high]) & (time[low] >= nearly * time[high])
        had_more_dose = nearly * dose[low] > dose[high]
        leaves_more = (least_ce[low] >= most_ce[high]) & (useful_time[low] >= nearly * useful_time[high])
        excesses = {
            1: (had_as_much & ~had_more_dose) * shortfall / _CLEARLY_LESS,
            2: (had_as_much & had_more_dose) * shortfall * dose[high] / dose[low] / _CLEARLY_LESS,
            3: leaves_more * shortfall / _FAR_LESS,
        }
        for law, excess in excesses.items():
            worse = excess > worst[law][low, kind[high]]
            record = low[worse], kind[high[worse]]
            worst[law][record], witness[law][record] = excess[worse], high[worse]

    found = []
    for law, excess in worst.items():
        broken = np.nonzero(excess > 1)
        columns = {"low": broken[0], "kind": broken[1], "high": witness[law][broken], "excess": excess[broken]}
        found.append(pd.DataFrame(columns).assign(law=law))
    return pd.concat(found, ignore_index=True)


def _comparable_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows that have a C0 and a possible q, with their water and their names."""
    rows = frame.reindex(columns=[*_SETTINGS, "q", "ceiling"]).astype(float)
    labels = frame.reindex(columns=["study", "material", "solute"]).astype(object).fillna("")
    if labels["solute"].nunique() == 1:
        labels["solute"] = ""  # a table's only solute goes without saying
    possible = (rows["c0"] > 0) & (rows["q"] >= 0) & (rows["dose"] != 0) & ~(rows["q"] > TOLERANCE * rows["ceiling"])
    # A gap meets only other gaps in its water, so any one value can stand for it.
    rows = rows.fillna({"dose": 1.0, "time": 1.0}).assign(**labels, row=frame.index, water=_waters(frame))
    return rows[possible].reset_index(drop=True)


def _conflicts(rows: pd.DataFrame) -> list[_Conflict]:
    """The worst first. Replicates count as their median, so that one stray among three is no contradiction."""
    rows = rows.assign(flask=group_numbers(rows, ["series", *_SETTINGS]))
    flasks = rows.drop_duplicates("flask").assign(q=rows.groupby("flask")["q"].transform("median"))
    flasks = flasks.sort_values("water", kind="stable", ignore_index=True)
    found = _shortfalls(flasks)
    series_of_low = flasks["series"].to_numpy()[found["low"]]
    flasks_alike = found.groupby([series_of_low, "law"])["low"].transform("nunique")
    found = found[(found["law"] != 3) | (flasks_alike >= _FEWEST_FAR_LESS)]
    found = found.sort_values("excess", ascending=False, kind="stable").drop_duplicates(["low", "kind"])

    numbers = rows["row"].to_numpy()
    of_flask, of_series = (positions_by(rows[name].to_numpy()) for name in ("flask", "series"))
    named = {
        flask.Index: _Flask(
            study=flask.study,
            sample=" with ".join(filter(None, (flask.material, flask.solute))),
            series_name=flask.name,
            series_rows=numbers[of_series[flask.series]],
            rows=numbers[of_flask[flask.flask]],
            q=flask.q,
            dose=flask.dose,
        )
        for flask in flasks.iloc[np.union1d(found["low"], found["high"])].itertuples()
    }
    return [_Conflict(named[low], named[high], law) for low, high, law in found[["low", "high", "law"]].to_numpy()]


def _finding(conflicts: list[_Conflict]) -> Finding:
    """One finding on the flasks of all these conflicts. The first is told in full."""
    low, high = conflicts[0].low, conflicts[0].high
    evidence = _EVIDENCE[conflicts[0].law].format(
        low=low.place,
        high=high.place,
        low_q=cell_text(low.q),
        high_q=cell_text(high.q),
        low_taken=cell_text(low.q * low.dose),
        high_taken=cell_text(high.q * high.dose),
    )
    others = list(dict.fromkeys(each.low.sample for each in conflicts))[1:]
    unnamed = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
    sample = f" of {low.sample}" if low.sample else ""
    subject = f"{low.series_name}{sample} ({row_list(low.series_rows, _MOST_SPANS)})"
    opposed: dict[str, _Flask] = {}
    for each in conflicts:
        if each.low.shares_series(low):
            opposed.setdefault(each.high.series_name, each.high)
    return CONTRADICTION.at(
        sorted({row for each in conflicts for row in (*each.low.rows, *each.high.rows)}),
        "q",
        study=low.study,
        subject=f"In {low.study}, {subject}" if low.study else capitalised(subject),
        other=" and ".join("itself" if flask.shares_series(low) else flask.series for flask in opposed.values()),
        evidence=evidence,
        likewise=f" Likewise for {', '.join(others[:_MOST_NAMED])}{unnamed}." if others else "",
    )


def contradicting_series(frame: pd.DataFrame) -> list[Finding]:
    """A finding for each study and each kind of series that holds too little: its materials usually share a cause."""
    rows = _comparable_rows(frame)
    if rows.empty:
        return []
    by_cause: dict[tuple[str, str], list[_Conflict]] = {}
    for conflict in _conflicts(_with_series(rows)):
        by_cause.setdefault((label_key(conflict.low.study), conflict.low.series_name), []).append(conflict)
    return sorted(map(_finding, by_cause.values()), key=lambda finding: finding.keys)
