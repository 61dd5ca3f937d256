"""Model: a thin face on Predictor that takes tables as users keep them."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.learning.following import with_assays
from sorbkit.learning.predictor import Predictor
from sorbkit.learning.settings import Settings
from sorbkit.planning.optimize import Plan, Request, optimize
from sorbkit.planning.suggest import best_candidates
from sorbkit.planning.validate import Validation, validate
from sorbkit.runs.folder import building, claim
from sorbkit.runs.format import load_model, save_model
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.findings import Finding, row_list
from sorbkit.tables.outputs import real
from sorbkit.tables.queries import Query, read_query
from sorbkit.tables.translation import Options, Table, naming

log = logging.getLogger("sorbkit")


def _announce(findings: Iterable[Finding]) -> None:
    for finding in findings:
        log.warning("%s%s", f"{row_list(finding.rows).capitalize()}: " if finding.rows else "", finding.message)


def _own_index(result: pd.DataFrame, table: Table | Experiments) -> pd.DataFrame:
    """A DataFrame's own index, and plain positions for a file."""
    return result.set_axis(table.index) if isinstance(table, pd.DataFrame) else result.reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted predictor. `findings` holds what the last calibration had to say about its assays."""

    predictor: Predictor = field(repr=False)
    settings: Settings
    findings: tuple[Finding, ...] = ()

    def query(
        self,
        rows: Table | Experiments,
        options: Options | None = None,
        *,
        measured: bool = False,
        partial: bool = False,
    ) -> Query:
        """Rows in the model's own terms."""
        if isinstance(rows, Experiments):  # already in the glossary's units, whatever the model's table was in
            rows, options = rows.frame, Options(columns={name: name for name in rows.frame if name in GLOSSARY})
        query = read_query(rows, self.predictor.known, options or Options(), measured=measured, partial=partial)
        _announce(query.findings)
        return query

    def predict(
        self, rows: Table | Experiments, confidence: float = 0.9, *, options: Options | None = None
    ) -> pd.DataFrame:
        """The rows' own columns, then `q_pred`, `q_low`, `q_high`, `level`, `notes`, `removal_pred` and `ce_pred`."""
        query, train = self.query(rows, options), self.predictor.train
        result = self.predictor.predict(query.frame, confidence).drop(columns="untested")
        always = "model of simulated data; " * train.source.simulated + (
            f"amounts as {train.basis}; " if train.basis else ""
        )
        result["notes"] = (always + query.notes + result["notes"]).str.removesuffix("; ").astype("str")
        cells = (
            rows.set_axis(query.cells.index)
            if isinstance(rows, pd.DataFrame) and rows.columns.nlevels == 1
            else query.cells
        )
        # A column of the user's that bears one of our names is kept, under another.
        renamed = {name: f"{name} (input)" for name in result if name in cells}
        return _own_index(pd.concat([cells.rename(columns=renamed), result], axis=1), rows)

    def suggest(
        self, candidates: Table, n: int = 3, goal: str = "learn", *, options: Options | None = None
    ) -> pd.DataFrame:
        """The `n` candidates that teach most (`learn`) or may beat the best so far (`maximize`), with their index."""
        query = self.query(candidates, options)
        chosen = best_candidates(self.predictor, query.frame, n, goal)
        return (candidates if isinstance(candidates, pd.DataFrame) else query.cells.reset_index(drop=True)).iloc[chosen]

    def calibrate(self, measured: Table | Experiments, *, options: Options | None = None) -> "Model":
        """A new Model that follows 1 to 20 measurements of each new material; this one is unchanged."""
        frame = self.query(measured, options, measured=True).frame
        with naming(frame if isinstance(measured, Experiments) else measured):
            predictor, findings = with_assays(self.predictor, frame)
        _announce(findings)
        return Model(predictor, self.settings, tuple(findings))

    def validate(
        self, measured: Table | Experiments, confidence: float = 0.9, *, options: Options | None = None
    ) -> Validation:
        """Confirmation runs against this model's predictions."""
        return validate(self.predictor, self.query(measured, options, measured=True).frame, confidence)

    def optimize(
        self,
        goal: str = "uptake",
        *,
        limit: float | None = None,
        vary: Mapping[str, object] | None = None,
        fix: Mapping[str, object] | None = None,
        cost: Mapping[str, float] | None = None,
        confidence: float = 0.9,
        n: int = 5,
    ) -> Plan:
        """The best recipes. `vary` maps an input to "low:high", "low:high:step" or a list of levels."""
        return optimize(self.predictor, Request(goal, limit, vary or {}, fix or {}, cost or {}, confidence, n))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model alone, without a report, as a run that `load` and every command open."""
        with claim(Path(path), overwrite=overwrite) as target, building(target) as folder:
            save_model(self.predictor, self.settings, folder)


def load(path: str | os.PathLike[str]) -> Model:
    """The model of a run. Loading never executes code from it."""
    return Model(*load_model(real(path)))
