"""Whether a column follows the result, and so would let a model read q instead of predicting it."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.experiments.derived import column_or_gaps, stated_ce, stated_removal

# With fewer distinct values than this, a true input may well rise in step with an outcome.
_FEWEST_VALUES = 6
# An input repeats while q changes with the others; an outcome has about as many values as q. Rounding merges some, so
# this share of them will do, or else this count.
_SHARE_OF_VALUES, _MANY_VALUES = 0.3, 50
# An outcome follows all but perfectly, in rank or on a line. Lower limits would catch noisier copies of q, but would
# take strong true inputs from the model. Pearson's is the stricter, since a few large values can carry it.
_MIRRORED_SPEARMAN, _MIRRORED_PEARSON = 0.985, 0.998
# A computed column meets its formula within this share, in this share of the rows. Any two points would.
_ROUNDING, _MOST_ROWS, _FEWEST_POINTS = 0.01, 0.8, 3
# A fitted capacity lies between these multiples of its material's highest q, and accounts for most of their spread.
_LEAST_CAPACITY, _MOST_CAPACITY, _SPREAD_LEFT = 0.7, 3, 0.4
_ROWS_JUDGED = 5000


def outcomes_of(frame: pd.DataFrame) -> pd.DataFrame:
    """All that follows from each row's result by the mass balance. Without the dose, q/C0 stands in for the removal."""
    # One impossible q would hide the closest likeness.
    q = frame["q"].where((frame["q"] >= 0) & ~(frame["q"] > TOLERANCE * column_or_gaps(frame, "ceiling")))
    c0, ceiling, dose = (column_or_gaps(frame, name) for name in ("c0", "ceiling", "dose"))
    ce = stated_ce(frame).fillna((ceiling - q) * dose)
    outcomes = {
        "q": q,
        "the removal": (q / ceiling).fillna(column_or_gaps(frame, "removal") / 100).fillna(1 - ce / c0),
        "Ce": ce,
        "C0 − Ce": (q * dose).fillna(c0 - ce),
        "q/Ce": q / ce,
        "q/C0": q / c0,
        "t/q": column_or_gaps(frame, "time") / q,
    }
    return pd.DataFrame(outcomes).replace([np.inf, -np.inf], np.nan)


