import numpy as np
import pandas as pd
import pytest

import sorbkit


def read(constants=None, **columns):
    return sorbkit.read(
        pd.DataFrame({name.replace("__", " (") + ")" * ("__" in name): values for name, values in columns.items()}),
        constants=constants,
    )


def test_moles_go_through_the_molar_mass(text):
    table = text("Solute,C0 (mmol/L),Dose (g/L),q (mmol/g)\nPb2+,1,1,0.5\nCd,2,1,0.25\n")
    assert table.frame[["c0", "q"]].to_numpy() == pytest.approx(np.array([[207.2, 103.6], [224.828, 28.1035]]))
    with pytest.raises(sorbkit.InputError, match="basis"):
        text("Solute,C0 (mmol/L),q (mg/g)\nphosphate,1,5\n")


def test_a_stated_basis_is_honoured(text):
    table = text("Solute,C0 (mg PO4/L),Dose (g/L),q (mg P/g)\nphosphate,30.66,1,5\n")
    assert (table.basis, table.frame["c0"].item()) == ("P", pytest.approx(10, rel=1e-3))
    mixed = text("Solute,C0 (mg/L),q (mg/g)\nNO3-N,10,1\nNO3-N,20,2\nnitrate as NO3,44.27,4.427\n")
    assert mixed.q == pytest.approx([1, 2, 1], rel=1e-3)


@pytest.mark.parametrize(
    ("values", "name", "first"),
    [([25, 35], "temperature", 25), ([298.15, 308.15], "temperature", 25), ([300, 700], "pyrolysis_temperature", 300)],
)
def test_a_bare_t_is_settled_from_its_values(values, name, first):
    assert read(T=values, pH=[5, 6], q=[1, 2]).frame[name].iloc[0] == pytest.approx(first)


@pytest.mark.parametrize(
    "column", [{"T": [300, 350]}, {"Time": [12, 24]}, {"Dosage": [0.02, 0.04]}, {"Time (weeks)": [1, 2]}]
)
def test_what_the_values_cannot_settle_is_asked(column):
    with pytest.raises(sorbkit.InputError, match="needs describing"):
        sorbkit.read(pd.DataFrame({"C0 (mg/L)": [50, 50], "q (mg/g)": [10, 20], **column}))


def test_the_mass_balance_shows_that_a_dosage_is_a_mass():
    table = read(Ci=[10] * 3, Cf=[8, 6, 2], Dosage=[0.05, 0.1, 0.2], Volume__L=[0.05] * 3, qe=[2, 2, 2])
    assert table.frame["dose"].tolist() == [1, 2, 4]


def test_two_masses_without_a_volume_are_a_recipe(text):
    table = text(
        "Red mud dosage (g),Biochar dosage (g),C0 (mg/L),q (mg/g)\n1,2,50,10\n3,4,50,20\n", constants={"dose": 1}
    )
    assert table.inputs["Biochar dosage (g)"] == "preparation" and table.frame["dose"].tolist() == [1, 1]


def test_the_written_map_cures_a_refusal(cli, tmp_path):
    (tmp_path / "t.csv").write_text("Time,C0 (mg/L),q (mg/g)\n12,50,10\n24,50,20\n", encoding="utf-8")
    assert (
        cli("check", "t.csv", "--write-columns", "map.toml").status
        == cli("check", "t.csv", "--columns", "map.toml").status
        == 2
    )
    edited = (tmp_path / "map.toml").read_text(encoding="utf-8").replace('unit = "?"', 'unit = "h"')
    (tmp_path / "map.toml").write_text(edited, encoding="utf-8")
    assert sorbkit.read(tmp_path / "t.csv", columns=tmp_path / "map.toml").frame["time"].tolist() == [720, 1440]


def test_a_study_holds_downwards_and_a_gap_stays_a_gap(text):
    frame = text("DOI,Modification,pH,q (mg/g)\n10.1/a,None,5,1\n,KOH,n.d.,2\n10.1/b,None,,3\n").frame
    assert frame["study"].tolist() == ["10.1/a", "10.1/a", "10.1/b"]
    assert frame["ph"].isna().tolist() == [False, True, True]
    assert frame["modification_kind"].tolist() == ["none", "alkali", "none"]


