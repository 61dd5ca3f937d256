import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorbkit.chemistry.glossary import GLOSSARY, label
from sorbkit.chemistry.units import parse_unit, unit_symbols
from sorbkit.tables.meaning.headers import meaning

one_of = st.sampled_from
# quantity -> its names, and units as a numerator, a denominator and the value of one in the glossary's unit
WRITTEN = {
    "c0": (
        ["C0", "Ci", "C₀", "Initial concentration", "初始浓度"],
        [("mg", "L", 1), ("µg", "L", 1e-3), ("ug", "mL", 1), ("g", "L", 1e3), ("μg", "l", 1e-3)],
    ),
    "ce": (["Ce", "Equilibrium conc.", "平衡浓度"], [("mg", "L", 1), ("µg", "L", 1e-3), ("ng", "mL", 1e-3)]),
    "q": (["qe", "Q", "Adsorption capacity", "吸附量"], [("mg", "g", 1), ("mg", "kg", 1e-3), ("µg", "g", 1e-3)]),
    "dose": (["Dose", "Adsorbent dosage", "投加量"], [("g", "L", 1), ("mg", "mL", 1), ("mg", "L", 1e-3)]),
    "surface_area": (["BET", "Surface area", "SSA"], [("m2", "g", 1), ("m²", "g", 1), ("cm2", "g", 1e-4)]),
    "pore_volume": (["Pore volume", "总孔容"], [("cm3", "g", 1), ("mL", "g", 1), ("mm³", "g", 1e-3)]),
    "cec": (["CEC"], [("cmol", "kg", 1), ("mmol", "kg", 0.1), ("meq", "g", 100)]),
}
UNIT_FORMS = ["{}/{}", "{} / {}", "{} {}-1", "{}·{}−1", "{}.{}-1", "{} {}⁻¹", "{}*{}^-1", "{} per {}", "{}／{}"]
HEADER_FORMS = [
    "{} ({})",
    "{}({})",
    "{} [{}]",
    "{}, {}",
    "{}/({})",
    "{}（{}）",
    "{}\n({})",
    " {}\xa0( {} ) ",
    "{} in {}",
]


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
    ("header", "factor"), [("Pore volume (mm³ g-1)", 1e-3), ("Pore volume (µL g−1)", 1e-3), ("BET (cm2 g-1)", 1e-4)]
)
def test_units_that_fuzzing_found(header, factor):
    assert meaning(header).unit.factor == factor


@given(one_of(sorted(WRITTEN)), one_of(UNIT_FORMS), one_of(HEADER_FORMS), one_of([str, str.lower]), st.data())
def test_a_header_means_what_it_was_written_from(quantity, unit_form, header_form, case, data):
    name, (top, bottom, factor) = (data.draw(one_of(choices)) for choices in WRITTEN[quantity])
    found = meaning(case(header_form.format(name, unit_form.format(top, bottom))))
    assert (found.quantity, found.unit.factor) == (quantity, pytest.approx(factor))
