import unicodedata

import pytest

import sorbkit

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
        ("a,b\n1,2\n", "`encoding`"),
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