@pytest.mark.parametrize(
    ("content", "constants", "expected"),
    [
        ("C0 (mg/L),Mass (g),Ce (mg/L)\n50,0.1,20\n", {"volume": 50}, {"q": 15}),
        (
            "C0 (mg/L),q (mg/g)\n50,2\n",
            {"dose": "0.1 g", "volume": "50 mL", "time": "24 h", "temperature": 298.15},
            {"dose": 2, "time": 1440, "temperature": 25},
        ),
        ('pH,Dose (g/L),q (mg/g)\n5,1.125,20\n"5,5",1.250,22\n', {}, {"dose": 1.125}),
        ("Figure;pH;q (mg/g)\n2.1;5;1,250\n", {}, {"q": 1.25}),
        ("初始磷浓度(mg/L),时间t/h,吸附量qe(mg/g)\n50,2,3\n", {}, {"c0": 50, "time": 120, "q": 3}),
        ("Initial Pb (mg/L),Biochar (g/L),Residual Pb (mg/L)\n50,2,30\n", {}, {"q": 10, "solute": "Pb(II)"}),
        ("C0,Dose,q\nug Pb/L,g/L,ug Pb/g\n50,1,20\n", {}, {"c0": 0.05, "q": 0.02}),
        ("Sample,Biochar,q (mg/g)\nA-20,A,1\nA-50,A,2\n", {}, {"material": "A"}),
        ("Initial P concentration (mg/L),q (mg PO4/g)\n10,5\n", {}, {"c0": 30.66}),
        ("Red mud (g),q (mg/g)\n500 mg,1\n2,2\n", {}, {"Red mud (g)": 0.5}),
        ("热解条件,,结果\n温度(℃),时间(h),吸附量(mg/g)\n500,2,3\n", {}, {"pyrolysis_time": 120}),
        ("Biochar,pH,q (mg/g)\nSD,5,20.1a\nSD,6,2\nMaximum,6,20.1\n", {}, {"material": "SD", "q": 20.1}),
        ("Surface area (m2/g),TP (g/kg),q (mg/g)\n120²,3,1\n", {}, {"surface_area": 120, "TP (g/kg)": 3}),
        ("Ion type,q (mmol/g),q (mg/g)\nPb,0.1,20.72\n", {}, {"solute": "Pb(II)", "q": 20.72}),
        ('pH,q (mg/g),Notes\n5,1,"Li, Wang, Zhang,\nChen, 2020"\n6,2\n', {}, {"q": 1}),
    ],
)
def test_tables_as_people_type_them(text, content, constants, expected):
    row = text(content, constants=constants).frame.iloc[0]
    for name, value in expected.items():
        assert row[name] == (value if isinstance(value, str) else pytest.approx(value, rel=1e-3))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("C0,Unit,q (mg/g)\n1,mmol/L,2\n50,mg/L,3\n", "holds units"),
        ("Time (h),Time (min),q (mg/g)\n2,1440,3\n", "both read as time"),
        ("time,c0,q\n2,50,20\n24,50,22\n", "h or min"),
        ('pH,q (mg/g)\n5,"1\n6,2\n7,3\n', "never closed"),
    ],
)
def test_ambiguous_tables_are_refused_with_the_cause(text, content, cause):
    with pytest.raises(sorbkit.InputError, match=cause):
        text(content)


def test_a_map_without_a_unit_keeps_the_headers(text):
    assert text("Duration_h,Bound ug/g\n2,500\n", columns={"Duration_h": "time", "Bound ug/g": "q"}).frame.iloc[
        0
    ].tolist() == [120, 0.5]


def test_odd_data_frames(small):
    odd = small.assign(Biochar=list("AB") * 12, Bin=pd.cut(small["C0 (mg/L)"], 2), Tags=[[1]] * 24).set_index("Biochar")
    assert sorbkit.read(odd).count("material") == 2
    assert sorbkit.read(pd.DataFrame({("q", "µg/g"): [500], ("pH", ""): [5]})).q.tolist() == [0.5]


@pytest.mark.parametrize("header", ["Final pH", "pH_eq", "平衡pH", "Dilution factor", "Ce 2 (mg/L)", "Abs1"])
def test_what_is_known_only_afterwards_is_no_input(header):
    table = sorbkit.read(pd.DataFrame({"pH": [5, 6], header: [7, 8], "q (mg/g)": [1, 2]}))
    assert list(table.inputs) == ["ph"] and table.columns[1].role == "outcome"


def test_an_equilibrium_ph_alone_is_the_axis_of_an_edge():
    assert list(sorbkit.read(pd.DataFrame({"Equilibrium pH": [5, 6], "q (mg/g)": [1, 2]})).inputs) == ["Equilibrium pH"]


def test_a_repeated_header_is_told_apart_by_a_visible_label(text):
    content = "Time (h),C0 (mg/L),Time (h),q (mg/g)\n2,50,24,10\n3,50,12,20\n"
    with pytest.raises(sorbkit.InputError, match=r"Time \(h\) #2"):
        text(content)
    table = text(content, columns={"Time (h)": "pyrolysis_time", "Time (h) #2": "time"})
    assert table.frame[["pyrolysis_time", "time"]].to_numpy().tolist() == [[120, 1440], [180, 720]]
    assert [(column.header, column.copy) for column in table.columns[::2]] == [("Time (h)", 1), ("Time (h)", 2)]
    with pytest.raises(sorbkit.InputError, match="fits several columns"):
        text(content, columns={"Time (h) ": "ignore"})


def test_a_constant_fills_the_gaps_of_a_column_with_its_very_name(text):
    table = text("dose,c0,q\n2,50,10\n,50,20\n", constants={"dose": "500 mg/L"})
    assert table.frame["dose"].tolist() == [2, 0.5]


@pytest.mark.parametrize(("last", "more"), [("", "the other 2"), ("8,50,2,-1,\n", "another 2")])
def test_check_counts_the_rows_that_only_curves_uses(cli, tmp_path, last, more):
    rows = "pH,C0 (mg/L),Dose (g/L),q (mg/g),Removal (%)\n3,50,2,10,40\n4,50,2,15,60\n5,50,2,20,80\n6,,,,85\n7,,,,90\n"
    (tmp_path / "t.csv").write_text(rows + last)
    line = cli("check", "t.csv").out.splitlines()[0]
    assert f"3 of {5 + bool(last)} rows are usable for their q, and {more} for their removal (by curves" in line
