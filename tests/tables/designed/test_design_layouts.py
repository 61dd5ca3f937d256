"""One simulated design, written down as people and other programs write it."""

import designs
import numpy as np
import openpyxl
import pandas as pd
import pytest
from designs import REMOVAL

import sorbkit

POINTS = designs.box_behnken()
CLEAN = designs.table(POINTS, designs.hill).round(2)
RUNS, CODES = CLEAN.to_numpy().tolist(), POINTS.astype(int).tolist()
HEAD = list(CLEAN)
EXPECTED = sorbkit.surface(CLEAN).responses[REMOVAL].coefficients


@pytest.fixture
def book(tmp_path):
    def read(*sheets, **options):
        workbook = openpyxl.Workbook()
        for number, rows in enumerate(sheets):
            sheet = workbook.create_sheet() if number else workbook.active
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "design.xlsx")
        return sorbkit.surface(tmp_path / "design.xlsx", **options)

    return read


def numbered(cells):
    return [cells(number, run, code) for number, (run, code) in enumerate(zip(RUNS, CODES, strict=True), 1)]


LAYOUTS = {
    "Design-Expert": [
        [None, None, "Factor 1", "Factor 2", "Factor 3", "Response 1"],
        ["Std", "Run", "A:pH", "B:Dose", "C:Contact time", "Removal"],
        [None, None, None, "g/L", "min", "%"],
        *numbered(lambda n, run, code: [n, 18 - n, *run]),
    ],
    "Minitab": [
        ["StdOrder", "RunOrder", "PtType", "Blocks", *HEAD, "FITS1", "SRES1", "HI1", "S/N ratio"],
        *numbered(
            lambda n, run, code: [n, 18 - n, 2 * any(code), 1, *run, run[3] + n / 50, -n / 50, 0.2 + any(code), n / 7]
        ),
    ],
    "coded and actual": [
        ["Table 2. The design and its results"],
        ["Run", "Coded values", None, None, "Actual values", None, None, "Removal (%)", None],
        [None, "X1", "X2", "X3", *HEAD[:3], "Experimental", "Predicted"],
        *numbered(lambda n, run, code: [n, *code, *run, run[3] + n / 50]),
    ],
    "codes in brackets": [HEAD, *numbered(lambda n, run, code: [*map("{} ({})".format, run, code), f"{run[3]} ± 0.4"])],
    "coded alone": [["A", "B", "C", "Y"], *numbered(lambda n, run, code: [*code, run[3]])],
    "Chinese": [
        ["试验号", "pH", "投加量/(g/L)", "吸附时间/min", "去除率/%"],
        *numbered(lambda n, run, code: [n, *run]),
    ],
    "units in cells": [
        ["pH", "Dose", "Time", "Removal"],
        *numbered(
            lambda n, run, code: [run[0], f"{run[1]} g/L", "1 h" if run[2] == 60 else f"{run[2]} min", f"{run[3]}%"]
        ),
    ],
    "Ce": [["C0 = 50 mg/L"], [*HEAD[:3], "Ce (mg/L)"], *numbered(lambda n, run, code: [*run[:3], 50 - run[3] / 2])],
    "replicates": [
        [*HEAD[:3], "Removal 1 (%)", "Removal 2 (%)", "Mean removal (%)", "SD"],
        *numbered(lambda n, run, code: [*run[:3], run[3] - n / 20, run[3] + n / 20, run[3], n / 14]),
    ],
    "trials": [
        [*HEAD[:3], "Trial 1", "Trial 2"],
        *numbered(lambda n, run, code: [*run[:3], run[3] - 0.1, run[3] + 0.1]),
    ],
    "ratios": [
        [*HEAD[:2], "KOH:char", REMOVAL],
        *numbered(lambda n, run, code: [*run[:2], f"{code[2] + 2}:1", run[3]]),
    ],
    "with its optimum": [["Run", *HEAD], *numbered(lambda n, run, code: [n, *run]), ["Optimum", 5.6, 1.6, 80, 91]],
    "with an ANOVA": [
        HEAD,
        *RUNS,
        [],
        [],
        ["Source", "Sum of squares", "df", "F-value"],
        *([f"Term {n}", 3.3 * n, 1 + n % 2, 1.7 * n] for n in range(20)),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_surface(book, layout):
    [found] = book(LAYOUTS[layout]).responses.values()
    assert found.coefficients == pytest.approx(EXPECTED)


def test_decimal_commas(tmp_path):
    CLEAN.to_csv(tmp_path / "design.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    assert sorbkit.surface(tmp_path / "design.csv").responses[REMOVAL].coefficients == pytest.approx(EXPECTED)


def test_coded_columns_can_be_given_their_ranges(book):
    result = book(LAYOUTS["coded alone"], factors={"A": "3:7", "B": "1:2", "C": "60:120"})
    assert list(result.optimum.settings.values()) == list(sorbkit.surface(CLEAN).optimum.settings.values())


def test_signs_and_dummies():
    points = designs.cube(3)
    rows = pd.DataFrame(np.where(points > 0, "+", "-"), columns=["Acid", "Washing", "Dummy 1"])
    found = sorbkit.surface(rows.assign(Yield=30 + 2 * points[:, 0] + 0.1 * points[:, 2])).responses["Yield"]
    assert (
        found.coefficients == pytest.approx({"Intercept": 30, "A": 2, "B": 0, "AB": 0}) and found.anova.residual.df == 4
    )


def test_what_was_measured_on_the_char_is_no_factor():
    rows = CLEAN.drop(columns="pH").assign(pH=(CLEAN[REMOVAL] / 8).round(), **{"H/C": (20 / CLEAN[REMOVAL]).round(2)})
    result = sorbkit.surface(rows.set_axis(["Pyrolysis time (h)", "Heating rate", "Yield (%)", "pH", "H/C"], axis=1))
    assert list(result.responses) == ["Yield (%)", "pH", "H/C"] and [
        own.variable.name for own in result.study.goals
    ] == ["Yield"]


def test_a_range_codes_one_factor_and_a_bare_name_drops_the_others():
    assert len(sorbkit.surface(CLEAN, factors={"pH": "4:6"}).study.runs.factors) == 3
    two = sorbkit.surface(CLEAN, factors=["A", "C"])
    assert "AC" in two.responses[REMOVAL].coefficients and "Dose" in two.remarks[0]


def test_a_doehlert_design_has_no_axial_runs():
    hexagon = [(np.cos(angle), np.sin(angle)) for angle in np.arange(6) * np.pi / 3]
    first = sorbkit.surface(designs.table(designs.with_centre(np.array(hexagon)), designs.hill)).study.runs.factors[0]
    assert (first.low, first.high) == (3, 7)


def test_numbered_columns_that_disagree_are_no_replicates():
    rows = CLEAN.rename(columns={REMOVAL: "Removal 1 (%)"}).assign(**{"Removal 2 (%)": CLEAN[REMOVAL] / 2})
    assert len(sorbkit.surface(rows).responses) == 2


def test_a_limit_on_ce_is_a_goal():
    rows = CLEAN.drop(columns=REMOVAL).assign(**{"C0 (mg/L)": 50, "Ce (mg/L)": 50 - CLEAN[REMOVAL] / 2})
    by_ce, by_removal = (
        sorbkit.surface(rows, goals=own | {"dose": "min"}) for own in ({"Ce": "below:11"}, {"removal": "above:78"})
    )
    assert by_ce.optimum.coded == pytest.approx(by_removal.optimum.coded, abs=0.02)


def test_q_follows_on_request():
    found = sorbkit.surface(CLEAN, responses="q", constants={"c0": 50}).responses["q (mg/g)"]
    assert found.fit.measured == pytest.approx(CLEAN[REMOVAL] / 2 / CLEAN["Dose (g/L)"])


def test_a_lost_run_costs_only_its_own_response():
    rows = CLEAN.assign(**{"BET (m²/g)": (300 + 7 * CLEAN[REMOVAL]).mask(CLEAN.index == 3)})
    result = sorbkit.surface(rows)
    assert [len(own.fit.measured) for own in result.responses.values()] == [17, 16] and "row 5" in result.remarks[0]


def test_factors_that_moved_together_are_aliased():
    result = sorbkit.surface(CLEAN.assign(**{"Temperature (°C)": 5 * CLEAN["pH"]}))
    assert len(result.study.runs.factors) == 3 and "aliased" in result.remarks[0]


@pytest.mark.parametrize(
    ("sheets", "code"),
    [
        ([[HEAD, *RUNS[:5], [*RUNS[5][:3], "7O.2"], *RUNS[6:]]], "unreadable_cell"),
        ([[HEAD, *RUNS[:5], [*RUNS[5][:3], 702], *RUNS[6:]]], "impossible_value"),
        ([[HEAD, *RUNS[:5], [RUNS[5][0], 15, *RUNS[5][2:]], *RUNS[6:]]], "stray_level"),
        (
            [[["A", "B", "Y"], *([a, b, 5 * a + b] for a in (-1, 1) for b in (-1, 1)), ["+α", 0, 8], [0, 0, 2]]],
            "unreadable_cell",
        ),
        ([[HEAD, *(run[:3] for run in RUNS)]], "no_response"),
        ([[HEAD, RUNS[0], RUNS[5], RUNS[11]]], "too_few_runs"),
        ([[HEAD, *RUNS], [HEAD, *RUNS]], "several_designs"),
        ([[HEAD, *RUNS * 60]], "too_large"),
    ],
)
def test_refusals(book, sheets, code):
    with pytest.raises(sorbkit.InputError) as refusal:
        book(*sheets)
    assert refusal.value.code == code
