"""The job that analyses a designed experiment: `surface`."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.analysis.surfaces.optimum import Optimum
from sorbkit.analysis.surfaces.responses import Fitted
from sorbkit.analysis.surfaces.study import USUAL_CONFIDENCE, Request, SurfaceStudy, analyse_design
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.planning.designs.confirming import Confirmation, confirmation_sheet, confirmations, predictions
from sorbkit.report.page import Page
from sorbkit.report.surfaces.cautions import cautions
from sorbkit.report.surfaces.page import surface_page
from sorbkit.report.surfaces.sentences import lead
from sorbkit.report.surfaces.summary import surface_summary
from sorbkit.report.surfaces.tables import run_numbers
from sorbkit.report.writers.folder import notebook_html
from sorbkit.report.writers.terminal import text_with_tables
from sorbkit.runs.folder import SURFACE_FILE
from sorbkit.runs.surfaces import surface_text
from sorbkit.system.errors import at_place
from sorbkit.system.remedies import Wording, in_python, plainly
from sorbkit.system.strict_json import JsonObject, as_plain
from sorbkit.system.tasks import Progress, open_runner, silent
from sorbkit.system.typeset import plain
from sorbkit.tables.designed.choosing import Factors, Names
from sorbkit.tables.designed.further_runs import read_further_runs
from sorbkit.tables.designed.reading import read_design
from sorbkit.tables.options import ColumnMap, Options, TableLike, table_name
from sorbkit.uncertainty.conformal import check_confidence


@dataclass(frozen=True, eq=False, repr=False)
class Surfaces:
    """The response surfaces of a designed experiment, as `sorbkit.surface` gives them. A notebook shows the report.

    Attributes
    ----------
    sentence : str
        The optimum, and how good each model is.
    responses : dict
        By header: the coded `coefficients`, the actual `equations`, the `anova` with its `rows`, and the `quality`,
        which has `r2`, `adjusted_r2`, `predicted_r2` and `adequate_precision`.
    optimum : Optimum or None
        Its `settings`; each response's `predicted` `value`, `low` and `high`; and its `desirability`.
    remarks : list of str
        Aliased terms, a saddle, an optimum on the edge, and all else that must be known.

    Examples
    --------
    >>> sorbkit.surface(designed).optimum.settings
    {'pH': 5.6, 'Dose (g/L)': 2.0}
    """

    study: SurfaceStudy

    @property
    def sentence(self) -> str:
        return plain(" ".join(lead(self.study)))

    @property
    def responses(self) -> dict[str, Fitted]:
        return {header: own.chosen for header, own in self.study.responses.items()}

    @property
    def optimum(self) -> Optimum | None:
        return self.study.optimum

    @property
    def remarks(self) -> list[str]:
        return [plain(str(own)) for own in cautions(self.study)]

    def _confidence(self, asked: float | None) -> float:
        check_confidence(confidence := self.study.request.confidence if asked is None else asked)
        return confidence

    def predict(
        self, rows: TableLike, confidence: float | None = None, *, options: Options | None = None
    ) -> pd.DataFrame:
        """What the equations give at other settings.

        Parameters
        ----------
        rows : path or pandas.DataFrame
            With a column for each factor.
        confidence : float, optional
            Of the prediction intervals; by default the analysis's own.
        options : Options, optional
            How to read the rows.

        Returns
        -------
        pandas.DataFrame
            A row for each setting and `response`: the factors, the `predicted` value between `low` and `high`, and
            whether it is `beyond` the design's range.

        Examples
        --------
        >>> rows = pd.DataFrame({"pH": [5], "Dose (g/L)": [1.5]})
        >>> sorbkit.surface(designed).predict(rows)["predicted"].round().tolist()
        [80.0]
        """
        runs, confidence = self.study.runs, self._confidence(confidence)
        settings = read_further_runs(rows, runs, options or Options())[[own.header for own in runs.factors]]
        settings = settings.reset_index(drop=True)
        parts = [
            pd.concat([settings.assign(response=header), predictions(own, settings, confidence)], axis=1)
            for header, own in self.study.responses.items()
        ]
        return pd.concat(parts, ignore_index=True)

    def validate(
        self, measured: TableLike, confidence: float | None = None, *, options: Options | None = None
    ) -> dict[str, Confirmation]:
        """Set confirmation runs against the surface.

        Parameters
        ----------
        measured : path or pandas.DataFrame
            New runs, with the factors and one response or more. Those of one setting are replicates.
        confidence : float, optional
            Of the prediction intervals; by default the analysis's own.
        options : Options, optional
            How to read the runs.

        Returns
        -------
        dict
            By response: the `settings`, their `runs` beside the predictions, and a `verdict`.

        Examples
        --------
        >>> runs = pd.DataFrame({"pH": 5.6, "Dose (g/L)": 2, "Removal (%)": [60, 61, 62]})
        >>> sorbkit.surface(designed).validate(runs)["Removal (%)"].verdict[:13]
        'Not confirmed'
        """
        further = read_further_runs(measured, self.study.runs, options or Options())
        with at_place(table_name(measured)):
            return confirmations(self.study, further, self._confidence(confidence))

    def summary(self, wording: Wording = in_python) -> JsonObject:
        """Every number, as `sorbkit surface --json` prints them.

        Parameters
        ----------
        wording : callable, optional
            The front whose words any remedies are in; by default Python's.

        Returns
        -------
        dict
            Of numbers, texts and lists alone.

        Examples
        --------
        >>> list(sorbkit.surface(designed).summary()["responses"]["Removal (%)"]["coefficients"])
        ['Intercept', 'A', 'B', 'AB', 'A²', 'B²']
        """
        return as_plain(surface_summary(self.study, wording))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report as HTML and Word, with its workbook and figures. Earlier results there are replaced.

        Parameters
        ----------
        path : path
            A folder, which `sorbkit validate` can then be given. `confirmation.csv` in it is a sheet to fill in.

        Returns
        -------
        pathlib.Path
            The folder.

        Examples
        --------
        >>> (sorbkit.surface(designed).save("results") / "report.docx").exists()
        True
        """
        with results_folder(Path(path), []) as target:
            self._write(target, silent)
        return Path(path)

    @cached_property
    def _page(self) -> Page:
        return surface_page(self.study)

    def _write(self, target: Path, progress: Progress) -> None:
        tables = {"runs": run_numbers(self.study), "confirmation": confirmation_sheet(self.study)}
        written, texts = (
            {name: own for name, own in tables.items() if len(own)},
            {SURFACE_FILE: surface_text(self.study)},
        )
        with open_runner(1, None, progress) as runner:
            write_results(self._page, self.summary(plainly), target, runner, written, texts=texts)

    def text(self, wording: Wording = in_python) -> str:
        """The answer and its tables, for a terminal."""
        return text_with_tables(self._page, wording)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return notebook_html(self._page)


