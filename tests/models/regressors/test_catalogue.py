import numpy as np
import pytest

import sorbkit
from sorbkit.models.interface import ModelSpec
from sorbkit.models.regressors.boosters import LIBRARIES
from sorbkit.models.regressors.catalogue import CATALOGUE, usable
from sorbkit.models.regressors.classical import Neighbours
from sorbkit.models.regressors.fitted import FittedRegressor
from sorbkit.models.regressors.imputer import DEFAULT_FOREST

OF_SCIKIT_LEARN = [name for name, regressor in CATALOGUE.items() if regressor.path not in LIBRARIES]


@pytest.mark.slow
@pytest.mark.parametrize("name", CATALOGUE)
def test_every_regressor_fits_saves_and_keeps_the_ceiling(small, tmp_path, name):
    if not usable(name):
        pytest.skip(f"{name} cannot be imported")
    model = sorbkit.fit(small, model=name, trials=1, jobs=1)
    model.save(tmp_path / "run")
    rows = small.assign(**{"C0 (mg/L)": small["C0 (mg/L)"] / 3})
    result = sorbkit.load(tmp_path / "run").predict(rows)
    assert result.equals(model.predict(rows))
    assert result["q_high"].between(0, rows["C0 (mg/L)"] / rows["Dose (g/L)"]).all()


@pytest.mark.parametrize("setting", ["low", "start", "high"])
@pytest.mark.parametrize("name", OF_SCIKIT_LEARN)
def test_a_kept_regressor_predicts_as_scikit_learn_does(name, setting):
    rng, regressor = np.random.default_rng(0), CATALOGUE[name]
    x = rng.normal(size=(200, 5))
    y = np.exp(x[:, 0] / 2) + x[:, 1] ** 2
    parameters = {key: getattr(bounds, setting) for key, bounds in regressor.space.items()}
    oracle = regressor.fit_in_library(regressor.prepare(x, y), parameters, seed=3)
    # The training rows, and enough others for several batches.
    rows = np.vstack([x, rng.normal(scale=2, size=(6000, 5))])
    assert regressor.fit(x, y, parameters, seed=3).predict(rows) == pytest.approx(oracle.predict(rows), rel=1e-6)


def test_of_equally_far_neighbours_the_earlier_counts_whatever_the_rounding():
    # As floats, 0.3 is a little nearer to 0.2 than 0.1 is.
    neighbours = Neighbours(np.array([[0.1], [0.3]]), np.array([1.0, 2.0]), count=1, power=2)
    assert neighbours.predict(np.array([[0.2]])) == pytest.approx([1])


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_stored_regressor_needs_none_of_its_rows_to_fill_gaps_and_predict(literature, name):
    if not usable(name):
        pytest.skip(f"{name} cannot be imported")
    table = sorbkit.read(literature.assign(**{"Dose (g/L)": literature["Dose (g/L)"].mask(literature.index % 10 == 0)}))
    spec = ModelSpec(name, {"iterations": 20}, DEFAULT_FOREST)
    fresh = FittedRegressor.fit(table.take(np.arange(150)), spec)
    loaded = FittedRegressor.from_arrays(fresh.arrays())
    assert loaded.preparation.imputer.models
    assert np.array_equal(fresh.unbounded(table.frame), loaded.unbounded(table.frame))


def test_a_table_with_one_value_of_q_is_stored_as_that_value(small):
    table, spec = sorbkit.read(small.assign(**{"q (mg/g)": 2.0})), ModelSpec("poisson")
    loaded = FittedRegressor.from_arrays(FittedRegressor.fit(table, spec).arrays())
    assert loaded.unbounded(table.frame) == pytest.approx(2)


@pytest.mark.parametrize("booster", ["catboost", "xgboost", "lightgbm"])
def test_a_value_just_under_a_measured_one_is_predicted_like_it(booster):
    if not usable(booster):
        pytest.skip(f"{booster} cannot be imported")
    x = np.repeat([[10.0], [50], [100]], 10, axis=0)
    fitted = CATALOGUE[booster].fit(x, x[:, 0], {"iterations": 60}, 0)
    assert fitted.predict(np.array([[49.9], [50.1], [99.9]])).tolist() == fitted.predict(x[[10, 10, 20]]).tolist()
