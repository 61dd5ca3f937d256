"""Workbooks as other programs write them."""

import re
import zipfile

import pytest
import xlsxwriter
import xlwt
from workbooks import rewritten, saved

import sorbkit

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["C0 (mg/L)", "Dose (g/L)", "q (mg/g)"], [10, 2, 2], [20, 2, 4], [40, 2, 8]]


def test_refused_workbooks(tmp_path, small):
    small.to_excel(tmp_path / "good.xlsx", index=False)
    whole = (tmp_path / "good.xlsx").read_bytes()
    locked = b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")
    for name, content, cause in [
        ("a.xlsx", whole[:2000], "truncated"),
        ("b.xlsx", b"pH,q", "not of type"),
        ("c.xlsx", locked, "password"),
        ("d.pdf", whole, "not a type"),
    ]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(sorbkit.InputError, match=cause):
            sorbkit.read(tmp_path / name)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        book.add_worksheet().write(1_000_000, 16_000, "stray")
    with (
        zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("x", "w") as member,
    ):
        for _ in range(251):
            member.write(bytes(2**20))
    for name in ("far.xlsx", "bomb.xlsx"):
        with pytest.raises(sorbkit.InputError, match="limit"):
            sorbkit.read(tmp_path / name)


def test_merges_percentages_and_sheets_in_xlsx(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        sheet.merge_range("C2:D2", "Pyrolysis")
        sheet.write_row("B2", ["Material"])
        sheet.write_row("E2", ["N (%)", "q (mg/g)"])
        sheet.write_row("C3", ["Temperature (°C)", "Time (h)"])
        sheet.merge_range("B4:B5", "BC")
        for row in (3, 4):
            sheet.write_row(row, 2, [500, 2, None, row])
            sheet.write(row, 4, 0.009, book.add_format({"num_format": "0.0%"}))
    table = sorbkit.read(tmp_path / "t.xlsx")
    assert table.source.sheet == "Data"
    assert table.frame.loc[5, ["material", "pyrolysis_temperature", "pyrolysis_time", "nitrogen", "q"]].tolist() == [
        "BC",
        500,
        120,
        0.9,
        4,
    ]


def test_xls_and_ods(tmp_path, small):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for column, (header, value, style) in enumerate([("N (%)", 0.009, "0.0%"), ("q (mg/g)", 3, "General")]):
        sheet.write(0, column, header)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=style))
    book.save(str(tmp_path / "t.xls"))
    assert sorbkit.read(tmp_path / "t.xls").frame["nitrogen"].tolist() == [0.9]
    small.to_excel(tmp_path / "t.ods", index=False, engine="odf")
    assert sorbkit.read(tmp_path / "t.ods").q == pytest.approx(small["q (mg/g)"])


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
