import datetime

import openpyxl
import pandas as pd
import pytest
from workbooks import saved

import sorbkit
from sorbkit.tables.writing.spreadsheets import write_table


def test_export_reads_back_unchanged_and_text_stays_text(cli, tmp_path, literature):
    table = literature.assign(
        Material="=1+" + literature["Material"], **{"Red mud (g)": 2.0, "Contact time (min)": 24.0}
    )
    table.to_csv(tmp_path / "t.csv", index=False)
    assert (
        cli("check", "t.csv", "--export", "a.csv", "-o", "marked.xlsx").status
        == cli("check", "a.csv", "--export", "b.csv").status
        == 0
    )
    first, second = (pd.read_csv(tmp_path / name, keep_default_na=False, na_values=[""]) for name in ("a.csv", "b.csv"))
    pd.testing.assert_frame_equal(first, second)
    assert first["material"][0].startswith("'=") and (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    sheet = openpyxl.load_workbook(tmp_path / "marked.xlsx")["Table"]
    assert sheet["B2"].data_type == "s" and any(cell.comment for row in sheet.iter_rows() for cell in row)


def test_text_that_looks_like_a_workbooks_own_markup_stays_text(tmp_path):
    cells = ["<r>a & b</r>", "<r>", " spaced ", "{=1+1}", "mailto:a@b.example"]
    write_table(pd.DataFrame({cells[0]: cells}), tmp_path / "t.xlsx")
    assert [row[0].value for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active] == [cells[0], *cells]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    "command", ["predict lab t.csv -o", "suggest lab --candidates t.csv -n 2 -o", "check t.csv -o marked.xlsx --export"]
)
def test_outputs_keep_the_numbers_of_a_decimal_comma_table(cli, lab_run, tmp_path, command, suffix):
    (tmp_path / "t.csv").write_text(
        "Material;C0 (mg/L);Dose (g/L);Contact time (min);q (mg/g)\n1.1;1.200,5;1,125;1.440;5\n"
        "1.10;50,5 ± 0,5;2;60;3\n",
        encoding="utf-8",
    )
    assert cli(*command.split(), f"out{suffix}").status == 0
    for output in (f"out{suffix}", *["marked.xlsx"] * ("check" in command)):
        frame = sorbkit.load(lab_run).query(output).frame
        assert frame[["material", "c0", "dose", "time"]].to_numpy().tolist() == [
            ["1.1", 1200.5, 1.125, 1440],
            ["1.10", 50.5, 2, 60],
        ]


def test_a_coloured_cell_keeps_its_date(cli, tmp_path):
    slip = datetime.datetime(2025, 5, 6)  # as Excel turns a pH of 5-6 into a date
    saved(tmp_path / "t.xlsx", {"Data": ([["pH", "q (mg/g)"], [slip, 1], [5, 2], [6, 3]], {})})
    assert cli("check", "t.xlsx", "-o", "marked.xlsx").status == 0
    cell = openpyxl.load_workbook("marked.xlsx").active["A2"]
    assert cell.value == slip and cell.comment and cell.fill.fgColor.rgb == "FFFFF0B3"


def test_a_repeated_header_is_written_as_it_was_typed(cli, small):
    table = small.assign(pH=[5, 6, 7] * 8)
    pd.concat([table, table["pH"]], axis=1).to_csv("t.csv", index=False)
    sorbkit.fit("t.csv").save("run")
    assert (
        cli("predict", "run", "t.csv", "-o", "out.xlsx").status
        == cli("check", "t.csv", "-o", "marked.xlsx").status
        == 0
    )
    for name in ("out.xlsx", "marked.xlsx"):
        assert [cell.value for cell in openpyxl.load_workbook(name).active[1][3:5]] == ["pH", "pH"]
    assert pd.read_excel("out.xlsx", engine="openpyxl")["notes"].isna().all()
