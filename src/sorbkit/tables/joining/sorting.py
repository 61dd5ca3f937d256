"""Blocks that look like flasks and are not: fitted parameters, a model's curves, and a column's outlet."""

import re

import numpy as np
import pandas as pd

from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.ledger import Fate, Kind
from sorbkit.tables.layout.piece import Piece
from sorbkit.tables.meaning.cells import rough_numbers
from sorbkit.tables.meaning.headers import key, meaning, name_and_unit
from sorbkit.tables.meaning.vocabulary import (
    Statistic,
    is_parameter,
    is_pivot_header,
    mentions_bed,
    mentions_column_run,
    mentions_fit,
    names_equation,
    statistic,
)

# A curve is drawn through at least this many points; with no word of a fit, it takes more to be sure of one.
_FEWEST_ON_CURVE, _FEWEST_UNNAMED = 12, 20
# Steps that were computed are equal within this share.
_EVEN_WITHIN = 0.02
# Only a fit gives these, whereas a Kd or a ΔG may be worked out for each flask.
_OF_A_WHOLE_FIT = ("r2", "rsquared", "adjr2", "k1", "k2", "rmse", "slope")
# An outlet starts below this share of its highest concentration, and rises with this rank correlation or more.
_CLEAN_START, _STEADY_RISE = 0.25, 0.9
_FEWEST_AT_OUTLET = 5
# A table of statistics names them within this many rows.
_MOST_STATISTICS = 12
_SHARES = ("c/c0", "ct/c0", "ce/c0", "c/co", "ct/co")
_THROUGHPUTS = ("bv", "v", "volume", "throughput")
_READ_BY_COLUMN = "Ask for its column analysis, which fits breakthrough curves."
_DESORPTION = re.compile(r"(\w+ )?de[s]+or[pç]\w*|解吸", re.IGNORECASE)
_COMPARISON = re.compile(r"compar|literature|other (adsorbents|studies)|对比", re.IGNORECASE)


def _is_even(values: np.ndarray) -> bool:
    steps = [np.diff(values), np.diff(np.log(values[values > 0]))]
    return any(len(own) and own.min() > 0 and np.ptp(own) <= _EVEN_WITHIN * own.mean() for own in steps)


def _is_drawn(piece: Piece) -> bool:
    """Nobody sets Ce in even steps, and measured q does not rise without one step back."""
    named = any(map(mentions_fit, piece.names.values()))
    axis = "time" if piece.varies("time") and named else "ce"
    if axis not in piece.positions or "q" not in piece.positions or piece.varies("c0"):
        return False
    x, q = piece.numbers(axis), piece.numbers("q")
    is_long = len(x) >= (_FEWEST_ON_CURVE if named and axis == "ce" else _FEWEST_UNNAMED)
    return is_long and _is_even(x) and bool((np.diff(q) >= 0).all())


def _lists_fits(piece: Piece) -> bool:
    """Whether each row is a fit, though it may quote a measured qe."""
    columns = list(piece.cells.head(_FEWEST_UNNAMED).items())
    parameters = [(str(header), cells) for header, cells in columns if is_parameter(str(header))]
    if any(all(names_equation(text_of(cell)) for cell in cells) for _, cells in columns):
        return not (piece.varies("ce") or piece.varies("time") or piece.varies("c0"))
    if not piece.has_results:
        return bool(parameters)
    return "ce" not in piece.positions and any(
        key(header.partition("(")[0]) in _OF_A_WHOLE_FIT and 2 * len(set(map(text_of, cells)) - {""}) > len(cells)
        for header, cells in parameters
    )


def _outlet(piece: Piece) -> pd.Series | None:
    """The concentration that leaves a column, if that is what the piece holds."""
    if "time" not in piece.positions or {"q", "dose"} & set(piece.positions):
        return None
    named = any(map(mentions_column_run, [*piece.cells.columns, *piece.names.values()]))
    for header, cells in piece.cells.items():
        text = str(header)
        is_share = key(text) in _SHARES
        is_concentration = piece.quantity_of(text) == "ce" or (piece.quantity_of(text) == "c0" and piece.lacks(text))
        if is_share or is_concentration or mentions_column_run(text):
            both = pd.DataFrame({"time": piece.numbers("time"), "outlet": rough_numbers(cells)}).dropna()
            if len(both) < _FEWEST_AT_OUTLET or not both["time"].is_monotonic_increasing:
                continue
            rise = both.corr("spearman").iat[0, 1]
            starts_clean = both["outlet"].iloc[0] <= _CLEAN_START * both["outlet"].max()
            if starts_clean and rise >= (0 if named else _STEADY_RISE):
                return both.set_index("time")["outlet"].rename(text)
    return None


