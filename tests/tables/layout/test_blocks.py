"""Blocks in the layouts that people use. The files of `cases` hold exact Langmuir and second-order curves."""

import json

import pandas as pd
import pytest
from workbooks import fitted, saved

import sorbkit

C0, CE, Q = "C0 (mg/L)", "Ce (mg/L)", "qe (mg/g)"


def kinds(table):
    return [(block.range, block.kind, block.rows) for block in table.source.blocks]


@pytest.mark.parametrize(
    ("file", "curves"),
    [
        ("isotherm_beside_kinetics.xlsx", {"Isotherm": (40, 0.1), "Kinetics": (20, 0.004)}),
        ("three_stacked_tables.xlsx", {"Isotherm": (40, 0.1), "Kinetics": (20, 0.004)}),
        ("temperatures_across.xlsx", {"isotherm, 20 °C": (40, 0.1), "isotherm, 40 °C": (55, 0.1)}),
        ("name_in_brackets.csv", {"kinetics, husk": (20, 0.004), "kinetics, shell": (10, 0.008)}),
        ("absorbance_and_standards.csv", {"isotherm": (40, 0.1)}),
        ("dose_on_first_row_only.xlsx", {"isotherm, A": (40, 0.05), "isotherm, B": (80, 0.05)}),
        ("langmuir_parameters_below.xlsx", {"isotherm": (40, 0.05)}),
    ],
)
def test_layouts_give_their_true_curves(cases, file, curves):
    assert fitted(cases / "layouts" / file) == {name: pytest.approx(own, rel=1e-3) for name, own in curves.items()}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("stacked_blocks_two_materials.xlsx", {"material": ["BC300"] * 6 + ["BC500"] * 6}),
        ("stacked_blocks_two_solutes.xlsx", {"solute": ["Pb(II)"] * 6 + ["Cd(II)"] * 6, "material": ["A"] * 12}),
        ("side_by_side_properties.xlsx", {"surface_area": [60] * 8 + [120] * 8 + [210] * 8}),
        ("constants_beside_table.xlsx", {"dose": [2] * 6, "ph": [5] * 6, "temperature": [25] * 6}),
        ("sheet_per_material.xlsx", {"material": sorted(["BC300", "BC500", "BC700"] * 6), "solute": ["Pb(II)"] * 18}),
        ("replicates_ce123.csv", {"c0": sorted([10, 25, 50, 100, 200, 400] * 3)}),
        ("mean_sd_rows.csv", {"q": [10, 11, 12, 20, 21, 22]}),
        ("mean_sd_two_row_header.xlsx", {"q": [4, 8, 12, 16, 20, 30], "q_sd": [0.1] * 6}),
    ],
)
def test_layouts_give_their_true_rows(cases, file, expected):
    assert sorbkit.read(cases / "layouts" / file).frame[list(expected)].to_dict("list") == expected


def test_check_lists_each_block_and_a_finding_names_its_sheet(cli, cases):
    summary = json.loads(cli("check", cases / "layouts/three_stacked_tables.xlsx", "--json").out)
    assert [(own["sheet"], own["range"], own["rows"], own["used"]) for own in summary["blocks"]] == [
        ("Sheet", "A2:C8", 6, True),
        ("Sheet", "A11:B17", 6, True),
        ("Sheet", "A20:D24", 4, True),
    ]
    workbook = cases / "simulated/one_biochar_sheets.xlsx"
    findings = json.loads(cli("check", workbook, "--json").out)["findings"]
    assert [(own["sheet"], own["rows"]) for own in findings if own["code"] == "precipitation"] == [("pH", [14, 15, 16])]
    assert "sheet 'pH', rows 14–16" in cli("check", workbook, "-o", "marked.xlsx").out
    assert sorbkit.read("marked.xlsx").q.tolist() == pytest.approx(sorbkit.read(workbook).q.tolist())


