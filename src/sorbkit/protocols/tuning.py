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
) -> list[Trial]:
    """`count` trials, the first at the starting values. `losses` yields one loss per fold.

    Each trial is drawn by a sampler seeded with its number, so a resumed search equals an unbroken one.
    """
    import optuna
    from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    distributions: dict[str, BaseDistribution] = {
        name: IntDistribution(r.low, int(r.high), r.log)
        if isinstance(r.low, int)
        else FloatDistribution(r.low, r.high, r.log)
        for name, r in space.items()
    }
    trials: list[Trial] = []
    with suppress(OSError, ValueError, TypeError):
        trials = [Trial(**entry) for entry in json.loads(saved.read_text(encoding="utf-8"))][:count] if saved else []
    while len(trials) < count:
        parameters = {name: bounds.start for name, bounds in space.items()}
        if trials:
            study = optuna.create_study(
                sampler=optuna.samplers.TPESampler(seed=seed + 1000 * len(trials), n_startup_trials=6)
            )
            study.add_trials(
                [
                    optuna.trial.create_trial(
                        params=t.parameters, distributions=distributions, value=_projected(t, trials)
                    )
                    for t in trials
                ]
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
        if len(seen) < len(leader) and sum(seen) > (1 + 0.02 / len(seen) ** 2) * sum(leader[: len(seen)]):
            return Trial(parameters, seen, True)
    return Trial(parameters, seen, False)
