import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorbkit.tables.meaning.cells import parse_cell

one_of = st.sampled_from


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


def test_one_decimal_comma_that_recurs_is_no_slip(text):
    table = text("C0 (mg/L);Dose (g/L);Time (min);q (mg/g)\n50;1,0;1.440;20\n100;1,0;30;25\n")
    assert table.frame["time"].tolist() == [1440, 30]
