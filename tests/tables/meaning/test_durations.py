import datetime
import re

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from workbooks import rewritten, saved

import sorbkit
from sorbkit.tables.meaning.cells import parse_numbers
from sorbkit.tables.meaning.durations import clock_text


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
    pd.DataFrame({"Contact time": [111, 222], "q (mg/g)": [1, 2]}).to_excel(
        tmp_path / "plain.ods", index=False, engine="odf"
    )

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