def test_neighbouring_experiments_are_not_joined_row_by_row(cases):
    table = sorbkit.read(cases / "layouts/side_by_side_ph_and_dose.xlsx")
    assert "ph" not in table.frame and table.frame["dose"].tolist() == [0.5, 1, 2, 3, 4, 5]
    assert table.removals[["ph", "removal"]].iloc[0].tolist() == [2, 20] and "dose" not in table.removals


def test_a_blank_column_within_a_table_does_not_split_it(text):
    table = text(f"Biochar,,{C0},{CE},,Dose (g/L),{Q}\nA,,10,2,,1,8\nA,,20,6,,2,7\nB,,30,10,,4,5\n")
    assert kinds(table) == [("A1:G4", "flasks", 3)] and table.frame.loc[4, ["material", "c0", "q"]].tolist() == [
        "B",
        30,
        5,
    ]


def test_a_wide_block_asks_what_its_values_are_and_then_has_materials(cases):
    path = cases / "layouts/wide_by_material.csv"
    with pytest.raises(sorbkit.InputError) as refusal:
        sorbkit.read(path)
    assert list(refusal.value.values["questions"]) == ["BC300", "BC500", "BC700"]
    for answer in (dict.fromkeys(["BC300", "BC500", "BC700"], "q"), {"blocks": [{"range": "A1:D7", "values": "q"}]}):
        table = sorbkit.read(path, columns=answer)
        assert table.frame.groupby("material")["q"].max().to_dict() == {"BC300": 37.68, "BC500": 33.91, "BC700": 26.38}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("pH,Pb removal (%),Cd removal (%)\n3,40,20\n", {"solute": ["Pb(II)", "Cd(II)"], "removal": [40, 20]}),
        ("Removal (%),,\npH,Raw,Modified\n3,40,20\n", {"material": ["Raw", "Modified"], "removal": [40, 20]}),
        ("t (min),BC1 (mg/g),CS (mg/g)\n5,4,2\n", {"material": ["BC1", "CS"], "q": [4, 2]}),
        ("qt (mg/g),,\nTime (min),20 mg/L,50 mg/L\n5,4,7\n10,5,8\n", {"c0": [20, 20, 50, 50]}),
        (f"{Q},,\n,Temperature (°C),\n{C0},25,35\n10,4,5\n20,7,8\n", {"temperature": [25, 25, 35, 35]}),
        (f"{C0},qe_25C,qe_298.15K_x,qe (pH 3)\n10,4,5,6\n", {"q": [4, 5, 6]}),
        ("Removal (%),,\nBiochar,pH 2,pH 3\nA,15,34\n", {"ph": [2, 3], "removal": [15, 34]}),
        ("Ce,qe,Ce,qe\nmg/L,mg/g,mg/L,mg/g\n,Husk,,Pine\n1,4,2,5\n", {"material": ["Husk", "Pine"], "ce": [1, 2]}),
        (f"{C0},q3,q1\n10,4.1,4.2\n", {"q": [4.1, 4.2], "c0": [10, 10]}),
        ("Time (min),5,10,20\nqt (mg/g),2,3,4\n", {"time": [5, 10, 20], "q": [2, 3, 4]}),
        (f"{C0},{Q},,,\n10,4.1,4.2,3.7,4\n20,7,7.3,7.3,7.2\n", {"q": [4.1, 4.2, 3.7, 7, 7.3, 7.3]}),
        (f",{Q},\n{CE},Exp.,Langmuir\n1,4,4.1\n5,9,8.8\n", {"q": [4, 9]}),
    ],
)
def test_wide_and_turned_blocks(text, content, expected):
    assert text(content).responses[list(expected)].to_dict("list") == expected


@pytest.mark.parametrize(
    ("names", "materials"),
    [
        ("Biochar,Fe-biochar,Mg", ["Biochar", "Fe-biochar", "Mg"]),
        ("RH,SD,CS", ["RH", "SD", "CS"]),
        ("Sample 1,Sample 2,Sample 3", ["Sample 1", "Sample 2", "Sample 3"]),
        ("Blank,BC500,BC700", ["BC500", "BC700"]),
    ],
)
def test_any_name_under_a_result_is_a_material(text, names, materials):
    table = text(f"{C0},{Q},,\n,{names}\n10,1.1,2.3,3.2\n20,2.1,3.9,5.5\n")
    assert table.frame["material"].unique().tolist() == materials


