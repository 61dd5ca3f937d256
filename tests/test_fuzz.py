"""The parsers on generated input: things written from a known value, and anything at all."""

import csv
import io
import math
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sorbkit
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.ions import IONS, parse_solute
from sorbkit.chemistry.units import parse_unit
from sorbkit.tables.cells import parse_cell
from sorbkit.tables.headers import meaning
from sorbkit.tables.strict_json import to_json

one_of = st.sampled_from
SCRAPS = st.lists(
    one_of([*"0123456789 .,;-+/()[]%°µ±<~eE×^_²⁻¹'٣①\n", "mg", "g", "L", "Pb", "II", "q", "C0", "as", "P", "mL"]),
    max_size=12,
).map("".join)
ANYTHING = st.one_of(st.text(max_size=30), SCRAPS)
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
    ("header", "factor"), [("Pore volume (mm³ g-1)", 1e-3), ("Pore volume (µL g−1)", 1e-3), ("BET (cm2 g-1)", 1e-4)]
)
def test_units_that_fuzzing_found(header, factor):
    assert meaning(header).unit.factor == factor


def test_solutes_that_fuzzing_found():
    assert [parse_solute(text)[0].name for text in ("Cr-VI", "As-III", "Pb-II")] == ["Cr(VI)", "As(III)", "Pb(II)"]


@given(one_of(sorted(WRITTEN)), one_of(UNIT_FORMS), one_of(HEADER_FORMS), one_of([str, str.lower]), st.data())
def test_a_header_means_what_it_was_written_from(quantity, unit_form, header_form, case, data):
    name, (top, bottom, factor) = (data.draw(one_of(choices)) for choices in WRITTEN[quantity])
    found = meaning(case(header_form.format(name, unit_form.format(top, bottom))))
    assert (found.quantity, found.unit.factor) == (quantity, pytest.approx(factor))


@given(st.floats(-1e9, 1e9), one_of(".,"))
def test_any_number_reads_back_with_either_decimal_mark(value, mark):
    assert parse_cell(repr(value).replace(".", mark), mark)[0] == pytest.approx(value, rel=1e-12, abs=1e-300)


@given(
    st.decimals(-(10**7), 10**7, places=2),
    one_of([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " "), (",", "\u202f")]),
    one_of(["{}", " {} ", "~{}", "{} ± 1{}5", "{}±0{}2ab", "{}*", "{} mg/g", "{}ᵃ", "'{}", "{} +/- 3"]),
    one_of("-−"),
)
def test_a_dressed_number_is_that_number(value, marks, form, minus):
    digits = f"{value:,}".translate(str.maketrans({".": marks[0], ",": marks[1], "-": minus}))
    assert parse_cell(form.format(digits, marks[0]), marks[0])[0] == pytest.approx(float(value))


@given(st.integers(10, 99), st.integers(-9, 9), one_of(["{}e{}", "{}E{:+03}", "{}×10^{}", "{} x 10^{}", "{} × 10{s}"]))
def test_powers_of_ten(digits, power, form):
    raised = str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    assert parse_cell(form.format(digits / 10, power, s=raised), ".")[0] == pytest.approx(digits / 10 * 10.0**power)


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


@given(ANYTHING, one_of(".,"))
def test_parsers_give_an_answer_of_their_kind_for_any_text(text, mark):
    assert meaning(text) is None or meaning(text).quantity in GLOSSARY
    assert parse_solute(text)[0] in (None, *IONS.values())
    assert all(unit.factor > 0 for name in ("dose", "uptake", "temperature") if (unit := parse_unit(text, name)))
    value, _, _, unreadable = parse_cell(text, mark)
    assert not math.isinf(value) and (math.isnan(value) or not unreadable)


HEADERS = one_of(
    [
        *[
            "Study",
            "Material",
            "Solute",
            "Basis",
            "Feedstock",
            "C0",
            "C0 (mg/L)",
            "C0 (mM)",
            "Dosage",
            "Dose (g/L)",
            "Mass (g)",
            "Volume",
            "T",
            "Time",
        ],
        *[
            "pH",
            "C",
            "H (%)",
            "H/C",
            "Ca",
            "C0/dose",
            "q",
            "q (mg P/g)",
            "q (mmol/g)",
            "Ce (mg/L)",
            "Removal",
            "X",
            "Own (g)",
            "Sample",
            "has_fe",
            "",
        ],
    ]
)
CELLS = one_of(["", "0", "1", "2.5", "50", "300", "-3", "1e300", "1,5", "<1", "5%", "2 h", "n.d.", "Pb", "P", "BC1"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=settings().max_examples // 2)
@given(st.lists(HEADERS | SCRAPS, max_size=6), st.lists(st.lists(CELLS | SCRAPS, min_size=7, max_size=7), max_size=5))
def test_any_table_is_read_or_refused(text, headers, rows):
    content = io.StringIO()
    csv.writer(content).writerows([["q (mg/g)", *headers], *(row[: len(headers) + 1] for row in rows)])
    with suppress(sorbkit.InputError):
        table = text(content.getvalue())
        assert len(table) and (table.q >= 0).all() and to_json(table.summary())
        assert table.frame.select_dtypes("number").fillna(0).map(math.isfinite).all(axis=None)
