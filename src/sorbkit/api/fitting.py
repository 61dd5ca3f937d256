"""Fit and score a model."""

from contextlib import AbstractContextManager

from sorbkit.analysis.scores.scorecard import Scorecard, scoring
from sorbkit.api.model import Model
from sorbkit.api.reading import as_experiments
from sorbkit.experiments.audit.designs import design_pointers
from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import ModelSpec
from sorbkit.models.regressors.boosters import why_missing
from sorbkit.protocols.selection import Selection, select
from sorbkit.protocols.settings import Protocol, Settings, protocol_for
from sorbkit.system.messages import Message, log
from sorbkit.system.tasks import Progress, Runner, open_runner, silent
from sorbkit.tables.options import Tables
from sorbkit.uncertainty.fitting import check_fit, fit_predictor

# Below this, starting worker processes takes longer than the fit.
FEW_ROWS = 200


def _runner(
    table: Experiments, settings: Settings, jobs: int | None, scheduler: str | None, progress: Progress
) -> AbstractContextManager[Runner]:
    quick = len(table) < FEW_ROWS and protocol_for(settings) is None
    return open_runner(1 if jobs is None and quick else jobs, scheduler, progress)


def _check_boosters(protocol: Protocol | None) -> None:
    """Before the long work starts, say which boosters it goes on without, or refuse if it has none."""
    if protocol and (missing := protocol.missing()):
        template = "Going on without {boosters}. {cause}"
        log.warning(Message("boosters_missing", template, boosters=" and ".join(missing), cause=why_missing(missing)))


def fit_model(table: Experiments, settings: Settings, runner: Runner) -> tuple[Model, Selection | None]:
    """The model of a table, and what its protocol found on the way."""
    check_fit(table)
    protocol = protocol_for(settings)
    if settings.trials and not protocol:
        log.warning(Message("no_search", "The default model has no search, so the number of trials has no effect."))
    _check_boosters(protocol)
    selection = select(table, protocol, settings.seed, runner) if protocol else None
    spec = selection.spec if selection else ModelSpec(seed=settings.seed)
    predictor = fit_predictor(table, spec, runner, tuned_on=selection.split[0] if selection else None)
    return Model(predictor, settings), selection


def fit(
    table: Tables | Experiments,
    *,
    protocol: str = "auto",
    model: str | None = None,
    trials: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Model:
    """Fit a model of uptake with its intervals. How good it is, is a separate step: see `evaluate`.

    Parameters
    ----------
    table : path, pandas.DataFrame, a list of those, or Experiments
        Batch experiments under your own headers, or the result of `read`.
    protocol : {"auto", "boosted", "classic"}, default "auto"
        sorbkit's own model, or one of the two published methods.
    model : str, optional
        One regressor, such as "catboost" or "svr".
    trials : int, optional
        The length of each search for hyperparameters: 30 for "boosted", and 25 for "classic".
    seed : int, default 0
        The same table and seed give the same numbers, at any number of jobs.
    jobs : int, optional
        Processes to use; -1 takes every core. By default one a core, as far as memory allows.
    scheduler : str, optional
        The address of a Dask scheduler to send the work to.
    progress : callable, optional
        Called with a stage's name, the tasks done and the tasks in all.

    Returns
    -------
    Model

    Examples
    --------
    >>> model = sorbkit.fit(lab())  # a simulated laboratory
    >>> predictions = model.predict(lab().head(2))
    >>> bool((predictions["q_low"] < predictions["q_high"]).all())
    True
    """
    settings, experiments = Settings(protocol, model, trials, seed), as_experiments(table)
    check_fit(experiments)
    for pointer in design_pointers(experiments.findings):
        log.warning(pointer)
    with _runner(experiments, settings, jobs, scheduler, progress) as runner:
        return fit_model(experiments, settings, runner)[0]


def evaluate(
    table: Tables | Experiments,
    *,
    protocol: str = "auto",
    model: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Scorecard:
    """Score a method on held-out rows, materials, studies and ions, by nested cross-validation.

    Parameters
    ----------
    table : path, pandas.DataFrame, a list of those, or Experiments
        Batch experiments under your own headers, or the result of `read`.
    protocol : {"auto", "boosted", "classic"}, default "auto"
        sorbkit's own model, or one of the two published methods.
    model : str, optional
        One regressor, such as "catboost" or "svr". Regressors are scored at their starting hyperparameters.
    seed : int, default 0
        The same table and seed give the same numbers, at any number of jobs.
    jobs : int, optional
        Processes to use; -1 takes every core. By default one a core, as far as memory allows.
    scheduler : str, optional
        The address of a Dask scheduler to send the work to.
    progress : callable, optional
        Called with a stage's name, the tasks done and the tasks in all.

    Returns
    -------
    Scorecard
        With scores at each level that the table has enough groups for.

    Examples
    --------
    >>> card = sorbkit.evaluate(isotherms)
    >>> list(card.scores), card.scores["row"]["r2"] > 0.9
    (['row'], True)
    """
    settings, experiments = Settings(protocol, model, None, seed), as_experiments(table)
    if not len(experiments):
        check_fit(experiments)
    _check_boosters(protocol_for(settings))
    with (
        _runner(experiments, settings, jobs, scheduler, progress) as runner,
        scoring(experiments, settings, runner) as card,
    ):
        return card()
