"""Workbooks as other programs write them."""

import datetime
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import sorbkit
from sorbkit.tables.cells import parse_numbers
from sorbkit.tables.durations import clock_text

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["C0 (mg/L)", "Dose (g/L)", "q (mg/g)"], [10, 2, 2], [20, 2, 4], [40, 2, 8]]


def saved(path, sheets):
    """A workbook of these sheets: each a list of rows, and stray cells by reference."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, (rows, strays) in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for reference, value in strays.items():
            sheet[reference] = value
    book.save(path)
    return path


def rewritten(source, target, part, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return target


@pytest.mark.parametrize("name", ["chart_sheet", "strict_open_xml", "empty_fill", "wrong_dimension"])
def test_percentages_in_unusual_workbooks(cases, name):
    assert sorbkit.read(cases / f"files/{name}.xlsx").frame["nitrogen"].tolist() == [0.85] * 6


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb'( r="\w+")( s="1")', rb"\2\1", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: xml.replace(b"><", b">\n  <"),
    ],
    ids=["no references", "another order", "a prefix", "indented"],
)
def test_percentages_however_the_xml_is_written(cases, tmp_path, change):
    path = rewritten(cases / "files/chart_sheet.xlsx", tmp_path / "t.xlsx", SHEET, change)
    assert sorbkit.read(path).frame[["nitrogen", "dose"]].to_numpy().tolist() == [[0.85, 1]] * 6


def test_a_chart_is_no_table(cases):
    with pytest.raises(sorbkit.InputError, match=r"no sheet '2' with cells.*Data"):
        sorbkit.read(cases / "files/chart_sheet.xlsx", sheet="2")


@pytest.mark.parametrize("part", [SHEET, "xl/styles.xml", "xl/workbook.xml", "_rels/.rels"])
def test_a_damaged_part_is_refused(cases, tmp_path, part):
    path = rewritten(cases / "files/chart_sheet.xlsx", tmp_path / "t.xlsx", part, lambda xml: xml[: len(xml) // 2])
    with pytest.raises(sorbkit.InputError, match="damaged"):
        sorbkit.read(path)


@pytest.mark.parametrize("name", ["formatted_far_corner", "other_sheet_520_columns"])
def test_what_lies_far_from_the_table_does_not_stop_it(cases, name):
    assert sorbkit.read(cases / f"files/{name}.xlsx").q.tolist() == [2, 4, 8, 16]


@pytest.mark.parametrize("name", ["oversized", "stray_cell_abort"])
def test_a_stray_cell_in_ods_is_refused_before_it_is_loaded(cases, name):
    with pytest.raises(sorbkit.InputError, match=r"sheet 'S' is too large.*stray cell"):
        sorbkit.read(cases / f"files/{name}.ods")


@pytest.mark.parametrize("reference", ["XFD9000", "SF90000", "B1000000", "AAA2"])
def test_a_stray_cell_past_the_limits_concerns_its_own_sheet(tmp_path, reference):
    stray, good = ([*ROWS, [80, 2, 16]], {reference: "x"}), (ROWS, {})
    with pytest.raises(sorbkit.InputError, match="sheet 'Stray' is too large"):
        sorbkit.read(saved(tmp_path / "first.xlsx", {"Stray": stray, "Good": good}))
    assert len(sorbkit.read(tmp_path / "first.xlsx", sheet="Good")) == 3
    table = sorbkit.read(saved(tmp_path / "second.xlsx", {"Good": good, "Stray": stray}))
    assert len(table) == 3 and "'Stray'" in table.findings[0].message


def test_a_stray_cell_within_the_limits_is_passed_over(tmp_path):
    assert sorbkit.read(saved(tmp_path / "t.xlsx", {"Data": (ROWS, {"CA50000": "x"})})).q.tolist() == [2, 4, 8]


def test_formulas_that_were_never_calculated_are_named(cases, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "zeros.xlsx") as book:  # which stores 0 for every result
        sheet = book.add_worksheet()
        for number, row in enumerate([["C0 (mg/L)", "Dose (g/L)", "Ce (mg/L)"], [10, 2, "=A2/2"], [20, 2, "=A3/2"]]):
            sheet.write_row(number, 0, row)
    whole_row = saved(tmp_path / "row.xlsx", {"Data": ([*ROWS, ["=A4*2", "=B4", "=C4*2"]], {})})
    for path in (cases / "files/formulas_without_values.xlsx", tmp_path / "zeros.xlsx", whole_row):
        with pytest.raises(sorbkit.InputError, match="never calculated"):
            sorbkit.read(path)


def test_formulas_that_are_calculated_or_not_needed_are_no_fault(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "results.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["pH", "q (mg/g)"])
        for row, q in enumerate([0, 4], start=1):
            sheet.write(row, 0, row + 4)
            sheet.write_formula(row, 1, f"=4*(A{row + 1}-5)", None, q)
    assert sorbkit.read(tmp_path / "results.xlsx").q.tolist() == [0, 4]
    rows = [["C0 (mg/L)", "Dose (g/L)", "Ce (mg/L)", "q (mg/g)"], [10, 2, 6, "=(A2-C2)/B2"], ["Mean", "=AVERAGE(B2)"]]
    assert sorbkit.read(saved(tmp_path / "spare.xlsx", {"Data": (rows, {})})).q.tolist() == [2]


def test_durations_are_read_and_every_copy_keeps_them(cli, cases):
    source, minutes = cases / "files/durations.xlsx", [360, 720, 1080, 1440, 1800, 2160]
    assert cli("check", source, "-o", "marked.xlsx").status == 0
    sorbkit.fit(source).save("run")
    assert [cli("predict", "run", source, "-o", name).status for name in ("out.xlsx", "out.csv")] == [0, 0]
    for path in (source, "marked.xlsx", "out.xlsx", "out.csv"):
        assert sorbkit.read(path).frame["time"].tolist() == minutes
    for path in ("marked.xlsx", "out.xlsx"):
        assert [cell.value for cell in openpyxl.load_workbook(path).active[2][2:5]] == [
            datetime.timedelta(hours=6),
            datetime.time(14, 30),
            datetime.datetime(2025, 3, 4, 9, 15),
        ]


def test_a_coloured_cell_keeps_its_date(cli, tmp_path):
    slip = datetime.datetime(2025, 5, 6)  # as Excel turns a pH of 5-6 into a date
    saved(tmp_path / "t.xlsx", {"Data": ([["pH", "q (mg/g)"], [slip, 1], [5, 2], [6, 3]], {})})
    assert cli("check", "t.xlsx", "-o", "marked.xlsx").status == 0
    cell = openpyxl.load_workbook("marked.xlsx").active["A2"]
    assert cell.value == slip and cell.comment and cell.fill.fgColor.rgb == "FFFFF0B3"


@pytest.mark.parametrize(
    ("header", "cells", "minutes"),
    [
        ("Contact time", [datetime.time(6), datetime.timedelta(days=1)], [360, 1440]),
        ("Contact time (h)", [datetime.timedelta(minutes=30), 2], [30, 120]),
        ("Time (h:mm)", ["1:30", "48:00"], [90, 2880]),
        ("Time", ["0:05", "2:00"], [5, 120]),
        ("Time (min)", ["0:01:30", "6:00:00"], [1.5, 360]),
        ("Time (min)", ["1:30", "2:00"], None),
        ("Time (min)", [datetime.time(1, 30), datetime.time(2)], None),
        ("Time (min)", [datetime.time(15), datetime.timedelta(hours=30)], None),
        ("Time (min)", [datetime.time(0, 1, 30), datetime.time(0, 5)], [1.5, 5]),
        ("Time (min)", [datetime.timedelta(hours=6), datetime.timedelta(hours=24)], [360, 1440]),
        ("Time", [datetime.time(9), datetime.time(14, 30)], None),
    ],
)
def test_times_typed_as_on_a_clock(tmp_path, header, cells, minutes):
    rows = [[header, "pH", "q (mg/g)"], *([cell, 5, q] for q, cell in enumerate(cells, 1))]
    table = sorbkit.read(saved(tmp_path / "t.xlsx", {"Data": (rows, {})}))
    if minutes:
        assert table.frame["time"].tolist() == minutes
    else:
        assert "time" not in table.frame and "may be hours and minutes" in table.findings[0].message


def test_durations_of_a_day_or_more_in_ods(tmp_path):
    pd.DataFrame({"Contact time": [111, 222], "q (mg/g)": [1, 2]}).to_excel(tmp_path / "plain.ods", index=False)

    def as_times(xml):
        for number, duration in ((b"111", b"PT06H00M00S"), (b"222", b"PT48H30M00S")):
            cell = b'<table:table-cell office:value-type="time" office:time-value="%s">' % duration
            xml = re.sub(rb'<table:table-cell[^>]*value="%s[.0]*"[^>]*>' % number, cell, xml)
        return xml

    path = rewritten(tmp_path / "plain.ods", tmp_path / "t.ods", "content.xml", as_times)
    assert sorbkit.read(path).frame["time"].tolist() == [360, 2910]


def test_a_bench_sheet_keeps_its_candidates_durations(cli, cases, lab_run):
    assert (
        cli("suggest", lab_run, "--candidates", cases / "files/durations.xlsx", "-n", 6, "-o", "next.csv").status == 0
    )
    assert sorbkit.load(lab_run).query("next.csv").frame["time"].tolist() == [360, 720, 1080, 1440, 1800, 2160]


@given(st.integers(0, 10**9))
def test_a_written_duration_reads_back(milliseconds):
    cells = pd.Series([clock_text(datetime.timedelta(milliseconds=milliseconds))], name="Contact time")
    assert parse_numbers(cells, {}).values.item() == pytest.approx(milliseconds / 60_000)
