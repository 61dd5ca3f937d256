import numpy as np
import pytest

import sorbkit
from sorbkit.models.regressors.fitted import FittedRegressor, Preparation
from sorbkit.protocols.selection import starting_specs
from sorbkit.protocols.settings import Settings, protocol_for

DESCRIPTORS = {
    "electronegativity",
    "ionic_radius",
    "hydrated_radius",
    "covalent_radius",
    "hydrolysis_pk",
    "atomic_weight",
}


def spec_for(table, protocol, regressor="elastic_net"):
    return starting_specs(table, protocol_for(Settings(protocol, regressor)), 0)[0]


def given(frame, protocol):
    table = sorbkit.read(frame)
    return {feature.source for feature in Preparation.learn(table, spec_for(table, protocol)).encoder.features}


def test_each_protocol_has_its_studys_inputs(literature):
    table = literature[:300]
    typed = {column.name for column in sorbkit.read(table).columns} - {"study", "material", "solute", "q"}
    assert given(table, "classic") == typed | DESCRIPTORS
    further = given(table, "boosted") - typed - DESCRIPTORS
    assert {name for name in further if not name.startswith("has_")} == {"h_c", "o_c", "n_c", "on_c"} < further


def test_the_ceiling_is_given_only_where_it_stands_for_c0_and_the_dose(small):
    typed = small.assign(**{"C0/dose (mg/g)": small["C0 (mg/L)"] / small["Dose (g/L)"]})
    assert given(small, "classic") == given(typed, "boosted") == {"c0", "dose"}
    assert given(typed.iloc[:, 2:], "classic") == {"ceiling"}


@pytest.mark.parametrize(("other", "needed"), [("As(V)", True), ("Pb(II)", False)])
def test_charge_is_given_only_where_nothing_else_tells_two_ions_apart(small, other, needed):
    assert ("charge" in given(small.assign(Solute=["As(III)", other] * 12), "boosted")) == needed


@pytest.mark.parametrize(("regressor", "exact"), [("knn", False), ("weighted_knn", True)])
def test_the_studys_neighbours_do_not_just_repeat_their_training_rows(small, regressor, exact):
    table = sorbkit.read(small)
    fitted = FittedRegressor.fit(table, spec_for(table, "classic", regressor))
    assert np.allclose(fitted.unbounded(table.frame), table.q) == exact


@pytest.mark.parametrize(("iron", "is_given"), [([0.1, 8] * 12, True), ([None, 8, 6] * 8, False)])
def test_a_content_with_gaps_is_only_a_flag_as_in_the_study(small, iron, is_given):
    inputs = given(small.assign(**{"Fe (%)": iron}), "boosted")
    assert "has_fe" in inputs and ("iron" in inputs) == is_given
