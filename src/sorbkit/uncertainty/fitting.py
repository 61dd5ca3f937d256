"""Fit a Predictor: the model on all rows, and its conformal scores from held-out groups."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from sorbkit.experiments.audit.designs import afterword
from sorbkit.experiments.audit.rules import REMOVAL_ONLY
from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import NEW, STUDY, numbered, own_rows
from sorbkit.models.interface import Estimate, ModelSpec
from sorbkit.models.isotherm.fitting import fit_isotherms
from sorbkit.models.mixtures.alone import Alone, as_if_alone
from sorbkit.models.scale import Scale
from sorbkit.models.uptake import UptakeModel, fit_regressor, informative, starts_empty, with_regressor
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.conformal import CONFIDENCE, ConformalScores, groups_needed
from sorbkit.uncertainty.held_out import HeldOut
from sorbkit.uncertainty.intervals import Intervals
from sorbkit.uncertainty.levels import LEVELS, levels_of
from sorbkit.uncertainty.mixtures import MeasuredMixtures
from sorbkit.uncertainty.predictor import Predictor
from sorbkit.uncertainty.skill import solutes_without_skill
from sorbkit.uncertainty.splits import Fold, level_folds

# Distinct rows. With fewer, holding out a fold would leave hardly any to learn from.
FEWEST_ROWS = 6


def check_fit(train: Experiments) -> None:
    if not len(train) and len(train.removals):
        raise InputError(
            "removal_only",
            "{table}: it gives the removal alone.{design} A model of uptake needs q, which takes C0 and the dose.",
            Remedy.STATE_CONSTANTS,
            table=train.source.name,
            constants=next(finding.values["constants"] for finding in train.findings if finding.kind == REMOVAL_ONLY),
            design=afterword(train.findings),
        )
    if not train.inputs or train.count("row") < FEWEST_ROWS:
        raise InputError(
            "too_few_rows",
            "{table}: a model needs at least {fewest} usable rows that differ in their inputs; this table has {count}."
            "{design}",
            Remedy.SEE_READING,
            table=train.source.name,
            fewest=FEWEST_ROWS,
            count=train.count("row"),
            design=afterword(train.findings),
        )
    if not np.ptp(train.q):
        raise InputError(
            "constant_q",
            "{table}: q is the same in every row, so there is nothing to learn. Check that column.",
            table=train.source.name,
        )


@dataclass(frozen=True, eq=False)
class _Physical:
    """A table's `model` without a regressor, fitted to its rows as if each solute were `alone`.

    With its `held_out` estimates of those by level, and the scores of `rehearsed` assays and of `mixtures`.
    """

    model: UptakeModel
    alone: Alone
    held_out: dict[str, Estimate]
    rehearsed: ConformalScores | None
    mixtures: ConformalScores | None


def _fit_alone(alone: Alone, seed: int) -> HeldOut:
    model = fit_isotherms(alone.table, alone.used, seed)
    return HeldOut(alone.table, alone.used, model, model.locate(own_rows(alone.table)), seed)


def _fit_physical(train: Experiments, seed: int, levels: Collection[str], rehearse: bool) -> _Physical:
    alone = as_if_alone(train, informative(train))
    held = _fit_alone(alone, seed)
    held = held.tilted() if "study" in levels else held
    estimates = {level: held.estimates(level) for level in levels}
    mixtures = MeasuredMixtures.of(train, held.model)
    model = UptakeModel(held.model, None, starts_empty(train), mixtures.fitted())
    return _Physical(model, alone, estimates, held.rehearsed() if rehearse else None, mixtures.scores(seed))


def _unbounded(train: Experiments, spec: ModelSpec, fold: Fold) -> np.ndarray:
    return fit_regressor(train.take(fold[0]), spec).unbounded(train.frame.iloc[fold[1]])


def _uptake_of_others(train: Experiments, held: HeldOut, frame: pd.DataFrame) -> np.ndarray:
    rows = numbered(frame, train)
    model = held.tilted().model if (rows[STUDY] == NEW).any() else held.model
    return UptakeModel(model, None, starts_empty(train), MeasuredMixtures.of(train, model).fitted()).uptake(rows)


def refitted_uptake(train: Experiments, spec: ModelSpec, frame: pd.DataFrame) -> np.ndarray:
    """q (mg/g) of other rows by a model that is fitted for them alone, without intervals."""
    if spec.regressor:
        return Scale.suited_to(train.frame).within(fit_regressor(train, spec).unbounded(frame), ceilings(frame))
    return _uptake_of_others(train, _fit_alone(as_if_alone(train, informative(train)), spec.seed), frame)


def uptake_and_held_out(train: Experiments, seed: int, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """From one fit of the isotherm model: q (mg/g) of other rows, and of each own row when its fold is left out."""
    alone = as_if_alone(train, informative(train))
    held = _fit_alone(alone, seed)
    own, mixtures = held.estimates("row").q / alone.factors, MeasuredMixtures.of(train, held.model)
    if mixtures.used.any():
        own[mixtures.used] = mixtures.held_out(seed).q
    return _uptake_of_others(train, held, frame), own


def _levels_behind(frame: pd.DataFrame, train: Experiments) -> set[str]:
    """The levels whose scores set these rows' intervals: their own, and nearer ones where that has too few groups."""
    levels = set(levels_of(numbered(frame, train), train))
    for farther, nearer in zip(LEVELS[::-1], LEVELS[-2::-1], strict=False):
        if farther in levels and train.count(farther) < groups_needed(CONFIDENCE):
            levels.add(nearer)
    return levels


