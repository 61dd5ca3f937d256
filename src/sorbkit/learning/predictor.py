"""The fitted predictor. Every interval that sorbkit gives comes from here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.chemistry import balance
from sorbkit.learning.assays import Correlation, coordinates
from sorbkit.learning.domain import survey
from sorbkit.learning.features import Encoder
from sorbkit.learning.intervals import Calibration, bounds, groups_needed
from sorbkit.learning.matching import levels_of, match_materials
from sorbkit.learning.point import PointModel
from sorbkit.learning.scale import Scale, ceilings
from sorbkit.learning.settings import LEVELS, Recipe, check_confidence
from sorbkit.tables.derived import column
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import keys

GROUP_WORDS = {"row": "distinct rows", "material": "materials", "study": "studies", "ion": "solutes"}
# Where nothing supports an interval and there is no ceiling either, it spans about ×20 each way.
_NO_EVIDENCE = 3.0


@dataclass(frozen=True, eq=False)
class Predictor:
    """A point model, its calibration at each level, and any `assays` of new materials that it follows."""

    train: Experiments
    recipe: Recipe
    point: PointModel
    calibrations: dict[str, Calibration]
    correlation: Correlation
    assays: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def scale(self) -> Scale:
        return Scale.suited_to(self.train.frame)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.train)

    @cached_property
    def known(self) -> Experiments:
        """The training rows and, with negative row numbers, the assays: all that new rows may refer to."""
        if self.assays.empty:
            return self.train
        assays = self.assays.set_axis(range(-len(self.assays), 0))
        return replace(self.train, frame=pd.concat([self.train.frame, assays]))

    @cached_property
    def blind(self) -> "Predictor":
        """This predictor before any assay."""
        return replace(self, assays=pd.DataFrame())

    def located(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The rows' coordinates among a material's flasks, and their blind estimates."""
        q = self.point.estimate(frame)[0]
        return coordinates(self.encoder, frame, self.scale.forward(q, ceilings(frame))), q

    @cached_property
    def assayed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The assays' materials, coordinates, and errors on the scale."""
        points = self.located(self.assays)[0]
        errors = self.scale.forward(self.assays["q"].to_numpy(float), ceilings(self.assays)) - points[:, -1]
        return match_materials(self.assays, self.assays, self.train), points, errors

    def assays_for(self, frame: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each assayed material among the rows: which rows, and which assays."""
        if not self.assays.empty:
            match = match_materials(frame, self.assays, self.train)
            material = np.where(match >= 0, self.assayed[0][match], -1)
            yield from ((material == index, self.assayed[0] == index) for index in np.unique(material[material >= 0]))

    def _corrections(
        self, frame: pd.DataFrame, q: np.ndarray, confidence: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
        for rows, own in self.assays_for(frame):
            top = ceilings(frame)[rows]
            u = self.scale.forward(q[rows], top)
            points = coordinates(self.encoder, frame[rows], u)
            shift, half = self.correlation.correct(self.assayed[1][own], self.assayed[2][own], points, confidence)
            yield rows, own, np.where(q[rows] > 0, self.scale.ranked(u + shift, top), 0), half

    def uptake(self, frame: pd.DataFrame) -> np.ndarray:
        """Predicted q (mg/g) alone."""
        q = self.point.estimate(frame)[0]
        for rows, _, corrected, _ in self._corrections(frame, q.copy(), 0.9):
            q[rows] = corrected
        return q

    def _widths(
        self, level: np.ndarray, q: np.ndarray, spread: np.ndarray, top: np.ndarray, confidence: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's half-width, no narrower than at any lower level, and a note where it is not guaranteed."""
        half, notes, below = np.zeros(len(q)), np.full(len(q), "", dtype=object), np.zeros(len(q))
        for name in LEVELS:
            rows, calibration = level == name, self.calibrations.get(name)
            if calibration:
                below = np.maximum(below, calibration.half_width(q, spread, top, self.scale, confidence))
            half[rows] = below[rows]
            if calibration is None and not (name == "study" and "material" in self.calibrations):
                half[rows] = np.where(np.isnan(top[rows]), np.maximum(below[rows], _NO_EVIDENCE), np.inf)
            if (count := calibration.count if calibration else 1) < groups_needed(confidence) or calibration is None:
                needed = max(groups_needed(confidence), 2)
                notes[rows] = f"interval not guaranteed: {needed} {GROUP_WORDS[name]} would do, the table has {count}; "
        return half, notes

    def predict(self, frame: pd.DataFrame, confidence: float = 0.9) -> pd.DataFrame:
        """q with its interval, level and notes; removal and Ce where they follow; and whether the row is `untested`."""
        check_confidence(confidence)
        (q, spread), top, level = self.point.estimate(frame), ceilings(frame), levels_of(frame, self.train)
        half, caveats = self._widths(level, q, spread, top, confidence)
        notes, stretch, untested = survey(frame, self.train)
        half *= stretch
        for rows, own, corrected, narrowed in self._corrections(frame, q.copy(), confidence):
            # Assays of one solute move the estimate for another, but cannot vouch for it.
            vouched = rows & keys(frame, "solute").isin(set(keys(self.assays[own], "solute"))).to_numpy()
            q[rows], half[vouched], level[vouched] = corrected, narrowed[vouched[rows]], "row"
            caveats[vouched] = (
                ""
                if self.correlation.guarantees(confidence)
                else "interval not guaranteed: too few materials to rehearse assays on; "
            )
            notes[rows] += f"calibrated on {own.sum()} assay{'s' if own.sum() > 1 else ''}; "
        low, high = bounds(q, half, top, self.scale)
        result = pd.DataFrame(
            {"q_pred": q, "q_low": low, "q_high": high, "level": level, "notes": notes + caveats}, frame.index
        )
        if np.isfinite(top).any():
            result["removal_pred"] = balance.removal(q, top)
        if (ce := balance.final_concentration(column(frame, "c0"), q, column(frame, "dose"))).notna().any():
            result["ce_pred"] = ce.to_numpy()
        return result.assign(notes=result["notes"].str.removesuffix("; "), untested=untested)
