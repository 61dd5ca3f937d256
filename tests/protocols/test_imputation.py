from dataclasses import replace

import numpy as np
import optuna
import pytest

import sorbkit
from sorbkit.models.features import Encoder
from sorbkit.models.interface import ModelSpec
from sorbkit.models.regressors.fitted import FittedRegressor
from sorbkit.models.regressors.imputer import DEFAULT_FOREST, Imputer, KnownValues
from sorbkit.protocols.imputation import masked_errors, tune_imputer


def test_imputation_beats_the_median_and_snaps_to_levels(literature):
    table = sorbkit.read(literature.assign(**{"Dose (g/L)": literature["Dose (g/L)"].mask(literature.index % 10 == 0)}))
    encoder = Encoder(table, log=False)
    x = encoder.matrix(table.frame)
    error = masked_errors(KnownValues(encoder, x), DEFAULT_FOREST, 0)["ash"]
    filled = Imputer.learn(encoder, x, DEFAULT_FOREST, 0)(x)
    assert error.forest < 0.8 * error.median and np.isfinite(filled).all()
    assert set(filled[:, encoder.from_sources("dose").argmax()]) <= {0.5, 1, 2, 4}
    other_q = replace(table, frame=table.frame.assign(q=table.q[::-1]))
    recipe = ModelSpec("knn", imputer=DEFAULT_FOREST)
    assert (
        FittedRegressor.fit(table, recipe).preparation.matrix(table.frame)
        == FittedRegressor.fit(other_q, recipe).preparation.matrix(table.frame)
    ).all()


@pytest.mark.slow
def test_the_imputers_search_goes_on_to_learn_from_its_trials(small, monkeypatch):
    learned_from = []
    sample = optuna.samplers.TPESampler._sample
    monkeypatch.setattr(
        optuna.samplers.TPESampler,
        "_sample",
        lambda self, study, *rest: learned_from.append(len(study.trials)) or sample(self, study, *rest),
    )
    assert tune_imputer(sorbkit.read(small), ModelSpec()).trials == 0  # there is no gap
    table = sorbkit.read(small.assign(pH=np.where(small.index % 5, 3 + small.index / 6, np.nan)))
    assert tune_imputer(table, ModelSpec()).trials == 10 and len(set(learned_from)) == 6
