import pytest

from sorbkit.chemistry import descriptions
from sorbkit.chemistry.glossary import GLOSSARY, label
from sorbkit.chemistry.ions import IONS, parse_solute, solubility
from sorbkit.chemistry.units import parse_unit, unit_symbols
from sorbkit.tables.cells import parse_cell
from sorbkit.tables.headers import meaning


@pytest.mark.parametrize(
    ("header", "quantity", "one_is"),
    [
        ("qe (mg·g−1)", "q", 1),
        ("q mg g-1", "q", 1),
        ("qe/(mg·g⁻¹)", "q", 1),
        ("C0 [mg/L]", "c0", 1),
        ("C₀ (µg/L)", "c0", 0.001),
        ("dose, g/L", "dose", 1),
        ("dose_g_per_L", "dose", 1),
        ("Dosage (g/50 mL)", "dose", 20),
        ("t_min", "time", 1),
        ("t/h", "time", 60),
        ("T/K", "temperature", -272.15),
        ("T (℃)", "temperature", 1),
        ("Temp. (deg C)", "temperature", 1),
        ("Ci_ppm", "c0", 1),
        ("初始浓度（mg/L）", "c0", 1),
        ("吸附时间/h", "time", 60),
        ("热解温度(℃)", "pyrolysis_temperature", 1),
        ("Pore size (Å)", "pore_size", 0.1),
        ("BET surface area (m² g⁻¹)", "surface_area", 1),
        ("Ce (mg/L)", "ce", 1),
        ("Ce (%)", "cerium", 1),
        ("Dosage (mg)", "mass", 0.001),
        ("Initial Pb concentration (mg/L)", "c0", 1),
        ("Initial concentration (C0) (mg/L)", "c0", 1),
        ("V (mL)", "volume", 0.001),
        ("Contact time in hours", "time", 60),
        ("C (wt.%)", "carbon", 1),
        ("% Removal", "removal", 1),
        ("Removal %", "removal", 1),
        ("Adsorption capacity, qe (mg/g)", "q", 1),
        ("CEC (cmol(+)/kg)", "cec", 1),
        ("q (mg P/g)", "q", 1),
        ("C0 (mg/L as PO4)", "c0", 1),
    ],
)
def test_headers_with_units(header, quantity, one_is):
    found = meaning(header)
    assert found.quantity == quantity
    assert found.unit.factor + found.unit.offset == pytest.approx(one_is)


@pytest.mark.parametrize(
    "header", ["Red mud (g)", "Biomass (g)", "Ca (mg/L)", "Final pH", "Fe/C", "P/C", "Yield (%)", "Co (%)"]
)
def test_headers_of_the_users_own(header):
    assert meaning(header) is None


@pytest.mark.parametrize("name", GLOSSARY)
def test_every_label_and_unit_reads_back(name):
    assert meaning(label(name)).quantity == meaning(name).quantity == name
    if dimension := GLOSSARY[name].dimension:
        assert all(parse_unit(symbol, dimension).symbol == symbol for symbol in unit_symbols(dimension))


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


def test_solubility_of_lead_hydroxide_by_hand():
    # 10^(8.15 − 12) mol/L of Pb2+, and 2.5% more as PbOH+
    assert solubility(IONS["Pb(II)"], 6.0) == pytest.approx(30.0, rel=0.01)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Ca–Mg/B300", "Ca Mg"),
        ("CS", ""),
        ("PSB", ""),
        ("Fe3O4@BC", "Fe"),
        ("KMnO4", "K Mn"),
        ("H3PO4", "P"),
        ("Canna", ""),
        ("lanthanum loaded", "La"),
    ],
)
def test_elements_in_names(name, expected):
    assert descriptions.elements(name) == set(expected.split())


def test_families_and_kinds():
    assert {descriptions.feedstock_family(text) for text in ("penut_shell", "Peanut shells", "花生壳")} == {
        "shell or husk"
    }
    assert descriptions.feedstock_family("Oyster shell") == "mineral shell or bone"
    kinds = {
        "None": "none",
        "KOH": "alkali",
        "HNO3": "acid",
        "MgCl2": "metal loading",
        "Fe3O4": "magnetic",
        "treated": "other",
    }
    assert {text: descriptions.modification_kind(text) for text in kinds} == kinds


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("12.3 ± 0.4", 12.3),
        ("3,26", 3.26),
        ("−4.5", -4.5),
        ("1\u00a0234,5", 1234.5),
        ("<0.01", 0.005),
        ("1.2×10⁻³", 0.0012),
        ("１２", 12),
        ("1,234.5", 1234.5),
    ],
)
def test_cells_with_one_number(cell, value):
    assert parse_cell(cell, None)[0] == pytest.approx(value)


@pytest.mark.parametrize(
    "cell", ["5-7", "5–7", "10, 20", "10/20", "1.2.3", "3;4", ">100", "5 to 7", "1e999", "9" * 400]
)
def test_cells_that_are_not_one_number(text, cell):
    table = text(f'pH,q (mg/g)\n"{cell}",1.5\n6,2\n7,3\n')
    assert table.frame["ph"].isna().tolist() == [True, False, False]
    assert any(finding.rows == (2,) for finding in table.findings)
