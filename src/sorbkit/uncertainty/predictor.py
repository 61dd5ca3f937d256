"""The fitted predictor. Every interval that sorbkit gives comes from here."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings, column_or_gaps
from sorbkit.experiments.mixtures import is_mixed
from sorbkit.experiments.notes import Code, Note, Notes
from sorbkit.experiments.precipitation import notes_on_solids
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import MATERIAL, STUDY, materials_and_solutes, numbered
from sorbkit.models.interface import Estimate, ModelSpec
from sorbkit.models.isotherm.posterior import Evidence
from sorbkit.models.uptake import UptakeModel
from sorbkit.uncertainty.conformal import CONFIDENCE, bounds, check_confidence, normal_multiple
from sorbkit.uncertainty.domain import survey
from sorbkit.uncertainty.intervals import Intervals
from sorbkit.uncertainty.levels import levels_of
from sorbkit.uncertainty.mixtures import notes_on_mixtures
from sorbkit.uncertainty.prediction import Prediction

# Where nothing supports an interval and there is no ceiling either, this is its half-width on the scale: about ×20
# each way, which is finite but too wide to be taken for knowledge.
_NO_EVIDENCE = 3.0


@dataclass(frozen=True, eq=False)
class Predictor:
    """A model with its intervals. If it is calibrated, `followed` is its `assays` as evidence, in their order."""

    train: Experiments
    spec: ModelSpec
    model: UptakeModel
    intervals: Intervals
    assays: pd.DataFrame = field(default_factory=pd.DataFrame)
    followed: Evidence | None = None

    @cached_property
    def known(self) -> Experiments:
        """The training rows and the assays: all that new rows may refer to."""
        return self.train if self.assays.empty else self.train.with_assays(self.assays)

    @cached_property
    def blind(self) -> "Predictor":
        """This predictor before any assay."""
        return replace(self, assays=pd.DataFrame(), followed=None)

    @cached_property
    def calibrated(self) -> UptakeModel:
        """The model of assayed materials. Only isotherms can follow a few flasks, so it has no regressor."""
        isotherms = self.model.isotherms
        return replace(
            self.model, isotherms=isotherms.given(self.followed) if self.followed else isotherms, regressor=None
        )

    @cached_property
    def assay_numbers(self) -> pd.DataFrame:
        """The numbers of each assay's study and material. Those that are new come after the table's."""
        if self.followed is None:
            return pd.DataFrame({STUDY: [], MATERIAL: []}, dtype=int)
        places, place = self.followed.probes.places, self.followed.probes.place
        return pd.DataFrame({STUDY: places.study[place], MATERIAL: places.material[place]})

    @cached_property
    def numbered_assays(self) -> pd.DataFrame:
        return self.assays.assign(**self.assay_numbers)

    def with_assayed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows that are `numbered` by the table, with the numbers of assayed materials too."""
        if self.assays.empty:
            return rows
        match = self.train.match(rows, among=self.assays)
        theirs = self.assay_numbers.iloc[match.position]
        return rows.assign(**{name: np.where(match.found, theirs[name], rows[name]) for name in theirs})

    def numbered(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows with the numbers of their study and their material, be it the table's or an assayed one."""
        return self.with_assayed(numbered(frame, self.train))

    def is_assayed(self, rows: pd.DataFrame) -> np.ndarray:
        """For `numbered` rows."""
        return np.isin(rows[MATERIAL], self.assay_numbers[MATERIAL])

    def by_model(self, rows: pd.DataFrame) -> list[tuple[np.ndarray, UptakeModel]]:
        """The positions of the `numbered` rows that each model answers for."""
        assayed = self.is_assayed(rows)
        parts = [(np.flatnonzero(~assayed), self.model)] if not assayed.all() else []
        return parts + ([(np.flatnonzero(assayed), self.calibrated)] if assayed.any() else [])

    def uptake(self, rows: pd.DataFrame) -> np.ndarray:
        """Predicted q (mg/g) alone, for `numbered` rows."""
        q = np.zeros(len(rows))
        for positions, model in self.by_model(rows):
            q[positions] = model.uptake(rows.iloc[positions])
        return q

    def vouched_for(self, rows: pd.DataFrame) -> np.ndarray:
        """Assays of one solute move the estimate for another, but cannot vouch for it."""
        if self.assays.empty:
            return np.zeros(len(rows), bool)
        return materials_and_solutes(rows).isin(materials_and_solutes(self.numbered_assays))

    def _on_the_rows(self, frame: pd.DataFrame, noted: int | None) -> list[Note]:
        first = frame.iloc[:noted]
        notes = [*notes_on_solids(first), *survey(first, self.train)] if len(first) else []
        return [replace(note, rows=np.pad(note.rows, (0, len(frame) - len(first)))) for note in notes]

    def predict(self, frame: pd.DataFrame, confidence: float = CONFIDENCE, *, noted: int | None = None) -> Prediction:
        """For rows in the glossary's names and units that have every input, gaps allowed.

        Only the first `noted` rows get notes on their inputs and their water, if that is given: those take time,
        which a search or a curve can save.
        """
        check_confidence(confidence)
        in_table = numbered(frame, self.train)
        rows, level, ceiling = self.with_assayed(in_table), levels_of(in_table, self.train), ceilings(frame)
        estimate = Estimate.assembled([(own, model.estimate(rows.iloc[own])) for own, model in self.by_model(rows)])

        vouched_for, (multiple, tested) = self.vouched_for(rows), np.zeros((2, len(frame)))
        for name in set(level):
            multiple[level == name] = self.intervals.multiple(name, confidence)
            tested[level == name] = self.intervals.tested_spread(name)
        if vouched_for.any():
            multiple[vouched_for], level[vouched_for] = self.intervals.after_assays(confidence), "row"
        mixed, measured = is_mixed(frame), self.model.mixing.departure.is_measured(frame)
        if mixed.any():
            least = np.where(measured, self.intervals.in_mixtures(confidence), normal_multiple(confidence))
            multiple[mixed] = np.maximum(multiple, least)[mixed]
        endless = np.isinf(multiple) & np.isnan(ceiling)
        multiple[endless] = _NO_EVIDENCE / np.minimum(estimate.below, _NO_EVIDENCE / 2)[endless]
        low, high = bounds(estimate, multiple, tested, confidence, ceiling, self.model.isotherms.scale)

        notes = [
            replace(note, rows=note.rows & ~vouched_for) if note.values.get("name") == "solute" else note
            for note in self._on_the_rows(frame, noted)
        ]
        for material, count in self.assay_numbers[MATERIAL].value_counts(sort=False).items():
            assays = "assays" if count > 1 else "assay"
            notes.append(Code.CALIBRATED.on(rows[MATERIAL] == material, count=count, assays=assays))
        notes += self.intervals.caveats(level, column_or_gaps(frame, "solute").to_numpy(), ~vouched_for, confidence)
        notes += notes_on_mixtures(frame, measured, by_regressor=bool(self.model.regressor))
        notes += self.intervals.mixture_caveats(mixed & measured, confidence)
        if not self.intervals.vouches_for_assays(confidence):
            notes.append(Code.TOO_FEW_REHEARSALS.on(vouched_for))
        return Prediction(frame, estimate.q, low, high, level, Notes(len(frame), tuple(notes)))
