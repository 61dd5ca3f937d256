"""A designed experiment, worked out: each response's surface, the optimum, and what else is known of that."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.analysis.surfaces.canonical import Stationary, stationary_point
from sorbkit.analysis.surfaces.contest import Contest, contest_of
from sorbkit.analysis.surfaces.goals import Goal, goals_of
from sorbkit.analysis.surfaces.optimum import Optimum, Wishes, optimum_of, sample_of
from sorbkit.analysis.surfaces.region import Region, region_of
from sorbkit.analysis.surfaces.responses import Response, response_of
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.precipitation import Precipitation, precipitation_in
from sorbkit.system.errors import InputError
from sorbkit.tables.designed.flasks import DesignFlasks, flasks_of
from sorbkit.uncertainty.conformal import check_confidence

# The custom for response surfaces.
USUAL_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Request:
    """What is asked of a design, as it was typed. `sorbkit.surface` describes each."""

    model: str = "quadratic"
    reduce: bool = False
    goals: Mapping[str, object] = field(default_factory=dict)
    importance: Mapping[str, object] = field(default_factory=dict)
    vary: Mapping[str, object] = field(default_factory=dict)
    fix: Mapping[str, object] = field(default_factory=dict)
    confidence: float = USUAL_CONFIDENCE


@dataclass(frozen=True, eq=False)
class SurfaceStudy:
    """`responses` are by header. There is no `optimum` if nothing has a goal."""

    runs: DesignedRuns
    request: Request
    responses: dict[str, Response]
    goals: list[Goal]
    region: Region

    @property
    def wishes(self) -> Wishes:
        return Wishes(self.goals, {own.variable: own.fit for own in self.responses.values()}, self.runs.factors)

    @cached_property
    def optimum(self) -> Optimum | None:
        return optimum_of(self.wishes, self.region, self.runs.coded, self.request.confidence) if self.goals else None

    @property
    def centre(self) -> np.ndarray:
        """In coded units, with the optimum's categories."""
        return np.where(self.region.is_category, self.optimum.coded if self.optimum else self.region.low, 0.0)

    @property
    def best_run(self) -> int | None:
        """The position of the run whose measurements serve the goals best."""
        if not self.goals:
            return None
        merit = self.wishes.merit([self.runs.measured(goal.variable) for goal in self.goals])
        return int(np.nanargmax(merit)) if np.isfinite(merit).any() else None

    def stationary(self, response: Response) -> Stationary | None:
        """At the optimum's categories, and with any fixed factor held."""
        origin = self.optimum.coded if self.optimum else self.region.low
        return stationary_point(response.fit, origin, self.region.moving)

    def extremes(self, response: Response) -> tuple[float, float]:
        """The least and the most that its equation gives in the region."""
        points = np.vstack([sample_of(self.region), *([self.optimum.coded] if self.optimum else [])])
        values = response.fit.surface(points)
        return float(values.min()), float(values.max())

    @property
    def uptake(self) -> Response | None:
        """The response that the isotherm model could predict too: the first that is a removal or q."""
        return next((own for own in self.responses.values() if own.variable.quantity in ("removal", "q")), None)

    @cached_property
    def _flasks(self) -> DesignFlasks | InputError | None:
        try:
            return flasks_of(self.runs, self.uptake.variable) if self.uptake else None
        except InputError as refusal:
            return refusal

    @cached_property
    def optimum_flask(self) -> pd.DataFrame | None:
        """In the glossary's names and units, if the runs can be read as flasks."""
        if isinstance(self._flasks, DesignFlasks) and self.optimum:
            with suppress(InputError):
                return self._flasks.at(self.optimum.settings)
        return None

    @cached_property
    def solids(self) -> Precipitation | None:
        """In the optimum's water."""
        return None if self.optimum_flask is None else precipitation_in(self.optimum_flask)

    @cached_property
    def contest(self) -> Contest | InputError | None:
        """Or why the isotherm model cannot take part. None if no response is an uptake."""
        if not (isinstance(self._flasks, DesignFlasks) and self.uptake):
            return self._flasks if isinstance(self._flasks, InputError) else None
        response = self.uptake
        try:
            return contest_of(
                response.variable, response.full.fit, self._flasks, self.optimum_flask, reducing=response.is_reduced
            )
        except InputError as refusal:
            return refusal


def analyse_design(runs: DesignedRuns, request: Request) -> SurfaceStudy:
    check_confidence(request.confidence)
    responses = {own.header: response_of(runs, own, request.model, reducing=request.reduce) for own in runs.responses}
    goals, region = goals_of(runs, request.goals, request.importance), region_of(runs, request.vary, request.fix)
    return SurfaceStudy(runs, request, responses, goals, region)
