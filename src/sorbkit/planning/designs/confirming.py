"""Further runs against a response surface."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.analysis.surfaces.responses import Response
from sorbkit.analysis.surfaces.study import SurfaceStudy
from sorbkit.experiments.designs.variables import are_beyond, coded_points
from sorbkit.planning.validate import verdict_on
from sorbkit.system.errors import InputError

# The custom for confirming an optimum.
_REPLICATES = 3


@dataclass(frozen=True, eq=False)
class Confirmation:
    """Confirmation runs of one response, as `Surfaces.validate` gives them.

    Attributes
    ----------
    settings : pandas.DataFrame
        Each different setting, under the factors' headers.
    runs : pandas.DataFrame
        For each of those: its `rows` and `replicates`, their `measured` mean and `sd`; the `predicted` value, between
        `low` and `high` for a mean of so many; the `deviation_percent`; and whether it lies `inside` the interval, or
        `beyond` the design's range.
    confidence : float
        That of the intervals.
    seen : int
        How many of the measurements are the design's own.
    is_impossible : bool
        Whether a prediction is a share outside 0 to 100%.
    verdict : str
        Whether the surface is confirmed.
    """

    settings: pd.DataFrame
    runs: pd.DataFrame
    confidence: float
    seen: int
    is_impossible: bool

    @property
    def verdict(self) -> str:
        if not (self.runs["high"] > self.runs["low"]).all():
            return "No confirmation: the design gave no estimate of the error, so there is no interval to test."
        if self.is_impossible:
            return "No confirmation: the equation predicts a share outside 0 to 100% here, which no run can confirm."
        beyond = " Some lie beyond the design's range." * bool(self.runs["beyond"].any())
        return verdict_on(self.runs, self.confidence, self.seen, "setting") + beyond


def predictions(
    response: Response, settings: pd.DataFrame, confidence: float, replicates: float | np.ndarray = 1
) -> pd.DataFrame:
    """The `predicted` value at each setting, `low` and `high` for a mean of so many runs; `beyond` the design."""
    fit = response.fit
    coded, runs = coded_points(fit.polynomial.factors, settings), fit.layout.coded
    rows = fit.rows(coded)
    value, reach = rows @ fit.coefficients, fit.half_width(rows, confidence, replicates)
    beyond = are_beyond(coded, runs)
    return pd.DataFrame({"predicted": value, "low": value - reach, "high": value + reach, "beyond": beyond})


def _confirmation(study: SurfaceStudy, response: Response, further: pd.DataFrame, confidence: float) -> Confirmation:
    factors, header = [own.header for own in study.runs.factors], response.variable.header
    measured = further[[*factors, header]].dropna()
    by_setting = measured.assign(_row=measured.index).groupby(factors, sort=False)
    runs = by_setting.agg(
        rows=("_row", lambda rows: list(dict.fromkeys(rows))),
        replicates=(header, "size"),
        measured=(header, "mean"),
        sd=(header, "std"),
    )
    settings, runs = runs.index.to_frame(index=False), runs.reset_index(drop=True)
    runs = runs.join(predictions(response, settings, confidence, runs["replicates"].to_numpy()))
    runs["deviation_percent"] = 100 * (runs["predicted"] - runs["measured"]) / runs["measured"].abs().replace(0, np.nan)
    runs["inside"] = runs["measured"].between(runs["low"], runs["high"])
    own_runs = set(study.runs.values[measured.columns].itertuples(index=False))
    seen = sum(run in own_runs for run in measured.itertuples(index=False))
    return Confirmation(
        settings, runs, confidence, seen, response.is_share and not runs["predicted"].between(0, 100).all()
    )


def confirmations(study: SurfaceStudy, further: pd.DataFrame, confidence: float) -> dict[str, Confirmation]:
    """For each response that the `further` runs have."""
    measured = {header: own for header, own in study.responses.items() if header in further}
    if not measured:
        template = "the runs have no result of the design's. Fill in one of: {headers}."
        raise InputError("no_response", template, headers=list(study.responses))
    return {header: _confirmation(study, own, further, confidence) for header, own in measured.items()}


def confirmation_sheet(study: SurfaceStudy) -> pd.DataFrame:
    """Replicates of the optimum, with an empty column for each thing that the design measured."""
    if study.optimum is None:
        return pd.DataFrame()
    run = (
        study.optimum.settings
        | study.runs.constants
        | {study.runs.sources.get(own, own): np.nan for own in study.responses}
    )
    return pd.DataFrame([run] * _REPLICATES)
