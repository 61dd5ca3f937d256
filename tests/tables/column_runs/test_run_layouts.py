"""The same invented runs, laid out as people lay them out."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sorbkit
from sorbkit.tables.column_runs.headers import Role, header_of
from sorbkit.tables.column_runs.statements import stated_in

T = list(range(0, 901, 30))


def share(tau, times=T):
    return [round(float(1 / (1 + np.exp(0.03 * (tau - t)))), 5) for t in times]


def outlet(tau, c0=50, times=T):
    return [round(c0 * own, 5) for own in share(tau, times)]


def rows(*columns):
    return [list(row) for row in zip(*columns, strict=True)]


def same(value):
    return [value] * len(T)


@pytest.fixture
def book(tmp_path):
    def read(options=None, **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, cells in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in cells:
                sheet.append(row)
        workbook.save(tmp_path / "runs.xlsx")
        return sorbkit.column(tmp_path / "runs.xlsx", **options or {}).runs

    return read


def halves(runs):
    return pytest.approx([run.half_time for run in runs], abs=0.5)


def setups(runs, name):
    return pytest.approx([getattr(run.run.setup, name) for run in runs], rel=1e-3)


def codes(run):
    return {remark.code for remark in run.remarks}


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("C0 = 50 mg/L, Q = 5 mL/min, H = 10 cm, m = 2 g", {"c0": 50, "flow": 5, "height": 10, "mass": 2}),
        ("Co=50ppm; Z=0.1 m; i.d. 15 mm", {"c0": 50, "height": 10, "diameter": 1.5}),
        ("Flow rate (L/h) = 0,3", {"flow": 5}),
        ("bed depth 12 cm, particle size 0.5 mm, particle diameter 2 mm", {"height": 12}),
        ("2 cm diameter, 10 cm bed, 500 mg biochar", {"diameter": 2, "height": 10, "mass": 0.5}),
        ("column length 30 cm, bed height 10 cm", {"height": 10}),
        ("Bed heights of 5, 10 and 15 cm", {}),
        ("Effect of bed height (5, 10, 15 cm) at 2 mL/min", {"flow": 2}),
        ("0.45 µm filter, acidified with 0.1 M HNO3; 0.01 M KNO3", {}),
        ("Run 2, 5 cm", {"height": 5}),
        ("discharge limit 0.5 mg/L, 10 mM NaCl", {}),
        ("Pb 20 mg/L, Cd 10 mg/L", {"c0 Pb(II)": 20, "c0 Cd(II)": 10}),
        ("进水浓度：50 mg/L，流速 5 mL/min，床高 10 cm", {"c0": 50, "flow": 5, "height": 10}),
        ("进水浓度50mg/L,流速5mL/min", {"c0": 50, "flow": 5}),
        ("H5cm_Q2mL/min", {"height": 5, "flow": 2}),
        ("BC500 at pH 5 and 25 °C, porosity 0.4", {"porosity": 0.4}),
    ],
)
def test_what_a_title_states(text, facts):
    assert {name: amount.value for name, amount in stated_in(text)[0].items()} == pytest.approx(facts)


HEADERS = {
    Role.TIME: "t (min)|Time, h|t/min|Hours|Elapsed time [s]|时间(min)|Tempo (min)|Zeit (h)|Time_min|Time|Time (days)",
    Role.VOLUME: "Volume (mL)|Veff (L)|Throughput volume (L)|Effluent volume (mL)|出水体积(mL)|V (m³)",
    Role.BED_VOLUMES: "BV|Bed volumes|Number of bed volumes|Bed volume|Throughput (BV)|Bed volumes (BV)",
    Role.OUTLET: "C/C0|Ct/Co|Ce/C₀ (%)|C_t/C_0|Cout/Cin|Ct (mg/L)|Effluent Pb (µg/L)|出水浓度(mg/L)|mg/L|C|Cd (mg/L)|"
    "C_over_C0|Ceff (ppm)|P (mg/L)|PO4-P (mg/L)|Outlet concentration|Cf (mg/L)|C/C0 (-)|ct_c0|Cr(VI) (mg/L)|Zn (mg/L)",
    Role.FACT: "C0 (mg/L)|Influent (mg/L)|Q (mL/min)|Z (cm)|Bed depth (m)|Mass (g)|carbon (g)|ID (mm)|C0 Pb (mg/L)|"
    "Bed volume (mL)|EBCT (min)|flow_mL_min|bed_height_cm|c0_mg_L|Inlet conc. (mg/L)|h (cm)|Biochar (g)",
    Role.OTHER: "ln(C0/Ct-1)|Thomas fit|C/C0 predicted|SD|qt (mg/g)|1-C/C0|Pressure (Pa)|Cad (mg/L)|Notes|C0-Ct (mg/L)",
    Role.UNNAMED: "5 cm|2 mL/min|BC500|Run 1|50 mg/L|pH 5|Column C|Pb|Zn|Mn|P|25 °C|C0 = 20 mg/L|Column 2",
}


@pytest.mark.parametrize(("role", "text"), [(role, text) for role, own in HEADERS.items() for text in own.split("|")])
def test_what_a_header_means(role, text):
    assert header_of([text]).role is role


def test_wide_by_height_under_a_title(book):
    title = [["Breakthrough of Pb on BC500 (C0 = 50 mg/L, Q = 5 mL/min)"], []]
    runs = book(Data=[*title, ["Time (min)", "5 cm", "10 cm", "15 cm"], *rows(T, share(150), share(300), share(450))])
    assert [run.name for run in runs] == ["5 cm", "10 cm", "15 cm"]
    assert halves(runs) == [150, 300, 450] and setups(runs, "height") == [5, 10, 15]
    assert setups(runs, "flow") == [5] * 3 and setups(runs, "c0") == [50] * 3


@pytest.mark.parametrize(
    "header",
    [
        [["", "Flow rate (mL/min)"], ["Time (min)", 2, 4]],
        [["Effect of flow rate (mL/min)"], ["Time (min)", 2, 4]],
        [["Time", "C/C0"], ["(min)", "2 mL/min", "4 mL/min"]],
        [["", "2 mL/min", "4 mL/min"], ["t (min)", "Ct/C0", "Ct/C0"]],
        [["t (min)", "C/C0 (Q = 2 mL/min)", "C/C0 (Q = 0.24 L/h)"]],
    ],
)
def test_wide_by_flow(book, header):
    runs = book(Data=[*header, *rows(T, share(450), share(240))])
    assert halves(runs) == [450, 240] and setups(runs, "flow") == [2, 4]


def test_wide_by_feed_in_concentrations_of_unequal_length(book):
    short = [own if t <= 600 else None for t, own in zip(T, outlet(240, 100), strict=True)]
    runs = book(Data=[["Time (min)", "50 mg/L", "100 mg/L"], *rows(T, outlet(450), short)])
    assert halves(runs) == [450, 240] and setups(runs, "c0") == [50, 100]


@pytest.mark.parametrize("order", ["as typed", "by time", "backwards"])
@pytest.mark.parametrize("labelled", [True, False])
def test_long(order, labelled):
    settings = [("A", 5, 2, 150), ("B", 10, 2, 300), ("C", 10, 4, 210)]
    table = pd.concat(
        pd.DataFrame(
            {"Run": run, "Height (cm)": height, "Flow (mL/min)": flow, "C0 (mg/L)": 50, "Mass (g)": height / 5}
            | {"Time (min)": T, "Ct (mg/L)": outlet(tau), "pH": [7 + at % 3 / 10 for at in range(len(T))]}
        )
        for run, height, flow, tau in settings
    )
    table = {"by time": table.sort_values("Time (min)", kind="stable"), "backwards": table[::-1]}.get(order, table)
    runs = sorted(sorbkit.column(table if labelled else table.drop(columns="Run")).runs, key=lambda run: run.half_time)
    assert halves(runs) == [150, 210, 300]
    assert [run.capacity for run in runs] == pytest.approx([15, 21, 15], rel=0.005)
    assert [run.name for run in runs] == (
        ["A", "C", "B"] if labelled else ["5 cm, 2 mL/min", "10 cm, 4 mL/min", "10 cm, 2 mL/min"]
    )


def test_long_with_settings_on_each_runs_first_row_only(book):
    def run(name, height, tau):
        return [[name, height, *row] if row[0] == 0 else [None, None, *row] for row in rows(T, share(tau))]

    runs = book(Data=[["Column", "Bed height (cm)", "Time (min)", "C/C0"], *run(1, 5, 150), *run(2, 10, 300)])
    assert halves(runs) == [150, 300] and setups(runs, "height") == [5, 10] and runs[1].name == "Column 2"


@pytest.mark.parametrize("gap", [[], [None]])
def test_side_by_side(book, gap):
    titles, header = ["H = 5 cm", None, *gap, "H = 10 cm"], ["t (min)", "C/C0", *gap, "t (h)", "C/C0"]
    body = [[t, one, *gap, t / 60, two] for t, one, two in rows(T, share(150), share(300))]
    runs = book(Data=[titles, header, *body])
    assert halves(runs) == [150, 300] and setups(runs, "height") == [5, 10]


@pytest.mark.parametrize("again", [True, False])
def test_under_each_other_without_lending_a_mass(book, again):
    header = ["Time (min)", "C/C0"]
    first = [["5 cm, 2 g, 5 mL/min"], header] if again else [header, ["5 cm, 2 g, 5 mL/min"]]
    runs = book(Data=[*first, *rows(T, share(150)), [], ["10 cm"], *[header] * again, *rows(T, share(300))])
    assert halves(runs) == [150, 300] and setups(runs, "height") == [5, 10]
    assert [run.run.setup.mass for run in runs] == [2, None]


@pytest.mark.parametrize(
    "constants",
    [
        [["C0 (mg/L)", 50], ["Flow rate (mL/min)", 5], ["Mass (g)", 2], ["Bed height (cm)", 10]],
        [
            ["Flow rate", 5, "mL/min"],
            ["Bed height", 0.1, "m"],
            ["Inlet concentration", 50, "mg/L"],
            ["Biochar", 2, "g"],
        ],
        [["Q:", "5 mL/min"], ["H:", "100 mm"], ["C0:", "50 mg/L"], ["m:", "2 g"]],
        [["Parameter", "Value", "Unit"], ["Q", 5, "mL/min"], ["H", 10, "cm"], ["C0", 50, "mg/L"], ["m", 2, "g"]],
        [["Q (mL/min)", "H (cm)", "C0 (mg/L)", "m (g)"], [5, 10, 50, 2]],
    ],
)
@pytest.mark.parametrize("where", ["above", "beside", "own sheet"])
def test_constants(book, constants, where):
    table = [["Time (min)", "Effluent (mg/L)"], *rows(T, outlet(300))]
    beside = [[*row, None, *(constants[at] if at < len(constants) else [])] for at, row in enumerate(table)]
    sheets = {"above": {"Data": [*constants, [], *table]}, "beside": {"Data": beside}}
    [run] = book(**sheets.get(where, {"Setup": constants, "Data": table}))
    assert run.capacity == pytest.approx(37.5, rel=1e-3) and run.run.setup.height == pytest.approx(10)


@pytest.mark.parametrize(
    "listing",
    [
        [["Run", "Mass (g)", "Flow (mL/min)"], [1, 1, 5], [2, 2, 5]],
        [["Parameter", "Run 1", "Run 2"], ["Mass (g)", 1, 2], ["Flow rate (mL/min)", 5, 5]],
    ],
)
def test_a_sheet_for_each_run_and_one_that_lists_them(book, listing):
    sheets = {f"Run {at}": [["t (min)", "C/C0"], *rows(T, share(150 * at))] for at in (1, 2)}
    runs = book({"c0": 50}, Beds=listing, **sheets)
    assert [run.name for run in runs] == ["Run 1", "Run 2"]
    assert [run.capacity for run in runs] == pytest.approx([37.5, 37.5], rel=0.005)


def test_several_solutes_with_their_own_feeds():
    table = pd.DataFrame({"t (min)": T, "Pb (mg/L)": outlet(450, 20), "Co (mg/L)": outlet(150, 10)})
    by_option = sorbkit.column(table, c0={"lead": 20, "Co": 10}).runs
    by_column = sorbkit.column(table.assign(**{"C0 Pb (mg/L)": 20, "Influent Co (mg/L)": 10})).runs
    for runs in (by_option, by_column):
        assert halves(runs) == [450, 150] and setups(runs, "c0") == [20, 10]
        assert not any(run.run.c0_is_plateau for run in runs)


def test_a_worked_sheet_gives_one_run_and_its_feed_and_flow():
    table = pd.DataFrame({"No.": range(len(T)), "Time (min)": T, "Volume (mL)": [5 * t for t in T]})
    table = table.assign(**{"Ct (mg/L)": outlet(300), "Ct/C0": share(300), "ln(C0/Ct-1)": 1.0, "Thomas": share(310)})
    [run] = sorbkit.column(table, mass=2).runs
    assert run.capacity == pytest.approx(37.5, rel=1e-3) and not run.run.c0_is_plateau


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Volume (L)": [t / 200 for t in T], "C/C0": share(300)}, {"c0": 50}),
        ({"BV": [t * 5 / (np.pi * 10) for t in T], "C/C0 (%)": outlet(300, 100)}, {"c0": 50}),
        ({"Time (h)": [t / 60 for t in T], "Removal (%)": [100 - own for own in outlet(300, 100)]}, {"c0": "0.05 g/L"}),
        ({"时间 (min)": T, "出水浓度 (μg/L)": outlet(300, 5e4), "进水浓度 (mg/L)": same(50)}, {}),
        ({"t (s)": [60 * t for t in T], "Pb (mmol/L)": outlet(300, 50 / 207.2)}, {"c0": 50}),
        ({"Time": T, "A": outlet(300, 100)}, {"c0": 50, "time_unit": "min", "outlet_unit": "%"}),
        ({"Time": [datetime.timedelta(minutes=t) for t in T], "C/C0": share(300)}, {"c0": 50}),
        ({"Date": pd.Timestamp("2024-03-01 20:00") + pd.to_timedelta(T, "min"), "C/C0": share(300)}, {"c0": 50}),
        ({"Time": [f"{(20 + t // 60) % 24}:{t % 60:02}" for t in T], "C/C0": share(300)}, {"c0": 50}),
        ({"t (min)": T, "Ct (mg/L)": ["<LOD", "n.d.", *outlet(300)[2:]]}, {"c0": 50}),
    ],
)
def test_axes_and_units(columns, options):
    [run] = sorbkit.column(pd.DataFrame(columns), flow=5, mass=2, height=10, diameter=2, **options).runs
    assert (run.half_time, run.capacity) == pytest.approx((300, 37.5), rel=2e-3)


def test_a_measured_inlet_is_one_run():
    inlet = 50 + np.resize([-2.0, 0, 2], len(T))
    [run] = sorbkit.column(pd.DataFrame({"t (min)": T, "Cin (mg/L)": inlet, "Cout (mg/L)": inlet * share(300)})).runs
    assert run.run.share == pytest.approx(share(300))


def test_an_elution_is_left_out():
    later = [t + 930 for t in T]
    eluted = [4 * 0.5**at for at in range(len(T))]
    [run] = sorbkit.column(
        pd.DataFrame({"t (min)": T + later, "C/C0": share(300) + eluted}), c0=50, flow=5, mass=2
    ).runs
    assert "elution" in codes(run) and run.capacity == pytest.approx(37.5, rel=0.01)


def test_a_logger_file(tmp_path):
    """Its clock passes midnight, its zero is off, and a note marks the start."""
    lines = ["Day fraction since midnight\t (mg/L)\tPressure (Pa)"]
    for t in np.arange(-20, 900, 0.5):
        lines += ["pumping dye!"] * bool(t == 0)
        lines.append(f"{(0.9 + t / 1440) % 1:.9f}\t{1.5 + outlet(300, times=[t])[0] * (t >= 0)}\t{t % 7}")
    (tmp_path / "log.xls").write_text("\n".join(lines), encoding="utf-8")
    [run] = sorbkit.column(tmp_path / "log.xls", c0=50, flow=5, mass=2).runs
    assert (run.half_time, run.capacity) == pytest.approx((300, 37.5), rel=1e-3)


def test_a_note_among_elapsed_times_does_not_move_the_start(book):
    body = rows(T, share(450))
    [run] = book(Data=[["t (min)", "C/C0"], *body[:3], ["pump tubing replaced"], *body[3:]])
    assert halves([run]) == [450] and "notes" in codes(run)


def test_a_leak_from_the_start_is_no_offset():
    [run] = sorbkit.column(pd.DataFrame({"t (min)": T, "C/C0": [max(own, 0.03) for own in share(300)]})).runs
    assert run.run.share[0] == 0.03


@pytest.mark.parametrize("end", [240, 300, 360, 390])
def test_an_outlet_that_has_not_levelled_off_is_not_taken_for_the_feed(end):
    times = list(range(0, end + 1, 15))
    [run] = sorbkit.column(pd.DataFrame({"t (min)": times, "Ct (mg/L)": outlet(300, times=times)}), flow=5, mass=2).runs
    assert (run.half_time, run.capacity, run.fits) == (None, None, {}) and "no_c0" in codes(run)


def test_a_bed_that_let_nothing_through():
    for values in (same(0), same("<0.01"), np.resize([0.03, 0.01, 0.02, 0.0], len(T))):
        [run] = sorbkit.column(pd.DataFrame({"t (min)": T, "Ct (mg/L)": values}), c0=50, flow=5, mass=2).runs
        assert run.breakthrough_time is None and run.performance.is_lower_bound and not run.fits
        assert run.capacity == pytest.approx(112.5, rel=1e-3)


@pytest.mark.parametrize(
    ("columns", "options", "code"),
    [
        ({"Time": T, "C/C0": share(300)}, {}, "no_unit"),
        ({"t (min)": T, "A": outlet(300, 1.2)}, {"c0": 1.2}, "no_unit"),
        ({"t (min)": T, "Ct (mg/L)": outlet(300)}, {"c0": "50 µg/L"}, "outlet_above_feed"),
        ({"t (min)": T, "C/C0": share(300), "Flow (mL/min)": 0}, {}, "impossible_bed"),
        ({"t (min)": T, "C/C0": share(300)}, {"height": -1}, "impossible_bed"),
        ({"t (min)": T, "C/C0": share(300)}, {"flow": "5 cm"}, "bad_option"),
        ({"t (min)": T, "C/C0": share(300)}, {"breakthrough": 5}, "bad_threshold"),
        ({"t (min)": T, "Ct (mg/L)": [50 * 0.8**at + 5 for at in range(len(T))]}, {}, "no_column_run"),
        ({"t (min)": T, "qt (mg/g)": outlet(300)}, {}, "no_column_run"),
        ({"Ce (mg/L)": T, "qe (mg/g)": outlet(300), "V (mL)": 50}, {}, "no_column_run"),
    ],
)
def test_refusals(columns, options, code):
    with pytest.raises(sorbkit.InputError) as refusal:
        sorbkit.column(pd.DataFrame(columns), **options)
    assert refusal.value.code == code


def test_materials_as_headers_and_a_row_of_units(book):
    runs = book(Data=[["Time (min)", "Biochar", "GAC"], ["min", "-", "-"], *rows(T, share(150), share(300))])
    assert [run.name for run in runs] == ["Biochar", "GAC"] and halves(runs) == [150, 300]


def test_solutes_of_the_users_own_take_their_feeds_by_name():
    table = pd.DataFrame({"t (min)": T, "DyeX (mg/L)": outlet(450, 20), "DyeY (mg/L)": outlet(150, 10)})
    assert setups(sorbkit.column(table, c0={"DyeX": 21, "DyeY": 11}).runs, "c0") == [21, 11]


def test_one_mass_for_several_heights_is_remarked_on():
    runs = sorbkit.column(pd.DataFrame({"t (min)": T, "5 cm": share(150), "10 cm": share(300)}), mass=2).runs
    assert all("same_mass" in codes(run) for run in runs)


def test_a_mass_in_grams_is_no_magnesium(book):
    (run,) = book(Run=[["Pb(II), C0 = 50 mg/L, m = 3 g"], ["Time (min)", "C/C0"], *rows(T, share(400))])
    assert (run.run.solute, run.run.setup.mass) == ("Pb(II)", 3)