@pytest.mark.parametrize("names", ["A,B,C,", "Messung 1,Messung 2,Messung 3,MW"])
def test_numbered_columns_that_agree_are_replicates_in_any_language(text, names):
    mean = ",4.10", ",7.20"
    rows = [
        row + (mean[at] if names[-1] != "," else ",") for at, row in enumerate(["10,4.1,4.2,4.0", "20,7.0,7.3,7.3"])
    ]
    table = text(f"{C0},{Q},,,\n,{names}\n" + "\n".join(rows))
    assert table.q.tolist() == [4.1, 4.2, 4.0, 7.0, 7.3, 7.3] and list(table.inputs) == ["c0"]


@pytest.mark.parametrize(
    "content",
    [
        "{a}\n\n{first}\n\n{b}\n\n{second}",
        "{first}\n\n{a}\n\n\n\n{second}\n\n{b}",
    ],
)
def test_each_table_takes_its_own_list_of_constants_whether_above_or_below(text, content):
    first, second = f"{C0},{CE}\n10,2\n20,6", f"{C0},{CE}\n10,4\n20,9"
    table = text(content.format(first=first, second=second, a="m (g),0.1\nV (mL),50", b="m (g),0.05\nV (mL),50"))
    assert table.frame["dose"].tolist() == [2, 2, 1, 1]


def test_a_heading_holds_until_the_next_and_a_label_needs_no_blank_row(text):
    def isotherm(q):
        return f"10,{q}\n20,{q + 1}\n"

    content = f"Pb,\nBC300,\n{C0},{Q}\n{isotherm(1)}BC500,\n{isotherm(3)},\nCd,\nBC300,\n{C0},{Q}\n{isotherm(5)}"
    assert text(content).frame[["solute", "material"]].drop_duplicates().to_numpy().tolist() == [
        ["Pb(II)", "BC300"],
        ["Pb(II)", "BC500"],
        ["Cd(II)", "BC300"],
    ]


def test_a_data_frame_is_unfolded_too(cases):
    assert len(sorbkit.read(pd.read_csv(cases / "layouts/replicates_ce123.csv"))) == 18
    assert len(sorbkit.read(pd.read_csv(cases / "layouts/mean_sd_rows.csv"))) == 6


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("m = 0.1 g; V = 50 mL; pH 5; T = 298.15 K", {"dose": 2, "ph": 5, "temperature": 25}),
        ("Pb on BC300 at 25 °C for 24 h", {"solute": "Pb(II)", "material": "BC300", "temperature": 25, "time": 1440}),
        ("Husk pyrolysed at 500 °C for 2 h", {"pyrolysis_temperature": 500, "pyrolysis_time": 120}),
        ("Table 2. Isotherms at 25 and 35 °C; pH 2-10; from a 1000 mg/L stock", {}),
        ("Washed, and dried at 80 °C for 12 h", {}),
        ("Pb kinetics in the presence of 20 mg/L Cd", {"solute": "Pb(II)"}),
        ("BC300对Pb2+的吸附等温线", {"solute": "Pb(II)", "material": "BC300"}),
        ("Effect of Ca on uptake by Fe-modified biochar", {}),
    ],
)
def test_what_a_title_states(tmp_path, title, expected):
    frame = sorbkit.read(saved(tmp_path / "t.xlsx", {"Sheet1": ([[title], [C0, Q], [10, 2], [20, 3]], {})})).frame
    stated = frame.drop(columns=["c0", "q", "ceiling", "modification_kind"], errors="ignore").filter(regex="^(?!has_)")
    assert stated.iloc[0].to_dict() == pytest.approx(expected)


