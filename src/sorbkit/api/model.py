"""Model: a thin face on Predictor that takes tables as users keep them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.explanation import Explanation, explain
from sorbkit.analysis.explanations.requests import EffectRequest, check_rows, wanted_effects
from sorbkit.analysis.isotherms.constants import isotherms_of
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.notes import Code, Notes
from sorbkit.experiments.source import row_numbers
from sorbkit.experiments.table import Experiments
from sorbkit.planning.optimize import optimize
from sorbkit.planning.plan import Plan, Request
from sorbkit.planning.suggest import best_candidates
from sorbkit.planning.treatment.biochars import read_water
from sorbkit.planning.treatment.treat import treat
from sorbkit.planning.treatment.typed import typed_question
from sorbkit.planning.validate import Validation, validate
from sorbkit.protocols.settings import Settings
from sorbkit.runs.folder import building, claim
from sorbkit.runs.format import load_model, save_model
from sorbkit.runs.summary import held_out_ranking
from sorbkit.system.errors import at_place
from sorbkit.system.files import resolved
from sorbkit.system.messages import Message, log
from sorbkit.system.tasks import open_runner
from sorbkit.tables.options import Options, TableLike, Whose, table_name
from sorbkit.tables.queries import Query, check_stated, read_query
from sorbkit.tables.writing.own_terms import beside
from sorbkit.uncertainty.calibrating import calibrate
from sorbkit.uncertainty.conformal import CONFIDENCE
from sorbkit.uncertainty.prediction import Prediction
from sorbkit.uncertainty.predictor import Predictor

if TYPE_CHECKING:
    from sorbkit.api.columns import Columns
    from sorbkit.api.treatment import Treatment


def _announce(findings: Iterable[Finding]) -> None:
    for finding in findings:
        log.warning(finding.with_rows())


def _beside_the_rows(rows: TableLike | Experiments, query: Query, results: pd.DataFrame) -> pd.DataFrame:
    """The user's own cells, and then the results."""
    results = results.astype({"notes": "str"})
    if not isinstance(rows, pd.DataFrame):
        return beside(query.cells, results).reset_index(drop=True)
    if not results.index.equals(pd.RangeIndex(2, len(rows) + 2)):  # rows were unfolded, below a header in row 1
        return beside(query.cells, results).set_axis(rows.index[row_numbers(results.index) - 2])
    cells = rows.set_axis(results.index) if rows.columns.nlevels == 1 else query.cells
    return beside(cells, results).set_axis(rows.index)


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted model with its intervals, as `fit` and `load` give it. No method changes it.

    Attributes
    ----------
    settings : Settings
        The `protocol`, `model`, `trials` and `seed` that it was fitted with.
    findings : tuple of Finding
        What the last `calibrate` had to say about its assays.
    notices : tuple of Message
        What `load` had to say about the run, such as why it was fitted again.

    Examples
    --------
    >>> model = sorbkit.fit(isotherms, seed=7)
    >>> model.settings.seed
    7
    """

    predictor: Predictor = field(repr=False)
    settings: Settings
    findings: tuple[Finding, ...] = ()
    notices: tuple[Message, ...] = field(default=(), repr=False)
    # The run that it was opened from, whose scores say how far a ranking can be trusted.
    run: Path | None = field(default=None, repr=False)

    def query(
        self,
        rows: TableLike | Experiments,
        options: Options | None = None,
        *,
        measured: bool = False,
        partial: bool = False,
    ) -> Query:
        """Rows in the model's own terms. For sorbkit's own jobs: it is not part of the public API."""
        if isinstance(rows, Experiments):  # already in the glossary's units, whatever the model's table was in
            columns = {name: name for name in rows.frame if name in GLOSSARY}
            rows, options = rows.frame, Options(columns=columns, materials=options.materials if options else None)
        query = read_query(rows, self.predictor.known, options or Options(), measured=measured, partial=partial)
        _announce(query.findings)
        return query

    def predict(
        self, rows: TableLike | Experiments, confidence: float = CONFIDENCE, *, options: Options | None = None
    ) -> pd.DataFrame:
        """Predict uptake, with an interval, for each row.

        Parameters
        ----------
        rows : path, pandas.DataFrame or Experiments
            Flasks under any usual headers and units. They must give C0 and the dose, and the solute if the model knows
            several. Other gaps are allowed, and noted.
        confidence : float, default 0.9
            The share of measurements that the intervals should cover.
        options : Options, optional
            How to read `rows`.

        Returns
        -------
        pandas.DataFrame
            The same rows and columns, then `q_pred`, `q_low` and `q_high` (mg/g), `level` and `notes`; and
            `removal_pred` (%), `ce_pred`, `ce_low` and `ce_high` (mg/L) where they follow.

        Examples
        --------
        >>> predictions = model.predict(pd.DataFrame({"C0 (mg/L)": [60, 900], "Dose (g/L)": 1}))
        >>> predictions["level"].tolist()
        ['row', 'row']
        >>> predictions["notes"][1]
        'outside the training range: c0 (10 to 320 mg/L), ceiling (2.5 to 640 mg/g)'
        """
        query = self.query(rows, options)
        return _beside_the_rows(rows, query, self.prediction(query, confidence).table())

    def prediction(self, query: Query, confidence: float) -> Prediction:
        """What `predict` makes its table of. For sorbkit's own jobs: it is not part of the public API."""
        predicted = self.predictor.predict(query.frame, confidence)
        return replace(predicted, notes=self._all_notes(query, predicted.notes))

    def _all_notes(self, query: Query, own: Notes) -> Notes:
        train, every_row = self.predictor.train, np.ones(len(query.frame), bool)
        about_the_model = (
            Code.SIMULATED.on(every_row & train.source.simulated),
            Code.BASIS.on(every_row & bool(train.basis), basis=train.basis),
        )
        return Notes(len(query.frame), (*about_the_model, *query.notes, *own))

    def isotherm(
        self, rows: TableLike | Experiments, confidence: float = CONFIDENCE, *, options: Options | None = None
    ) -> pd.DataFrame:
        """The isotherm and the rate of each row's material in its water, with intervals.

            q = capacity·(K·Ce)ⁿ / (1 + (K·Ce)ⁿ)

        Parameters
        ----------
        rows : path, pandas.DataFrame or Experiments
            Materials by label or description, with the solute if the model knows several, and any conditions. C0 and
            the time do not count. A measured material's open conditions and dose are those that it was most often
            run at; another's are the table's middle.
        confidence : float, default 0.9
            That of the intervals.
        options : Options, optional
            How to read `rows`.

        Returns
        -------
        pandas.DataFrame
            The same rows and columns, then `capacity` (mg/g), `affinity` (K, in L/mg), `heterogeneity` (n; 1 is
            Langmuir's isotherm) and `half_time` (min), each with its `_low` and `_high`; `capacity_dose` (g/L), at
            which the capacity holds; `level` and `notes`. What the table cannot identify is NaN, and noted.

        Examples
        --------
        >>> constants = model.isotherm(pd.DataFrame({"Dose (g/L)": [1]})).iloc[0]
        >>> bool(constants["capacity_low"] < constants["capacity"] < constants["capacity_high"])
        True
        >>> constants["notes"]
        'the table cannot identify: half time (no contact time)'
        """
        query = self.query(rows, options, partial=True)
        with at_place(table_name(query.frame if isinstance(rows, Experiments) else rows)):
            check_stated(query.frame, [name for name in self.predictor.train.required() if name == "solute"])
        found = isotherms_of(self.predictor, query.frame, confidence)
        return _beside_the_rows(rows, query, replace(found, notes=self._all_notes(query, found.notes)).table())

    def explain(
        self,
        rows: TableLike | Experiments | None = None,
        effects: Iterable[EffectRequest] | None = None,
        *,
        seed: int | None = None,
        jobs: int | None = 1,
        options: Options | None = None,
    ) -> Explanation:
        """Why the model predicts what it does: SHAP values with their errors, and the effects of its inputs.

        Parameters
        ----------
        rows : path, pandas.DataFrame or Experiments, optional
            Up to 1,000 flasks, as for `predict`. By default, a sample of the table's, by spreadsheet row.
        effects : list, optional
            Each an input, or a pair of numeric ones; an ion's descriptors count as inputs. By default, the main ones.
        seed : int, optional
            Of the sampling. By default, the model's.
        jobs : int, default 1
            Processes to use; -1 takes every core.
        options : Options, optional
            How to read `rows`.

        Returns
        -------
        Explanation
            Its `values` have the same order and index as `predict` gives.

        Examples
        --------
        >>> flask = pd.DataFrame({"C0 (mg/L)": [300], "Dose (g/L)": 1})
        >>> explanation = model.explain(flask, effects=["dose"])
        >>> explained = explanation.base + explanation.values.sum(axis=1)
        >>> np.allclose(explained, model.predict(flask)["q_pred"])
        True
        >>> explanation.effects[0].table().columns.tolist()
        ['dose', 'mean_q']
        """
        settings = self.settings if seed is None else replace(self.settings, seed=seed)
        wanted = wanted_effects(() if effects is None else effects, self.predictor)
        frame = None if rows is None else check_rows(self.query(rows, options).frame)
        with open_runner(jobs, None) as runner:
            explanation = explain(self.predictor, settings, runner, frame, wanted)
        if frame is None:
            return explanation
        return explanation.with_index(rows.index if isinstance(rows, pd.DataFrame) else pd.RangeIndex(len(frame)))

    def suggest(
        self, candidates: TableLike, n: int = 3, goal: str = "learn", *, options: Options | None = None
    ) -> pd.DataFrame:
        """Choose which of some possible experiments to run next.

        Parameters
        ----------
        candidates : path or pandas.DataFrame
            The runs to choose from.
        n : int, default 3
            How many to choose.
        goal : {"learn", "maximize"}, default "learn"
            Those that teach most about a new material, or those that may beat the best so far.
        options : Options, optional
            How to read `candidates`.

        Returns
        -------
        pandas.DataFrame
            The chosen rows, with their index.

        Examples
        --------
        >>> candidates = pd.DataFrame({"Material": "Mine", "C0 (mg/L)": [10, 30, 100, 300], "Dose (g/L)": 1})
        >>> chosen = model.suggest(candidates, n=2)
        >>> chosen.equals(candidates.loc[chosen.index]), len(chosen)
        (True, 2)
        """
        query = self.query(candidates, options)
        chosen = best_candidates(self.predictor, query.frame, n, goal)
        if isinstance(candidates, pd.DataFrame):  # a row of several solutes was unfolded into several
            return candidates.iloc[pd.unique(row_numbers(query.frame.index[chosen]) - 2)]
        return query.cells.reset_index(drop=True).iloc[chosen]

    def calibrate(self, measured: TableLike | Experiments, *, options: Options | None = None) -> "Model":
        """Follow a few assays of a new material, as further evidence on its isotherm and rate.

        Parameters
        ----------
        measured : path, pandas.DataFrame or Experiments
            1 to 20 flasks of each material, with q, Ce or removal. Later rows must have its label or description.
        options : Options, optional
            How to read `measured`.

        Returns
        -------
        Model
            A new one. Its `findings` list any assay that was skipped or looks absurd.

        Examples
        --------
        >>> flasks = pd.DataFrame({"Material": "Mine", "C0 (mg/L)": [20, 160], "Dose (g/L)": 1})
        >>> calibrated = model.calibrate(flasks.assign(**{"Ce (mg/L)": [7, 123]}))
        >>> calibrated.predict(flasks)["notes"].str.contains("calibrated on 2 assays").tolist()
        [True, True]
        """
        query = self.query(measured, options, measured=True)
        with at_place(table_name(query.frame if isinstance(measured, Experiments) else measured)):
            predictor, findings = calibrate(self.predictor, query.frame)
        _announce(findings)
        return Model(predictor, self.settings, (*query.findings, *findings), run=self.run)

    def validate(
        self, measured: TableLike | Experiments, confidence: float = CONFIDENCE, *, options: Options | None = None
    ) -> Validation:
        """Compare confirmation runs with this model's predictions.

        Parameters
        ----------
        measured : path, pandas.DataFrame or Experiments
            Flasks with q, Ce or removal. Replicates count as one run.
        confidence : float, default 0.9
            That of the intervals which the runs should lie in.
        options : Options, optional
            How to read `measured`.

        Returns
        -------
        Validation
            Its `verdict` is a sentence, and its `runs` a table of each run beside its prediction.

        Examples
        --------
        Runs that the model was fitted to confirm nothing:

        >>> model.validate(isotherms.head(3)).verdict.partition(".")[0]
        'No confirmation: the model had already seen 3 of these measurements'
        """
        query = self.query(measured, options, measured=True)
        return validate(self.predictor, query.frame, query.source, confidence)

    def optimize(
        self,
        goal: str = "uptake",
        *,
        limit: float | None = None,
        vary: Mapping[str, object] | None = None,
        fix: Mapping[str, object] | None = None,
        cost: Mapping[str, float] | None = None,
        confidence: float = CONFIDENCE,
        n: int = 5,
    ) -> Plan:
        """Find the best recipes, or the least dose that meets a limit.

        Inputs that are not named vary over the table's range, but C0, the dose and competing ions stay at their
        commonest value.

        Parameters
        ----------
        goal : {"uptake", "removal", "dose"}, default "uptake"
            The most q, the most removal, or the least dose that meets `limit`.
        limit : float, optional
            The highest Ce allowed (mg/L), for the goal "dose".
        vary : mapping, optional
            By input: "low:high", "low:high:step", or a list of levels.
        fix : mapping, optional
            By input, what is given. A value may have a unit, as in "24 h".
        cost : mapping, optional
            By input, its price per unit. Asks for the trade-off against the sum.
        confidence : float, default 0.9
            That of the intervals, and with which `limit` must be met.
        n : int, default 5
            The most recipes to give.

        Returns
        -------
        Plan
            With `recipes`, `window`, `best_measured`, `front`, `reachable` and `remarks`.

        Examples
        --------
        >>> plan = model.optimize("dose", limit=20, fix={"c0": 80})
        >>> plan.reachable, bool(plan.recipes["ce_high"][0] <= 20)
        (True, True)
        """
        return optimize(self.predictor, Request(goal, limit, vary or {}, fix or {}, cost or {}, confidence, n))

    def treat(
        self,
        water: Mapping[str, object],
        limit: float | str | Mapping[str, object],
        *,
        flow: float | str | None = None,
        biochar: str | Mapping[str, object] | None = None,
        time: float | str | None = None,
        price: float | str | Mapping[str, object] | None = None,
        cycles: int | None = None,
        loss: float | None = None,
        bed: Mapping[str, object] | None = None,
        column: "TableLike | Columns | None" = None,
        confidence: float = CONFIDENCE,
        materials: Whose | None = None,
    ) -> "Treatment":
        """Compare one stirred tank, two in counter-current and a bed: the biochar that each uses, and its cost.

        An amount is a number in the unit below, or a text with any other, such as ``"50 µg/L"`` or ``"4 m3/h"``.

        Parameters
        ----------
        water : mapping
            Each solute's concentration (mg/L), or "C0" for a model of one solute. Also any conditions, such as "pH",
            "temperature" and "alkalinity", and background ions, such as "Ca".
        limit : amount or mapping
            The highest concentration allowed (mg/L): of every solute, or by solute.
        flow : amount, optional
            In m³/d. Sizes and kg a day need it.
        biochar : str or mapping, optional
            The label of one that was measured or assayed, or a description such as ``{"feedstock": "rice straw"}``.
            By default the model's own are ranked, and the best is taken.
        time : amount, optional
            The contact time in each tank (min). By default a day, or the table's longest if that is shorter.
        price : amount or mapping, optional
            Of a kg of biochar; or by "biochar", "regeneration" and "disposal".
        cycles : int, optional
            How often each batch is used. By default as often as it was measured.
        loss : float, optional
            The capacity that each cycle loses (%), in place of a measured one.
        bed : mapping, optional
            Any of "contact_time" (min), "height" and "diameter" (m), "mass" (kg), "density" (kg/m³), "porosity", and
            the grains' "half_time" (min).
        column : path, pandas.DataFrame or Columns, optional
            One measured run of this biochar, with its C0, flow, mass, height and diameter; or what `sorbkit.column`
            made of it. It calibrates the bed's capacity and rate.
        confidence : float, default 0.9
            That of the intervals, up to 0.99.
        materials : {"table", "own"}, optional
            Whose biochar a label means, if the table has it too.

        Returns
        -------
        Treatment

        Examples
        --------
        With qmax 50 mg/g and K 0.1 L/mg, q is 25 mg/g at the limit:

        >>> treatment = model.treat({"C0": 60}, limit=10, flow=100, price=0.5)
        >>> treatment.schemes.loc[0, ["dose", "cost"]].astype(float).round(1).tolist()
        [2.0, 1.0]
        """
        from sorbkit.api.columns import column_runs
        from sorbkit.api.treatment import Treatment

        known = self.predictor.known
        described = {"material": biochar} if isinstance(biochar, str) else dict(biochar or {})
        constants = described | ({} if time is None else {"time": time})
        question = typed_question(
            known,
            water,
            limit,
            constants=constants,
            flow=flow,
            price=price,
            cycles=cycles,
            loss=loss,
            bed=bed,
            column=None if column is None else column_runs(column),
            confidence=confidence,
        )
        answer = treat(self.predictor, question, read_water(known, question, materials).frame)
        return Treatment(answer, held_out_ranking(self.run) if self.run and answer.ranked else None)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model alone, without a report, as a run that `load` and every command open.

        Parameters
        ----------
        path : path
            The folder to write. It appears whole or not at all.
        overwrite : bool, default False
            Replace a run that is there, its report included. Files of your own in it are kept.

        Returns
        -------
        None

        Examples
        --------
        >>> model.save("run")
        >>> Path("run/model/run.json").exists()
        True
        """
        with claim(Path(path), overwrite=overwrite) as target, building(target) as folder:
            save_model(self.predictor, self.settings, folder)


def load(path: str | os.PathLike[str]) -> Model:
    """Open the model of a run. Loading never executes code from it, and never writes to it.

    Parameters
    ----------
    path : path
        A folder that `sorbkit fit` or `Model.save` wrote.

    Returns
    -------
    Model
        If the run is of an earlier format, the model is fitted again; the logger and `Model.notices` say so.

    Examples
    --------
    >>> model.save("run")
    >>> sorbkit.load("run").predict(isotherms).equals(model.predict(isotherms))
    True
    """
    loaded = load_model(resolved(path))
    for notice in loaded.notices:
        log.warning(notice)
    return Model(loaded.predictor, loaded.settings, notices=loaded.notices, run=resolved(path))
