import numpy as np
import pandas as pd
import pytest

from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.mixtures import compete
from sorbkit.chemistry.process.sharing import sharing_groups
from sorbkit.system.errors import InputError

LEAD, CADMIUM = Isotherm(0.3 * 207.2, 40 / 207.2), Isotherm(0.15 * 112.414, 6 / 112.414)
OTHER = Isotherm(10, 1)


def test_milligrams_are_turned_into_moles_by_name_or_by_the_isotherm():
    """The second point of pyIAST's case LL1."""
    ce = pd.DataFrame({"Cd": [11.2414], "Pb": [20.72]}, index=["well"])
    expected = pd.DataFrame({"Cd": [0.005697366037 * 112.414], "Pb": [0.2316316076 * 207.2]}, index=["well"])
    pd.testing.assert_frame_equal(compete({"Pb": LEAD, "Cd": CADMIUM, "Zn": OTHER}, ce), expected, rtol=1e-8)
    stated = {"A": Isotherm(CADMIUM.qmax, CADMIUM.k, 1, 112.414), "B": Isotherm(LEAD.qmax, LEAD.k, 1, 207.2)}
    np.testing.assert_allclose(compete(stated, ce.set_axis(["A", "B"], axis=1)), expected, rtol=1e-8)


def test_an_anion_takes_nothing_from_cations_and_needs_no_molar_mass():
    ce = pd.DataFrame({"Pb": pd.array([5, None], dtype="Int64"), "phosphate": [1, 3], "Cd": [0, 1]})
    q = compete({"Pb": LEAD, "Cd": CADMIUM, "phosphate": OTHER}, ce)
    np.testing.assert_allclose(q, [[LEAD.uptake(5), 5, 0], [np.nan, 7.5, np.nan]])


@pytest.mark.parametrize(
    "groups",
    [
        [["A", "B"]],
        [["Pb", "mystery"]],
        [["mystery", "phosphate"]],
        [["Pb", "NH4-N", "phenol", "Na+"], ["PO4-P", "Cr(VI)", "As(III)", "SO₄²⁻", "chloride"]],
        [["methylene blue", "Fe"], ["Methyl orange (MO)", "PFOA", "PFHxS"]],
        [],
    ],
)
def test_sharing_groups(groups):
    assert sharing_groups([name for group in groups for name in group]) == groups


@pytest.mark.parametrize(
    ("ce", "code"),
    [
        (pd.DataFrame({"Pb": [1], "mystery": [1]}), "molar_mass_needed"),
        (pd.DataFrame({"As(V)": [1], "phosphate": [1]}), "basis_needed"),
        (pd.DataFrame({"Pb": [1], "pH": [5]}), "no_isotherm"),
        (pd.DataFrame([[1, 2]], columns=["Pb", "Pb"]), "solute_twice"),
        (pd.DataFrame({"Pb": [1, -0.1]}), "negative"),
        (pd.DataFrame({"Pb": [np.inf]}), "not_a_number"),
        (pd.DataFrame({"Pb": ["<0.01"]}), "not_numbers"),
        ([[1.0]], "not_a_frame"),
    ],
)
def test_bad_concentrations_are_refused(ce, code):
    with pytest.raises(InputError) as refusal:
        compete(dict.fromkeys(["Pb", "mystery", "As(V)", "phosphate"], OTHER), ce)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    "wrong", [{"qmax": 0}, {"k": -1}, {"k": np.nan}, {"n": 0}, {"n": 40}, {"qmax": "60"}, {"molar_mass": 0.2072}]
)
def test_an_impossible_isotherm_is_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong)).replace("_", " ")):
        Isotherm(**{"qmax": 60, "k": 0.2} | wrong)