def test_fitted_parameters_are_no_constants_and_every_stray_number_is_listed(tmp_path):
    strays = {"E1": "n", "F1": 2.1, "E2": "C", "F2": 3.2, "E3": "R2", "F3": 0.99, "H9": 17}
    table = sorbkit.read(saved(tmp_path / "t.xlsx", {"Data": ([[C0, Q], [10, 2], [20, 3]], strays)}))
    assert list(table.frame) == ["c0", "q"]
    assert kinds(table) == [("A1:B3", "flasks", 2), ("E1:F3", "fitted_parameters", 3), ("H9", "unknown", 1)]
    assert {"block_left_out", "block_unknown"} <= {finding.code for finding in table.findings}


def test_a_hidden_row_is_left_out_with_a_finding(cases):
    table = sorbkit.read(cases / "files/hidden_row.xlsx")
    assert table.frame.index.tolist() == [2, 3, 5, 6, 7]
    assert [finding.rows for finding in table.findings if finding.code == "hidden_row"] == [(4,)]


def test_delimited_text_named_xls_is_read_but_a_web_page_is_not(tmp_path):
    (tmp_path / "log.xls").write_text(f"{C0}\t{Q}\n10\t2.5\n", encoding="utf-8")
    assert sorbkit.read(tmp_path / "log.xls").q.tolist() == [2.5]
    (tmp_path / "page.xls").write_text("<html><table></table></html>", encoding="utf-8")
    with pytest.raises(sorbkit.InputError, match="not of type"):
        sorbkit.read(tmp_path / "page.xls")


def test_the_map_describes_a_block_and_the_rest_is_read_as_usual(tmp_path):
    rows = [[5, 44], [10, 41], [], [C0, Q], [10, 2], [], [C0, Q, "pH"], [99, 9, 9]]
    blocks = [
        {"range": "A1:B2", "headers": ["t (min)", CE], "constants": {"c0": "50 mg/L", "dose": 2}, "name": "First"},
        {"sheet": "data", "range": "A7:C8", "ignore": True},
    ]
    table = sorbkit.read(saved(tmp_path / "t.xlsx", {"Data": (rows, {})}), columns={"blocks": blocks})
    assert table.q.tolist() == [3, 4.5, 2] and table.origins["series"].tolist()[:2] == ["First"] * 2
    assert [kind for _, kind, _ in kinds(table)] == ["flasks", "flasks", "ignored"]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ({"range": "B2:A1"}, "no range of cells"),
        ({"range": "A1:XFD1048576"}, "no range of cells"),
        ({"range": "A1:B3", "headers": ["q"]}, "2 columns, but 1 headers"),
        ({"range": "A1:B3", "colour": "red"}, "key that is unknown"),
        ({"range": "K20:L30"}, "no rows of data"),
        ({"sheet": "Other", "range": "A1:B3"}, "no visible sheet"),
        ({"range": "A1:B3", "values": "pH"}, "must be q, Ce or removal"),
    ],
)
def test_a_wrong_description_is_refused(text, block, cause):
    with pytest.raises(sorbkit.InputError, match=cause):
        text(f"{C0},{Q}\n10,2\n20,3\n", columns={"blocks": [block]})


def test_the_three_laboratories_workbooks(data):
    """The first two curves are the reference fits of that workbook."""
    both = fitted(data / "raw/isotherm_and_kinetics.xlsx")
    assert list(both.values()) == [
        pytest.approx((84.109, 0.31271), rel=1e-4),
        pytest.approx((27.466, 0.0012121), rel=1e-4),
    ]
    antibiotics = sorbkit.read(data / "raw/antibiotics_three_temperatures.xlsx")
    assert antibiotics.frame.groupby(["solute", "temperature"]).size().tolist() == [6] * 3 + [7] * 6
    assert {block.kind for block in antibiotics.source.blocks if block.sheet != "Raw data"} == {"model_curves"}
    lead = sorbkit.read(data / "raw/lead_blocks.xlsx")
    assert (len(lead), len(lead.removals)) == (15, 75)
    assert list(lead.inputs) == ["solute", "c0", "dose", "ceiling", "temperature", "time"]
    assert lead.frame["dose"].value_counts().to_dict() == {2: 5, 1.333: 5}  # the kinetics have no C0
    assert lead.frame.groupby("series")["time"].count().tolist() == [0, 5, 0]  # 1/T is no time
