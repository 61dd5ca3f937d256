"""A design's runs, in the order in which to make them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sorbkit.analysis.surfaces.aliasing import Aliasing, Layout, aliasing_of, polynomial_for
from sorbkit.analysis.surfaces.anova import SIGNIFICANCE
from sorbkit.analysis.surfaces.terms import Polynomial, main_effects
from sorbkit.chemistry.ions import parse_solute
from sorbkit.experiments.designs.runs import MAX_RUNS
from sorbkit.experiments.designs.variables import LETTERS, Factor, Variable, coded_points
from sorbkit.experiments.precipitation import Precipitation, precipitation_in
from sorbkit.planning.designs.kinds import KINDS, Kind, Wanted, kind_named
from sorbkit.planning.designs.ranges import Varied, typed_constant, typed_factor, typed_response
from sorbkit.system.errors import InputError
from sorbkit.tables.designed.balance import REMOVAL, RESIDUAL
from sorbkit.tables.designed.flasks import waters_of
from sorbkit.tables.meaning.headers import key, meaning

POWER = 0.8
_RESOLUTIONS = (3, 4, 5)
# The centre is run for every combination of categories, up to this many; beyond that, for the first and the last.
_MOST_CENTRES = 4
# An axial run is of no use if it has less than this share of the low level: a dose of 0.004 beside 0.5.
_LEAST_OF_LOW = 0.1


@dataclass(frozen=True, eq=False)
class PlannedDesign:
    """`settings` are in standard order, under the factors' headers, and `order` has their positions as they are run.

    The typed range of an `inscribed` factor is that of its axial runs, which would else have been impossible.
    """

    kind: Kind
    factors: tuple[Factor, ...]
    settings: pd.DataFrame
    order: np.ndarray
    centre_runs: int
    constants: dict[Variable, float | str]
    responses: list[Variable]
    inscribed: list[Factor]

    @property
    def sheet(self) -> pd.DataFrame:
        """The bench sheet, with an empty column for each response."""
        numbers = pd.DataFrame({"Run": np.arange(len(self.order)) + 1, "Std order": self.order + 1})
        further = {own.header: value for own, value in self.constants.items()}
        further |= {own.header: np.nan for own in self.responses}
        runs = self.settings.iloc[self.order].reset_index(drop=True)
        return pd.concat([numbers, runs, pd.DataFrame(further, runs.index)], axis=1)

    @cached_property
    def solids(self) -> Precipitation | None:
        """In each run's water, in the sheet's order; None if the runs cannot be read as flasks."""
        solutes = [found.solute for own in self.responses if (found := meaning(own.header)) and found.solute]
        try:
            waters = waters_of(self.sheet.iloc[:, 2 : -len(self.responses)])
        except InputError:
            return None
        ion = parse_solute(solutes[0])[0] if len(solutes) == 1 and "solute" not in waters else None
        return precipitation_in(waters.assign(solute=ion.name) if ion else waters)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.factors, coded_points(self.factors, self.settings), np.zeros(len(self.settings), int))

    @cached_property
    def polynomial(self) -> Polynomial:
        """The model that `surface` will fit."""
        return polynomial_for(self.layout)

    @cached_property
    def aliasing(self) -> Aliasing:
        return aliasing_of(self.layout, self.polynomial)

    @property
    def pure_error_freedom(self) -> int:
        return len(self.layout) - len(np.unique(self.layout.settings))

    @property
    def lack_of_fit_freedom(self) -> int:
        return self.layout.spare_runs(list(self.polynomial.terms)) - self.pure_error_freedom

    @property
    def detectable_effect(self) -> float:
        """The change from a factor's low to its high level that is found with the `POWER`, in SDs of one run.

        It is about 2·(t₀.₉₇₅ + t₀.₈)·√v, where v is the largest of the main effects' entries in (XᵀX)⁻¹.
        """
        matrix, freedom = self.polynomial.matrix(self.layout.coded), self.pure_error_freedom + self.lack_of_fit_freedom
        variances = np.diag(np.linalg.inv(matrix.T @ matrix))
        largest = max(variances[self.polynomial.positions[term]].max() for term in main_effects(self.factors))
        return (
            float(2 * stdtrit(freedom, [1 - SIGNIFICANCE / 2, POWER]).sum() * np.sqrt(largest)) if freedom else np.nan
        )


def _as_range(varied: Varied) -> Varied:
    """Papers list three even levels, which are a range with its centre."""
    is_even = len(varied.levels) == 3 and np.isclose(varied.levels[1], varied.factor.centre)
    return Varied(varied.factor) if is_even else varied


def _check(kind: Kind, varied: list[Varied], resolution: int | None) -> None:
    numeric = [own for own in varied if not own.factor.categories]
    is_general = kind is KINDS["full-factorial"]
    takes_categories = is_general or (kind.screens and kind is not KINDS["definitive-screening"])
    count, (fewest, most) = len(varied if takes_categories else numeric), kind.factors
    if not fewest <= count <= most:
        template = "a {kind} design takes {fewest} to {most} {what}, and this has {count}."
        what = "factors" if takes_categories or len(numeric) == len(varied) else "numeric factors"
        raise InputError("factor_count", template, kind=kind.label, fewest=fewest, most=most, what=what, count=count)
    for own in varied:
        if (own.levels and not is_general) or (kind.screens and len(own.factor.categories) > 2):
            template = "a {kind} design sets its own levels: give {name} {what}. A full factorial takes any levels."
            what = "two categories" if own.factor.categories else "as low:high"
            raise InputError("too_many_levels", template, kind=kind.label, name=own.factor.name, what=what)
    if resolution is not None and (kind is not KINDS["fractional-factorial"] or resolution not in _RESOLUTIONS):
        raise InputError("bad_resolution", "only a fractional factorial has a resolution to choose: 3, 4 or 5.")


def _centres(wanted: Wanted, kind: Kind, count: int | None) -> np.ndarray:
    """At the middle of each range or list of levels. There is none without a numeric factor."""
    middle = [np.median(levels) for levels in wanted.levels]
    combinations = list(product(*map(range, wanted.categories)))
    if kind.screens and len(combinations) > _MOST_CENTRES:
        combinations = [combinations[0], combinations[-1]]
    if count is None:  # each needs a replicate, and the whole no more than is usual
        count = max(-(-kind.centre_runs // len(combinations)), 2)
    runs = [[*middle, *own] for own in combinations for _ in range(count if middle else 0)]
    return np.array(runs, float).reshape(-1, wanted.count)


def _within_the_possible(varied: Varied, alpha: float) -> Factor:
    """The factor as it was typed; or, if its axial runs cannot be made, with its range taken for theirs."""
    factor = varied.factor
    if factor.categories or alpha <= 1:
        return factor
    lowest, highest = factor.settable(np.array([-alpha, alpha]))
    is_too_little = 0 <= lowest < _LEAST_OF_LOW * factor.low
    if varied.allows(lowest) and varied.allows(highest) and not is_too_little:
        return factor
    inner = replace(
        factor, low=factor.centre - factor.half_range / alpha, high=factor.centre + factor.half_range / alpha
    )
    half = np.round(inner.half_range / inner.step) * inner.step
    return replace(factor, low=round(factor.centre - half, 10), high=round(factor.centre + half, 10))


def _settings(varied: Varied, factor: Factor, coded: np.ndarray) -> np.ndarray:
    if varied.levels:
        return factor.actual(coded).round(8)
    settings = factor.settable(coded)
    if factor != varied.factor:  # the axial runs are at the very ends that were typed
        settings = np.select([coded < -1, coded > 1], [varied.factor.low, varied.factor.high], settings)
    for value in () if factor.categories else (own for own in settings if not varied.allows(own)):
        template = "the design would need {header} at {value:g}, which is impossible. Give it another range."
        raise InputError("impossible_setting", template, header=factor.header, value=value)
    return settings


def _check_names(variables: list[Variable]) -> None:
    names = [own.quantity if own.quantity not in (None, "removal", "q", "ce") else key(own.name) for own in variables]
    for own, name in zip(variables, names, strict=True):
        if names.count(name) > 1 or name in ("run", "stdorder", ""):
            template = "'{name}' cannot head a column: each factor, constant and response needs a name of its own."
            raise InputError("repeated_name", template, name=own.name)


def planned_design(
    name: str,
    vary: Mapping[str, object],
    fix: Mapping[str, object],
    responses: Sequence[str],
    *,
    centre: int | None,
    replicates: int,
    resolution: int | None,
    seed: int,
) -> PlannedDesign:
    """`sorbkit.design` describes the arguments."""
    kind = kind_named(name)
    if len(vary) > len(LETTERS):
        raise InputError(
            "too_many_factors", "{count} factors are over the limit of {most}.", count=len(vary), most=len(LETTERS)
        )
    if not (0 <= (centre or 0) <= MAX_RUNS and 1 <= replicates <= MAX_RUNS and seed >= 0):
        raise InputError("bad_count", "give 0 or more centre runs, 1 or more replicates, and a seed of 0 or more.")
    varied = [typed_factor(*pair, letter) for pair, letter in zip(vary.items(), LETTERS, strict=False)]
    varied = varied if kind is KINDS["full-factorial"] else list(map(_as_range, varied))
    _check(kind, varied, resolution)
    constants = [typed_constant(*pair) for pair in fix.items()]
    given = [*(own.factor for own in varied), *(own for own, _ in constants)]
    knows_c0 = any(own.quantity == "c0" and (unit := own.known_unit) and not unit.molar for own in given)
    measured = list(map(typed_response, responses)) or [RESIDUAL if knows_c0 else REMOVAL]
    _check_names([*given, *measured])

    numeric_first = sorted(varied, key=lambda own: bool(own.factor.categories))
    wanted = Wanted(
        [
            own.factor.coded(pd.Series(own.levels or [own.factor.low, own.factor.high]))
            for own in numeric_first
            if not own.factor.categories
        ],
        [len(own.factor.categories) for own in numeric_first if own.factor.categories],
        resolution or 4,
    )
    points, centres = kind.points(wanted), _centres(wanted, kind, centre)
    if (count := replicates * len(points) + len(centres)) > MAX_RUNS:
        template = "that would take {count:,} runs, and the limit is {limit:,}. Vary less."
        raise InputError("too_large", template, count=count, limit=MAX_RUNS)
    coded = np.vstack([np.tile(points, (replicates, 1)), centres])[:, [numeric_first.index(own) for own in varied]]
    factors = tuple(
        _within_the_possible(own, np.abs(column).max()) for own, column in zip(varied, coded.T, strict=True)
    )
    columns = zip(varied, factors, coded.T, strict=True)
    settings = pd.DataFrame({factor.header: _settings(own, factor, column) for own, factor, column in columns})
    order = np.random.default_rng(seed).permutation(count)
    inscribed = [factor for own, factor in zip(varied, factors, strict=True) if factor != own.factor]
    return PlannedDesign(kind, factors, settings, order, len(centres), dict(constants), measured, inscribed)
