import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt

import sorbkit
from sorbkit.tables.writing import write_table

CLEAN = (
    "Material,C0 (mg/L),Dose (g/L),Temperature (°C),q (mg/g)\nA,10,0.5,25,12.5\nA,1500,0.5,25,30.25\nB,20,1.5,35,8\n"
)
COPIES = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500"),
    "thousands commas": CLEAN.replace("1500", '"1,500"'),
    "tabs": CLEAN.replace(",", "\t"),
    "title and footnote": "Table S1. Our data\n\n" + CLEAN + "\n* n = 3, mean values\n",
    "units row": CLEAN.replace(CLEAN.split("\n")[0], "Material,C0,Dose,Temperature,q\n,mg/L,g/L,°C,mg/g"),
    "group row": "Sample,Conditions,,,Result\n" + CLEAN,
    "other units": "Adsorbent,Ci (µg/L),m (mg),V (mL),T (K),qe "
    "(µg/g)\nA,1e4,25,50,298.15,12500\nA,1.5e6,25,50,298.15,30250\nB,2e4,75,50,308.15,8000\n",
    "q from removal": "Material,C0 (mg/L),Dose (g/L),Temperature (°C),Removal "
    "(%)\nA,10,0.5,25,62.5\nA,1500,0.5,25,1.0083333333\nB,20,1.5,35,60\n",
    "summary row": CLEAN + "Mean,510,0.83,28.3,16.9\n",
}
NUMBERS = ["c0", "dose", "temperature", "q"]


@pytest.mark.parametrize("name", COPIES)
def test_copies_read_as_the_clean_table(text, name):
    assert text(COPIES[name]).frame[NUMBERS].to_numpy() == pytest.approx(text(CLEAN).frame[NUMBERS].to_numpy())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "gbk"])
def test_encodings(text, encoding):
    content = (
        CLEAN.replace(CLEAN.split("\n")[0], "材料,初始浓度(mg/L),投加量(g/L),温度(℃),吸附量(mg/g)")
        if encoding == "gbk"
        else CLEAN
    )
    assert text(content, encoding).frame["temperature"].tolist() == [25, 25, 35]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *(("cp1252", word) for word in ("Remoção", "Concentrações", "Größe", "Açaí", "25°C", "µS/cm")),
        *(("gbk", word) for word in ("稻壳", "Fe改性BC", "KOH活化", "25℃", "玉米秸秆")),
        *((encoding, "25°C 稻壳") for encoding in ("utf-8", "utf-16-le", "utf-16-be")),
    ],
)
def test_one_word_among_many_numbers_tells_the_encoding(text, encoding, word):
    rows = "".join(f"{word};{20 + row};1,5;7,{row}39\n" for row in range(40))
    table = text("Material;C0 (mg/L);Dose (g/L);q (mg/g)\n" + rows, encoding)
    assert set(table.frame["material"]) == {unicodedata.normalize("NFKC", word)}


def test_a_portuguese_header(cases):
    assert "Remoção (%)" in [column.header for column in sorbkit.read(cases / "files/portuguese_cp1252.csv").columns]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("C0 (mg/L),q (mg/g)\n", "no rows"),
        ("a,b\n1,2\n", "--encoding"),
        (CLEAN[:-6], "truncated"),
        (CLEAN.replace("12.5", "12,5"), "row 2 has 6 cells"),
        ('C0 (mg/L),q (mg/g)\n"1,500",3\n10,2\n', "decimals or thousands"),
        (",".join(["pH"] * 501), "limit of 500"),
        ("pH,q\n" + "1,2\n" * 250_001, "limit of 250,000"),
        ("pH,q,Notes\n1,2," + "word " * 40_000 + "\n3,4,\n", "row 2 has a cell that is too long"),
        ('pH,q,Notes\n1,2,"open\n' + "3,4,\n" * 40_000, "row 2 has a quotation mark"),
    ],
    ids=range(10),
)
def test_refused_text_files(text, content, cause):
    with pytest.raises(sorbkit.InputError, match=f"table.csv: .*{cause}"):
        text(content)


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
    small.to_excel(tmp_path / "t.ods", index=False)
    assert sorbkit.read(tmp_path / "t.ods").q == pytest.approx(small["q (mg/g)"])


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


def test_an_input_is_never_overwritten(cli, tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN, encoding="utf-8")
    assert cli("check", "t.csv", "--export", "./t.csv").status == 2
    assert (tmp_path / "t.csv").read_text(encoding="utf-8") == CLEAN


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
