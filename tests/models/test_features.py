from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.analysis.explanations.input_groups import input_groups
from sorbkit.chemistry.ions import IONS
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder, Feature
from sorbkit.models.interface import ModelSpec
from sorbkit.uncertainty.fitting import refitted_uptake


def test_the_model_compares_ions_by_the_mole_and_never_takes_a_dye_for_one():
    solutes = ["Pb(II)", "Cr", "phosphate", "CR", "MG", "Congo red"]
    frame = pd.DataFrame({"solute": solutes})
    assert Encoder(Experiments(frame, {"solute": "solute"})).scaling_masses(frame).tolist() == [
        207.2,
        51.9961,
        30.9738,
        100,
        100,
        100,
    ]


@pytest.mark.parametrize(
    "header",
    ["has_coating", "has_metal", "feedstock moisture (%)", "temperature swing", "n_cycles", "any loaded metal"],
)
def test_what_an_own_column_is_called_changes_no_prediction(literature, header):
    """Its place among the inputs is by name, and the forests' draws go by place: so it is the only own column."""
    table = literature[literature["Study"] < "Simulated study 05"]
    values = pd.factorize(table["Material"])[0] % 3 * 1.5
    plain, named = (sorbkit.read(table.assign(**{name: values})) for name in ("Mine", header))
    estimates = [refitted_uptake(train, ModelSpec(), train.frame.assign(ash=15.0)) for train in (plain, named)]
    assert estimates[0] == pytest.approx(estimates[1], rel=1e-6)
    assert header in named.given("preparation") and input_groups(named)[header] == [header]


@pytest.mark.parametrize("dropped", [[], ["Solute"], ["Feedstock", "Modification"]])
def test_a_stored_encoder_gives_the_same_columns(literature, dropped):
    table = sorbkit.read(literature.drop(columns=dropped))
    fresh = Encoder(table.take(np.arange(200)))
    loaded = Encoder.from_arrays(fresh.arrays())
    assert loaded.features == fresh.features
    assert np.array_equal(loaded.standard(loaded.matrix(table.frame)), fresh.standard(fresh.matrix(table.frame)))
    assert np.array_equal(loaded.matrix(table.frame), fresh.matrix(table.frame), equal_nan=True)


def test_a_change_to_the_ion_table_reaches_only_solutes_that_a_stored_encoder_has_not_seen(literature, monkeypatch):
    table = sorbkit.read(literature.replace({"Solute": {"Cu(II)": "Unobtainium"}}))
    fresh = Encoder(table.take((table.frame["solute"] != "Cd(II)").to_numpy()))
    rows = table.frame.iloc[[0] * 3].assign(solute=["Pb(II)", "Unobtainium", "Cd(II)"])
    assert set(rows["solute"]) <= set(table.frame["solute"])
    arrays, before = fresh.arrays(), fresh.matrix(rows)
    corrected = replace(IONS["Zn(II)"], ionic_radius=3.0)
    for name in rows["solute"]:
        monkeypatch.setitem(IONS, name, corrected)
    monkeypatch.setattr("sorbkit.models.features.molar_mass", lambda *solute: 1.0)
    loaded = Encoder.from_arrays(arrays)
    assert np.array_equal(loaded.matrix(rows)[:2], before[:2], equal_nan=True)
    assert loaded.scaling_masses(rows).tolist() == [207.2, 100, 1]
    assert loaded.matrix(rows)[2, loaded.from_sources("ionic_radius")] == [3.0]


def test_features_know_their_role_and_source(literature):
    encoder = Encoder(sorbkit.read(literature))
    assert {Feature("feedstock", "preparation", "rice straw"), Feature("ionic_radius", "solute")} <= set(
        encoder.features
    )
    assert encoder.from_sources("feedstock").sum() == literature["Feedstock"].nunique()
