"""Fit and score a model."""

from contextlib import AbstractContextManager

from sorbkit.analysis import scorecard
from sorbkit.api.model import Model, log
from sorbkit.api.reading import as_experiments
from sorbkit.learning.boosters import why_missing
from sorbkit.learning.fitting import check_fit, fit_predictor
from sorbkit.learning.out_of_fold import OutOfFold
from sorbkit.learning.parallel import Progress, Runner, open_runner, silent
from sorbkit.learning.protocols import Protocol, Selection, protocol_for, select
from sorbkit.learning.settings import Recipe, Settings
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.translation import Table

# Below this, starting worker processes takes longer than the fit.
_FEW_ROWS = 200


def _runner(
    table: Experiments, settings: Settings, jobs: int | None, scheduler: str | None, progress: Progress
) -> AbstractContextManager[Runner]:
    quick = len(table) < _FEW_ROWS and protocol_for(settings) is None
    return open_runner(1 if jobs is None and quick else jobs, scheduler, progress)


def _check_boosters(protocol: Protocol | None) -> None:
    """Before the long work starts, say which boosters it goes on without, or refuse if it has none."""
    if protocol and (missing := protocol.missing()):
        log.warning("Going on without %s. %s", " and ".join(missing), why_missing(missing))


def fit_model(folds: OutOfFold, settings: Settings, runner: Runner) -> tuple[Model, Selection | None]:
    """The model of the folds' table, and what its protocol found on the way."""
    check_fit(folds.table)
    protocol = protocol_for(settings)
    if settings.trials and not protocol:
        log.warning("The default model has no search, so the number of trials has no effect.")
    _check_boosters(protocol)
    selection = select(folds.table, protocol, settings.seed, runner) if protocol else None
    recipe = selection.recipe if selection else Recipe(seed=settings.seed)
    return Model(fit_predictor(folds, recipe, runner), settings), selection


def fit(
    table: Table | Experiments,
    *,
    protocol: str = "auto",
    model: str | None = None,
    trials: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Model:
    """Fit a model with its intervals. The scorecard is a separate step: see `evaluate`."""
    settings, experiments = Settings(protocol, model, trials, seed), as_experiments(table)
    with _runner(experiments, settings, jobs, scheduler, progress) as runner:
        return fit_model(OutOfFold(experiments, seed), settings, runner)[0]


def evaluate(
    table: Table | Experiments,
    *,
    protocol: str = "auto",
    model: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> scorecard.Scorecard:
    """Score the method on held-out rows, materials, studies and ions."""
    settings, experiments = Settings(protocol, model, None, seed), as_experiments(table)
    _check_boosters(protocol_for(settings))
    with _runner(experiments, settings, jobs, scheduler, progress) as runner:
        return scorecard.evaluate(OutOfFold(experiments, seed), settings, runner)
