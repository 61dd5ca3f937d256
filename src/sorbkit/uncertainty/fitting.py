"""Fit a Predictor: the model on all rows, and its conformal scores from held-out groups."""

from functools import partial

import numpy as np

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.grouping import first_of_each
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.interface import ModelSpec
from sorbkit.models.scale import Scale
from sorbkit.models.uptake import UptakeModel
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.system.tasks import Runner, on_one_thread
from sorbkit.uncertainty.assays import AssayProcess, coordinates
from sorbkit.uncertainty.out_of_fold import OutOfFold
from sorbkit.uncertainty.predictor import Predictor

# Distinct rows. With fewer, holding out a fold would leave hardly any to learn from.
FEWEST_ROWS = 6


def check_fit(train: Experiments) -> None:
    if not train.inputs or train.count("row") < FEWEST_ROWS:
        raise InputError(
            "too_few_rows",
            "{table}: a model needs at least {fewest} usable rows that differ in their inputs; this table has {count}.",
            Remedy.SEE_READING,
            table=train.source.name,
            fewest=FEWEST_ROWS,
            count=train.count("row"),
        )
    if not np.ptp(train.q):
        raise InputError(
            "constant_q",
            "{table}: q is the same in every row, so there is nothing to learn. Check that column.",
            table=train.source.name,
        )


def _assay_process(train: Experiments, q: np.ndarray | None, seed: int) -> AssayProcess:
    """Learned from `q`, the estimates for unseen studies or materials; without them it keeps its prior."""
    scale, ceiling = Scale.suited_to(train.frame), ceilings(train.frame)
    # One row of each set of replicates, which would otherwise predict each other.
    rows = first_of_each(train.groups["row"])[0] if q is not None else np.zeros(0, int)
    q = train.q if q is None else q
    rows = rows[q[rows] > 0]
    u = scale.forward(q, ceiling)
    points, errors = coordinates(Encoder(train), train.frame, u), scale.forward(train.q, ceiling) - u
    return AssayProcess.learn(points[rows], errors[rows], train.groups["material"][rows], q[rows], seed)


def fit_predictor(folds: OutOfFold, spec: ModelSpec, runner: Runner) -> Predictor:
    """Every level that has two groups or more is conformalised on its own folds."""
    train, omissions = folds.table, {level: folds.omissions(spec, level) for level in folds.fold_of}
    wanted = [omission for level in omissions.values() for omission in level.values()]
    [model] = folds.fit("Fitting the model and its intervals", runner, wanted, [partial(UptakeModel, train, spec)])
    blind = next((folds.estimates(omissions[level]).q for level in ("study", "material") if level in omissions), None)
    conformal = {level: folds.conformal_scores(spec, level) for level in omissions}
    return Predictor(train, spec, model, conformal, on_one_thread(partial(_assay_process, train, blind, spec.seed)))
