"""The report of `curves`: its page, its document, its workbook and its figures."""

import json
import re
import zipfile

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from journals import faults_by_figure

import sorbkit
from sorbkit.report.page import Chart
from sorbkit.tables import simulated_paper

HOSTILE = "<b>CO_2 $x^$ {0}</b> &amp; =1+1"


@pytest.fixture(scope="module")
def results():
    table = simulated_paper.paper()
    return sorbkit.curves(table.replace({"Biochar": {"BC500": "Ce", "Mg-BC500": HOSTILE}}), linear=True, jobs=1)


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    return results.save(tmp_path_factory.mktemp("paper") / "report")


@pytest.fixture(scope="module")
def document(folder):
    return docx.Document(folder / "report.docx")


def texts(document):
    return ["".join(paragraph.xpath(".//w:t/text()")) for paragraph in document.element.xpath("//w:p")]


def test_the_simulations_truths_are_found(results):
    capacities = [own.value for own in results.capacities[0].estimates]
    assert capacities == pytest.approx(list(simulated_paper.CAPACITIES.values()), rel=0.04)
    assert all(own.delta_h.low < simulated_paper.ENTHALPY < own.delta_h.high for own in results.thermodynamics)
    assert [own.capacity_loss.value for own in results.reuse] == pytest.approx([8, 8], abs=1)
    real = [{effect.ion for effect in own.effects if effect.is_real} for own in results.ions]
    assert real == [{"Ca2+", "Mg2+"}] * 2 and len(results.thermodynamics) == len(results.activation) == 2


@pytest.mark.slow
def test_every_figure_is_fit_for_a_journal(results):
    faults = faults_by_figure(results._page)
    assert len(faults) > 14 and not [own for own in faults if own[1]]


def drawn(results, name):
    chart = next(chart for chart in results._page.all(Chart) if chart.name == name)
    return [text.get_text() for text in chart.draw().legends[0].get_texts()]


@pytest.mark.parametrize(
    ("chosen", "isotherms", "kinetics"),
    [
        ((), ["Langmuir", "Sips"], ["Pseudo-second order", "Pseudo-first order"]),
        (
            "Freundlich, D-R, langmuir",
            ["Freundlich", "Dubinin–Radushkevich", "Langmuir"],
            ["Pseudo-second order", "Pseudo-first order"],
        ),
        (["elovich"], ["Langmuir", "Sips"], ["Elovich"]),
    ],
)
def test_a_figure_shows_the_two_best_or_the_chosen(cases, chosen, isotherms, kinetics):
    results = sorbkit.curves(cases / "simulated/one_biochar.csv", equations=chosen)
    assert drawn(results, "isotherms") == ["25 °C", "35 °C", "45 °C", *isotherms]
    assert drawn(results, "kinetics")[1:-1] == kinetics


def test_an_unknown_equation_is_refused_before_the_table_is_read(cli):
    refusal = cli("curves", "absent.csv", "--equations", "langmuir,bet")
    assert refusal.status == 2 and "no equation 'bet'" in refusal.err and "Redlich–Peterson (RP)" in refusal.err


def test_a_summary_line_has_its_own_equations_parameters():
    ce = np.geomspace(1, 200, 8)
    results = sorbkit.curves(pd.DataFrame({"Ce (mg/L)": ce, "q (mg/g)": 4 * ce**0.4 + 0.02 * (-1) ** np.arange(8)}))
    assert re.fullmatch(r"Freundlich: KF = 4\.0.* and n = 2\.[45].*", results.table()["Best fit"][0])


