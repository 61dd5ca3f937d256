"""The dose that a block's C0, Ce and q imply. In `FLASKS` it is 8/4 = 35/17.5 = 40/20 = 2 g/L."""

import pandas as pd
import pytest

from sorbkit.experiments.derived import final_concentrations

HEADER = "C0 (mg/L),Ce (mg/L),q (mg/g)"
ROWS = "10,2,4\n50,15,17.5\n90,50,20\n"
FLASKS = f"{HEADER}\n{ROWS}"


def doses(table):
    """Zero for a row that has none."""
    return table.frame.reindex(columns=["dose"])["dose"].fillna(0).tolist()


def remarks(table):
    return [finding for finding in table.findings if finding.code == "derived_dose"]


def test_one_ratio_is_the_dose(text):
    table = text(FLASKS)
    assert doses(table) == [2, 2, 2] and table.frame["ceiling"].tolist() == [5, 25, 45]
    [remark] = remarks(table)
    assert remark.rows == (2, 3, 4) and "2 g/L" in remark.message and remark.kind.severity.value == "remark"
    assert "no_ceiling" not in {finding.code for finding in table.findings}


@pytest.mark.parametrize(
    ("rows", "dose"),
    [
        ("10,2,6\n50,14,27\n90,50,30\n", 1.333),
        ("10,2.13,2.62\n50,15.31,11.56\n90,50.52,13.16\n", 3),  # 3.004, 3.001 and 3.000
        ("10,2.1,4.0\n50,15.3,17.4\n90,50.5,19.8\n120,79.1,20.5\n1,0.5,0.3\n", 2),  # 0.25 was rounded to 0.3
        ("50,50,0\n50,40,20\n50,35,30\n50,33,34\n", 0.5),  # time zero says nothing
    ],
)
def test_rounding_is_allowed_for(text, rows, dose):
    assert set(doses(text(f"{HEADER}\n{rows}"))) == {dose}


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}\n10,2,4\n50,15,17.5\n",
        f"{HEADER}\n10,2,4\n10,2,4\n50,15,17.5\n",
        f"{HEADER}\n50,30,20\n50,20,15\n50,10,10\n",  # 1, 2 and 4 g/L
        f"{FLASKS}120,76,20\n",  # one flask at 2.2 g/L
        f"{FLASKS}120,76,0\n",
        f"C0 (mg/L),Ce (mg/L),q\n{ROWS}",
        f"C0,Ce,q (mg/g)\n{ROWS}",
        f"{HEADER},Mass (g)\n10,2,4,0.1\n50,15,17.5,0.2\n90,50,20,0.4\n",
        f"{HEADER}\n10,2,0.0008\n50,15,0.0035\n90,50,0.004\n",  # 10 kg/L
    ],
)
def test_no_dose_is_read_from_rows_that_do_not_show_one(text, content):
    table = text(content)
    assert "dose" not in table.frame and not remarks(table)


@pytest.mark.parametrize(
    "content",
    [
        f"C0 (µg/L),Ce (µg/L),q (µg/g)\n{ROWS}",
        "C0 (mg/L),Ce (mg/L),q (µg/g)\n10,2,4000\n50,15,17500\n90,50,20000\n",
        # 0.04, 0.175 and 0.2 mmol/g, at 207.2 g/mol
        "C0 (mmol/L),Ce (mmol/L),q (mg/g)\n0.1,0.02,8.288\n0.5,0.15,36.26\n0.9,0.5,41.44\n",
    ],
)
def test_units_are_converted_first(text, content):
    assert doses(text(content, constants={"solute": "Pb"})) == [2, 2, 2]


@pytest.mark.parametrize("constants", [{"dose": 2.04}, {"mass": "0.102 g", "volume": "50 mL"}])
def test_a_stated_dose_wins(text, constants):
    table = text(FLASKS, constants=constants)
    assert doses(table) == pytest.approx([2.04] * 3) and not remarks(table)


def test_each_block_has_its_own(text):
    table = text(f"Isotherm A\n{FLASKS}\nIsotherm B\n{HEADER}\n20,5,30\n40,22,36\n80,60,40\n")
    assert doses(table) == [2, 2, 2, 0.5, 0.5, 0.5] and len(remarks(table)) == 2


def test_a_row_without_ce_follows_its_own_study_unless_nothing_would_be_left(text):
    rows = "".join(f"Li 2020,{row}\n" for row in (*ROWS.split(), "70,,19", "4,,2"))
    assert doses(text(f"Study,{HEADER}\n{rows}Wu 2021,70,,9\n")) == [2, 2, 2, 2, 0, 0]


def test_a_computed_ce_of_zero_is_exactly_zero():
    flasks = pd.DataFrame({"c0": [0.1 + 0.2, 50], "dose": 2, "q": [0.15, 20]})
    assert final_concentrations(flasks).tolist() == [0, 10]
