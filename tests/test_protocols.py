from dataclasses import replace

import numpy as np
import pytest

import sorbkit
from sorbkit.analysis.comparison import compare
from sorbkit.analysis.ions import corrected_p, ion_studies
from sorbkit.learning.features import Encoder
from sorbkit.learning.imputation import DEFAULT_FOREST, Imputer, masked_errors
from sorbkit.learning.parallel import Runner
from sorbkit.learning.protocols import protocol_for, select
from sorbkit.learning.regressors import CATALOGUE, Range, usable
from sorbkit.learning.settings import Recipe, Settings
from sorbkit.learning.single import Single
from sorbkit.learning.tuning import best, search


@pytest.mark.parametrize("protocol", ["boosted", "classic"])
def test_changing_the_test_rows_changes_nothing_fitted(literature, protocol):
    table, recipe = sorbkit.read(literature[:150]), replace(protocol_for(Settings(protocol, trials=2)), repeats=1)
    first = select(table, recipe, 0, Runner())
    train, test = first.split
    frame = table.frame.copy()
    frame.loc[frame.index[test], ["q", "surface_area", "ash"]] = [1.0, 999.0, np.nan]
    changed = replace(table, frame=frame)
    second = select(changed, recipe, 0, Runner())
    assert (first.recipe, first.imputation) == (second.recipe, second.imputation)
    assert [c.trials for c in first.candidates.values()] == [c.trials for c in second.candidates.values()]
    a, b = compare(table, first, Runner()), compare(changed, second, Runner())
    assert a.predicted.iloc[train].equals(b.predicted.iloc[train])
    assert a.models[a.winner]["test"]["r2"] > 0.3 and a.models[a.winner]["increase_in_mse"]["c0"] > 0
    assert a.to_dict()["intervals"]["width_max"] < 2 * table.q.max()


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_regressor_fits_saves_and_keeps_the_ceiling(small, tmp_path, caplog, name):
    if not usable(name):
        pytest.skip(f"{name} cannot be imported")
    model = sorbkit.fit(small, model=name, trials=1, jobs=1)
    model.save(tmp_path / "run")
    rows = small.assign(**{"C0 (mg/L)": small["C0 (mg/L)"] / 3})
    result = sorbkit.load(tmp_path / "run").predict(rows)
    assert result.equals(model.predict(rows)) and "rebuilt" not in caplog.text
    assert result["q_high"].between(0, rows["C0 (mg/L)"] / rows["Dose (g/L)"]).all()


def test_an_interrupted_search_resumes_to_the_same_result(tmp_path):
    space, calls = {"x": Range(-5.0, 5.0, 4.0)}, []

    def losses(parameters, stop=None):
        calls.append(parameters)
        if len(calls) == stop:
            raise KeyboardInterrupt
        yield from [(parameters["x"] - 1) ** 2 + 1] * 3

    with pytest.raises(KeyboardInterrupt):
        search(space, lambda parameters: losses(parameters, stop=9), 20, 0, tmp_path / "s.json")
    resumed = search(space, losses, 20, 0, tmp_path / "s.json")
    assert len(calls) == 21 and resumed == search(space, losses, 20, 0)
    assert best(resumed).parameters["x"] == pytest.approx(1, abs=0.5) and any(trial.pruned for trial in resumed)


def test_imputation_beats_the_median_and_snaps_to_levels(literature):
    table = sorbkit.read(literature.assign(**{"Dose (g/L)": literature["Dose (g/L)"].mask(literature.index % 10 == 0)}))
    encoder = Encoder(table, log=False)
    x = encoder.matrix(table.frame)
    forest, median = masked_errors(encoder, x, DEFAULT_FOREST, 0)["ash"]
    filled = Imputer(encoder, x, DEFAULT_FOREST, 0)(x)
    assert forest < 0.8 * median and np.isfinite(filled).all()
    assert set(filled[:, encoder.names.index("dose")]) <= {0.5, 1, 2, 4}
    other_q = replace(table, frame=table.frame.assign(q=table.q[::-1]))
    recipe = Recipe("knn", forest=DEFAULT_FOREST)
    assert (
        Single(table, recipe).preparation.matrix(table.frame) == Single(other_q, recipe).preparation.matrix(table.frame)
    ).all()


@pytest.mark.parametrize("regressor", [None, "elastic_net"])
def test_the_ablation_compares_three_different_models_on_identical_rows(literature, regressor):
    studies = ion_studies(
        sorbkit.read(literature[literature["Study"] < "Simulated study 05"].drop(columns="Study")),
        Recipe(regressor),
        Runner(),
    )
    parts = [part.sort_index() for _, part in studies.example.groupby("variant")]
    assert (
        all(part.index.equals(parts[0].index) for part in parts)
        and len({tuple(part["predicted"]) for part in parts}) == 3
    )
    assert set(studies.ablation) == set(studies.unseen)


def test_the_corrected_t_test_by_hand():
    # mean 2, variance 1: t = 2 / sqrt(1/3 + 3/7) = 2.291 on 2 degrees of freedom
    assert corrected_p(np.array([1.0, 2, 3])) == pytest.approx(0.149, abs=1e-3)


@pytest.mark.skipif(not usable("catboost"), reason="only CatBoost uses spare cores")
def test_spare_cores_change_no_number_of_a_search(literature):
    table, protocol = (
        sorbkit.read(literature[:100]),
        replace(protocol_for(Settings(model="catboost", trials=1)), chained=False),
    )
    assert select(table, protocol, 0, Runner(1)).candidates == select(table, protocol, 0, Runner(2)).candidates
