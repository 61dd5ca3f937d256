"""TPE searches that prune bad trials and resume after an interruption."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sorbkit.models.interface import Hyperparameters
from sorbkit.models.regressors.catalogue import Range
from sorbkit.system.errors import InputError
from sorbkit.system.files import cache_folder, write_text

# Trials before the sampler starts to learn from them. Optuna's default of 10 would be a third of a default search.
STARTUP_TRIALS = 6
# Between the seeds of successive trials, so that runs with neighbouring seeds do not share their draws.
_SEED_STEP = 1000
# A trial stops if its loss over k folds is above the best trial's by this share, divided by k². A wider margin wastes
# fits on losers, and a narrower one drops more trials that would have caught up.
_PRUNING_MARGIN = 0.02


@dataclass(frozen=True)
class Trial:
    """`losses` has one entry per fold; fewer if the trial was pruned."""

    parameters: Hyperparameters
    losses: list[float]
    pruned: bool

    @property
    def loss(self) -> float:
        return float(np.mean(self.losses))


def best(trials: list[Trial]) -> Trial:
    return min((trial for trial in trials if not trial.pruned), key=lambda trial: trial.loss)


def checkpoint(frame: pd.DataFrame, *settings: object) -> Path:
    """Where a search over these rows and settings keeps its finished trials: outside any run."""
    digest = hashlib.sha256(
        pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes() + repr(settings).encode()
    )
    return cache_folder() / "searches" / f"{digest.hexdigest()}.json"


def search(
    space: dict[str, Range],
    losses: Callable[[Hyperparameters], Iterator[float]],
    count: int,
    seed: int,
    saved: Path | None = None,
    prune: bool = True,
    startup: int = STARTUP_TRIALS,
) -> list[Trial]:
    """`count` trials, the first at the starting values and the rest of the `startup` at random.

    `losses` yields one loss per fold. The sampler is Optuna's tree-structured Parzen estimator (Bergstra, Bardenet,
    Bengio and Kégl, 2011). Each trial is drawn by a sampler seeded with its number, so a resumed search equals an
    unbroken one.
    """
    import optuna
    from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    distributions: dict[str, BaseDistribution] = {
        name: IntDistribution(bounds.low, int(bounds.high), bounds.log)
        if isinstance(bounds.low, int)
        else FloatDistribution(bounds.low, bounds.high, bounds.log)
        for name, bounds in space.items()
    }
    trials: list[Trial] = []
    with suppress(OSError, ValueError, TypeError):
        trials = [Trial(**entry) for entry in json.loads(saved.read_text(encoding="utf-8"))][:count] if saved else []
    while len(trials) < count:
        parameters = {name: bounds.start for name, bounds in space.items()}
        if trials:
            sampler = optuna.samplers.TPESampler(seed=seed + _SEED_STEP * len(trials), n_startup_trials=startup)
            study = optuna.create_study(sampler=sampler)
            for trial in trials:
                loss = _projected(trial, trials)
                study.add_trial(
                    optuna.trial.create_trial(params=trial.parameters, distributions=distributions, value=loss)
                )
            parameters = study.ask(distributions).params
        trials.append(_run(parameters, losses(parameters), trials if prune else []))
        if saved:
            with suppress(InputError):  # a search that cannot be saved can still finish
                write_text(json.dumps([vars(trial) for trial in trials]), saved)
    return trials


def _projected(trial: Trial, trials: list[Trial]) -> float:
    """A pruned trial's loss over all folds, judged by how it compared with the best on the folds that it ran."""
    leader = best(trials)
    return trial.loss * leader.loss / (float(np.mean(leader.losses[: len(trial.losses)])) or 1.0)


def _run(parameters: Hyperparameters, losses: Iterator[float], earlier: list[Trial]) -> Trial:
    """Stop once the trial trails the best one on the same folds; the margin shrinks as the folds add up."""
    leader, seen = best(earlier).losses if earlier else [], []
    for loss in losses:
        seen.append(loss)
        margin = _PRUNING_MARGIN / len(seen) ** 2
        if len(seen) < len(leader) and sum(seen) > (1 + margin) * sum(leader[: len(seen)]):
            return Trial(parameters, seen, pruned=True)
    return Trial(parameters, seen, pruned=False)
