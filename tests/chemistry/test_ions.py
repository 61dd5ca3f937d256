import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorbkit.chemistry.ions import IONS, parse_solute

one_of = st.sampled_from


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("Pb(II)", ["Pb", "Pb2+", "Pb²⁺", "Pb+2", "pb (ii)", "Lead", "lead(II)", "铅", "Pb(Ⅱ)", "Lead (Pb)", " Pb++ "]),
        ("Cr(VI)", ["Cr6+", "chromate", "hexavalent chromium", "六价铬"]),
        ("Cr(III)", ["Cr3+", "Cr(III)"]),
        ("As(III)", ["As3+", "arsenite"]),
        ("phosphate", ["PO4 3-", "PO₄³⁻", "Phosphate", "PO4-P", "磷酸盐"]),
    ],
)
def test_solute_spellings(name, spellings):
    assert {parse_solute(text)[0].name for text in spellings} == {name}


def test_an_open_oxidation_state_is_not_guessed():
    assert [parse_solute(text)[0] for text in ("Cr", "As", "Iron", "methylene blue")] == [None] * 4


def test_solutes_that_fuzzing_found():
    assert [parse_solute(text)[0].name for text in ("Cr-VI", "As-III", "Pb-II")] == ["Cr(VI)", "As(III)", "Pb(II)"]


@given(
    one_of(["Pb(II)", "Cd(II)", "Fe(II)", "Fe(III)", "Cr(III)", "Cr(VI)", "As(III)", "As(V)", "Mn(VII)", "Ag(I)"]),
    one_of(["{0}({1})", "{0} ({1})", "{0}（{1}）", "{0}{2}+", "{0}^{2}+", "{0}+{2}", "{0}{3}⁺", "{0}({4})", "{0}-{1}"]),
    one_of(["{}", " {} ", "{} ions", "{}离子"]),
    one_of([str, str.lower, str.upper]),
)
def test_an_ion_keeps_its_oxidation_state_in_any_spelling(name, form, frame, case):
    symbol, roman = name.rstrip(")").split("(")
    state = ["I", "II", "III", "IV", "V", "VI", "VII"].index(roman)
    written = form.format(symbol, roman, state + 1, "¹²³⁴⁵⁶⁷"[state], "ⅠⅡⅢⅣⅤⅥⅦ"[state])
    assert parse_solute(case(frame.format(written))) == (IONS[name], None)