def _intervals(physical: _Physical, held_out: dict[str, Estimate], scored: np.ndarray) -> Intervals:
    train, scale = physical.alone.table, physical.model.isotherms.scale
    q, ceiling, conformal, no_skill = train.q[scored], ceilings(train.frame)[scored], {}, {}
    for level, estimate in held_out.items():
        groups = train.groups[level][scored]
        conformal[level] = ConformalScores.of(q, estimate[scored], ceiling, groups, scale)
        if train.count("ion") > 1:
            no_skill[level] = solutes_without_skill(
                q, estimate.q[scored], ceiling, train.frame["solute"].to_numpy()[scored]
            )
    return Intervals(conformal, physical.rehearsed, no_skill, physical.mixtures)


def fit_predictor(
    train: Experiments,
    spec: ModelSpec,
    runner: Runner,
    *,
    tuned_on: np.ndarray | None = None,
    only_for: pd.DataFrame | None = None,
) -> Predictor:
    """Every level that has two groups or more is conformalised on its own folds.

    The rows at the positions `tuned_on` chose the hyperparameters, so they set no interval. `only_for` some rows, what
    their predictions at the usual confidence do not need is left out.
    """
    wanted = LEVELS if only_for is None else _levels_behind(only_for, train)
    levels = [level for level in LEVELS if level in wanted and train.count(level) > 1]
    folds = {level: level_folds(train.groups, level, spec.seed) if spec.regressor else [] for level in levels}
    tasks: list[partial] = [partial(_fit_physical, train, spec.seed, levels, rehearse=only_for is None)]
    tasks += [partial(fit_regressor, train, spec)] if spec.regressor else []
    tasks += [partial(_unbounded, train, spec, fold) for level in levels for fold in folds[level]]
    results = iter(runner.run("Fitting the model and its intervals", tasks))

    physical, regressor = next(results), next(results, None)
    alone, scale = physical.alone, physical.model.isotherms.scale
    held_out, scored = dict(physical.held_out), alone.used.copy()
    for level in levels if regressor else ():
        unbounded = np.zeros(len(train))
        for _, rows in folds[level]:
            unbounded[rows] = next(results)
        held_out[level] = with_regressor(held_out[level], unbounded * alone.factors, ceilings(alone.table.frame), scale)
    if tuned_on is not None:
        scored[tuned_on] = False
    model = replace(physical.model, regressor=regressor)
    return Predictor(train, spec, model, _intervals(physical, held_out if scored.any() else {}, scored))