@pytest.mark.slow
def test_a_chemists_words_and_the_users_own_text(folder, document):
    html = re.sub(r'src="[^"]*"', "", (folder / "report.html").read_text(encoding="utf-8"))
    book = openpyxl.load_workbook(folder / "tables.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    words = "\n".join(texts(document))
    for text in (html, words, " ".join(str(cell.value or "") for cell in cells)):
        assert not re.search("pseudo_|redlich_|competing_|\\bNone\\b|\\bnan\\b|[\ufdd0-\ufdef]", text)
        assert "Simulated data" in text
    assert f"Pb(II) on {HOSTILE}" in words and "Pb(II) on Ce:" in html and "&lt;b&gt;CO_2 $x^$ {0}" in html
    assert all(cell.data_type != "f" for cell in cells)


@pytest.mark.slow
def test_the_document_is_a_manuscript(document, folder):
    [section], lines = document.sections, texts(document)
    assert (round(section.page_width.mm), round(section.page_height.mm)) == (210, 297)
    for kind, count in (("Figure", len(document.inline_shapes)), ("Table", len(document.tables))):
        numbers = [int(found[1]) for line in lines if (found := re.match(rf"{kind} (\d+)[.,] ", line))]
        assert len(numbers) == count > 10 and sorted(set(numbers)) == list(range(1, numbers[-1] + 1))
    assert all(shape.width.mm <= 170.1 for shape in document.inline_shapes)
    for table in document.tables:
        rules = [own.tag.rpartition("}")[2] for own in table._tbl.xpath("w:tblPr/w:tblBorders/*")]
        assert rules == ["top", "bottom"] and len(table._tbl.xpath(".//w:tcBorders")) == len(table.columns)
        assert sum(column.width.mm for column in table.columns) == pytest.approx(170, abs=0.5)
    lowered = set(document.element.xpath("//w:r[w:rPr/w:vertAlign/@w:val='subscript']/w:t/text()"))
    assert {"max", "e", "L", "0"} <= lowered and "Langmuir: qe = qmaxKLCe / (1 + KLCe)" in lines
    methods = lines[lines.index("Methods, for a manuscript") + 1]
    references = lines[lines.index("References") + 1 :]
    cited = re.findall(r"\((\w+)[^()]*?, (\d{4})\)", methods)
    assert len(cited) > 12 and all(
        any(own.startswith(name) and f"({year})" in own for own in references) for name, year in cited
    )
    assert zipfile.ZipFile(folder / "report.docx").testzip() is None


@pytest.mark.slow
def test_each_figures_numbers_are_in_the_workbook(results, folder):
    sheets = pd.read_excel(folder / "tables.xlsx", None, engine="calamine")
    contents = sheets["Contents"].dropna(subset="File")
    assert {folder / name for name in contents["File"]} == set((folder / "figures").glob("*.png"))
    assert contents["Sheet"].iloc[0] == "Fig 1 Effect of pH"
    for chart, name in zip(results._page.all(Chart), contents["Sheet"], strict=True):
        written = sheets[name].select_dtypes("number").to_numpy().ravel()
        for axes in chart.draw().axes:
            lines = [line.get_ydata() for line in axes.lines if line.get_marker() not in "_|"]
            plotted = np.concatenate(
                [*lines, [bar.get_height() for bars in axes.containers for bar in getattr(bars, "patches", ())]]
            )
            assert len(plotted) and np.isclose(plotted[:, None], written).any(axis=1).all(), name
    flasks = simulated_paper.paper().query("Series == 'pH' and Biochar == 'BC500'")
    q = (100 - flasks["Ce (mg/L)"]).groupby(flasks["pH"])
    assert sheets["Fig 1 Effect of pH"].iloc[:, :4].to_numpy() == pytest.approx(
        q.agg(["mean", "std", "size"]).reset_index().to_numpy()
    )


@pytest.mark.slow
def test_the_summary_is_the_same_in_python_and_in_the_folder(results, folder):
    assert json.loads((folder / "summary.json").read_bytes()) == results.summary()
    assert len(pd.read_csv(folder / "parameters.csv")) == len(results.parameters())


@pytest.mark.slow
def test_a_notebook_shows_results_and_scores(small):
    table = small.assign(Biochar=HOSTILE)
    report, card = sorbkit.curves(table)._repr_html_(), sorbkit.evaluate(table)._repr_html_()
    assert "<img" in report and "<sub>max</sub>" in report and "<b>CO_2" not in report and "<body" not in report
    assert "Known material" in card and "<table" in card and "typical_error" not in card


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["lead_blocks.xlsx", "antibiotics_three_temperatures.xlsx", "FeIPSHC_bCD_ML_Dataset.csv"]
)
def test_real_workbooks_give_sound_figures(data, name):
    results = sorbkit.curves(data / "raw" / name, linear=True)
    assert results.in_no_series.empty and not [own for own in faults_by_figure(results._page) if own[1]]


@pytest.mark.parametrize(("cell", "taken"), [("<0.5", "half of that limit"), ("<LOD", "zero")])
def test_a_value_below_the_detection_limit_is_announced_and_in_the_methods(cell, taken):
    table = pd.DataFrame({"C0 (mg/L)": [5, 20, 40, 80, 160], "Dose (g/L)": 1, "Ce (mg/L)": [cell, 3, 12, 42, 115]})
    page = sorbkit.curves(table)._page
    assert any("detection limit" in sentence for sentence in page.lead)
    assert f"below the detection limit were taken as {taken}" in page.methods.paragraph
