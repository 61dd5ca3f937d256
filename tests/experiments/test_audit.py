import numpy as np
import pandas as pd
import pytest

import sorbkit


def rows_of(table, code):
    return [row for finding in table.findings if finding.code == code for row in finding.rows]


def read(constants=None, **columns):
    return sorbkit.read(
        pd.DataFrame({name.replace("__", " (") + ")" * ("__" in name): values for name, values in columns.items()}),
        constants=constants,
    )


def test_atomic_ratios_by_hand():
    assert read(C=[60.055], H=[2.52], q=[1]).frame["h_c"].item() == pytest.approx(0.5)


def test_excluded_rows_are_listed_by_spreadsheet_row(text):
    table = text(
        "Title\n\nC0 (mg/L),Dose (g/L),pH,q (mg/g)\n10,1,5,10.4\n10,1,5,11\n10,1,5,-1\n10,1,55,0\n10,0,5,0\n10,1,5,\n"
    )
    assert [
        rows_of(table, code) for code in ("mass_balance", "negative_q", "impossible_value", "no_adsorbent", "no_q")
    ] == [[5], [6], [7], [8], [9]]
    assert table.frame.index.tolist() == [4, 7]


def test_a_wrong_unit_is_named(small):
    with pytest.raises(sorbkit.InputError, match=r"1000.*'q \(mg/g\)'|'q \(mg/g\)'.*1000"):
        sorbkit.read(small.assign(**{"q (mg/g)": 1000 * small["q (mg/g)"]}))


def test_a_factor_that_explains_one_study_is_named(small):
    second = small[:8].assign(Study="B", **{"q (mg/g)": 3.066 * small["q (mg/g)"][:8]})
    table = sorbkit.read(pd.concat([small.assign(Study="A"), second]), constants={"solute": "phosphate"})
    [finding] = [finding for finding in table.findings if finding.code == "mass_balance"]
    assert "In B" in finding.message and "3.066" in finding.message


@pytest.mark.parametrize(
    ("excess", "factor"),
    [
        ([1.2, 1.4, 1.5, 1.6, 5, 12, 900], None),
        ([1.1, 1.2, 1.3, 1.4, 2.9], None),
        ([2, 2.4, 2.8, 3, 14], None),
        ([2, 2.4, 2.8, 3, 1.2], "3.066"),
        ([6, 8, 9, 9.9], "10"),
        ([30, 200, 400, 700, 950], "1000"),
    ],
)
def test_a_factor_is_named_only_if_it_fits_most_rows(small, excess, factor):
    second = pd.DataFrame({"Study": "B", "C0 (mg/L)": 1.0, "Dose (g/L)": 1.0, "q (mg/g)": excess})
    table = sorbkit.read(pd.concat([small.assign(Study="A"), second]), constants={"solute": "phosphate"})
    [finding] = [finding for finding in table.findings if finding.code == "mass_balance"]
    assert f"factor of {factor} " in finding.message if factor else "factor" not in finding.message
    assert f"typically {np.median(excess):.3g} times" in finding.message


@pytest.mark.parametrize(("ratios", "named"), [([0.1, 0.1, 0.1, 0.5], True), ([0.02, 0.05, 0.1, 0.3, 0.5], False)])
def test_a_factor_between_q_and_ce_must_fit_more_than_the_median(ratios, named):
    table = read(c0=100, dose=1, q=50, ce=100 - 50 * np.array(ratios))
    [finding] = [finding for finding in table.findings if finding.code == "q_ce_mismatch"]
    assert ("factor of 10 " in finding.message) == named


def test_no_factor_is_named_for_the_master_sheets_scattered_excess(data):
    findings = sorbkit.read(data / "raw" / "phosphate_master_sheet.xlsx").findings
    [finding] = [finding for finding in findings if finding.code == "mass_balance" and 3055 in finding.rows]
    assert "1.56 times" in finding.message and "factor" not in finding.message


def test_the_dose_that_the_mass_balance_supports_is_used(text):
    table = text("C0 (mg/L),Ce (mg/L),Dose (g/L),Mass (g),Volume (L),q (mg/g)\n10,6,1,0.1,0.05,2\n10,6,1,0.1,0.05,4\n")
    assert table.frame["dose"].tolist() == [2, 1] and sorted(rows_of(table, "dose_conflict")) == [2, 3]


@pytest.mark.parametrize(
    "formula", ["q * 3", "c0 - q * dose", "q * dose / c0", "q / (c0 - q * dose)", "log(c0 - q * dose)"]
)
def test_an_unknown_column_that_gives_q_away_is_no_input(small, formula):
    leak = small.set_axis(["c0", "dose", "q"], axis=1).eval(formula)
    table = sorbkit.read(small.assign(Mystery=leak, Honest=np.arange(24) % 7 * 1.5, Counter=range(24)))
    assert "Honest" in table.inputs and not {"Mystery", "Counter"} & set(table.inputs)


def test_ion_chemistry(text):
    table = text("Solute,Electronegativity,pH,C0 (mg/L),q (mg/g)\nCd,1.59,5,100,1\nPb,1.8,7,100,2\nPb,1.8,4,100,2\n")
    assert rows_of(table, "ion_descriptor") == [2] and rows_of(table, "precipitation") == [3]


def test_an_impossible_row_does_not_hide_a_column_that_gives_q_away(small):
    table = small.assign(Index=small["q (mg/g)"] / 207.2)
    table.loc[0, "q (mg/g)"] = 900
    assert "Index" not in sorbkit.read(table).inputs


def on_solutes(table):
    return [finding for finding in table.findings if finding.code == "unknown_solute"]


def test_solutes_that_are_no_ions_share_a_finding():
    unknown, known = on_solutes(read(Solute=["ALA", "Pb", "TEB", "phenol", "CBZ", "caffeine"], q=range(1, 7)))
    assert unknown.rows == (2, 4, 6) and unknown.message.startswith("'ALA', 'CBZ' and 'TEB' are not in the ion table")
    assert known.rows == (5, 7) and known.message.startswith("'caffeine' and 'phenol' are not")
    assert known.message.endswith("are 194.19 g/mol (C8H10N4O2) and 94.11 g/mol (C6H6O).")


def test_a_finding_names_only_the_solutes_of_its_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as workbook:
        for sheet, solute, q in (("First", "ALA", [1, 2]), ("Second", "TEB", [5, 7])):
            rows = pd.DataFrame({"Solute": solute, "C0 (mg/L)": [10, 20], "q (mg/g)": q})
            rows.to_excel(workbook, sheet_name=sheet, index=False)
    found = [(own.sheet, own.message[:12]) for own in on_solutes(sorbkit.read(tmp_path / "two.xlsx"))]
    assert found == [("First", "'ALA' is not"), ("Second", "'TEB' is not")]