def _says_bed(piece: Piece) -> bool:
    """Only words can tell, since a bed's uptake rises with time just as a flask's does."""
    is_isotherm = {"ce", "q"} <= set(piece.positions) and not (piece.varies("time") or piece.varies("volume"))
    has_results = piece.has_results or any(key(str(header)) in _SHARES for header in piece.cells)
    if is_isotherm or not has_results or any(map(piece.varies, ("c0", "dose", "mass", "ph", "temperature"))):
        return False
    if not piece.has_results and "time" not in piece.positions:  # C/C0 against a volume, or against bed volumes
        return any(key(name_and_unit(str(header))[0]) in _THROUGHPUTS for header in piece.cells) or _names_bed(piece)
    return _names_bed(piece)


def _names_bed(piece: Piece) -> bool:
    return any(mentions_bed(str(text)) for text in (*piece.names.values(), *piece.cells.columns))


def _column_run(piece: Piece, outlet: pd.Series) -> Fate:
    has_inlet = "c0" in piece.positions and not piece.varies("c0")
    is_share = "/c" in key(str(outlet.name))
    full = 1 if is_share else np.nanmax(piece.numbers("c0")) if has_inlet else outlet.max()
    found = meaning(str(piece.column("time").name))
    remark = f"A column run, and no batch flasks: '{outlet.name}' rises with time"
    if outlet.max() >= full / 2:
        half = np.interp(full / 2, outlet.cummax(), outlet.index)
        unit = f" {found.unit.symbol}" if found and found.unit else ""
        remark += (
            f", to half of {'C0' if has_inlet or is_share else 'its last value'} at {float(f'{half:.3g}'):g}{unit}"
        )
    return Fate(Kind.COLUMN_RUN, len(piece.cells), f"{remark}. {_READ_BY_COLUMN}")


def _is_fit_of(piece: Piece, others: list[Piece]) -> bool:
    """Under an equation's name, other values of q at the Ce or the times of a measured block are the equation's."""
    axis = "ce" if "ce" in piece.positions else "time"
    if (
        not {axis, "q"} <= set(piece.positions)
        or piece.varies("c0")
        or not any(map(names_equation, piece.names.values()))
    ):
        return False
    return any(
        np.array_equal(piece.numbers(axis), other.numbers(axis))
        and (axis == "ce" or re.search("(?i)fit|predict|calc", " ".join(piece.names.values())))
        and not ("q" in other.positions and np.allclose(piece.numbers("q"), other.numbers("q"), rtol=_EVEN_WITHIN / 4))
        for other in others
        if axis in other.positions and not any(map(names_equation, other.names.values()))
    )


def _is_summary(piece: Piece) -> bool:
    """A pivot table, or a table whose rows are the mean, the least and the most of another."""
    kinds = {statistic(text_of(cell)) for cell in piece.cells.iloc[:_MOST_STATISTICS, 0]}
    describes = {Statistic.MEAN, Statistic.LEAST, Statistic.MOST} <= kinds
    return describes or any(map(is_pivot_header, piece.cells.columns))


def no_flasks(piece: Piece, measured: list[Piece]) -> Fate | None:
    """What a piece is, if it holds no measured flasks. `measured` are all the pieces that have results.

    One that has no such other beside it is what the user meant to be read.
    """
    rows = len(piece.cells)
    if (outlet := _outlet(piece)) is not None:
        return _column_run(piece, outlet)
    if _says_bed(piece):
        remark = f"A column run, and no batch flasks: its title or a header speaks of a bed. {_READ_BY_COLUMN}"
        return Fate(Kind.COLUMN_RUN, rows, remark)
    if all(other is piece for other in measured):
        return None
    if _is_summary(piece):
        return Fate(Kind.SUMMARY, rows, "Statistics of other rows, which are no flasks.")
    title = next(iter(piece.names.values()), "")
    if _DESORPTION.match(title) and "sorption" not in _DESORPTION.sub("", title) and piece.varies("time"):
        return Fate(Kind.DESORPTION, rows, "Desorption, which is no uptake.")
    if (
        _COMPARISON.search(title)
        and "q" in piece.positions
        and {"c0", "ce", "dose", "time"}.isdisjoint(piece.positions)
    ):
        return Fate(Kind.FITTED_PARAMETERS, rows, "Capacities to compare with, which are no flasks.")
    only_fits = piece.has_fits and not {"q", "removal", "c0"} & set(piece.positions)
    if (only_fits and not _lists_fits(piece)) or _is_fit_of(piece, measured):
        return Fate(Kind.MODEL_CURVES, rows, "Curves of fitted equations, which are no measurements.")
    if _is_drawn(piece):
        return Fate(Kind.MODEL_CURVES, rows, "A smooth curve in even steps, so a model's and no measurement.")
    if _lists_fits(piece):
        return Fate(Kind.FITTED_PARAMETERS, rows, "Fitted parameters, which are no measurements.")
    return None
