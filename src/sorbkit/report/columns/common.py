"""Words and units that the sections share."""

from dataclasses import dataclass

from sorbkit.analysis.columns.performance import Point, Thresholds
from sorbkit.analysis.columns.study import RunResult
from sorbkit.chemistry.symbols import C0
from sorbkit.experiments.column_runs import Axis, ColumnRun
from sorbkit.report.laboratory.common import in_figures
from sorbkit.system.display import listed
from sorbkit.system.numbers import rounded, significant
from sorbkit.system.typeset import formula

C, SHARE = formula("C"), formula("C/C_{0}")
NOT_REACHED = "not reached"
# A run longer than this many minutes is told in hours.
_MOST_MINUTES = 3000


@dataclass(frozen=True)
class Along:
    """How the places of some runs are shown: along `axis`, in `unit`, of which the axis's own is `factor`."""

    axis: Axis
    unit: str
    factor: float = 1.0

    @property
    def label(self) -> str:
        return {Axis.TIME: f"{formula('t')} ({self.unit})", Axis.VOLUME: "Volume treated (L)"}.get(
            self.axis, "Bed volumes"
        )

    def per_x(self, run: ColumnRun) -> float:
        return (run.per_x(self.axis) or 1) * self.factor

    def number(self, run: ColumnRun, point: Point) -> str:
        return significant(point.x * self.per_x(run))

    def words(self, run: ColumnRun, point: Point) -> str:
        return f"{self.number(run, point)} {'bed volumes' if self.axis is Axis.BED_VOLUMES else self.unit}"


def _axis(run: ColumnRun) -> Axis:
    return Axis.TIME if run.per_x(Axis.TIME) else run.axis


def along(results: list[RunResult]) -> Along:
    """Time where it is known, for runs that are `together`."""
    axis = _axis(results[0].run)
    is_long = axis is Axis.TIME and max(own.performance.end.time or 0 for own in results) > _MOST_MINUTES
    return Along(axis, "h", 1 / 60) if is_long else Along(axis, axis.value)


def together(results: list[RunResult]) -> list[list[RunResult]]:
    """The runs in groups that one figure, or one table, can hold."""
    return in_figures(results, lambda own: (_axis(own.run), own.run.share is None))


def breakthrough_words(thresholds: Thresholds) -> str:
    if thresholds.limit is None:
        return f"{SHARE} = {rounded(thresholds.breakthrough)}"
    return f"{C} = {rounded(thresholds.limit)} mg/L"


def names_listed(names: list[str]) -> str:
    """With semicolons, where the names have commas of their own."""
    return "; ".join(names) if any("," in name for name in names) else listed(names)


def c0_words(run: ColumnRun) -> str:
    return f"its plateau (taken for {C0})" if run.c0_is_plateau else C0
