import pandas as pd
import pytest

import sorbkit
from sorbkit.analysis.explanations.input_groups import input_groups
from sorbkit.models.features import Encoder, Feature, scaling_masses
from sorbkit.models.interface import ModelSpec
from sorbkit.models.uptake import UptakeModel


def test_the_model_compares_ions_by_the_mole_and_never_takes_a_dye_for_one():
    solutes = ["Pb(II)", "Cr", "phosphate", "CR", "MG", "Congo red"]
    assert scaling_masses(pd.DataFrame({"solute": solutes})).tolist() == [207.2, 51.9961, 30.9738, 100, 100, 100]


@pytest.mark.parametrize(
    "header",
    ["has_coating", "has_metal", "feedstock moisture (%)", "temperature swing", "n_cycles", "any loaded metal"],
)
def test_what_an_own_column_is_called_changes_no_prediction(literature, header):
    """Its place among the inputs is by name, and the forests' draws go by place: so it is the only own column."""
    table = literature[literature["Study"] < "Simulated study 05"]
    values = pd.factorize(table["Material"])[0] % 3 * 1.5
    plain, named = (sorbkit.read(table.assign(**{name: values})) for name in ("Mine", header))
    estimates = [UptakeModel(train, ModelSpec()).estimate(train.frame.assign(ash=15.0)).q for train in (plain, named)]
    assert estimates[0] == pytest.approx(estimates[1], rel=1e-9)
    assert header in named.given("preparation") and input_groups(named)[header] == [header]


def test_features_know_their_role_and_source(literature):
    encoder = Encoder(sorbkit.read(literature))
    assert {Feature("feedstock", "preparation", "rice straw"), Feature("ionic_radius", "solute")} <= set(
        encoder.features
    )
    assert encoder.from_sources("feedstock").sum() == literature["Feedstock"].nunique()