def surface(
    table: TableLike,
    *,
    factors: Factors = (),
    responses: Sequence[str] = (),
    model: str | Sequence[str] = "quadratic",
    reduce: bool = False,
    goals: Mapping[str, object] | None = None,
    importance: Mapping[str, object] | None = None,
    vary: Mapping[str, object] | None = None,
    fix: Mapping[str, object] | None = None,
    confidence: float = USUAL_CONFIDENCE,
    sheet: str | None = None,
    encoding: str | None = None,
    constants: Mapping[str, object] | None = None,
    columns: str | Path | ColumnMap | None = None,
) -> Surfaces:
    """Fit a polynomial to each response of a designed experiment, with its ANOVA, and find the optimum.

    A name may be a column's header, a part of it, its quantity, or a factor's letter.

    Parameters
    ----------
    table : path or pandas.DataFrame
        A row for each run.
    factors : list or mapping, optional
        The only factors; by default the columns that were set. A mapping gives the settings that are coded −1 and +1,
        as ``"3:7"``, and leaves no factor out.
    responses : list of str, optional
        By default the columns that were measured. "removal", "q" and "ce" may also follow from one another.
    model : str or list of str, default "quadratic"
        The highest order: "linear", "interactions" or "quadratic". Or the terms, such as ``["A", "B", "AB", "A2"]``.
    reduce : bool, default False
        Take the optimum and the figures from the reduced model.
    goals : mapping, optional
        For a response or a factor: "max", "min", "above:90", "below:5", a target, or "none". By default a removal,
        a yield or the like is maximised, and a final concentration or a cost minimised.
    importance : mapping, optional
        The weight of a goal among several; by default 1.
    vary : mapping, optional
        The range of a factor in which to search, as ``"3:5"``. By default from −1 to +1.
    fix : mapping, optional
        The setting of a factor that the optimum must have.
    confidence : float, default 0.95
        Of the intervals.
    sheet : str, optional
        A sheet's name or number.
    encoding : str, optional
        A text file's encoding. By default it is detected.
    constants : mapping, optional
        Values that the table leaves out, such as ``{"c0": 50, "solute": "Pb"}``.
    columns : mapping or path, optional
        What some headers mean, as for `read`.

    Returns
    -------
    Surfaces

    Examples
    --------
    >>> result = sorbkit.surface(designed, goals={"removal": "above:80", "dose": "min"})
    >>> result.optimum.settings["Dose (g/L)"] < 1.5
    True
    """
    factors = [factors] if isinstance(factors, str) else factors
    responses = [responses] if isinstance(responses, str) else responses
    runs = read_design(
        table, Options(sheet, encoding, constants or {}, columns), Names(factors, responses, list(goals or ()))
    )
    terms = model if isinstance(model, str) else ",".join(model)
    request = Request(terms, reduce, goals or {}, importance or {}, vary or {}, fix or {}, confidence)
    return Surfaces(analyse_design(runs, request))


def surface_of(table: TableLike, out: Path | None = None, progress: Progress = silent, **options: Any) -> Surfaces:
    """`surface` for a front, with its `options`. `out` is a folder for the report."""
    with results_folder(out, [table, options.get("columns")]) if out else nullcontext() as target:
        results = surface(table, **options)
        if target:
            results._write(target, progress)
    return results
