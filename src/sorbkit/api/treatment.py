"""Treatment: what `Model.treat` gives."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from sorbkit.analysis.scores.measures import Ranking
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.treat import Answer
from sorbkit.report.page import Page
from sorbkit.report.treatment.lead import lead
from sorbkit.report.treatment.page import treatment_page
from sorbkit.report.treatment.remarks import remarks
from sorbkit.report.treatment.summary import treatment_summary
from sorbkit.report.treatment.tables import assay_sheet, scheme_numbers
from sorbkit.report.writers.folder import notebook_html
from sorbkit.report.writers.terminal import text_with_tables
from sorbkit.system.remedies import Wording, in_python, plainly
from sorbkit.system.strict_json import JsonObject, as_plain
from sorbkit.system.tasks import Runner


@dataclass(frozen=True, eq=False, repr=False)
class Treatment:
    """How a biochar would treat a water, as `Model.treat` gives it. A notebook shows the whole report.

    Attributes
    ----------
    sentence : str
        The answer in words.
    schemes : pandas.DataFrame
        A row for each `scheme` ("tank", "two_tanks", "bed") and number of `cycles`: the fresh biochar's `dose` (g/L),
        its `kg_per_day` and the `cost` of a m³, each with its `_low` and `_high`. What is out of reach is infinite.
    bed_volumes : Bounded or None
        The bed's life: its `value`, `low` and `high`.
    ranking : pandas.DataFrame
        The table's biochars, the best first; empty if one was named.
    assays : pandas.DataFrame
        A bench sheet for `Model.calibrate`; empty unless the interval is too wide to act on.
    remarks : list of str
        What the answer rests on, and what was assumed.

    Examples
    --------
    >>> treatment = model.treat({"C0": 30}, limit=10)
    >>> treatment.schemes["scheme"].tolist()
    ['tank', 'two_tanks', 'bed']
    """

    answer: Answer
    held_out: Ranking | None

    @property
    def sentence(self) -> str:
        return " ".join(lead(self.answer))

    @property
    def schemes(self) -> pd.DataFrame:
        return scheme_numbers(self.answer.design)

    @property
    def bed_volumes(self) -> Bounded | None:
        return self.answer.design.bed.life if self.answer.design else None

    @property
    def ranking(self) -> pd.DataFrame:
        return self.answer.ranked.biochars.reset_index(drop=True) if self.answer.ranked else pd.DataFrame()

    @cached_property
    def assays(self) -> pd.DataFrame:
        return assay_sheet(self.answer, self.answer.design) if self.answer.design else pd.DataFrame()

    @property
    def remarks(self) -> list[str]:
        return [str(message) for message in remarks(self.answer)]

    def summary(self, wording: Wording = in_python) -> JsonObject:
        """Every number, as `sorbkit treat --json` prints them.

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
        >>> round(model.treat({"C0": 35}, limit=10).summary()["schemes"]["tank"]["dose"]["value"], 1)
        1.0
        """
        return as_plain(treatment_summary(self.answer, self.held_out, wording))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report as HTML and Word, with its workbook and figures. Earlier results there are replaced.

        Parameters
        ----------
        path : path
            A folder. Any assays are written there too, as `assays.csv`.

        Returns
        -------
        pathlib.Path
            The folder.

        Examples
        --------
        >>> (model.treat({"C0": 5}, limit=10).save("plant") / "report.html").exists()
        True
        """
        with results_folder(Path(path), []) as target:
            self.write(target, Runner())
        return Path(path)

    def write(self, target: Path, runner: Runner) -> None:
        """Into a folder that was claimed. For sorbkit's own jobs: it is not part of the public API."""
        origin = {"source": "simulated"} if self.answer.predictor.train.source.simulated else {}
        tables = {"schemes": self.schemes.assign(**origin), "assays": self.assays}
        written = {name: table for name, table in tables.items() if len(table)}
        write_results(self._page(drawn=True), self.summary(plainly), target, runner, written)

    def _page(self, *, drawn: bool) -> Page:
        return treatment_page(self.answer, self.assays, self.held_out, drawn=drawn)

    def text(self, wording: Wording = in_python) -> str:
        """The answer and its tables, for a terminal."""
        return text_with_tables(self._page(drawn=False), wording)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return notebook_html(self._page(drawn=True))
