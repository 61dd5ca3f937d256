import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorbkit.system.numbers import significant, with_error, with_interval
from sorbkit.system.typeset import formula, plain, spans


@given(st.text(st.characters(exclude_categories=["Cn", "Cs"])))
def test_no_text_of_a_users_is_taken_for_a_formula(text):
    assert plain(f"{formula('q_{e}')} of {text}") == f"qe of {text}" and len(spans(text)) <= 1


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [
        (2139, 1.1e8, "(0.0 ± 1.1)×10^8"),
        (1234.56, 0.3, "1234.6 ± 0.3"),
        (50, 1e-13, "50.00 ± 0.00"),
        (-0.04, 4.02, "0.0 ± 4.0"),
        (7.7e-6, 3.1e-7, "(7.70 ± 0.31)×10^−6"),
        (12.345, float("nan"), "12.3"),
    ],
)
def test_a_value_has_the_digits_that_its_error_leaves(value, error, shown):
    assert plain(with_error(value, error)) == shown


@given(st.floats(-1e9, 1e9).filter(lambda value: abs(value) > 1e-12))
def test_a_printed_number_reads_back(value):
    def read(text):
        return float(plain(text).replace("−", "-").replace("×10^", "e"))

    assert read(significant(value)) == pytest.approx(value, rel=0.006)
    assert read(with_interval(value, value - abs(value) / 10, value + abs(value) / 10).split()[0]) == pytest.approx(
        value, rel=0.01
    )
