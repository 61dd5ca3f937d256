"""The fitted predictor. Every interval that sorbkit gives comes from here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.notes import Code, Note, Notes
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Estimate, ModelSpec
from sorbkit.models.scale import Scale
from sorbkit.models.uptake import UptakeModel
from sorbkit.uncertainty.assays import AssayProcess, coordinates
from sorbkit.uncertainty.conformal import CONFIDENCE, ConformalScores, bounds, check_confidence, groups_needed
from sorbkit.uncertainty.domain import survey
from sorbkit.uncertainty.levels import GROUP_WORDS, LEVELS, levels_of
from sorbkit.uncertainty.prediction import Prediction

# Where nothing supports an interval and there is no ceiling either, this is its half-width on the scale: about ×20
# each way, which is finite but too wide to be taken for knowledge.
_NO_EVIDENCE = 3.0
# Errors can be measured only with one group to fit to, and one to hold out.
_FEWEST_GROUPS = 2


@dataclass(frozen=True, eq=False)
class Located:
    """Flasks as the assay process sees them: their coordinates, and the blind estimate of q (mg/g)."""

    points: np.ndarray
    q: np.ndarray


@dataclass(frozen=True, eq=False)
class Assayed:
    """For each assay: its material's number, its coordinates, and the blind estimate's error on the scale."""

    material: np.ndarray
    points: np.ndarray
    errors: np.ndarray


@dataclass(frozen=True, eq=False)
class _Correction:
    """For the `rows` of one assayed material: its `assays`, the corrected q (mg/g) and the half-width on the scale."""

    rows: np.ndarray
    assays: np.ndarray
    q: np.ndarray
    half_width: np.ndarray


@dataclass(frozen=True, eq=False)
class Predictor:
    """A model, its conformal scores at each level, and any `assays` of new materials that it is calibrated on."""

    train: Experiments
    spec: ModelSpec
    model: UptakeModel
    conformal: dict[str, ConformalScores]
    assay_process: AssayProcess
    assays: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def scale(self) -> Scale:
        return Scale.suited_to(self.train.frame)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.train)

    @cached_property
    def known(self) -> Experiments:
        """The training rows and the assays: all that new rows may refer to."""
        return self.train if self.assays.empty else self.train.with_assays(self.assays)

    @cached_property
    def blind(self) -> "Predictor":
        """This predictor before any assay."""
        return replace(self, assays=pd.DataFrame())

    def locate(self, frame: pd.DataFrame) -> Located:
        q = self.model.estimate(frame).q
        return Located(coordinates(self.encoder, frame, self.scale.forward(q, ceilings(frame))), q)

    @cached_property
    def assayed(self) -> Assayed:
        located, ceiling = self.locate(self.assays), ceilings(self.assays)
        errors = self.scale.forward(self.assays["q"].to_numpy(float), ceiling) - self.scale.forward(located.q, ceiling)
        return Assayed(self.train.match(self.assays, among=self.assays).position, located.points, errors)

    def assays_for(self, frame: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each assayed material among the rows: which rows, and which assays."""
        if not self.assays.empty:
            match = self.train.match(frame, among=self.assays)
            material = self.assayed.material[match.position]
            for number in np.unique(material[match.found]):
                yield match.found & (material == number), self.assayed.material == number

    def _corrections(self, frame: pd.DataFrame, blind_q: np.ndarray, confidence: float) -> Iterator[_Correction]:
        for rows, assays in self.assays_for(frame):
            ceiling = ceilings(frame)[rows]
            on_scale = self.scale.forward(blind_q[rows], ceiling)
            shift, half_width = self.assay_process.correct(
                self.assayed.points[assays],
                self.assayed.errors[assays],
                coordinates(self.encoder, frame[rows], on_scale),
                confidence,
            )
            q = np.where(blind_q[rows] > 0, self.scale.ranked(on_scale + shift, ceiling), 0)
            yield _Correction(rows, assays, q, half_width)

    def uptake(self, frame: pd.DataFrame) -> np.ndarray:
        """Predicted q (mg/g) alone."""
        q = self.model.estimate(frame).q
        for correction in self._corrections(frame, q.copy(), CONFIDENCE):
            q[correction.rows] = correction.q
        return q

    def _half_widths(self, level: np.ndarray, estimate: Estimate, ceiling: np.ndarray, confidence: float) -> np.ndarray:
        """Each row's half-width on the scale, no narrower than at any nearer level."""
        half_width, widest = np.zeros(len(level)), np.zeros(len(level))
        for name in LEVELS:
            rows, scores = level == name, self.conformal.get(name)
            if scores:
                widest = np.maximum(widest, scores.half_width(estimate, ceiling, self.scale, confidence))
            half_width[rows] = widest[rows]
            if scores is None and not (name == "study" and "material" in self.conformal):
                half_width[rows] = np.where(np.isnan(ceiling[rows]), np.maximum(widest[rows], _NO_EVIDENCE), np.inf)
        return half_width

    def _unguaranteed(self, level: np.ndarray, unassayed: np.ndarray, confidence: float) -> Iterator[Note]:
        """Notes on those `unassayed` rows whose level has too few groups for the confidence."""
        needed = max(groups_needed(confidence), _FEWEST_GROUPS)
        for name in LEVELS:
            count = self.conformal[name].count if name in self.conformal else 1
            if count < needed:
                yield Code.TOO_FEW_GROUPS.on(
                    unassayed & (level == name), needed=needed, groups=GROUP_WORDS[name], count=count
                )

    def predict(self, frame: pd.DataFrame, confidence: float = CONFIDENCE) -> Prediction:
        """For rows in the glossary's names and units that have every input, gaps allowed."""
        check_confidence(confidence)
        estimate, ceiling, level = self.model.estimate(frame), ceilings(frame), levels_of(frame, self.train)
        surveyed = survey(frame, self.train)
        q, notes = estimate.q.copy(), list(surveyed.notes)
        half_width = self._half_widths(level, estimate, ceiling, confidence) * surveyed.widening

        # The rows whose interval comes from assays of their own material and solute.
        vouched_for = np.zeros(len(frame), bool)
        for correction in self._corrections(frame, estimate.q, confidence):
            # Assays of one solute move the estimate for another, but cannot vouch for it.
            solutes = set(label_keys(self.assays[correction.assays], "solute"))
            vouched = correction.rows & label_keys(frame, "solute").isin(solutes).to_numpy()
            q[correction.rows] = correction.q
            half_width[vouched], level[vouched] = correction.half_width[vouched[correction.rows]], "row"
            vouched_for |= vouched
            count = int(correction.assays.sum())
            notes.append(Code.CALIBRATED.on(correction.rows, count=count, assays="assays" if count > 1 else "assay"))
        notes += self._unguaranteed(level, ~vouched_for, confidence)
        if not self.assay_process.guarantees(confidence):
            notes.append(Code.TOO_FEW_REHEARSALS.on(vouched_for))

        low, high = bounds(q, half_width, ceiling, self.scale)
        return Prediction(frame, q, low, high, level, Notes(len(frame), tuple(notes)))
