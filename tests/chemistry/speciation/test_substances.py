import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorbkit.chemistry.speciation.components import COMPONENTS
from sorbkit.chemistry.speciation.substances import parse_substance, substances_in


@pytest.mark.parametrize(
    ("spellings", "parts", "mass"),
    [
        ("Ca|Ca2+|Ca+2|Ca²⁺|calcium|钙离子", {"Ca(II)": 1}, 40.08),
        ("SO4|SO42-|SO4 2-|SO₄²⁻|SO4(2-)|SO4-2|sulphate|硫酸根|S04", {"sulfate": 1}, 96.06),
        ("HCO3|HCO3-|HCO3−|HC03|bicarbonate", {"carbonate": 1}, 61.02),
        ("CO3|CO3 2-|carbonate", {"carbonate": 1}, 60.01),
        ("Co|Co2+", {"Co(II)": 1}, 58.93),
        ("NO2-|nitrite", {"nitrite": 1}, 46.01),
        ("PO4|PO43-|phosphate", {"phosphate": 1}, 94.97),
        ("P|PO4-P|phosphate as P", {"phosphate": 1}, 30.97),
        ("NaCl|nacl|sodium chloride|氯化钠", {"Na(I)": 1, "chloride": 1}, 58.44),
        ("Ca(NO3)2|calcium nitrate", {"Ca(II)": 1, "nitrate": 2}, 164.09),
        ("CaCl2·2H2O|CaCl2.2H2O", {"Ca(II)": 1, "chloride": 2}, 147.01),
        ("(NH4)2SO4", {"ammonium": 2, "sulfate": 1}, 132.14),
        ("FeCl3|ferric chloride|Fe(III) chloride", {"Fe(III)": 1, "chloride": 3}, 162.2),
        ("FeSO4", {"Fe(II)": 1, "sulfate": 1}, 151.91),
        ("KH2PO4", {"K(I)": 1, "phosphate": 1}, 136.09),
        ("Cs+", {}, 132.91),
    ],
)
def test_spellings(spellings, parts, mass):
    for text in spellings.split("|"):
        found = parse_substance(text)
        assert (dict(found.parts), found.molar_mass) == (parts, pytest.approx(mass, abs=0.02)), text


@pytest.mark.parametrize("text", ["", "FREE", "None", "no", "Control", "HA", "humic acid", "Fe", "CO2", "NaCl2", "0"])
def test_what_is_no_known_ion(text):
    assert substances_in(text) == ()


@pytest.mark.parametrize("text", ["Cl-+SO4(2-)", "Cl- + SO42-", "chloride and sulfate", "Cl⁻, SO₄²⁻, humic acid"])
def test_several_in_one_cell(text):
    assert [own.parts for own in substances_in(text)] == [(("chloride", 1),), (("sulfate", 1),)]


@given(st.text("CaNlSOHPFe0234+-()·, \n"))
def test_any_text_gives_only_known_components(text):
    assert all(name in COMPONENTS for own in substances_in(text) for name, _ in own.parts)
