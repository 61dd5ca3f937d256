"""A repair needs evidence: it mends a damaged table, and leaves a correct one alone."""

import pandas as pd
import pytest

import sorbkit

Q = "q (mg/g)"


@pytest.mark.parametrize(
    ("file", "rows", "studies", "materials"),
    [
        ("references_in_order", 4, 4, 4),
        ("labels_bc1_to_bc4", 4, 1, 4),
        ("own_rows_below_literature", 6, 3, 3),
        ("study_column_names", 18, 3, 3),
        ("sawdust_sd_last_row", 4, 1, 4),
    ],
)
def test_a_correct_table_stays_as_it_is(cases, file, rows, studies, materials):
    table = sorbkit.read(cases / f"labels/{file}.csv")
    assert (len(table), table.count("study"), table.count("material")) == (rows, studies, materials)


def test_what_is_absent_or_only_sounds_like_an_element_sets_no_flag(cases):
    assert not sorbkit.read(cases / "labels/false_element_flags.csv").frame.filter(like="has_").any(axis=None)


def test_labels_that_count_up_are_rejoined_on_evidence_and_else_asked_about():
    series = pd.DataFrame({"Biochar": ["BC600", "BC601", "BC602", "BC603"], "C0": [10, 20, 30, 40], Q: [1, 2, 3, 4]})
    assert sorbkit.read(series.assign(Ash=9)).count("material") == 1
    assert sorbkit.read(series.assign(Ash=9, C0=50)).count("material") == 4
    with pytest.raises(sorbkit.InputError, match="counts up from 'BC600' to 'BC603'"):
        sorbkit.read(series)
    assert sorbkit.read(series, columns={"Biochar": "material"}).count("material") == 4
    assert (
        sorbkit.read(series.assign(Biochar="BC", Ash=9, Study=[f"Li {2018 + n}" for n in range(4)])).count("study") == 1
    )


def test_the_finer_of_two_labels_is_the_material_and_a_doi_is_the_study(text):
    table = text(f"Adsorbent,Adsorbent code,provenance_doi,C0,{Q}\n" + "".join(
        f"biochar,{code},10.1000/{code},{c0},1\n" for code in "XY" for c0 in (10, 20)
    ))  # fmt: skip
    assert table.frame["material"].tolist() == list("XXYY") and table.count("study") == 2


@pytest.mark.parametrize(
    ("content", "ph"),
    [
        ("pH,C0,q\n5,10,1\n,20,2\n,40,3\n7,10,2\n,20,3\n,40,4\n", [5, 5, 5, 7, 7, 7]),
        ("pH,C0,q\n5,10,1\n,,1.1\n,,0.9\n7,10,2\n,,2.1\n,,1.9\n", [5, 5, 5, 7, 7, 7]),
        ("pH,C0,q\n5,10,1\n,20,2\n5.4,40,3\n,60,4\n,80,5\n,99,6\n", [5, 0, 5.4, 0, 0, 0]),
        ("Study,pH,C0,q\nLi,5,10,1\nKim,,10,2\nKim,,20,3\n", [5, 0, 0]),
    ],
)
def test_a_condition_is_filled_down_only_from_where_something_starts(text, content, ph):
    assert text(content).frame["ph"].fillna(0).tolist() == ph


@pytest.mark.parametrize(
    ("last", "rows"),
    [("Average,50,12", 4), ("Total,200,48", 4), ("SD,,7", 4), (",,12", 4), ("SD,50,9", 5), ("Max,50,20", 5)],
)
def test_a_summary_row_must_sum_up(text, last, rows):
    assert text(f"Biochar,C0 (mg/L),{Q}\nA,50,10\nB,50,12\nC,50,14\nD,50,12\n{last}\n").source.rows == rows


def test_a_mean_that_is_none_is_asked_about_and_means_alone_are_flasks(text):
    with pytest.raises(sorbkit.InputError, match="row 4 is called 'Mean'"):
        text(f"Biochar,C0 (mg/L),{Q}\nA,50,10\nB,50,12\nMean,50,30\n")
    assert text(f"Biochar,Kind,C0 (mg/L),{Q}\nA,Mean,50,10\nA,SD,50,1\nB,Mean,50,12\nB,SD,50,2\n").q.tolist() == [
        10,
        12,
    ]


def test_a_mean_and_its_error_are_known_by_their_numbers(text):
    table = text(f"Sample,C0 (mg/L),{Q}\nA,25,10.70\nA,25,10.58\nA,25,10.50\nRata-rata,25,10.59\nSimpangan,25,0.101\n")
    assert table.q.tolist() == [10.7, 10.58, 10.5]


@pytest.mark.parametrize(
    "labels", [["A", "", "", "B", "", ""], ["", "A", "", "", "B", ""], ["A", "同上", "同上", "B", "idem", "idem"]]
)
def test_a_label_that_is_typed_once_goes_to_its_own_series(text, labels):
    rows = (f"{label},{c0},{q}" for label, c0, q in zip(labels, [10, 20, 40] * 2, range(1, 7), strict=True))
    assert text(f"Biochar,C0,{Q}\n" + "\n".join(rows)).frame["material"].tolist() == list("AAABBB")


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("Sample ID", "RS RS RS WS WS WS"),
        ("Sample", "A1 A2 A3 B1 B2 B3"),
        ("Sample", "10-RS 20-RS 40-RS 10-WS 20-WS 40-WS"),
    ],
)
def test_materials_under_a_vague_header_stay_apart(header, labels):
    table = sorbkit.read(pd.DataFrame({header: labels.split(), "C0": [10, 20, 40] * 2, Q: [1, 2, 3, 2, 4, 5]}))
    assert table.groups["material"].tolist() == [0, 0, 0, 1, 1, 1]
