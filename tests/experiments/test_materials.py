"""One rule says what the same material is, whoever asks."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorbkit.api.interactive.exploring import curves_through
from sorbkit.api.interactive.menus import biochars
from sorbkit.experiments.materials import match_materials, material_numbers

AREA = "Surface area (m2/g)"


@pytest.mark.parametrize(("factor", "same"), [(1, True), (1.005, True), (0.992, True), (1.015, False), (0.98, False)])
def test_the_level_the_description_the_assays_and_the_explorer_agree(model, known, unseen, factor, same):
    def retyped(rows):
        return rows.assign(**{AREA: rows[AREA] * factor})

    predicted = model.predict(retyped(known[:1]).drop(columns="C (%)")).iloc[0]
    assert (predicted["level"] == "row") == ("described as in the training table" in predicted["notes"]) == same
    assert ("calibrated" in model.calibrate(unseen[:2]).predict(retyped(unseen[:1]))["notes"].item()) == same

    start = biochars(model)[0]
    values = start.values | {"surface_area": start.values["surface_area"] * factor}
    explored = curves_through(model, start.index, values, ["c0"])
    assert (explored.level == "row") == explored.charts[0].measured.on_curve.any() == same


def match(rows, known):
    return match_materials(pd.DataFrame(rows), pd.DataFrame(known), ["ash"], one_study=True, only_material=False)


def test_the_closest_of_two_close_materials_wins():
    found = match({"ash": [20.0, 20.04, 20.06, 20.1, 21]}, {"ash": [20.0, 20.1]})
    assert found.position.tolist() == [0, 0, 1, 1, -1] and not found.ambiguous.any()


def test_a_label_of_two_studies_is_ambiguous_until_its_description_settles_it():
    known = {"study": ["A", "B"], "material": "RS500", "ash": [10.0, 30]}
    found = match({"material": "rs500", "ash": [None, 30.0, 20]}, known)
    assert found.ambiguous.tolist() == [True, False, False] and found.position[1:].tolist() == [1, -1]


def test_the_study_that_confirms_a_number_wins_over_one_that_lacks_it():
    found = match({"material": "RS500", "ash": [30.1]}, {"study": ["A", "B"], "material": "RS500", "ash": [None, 30]})
    assert found.position.tolist() == [1] and found.certain.all()


def test_a_label_wins_over_an_unlabelled_twin():
    twins = {"material": pd.array([None, "A"], "str"), "ash": 20.0}
    found = match(twins, twins)
    assert found.position.tolist() == [0, 1] and found.certain.all()


@given(
    st.lists(
        st.tuples(st.sampled_from("AB"), st.sampled_from([None, "x", "y"]), st.sampled_from([20.0, 20.1, 30])),
        min_size=1,
    )
)
def test_a_tables_rows_are_matched_to_the_groups_that_its_splits_use(rows):
    frame = pd.DataFrame(rows, columns=["study", "material", "ash"]).astype({"material": "str"})
    frame = frame[frame["material"].notna() == frame["material"].notna()[0]]
    numbers = material_numbers(frame, ["ash"])
    found = match(frame, frame)
    assert (numbers[found.position] == numbers).all()