def _pairs(values: pd.Series, outcomes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    pairs = {str(name): pd.DataFrame({"x": values, "y": own}).dropna() for name, own in outcomes.items()}
    return {name: pair.iloc[:: len(pair) // _ROWS_JUDGED + 1] for name, pair in pairs.items() if len(pair)}


def _is_constant(values: pd.Series) -> bool:
    middle = values.median()
    return bool(middle and np.isfinite(middle) and ((values / middle - 1).abs() <= _ROUNDING).mean() >= _MOST_ROWS)


def computed_from(values: pd.Series, outcomes: pd.DataFrame) -> str | None:
    """The outcome of which the values are a multiple, a reciprocal, a root or a logarithm. Three rows can show it."""
    for name, pair in _pairs(values, outcomes).items():
        pair = pair[pair["y"] > 0].drop_duplicates()
        x, y = pair["x"], pair["y"]
        if pair.nunique().min() < _FEWEST_POINTS or y.quantile(_MOST_ROWS) < (1 + 10 * _ROUNDING) * y.quantile(
            1 - _MOST_ROWS
        ):
            continue
        with np.errstate(all="ignore"):
            undone = (x, 1 / x, x**2, np.exp(x), 10**x, np.exp(-x), 10**-x)
            if any(_is_constant(own / y) for own in undone):
                return name
    return None


def mirrored(values: pd.Series, outcomes: pd.DataFrame) -> str | None:
    """The outcome with which the values rise or fall all but perfectly: sorbkit's own test, by correlation."""
    for name, pair in _pairs(values, outcomes.drop(columns=["q/C0", "t/q"])).items():
        values_needed = min(_SHARE_OF_VALUES * pair["y"].nunique(), _MANY_VALUES)
        if pair.nunique().min() < _FEWEST_VALUES or pair["x"].nunique() < values_needed:
            continue
        if (
            abs(pair.corr("spearman").iat[0, 1]) >= _MIRRORED_SPEARMAN
            or abs(pair.corr().iat[0, 1]) >= _MIRRORED_PEARSON
        ):
            return name
    return None


def closeness(values: pd.Series, outcomes: pd.DataFrame) -> float:
    """The strongest rank correlation of the values with an outcome."""
    pairs = (pair for pair in _pairs(values, outcomes).values() if pair.nunique().min() > 1)
    return max((abs(pair.corr("spearman").iat[0, 1]) for pair in pairs), default=0.0)


def _plateaus(outcomes: pd.DataFrame, groups: np.ndarray) -> pd.Series:
    """Each group's Langmuir qmax, as the reciprocal slope of Ce/q against Ce. No flask need have come near it."""
    both = pd.DataFrame({"x": outcomes["Ce"], "y": 1 / outcomes["q/Ce"].where(outcomes["q/Ce"] > 0)})
    both = both.where(both.notna().all(axis=1))
    centred = both - both.groupby(groups).transform("mean")
    slopes = (centred["x"] * centred["y"]).groupby(groups).sum() / (centred["x"] ** 2).groupby(groups).sum()
    return 1 / slopes.where((slopes > 0) & (both["x"].groupby(groups).nunique() >= _FEWEST_POINTS))


def is_capacity(values: pd.Series, outcomes: pd.DataFrame) -> bool:
    """Whether each value is about the highest or the mean q or removal of its rows, or their fitted capacity."""
    groups = pd.factorize(values)[0]
    own = values.groupby(groups).first()
    results = (outcomes["q"].groupby(groups), (100 * outcomes["the removal"]).groupby(groups))
    for summed in (*(result.agg(how) for result in results for how in ("max", "mean")), _plateaus(outcomes, groups)):
        both = pd.DataFrame({"x": own, "y": summed}).where(lambda pair: pair > 0).dropna()
        ratios = both["x"] / both["y"]
        is_near = ratios.between(_LEAST_CAPACITY, _MOST_CAPACITY).mean() >= _MOST_ROWS
        if len(both) >= _FEWEST_POINTS and is_near and np.log(ratios).std() <= _SPREAD_LEFT * np.log(both["y"]).std():
            return True
    return False


def ranks(values: pd.Series, outcomes: pd.DataFrame) -> float:
    """The rank correlation of each value with the highest or the mean q of its rows; zero if there are few values."""
    by_value = outcomes["q"].groupby(values).agg(["max", "mean"]).dropna()
    if len(by_value) < _FEWEST_VALUES or by_value.nunique().min() < 2:
        return 0.0
    return float(by_value.reset_index(names="value").corr("spearman")["value"].iloc[1:].abs().max())


def equals(values: pd.Series, frame: pd.DataFrame) -> str | None:
    """Whether the values are q (mg/g) or the removal (%) itself, but for rounding."""
    removal = 100 * frame["q"] / column_or_gaps(frame, "ceiling")
    for name, outcome in {"q": frame["q"], "the removal": stated_removal(frame).fillna(removal)}.items():
        off = (values / outcome - 1).abs().dropna()
        if len(off) and (off <= _ROUNDING).mean() >= _MOST_ROWS and values.nunique() >= _FEWEST_POINTS:
            return name
    return None


def sorts_outcome(labels: pd.Series, outcomes: pd.DataFrame) -> str | None:
    """The outcome of which the labels are classes, such as low, medium and high."""
    for name in ("q", "the removal", "Ce", "q/C0"):
        ranges = outcomes[name].groupby(labels).agg(["min", "max", "nunique"]).dropna().sort_values("min")
        are_apart = (ranges["min"].to_numpy()[1:] >= ranges["max"].to_numpy()[:-1]).all()
        if len(ranges) > 1 and are_apart and ranges["nunique"].sum() >= _FEWEST_VALUES + 2 * len(ranges):
            return name
    return None
