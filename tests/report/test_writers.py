import docx
import pandas as pd

from sorbkit.report.page import Methods, Page, Section, Table
from sorbkit.report.writers.folder import write_page
from sorbkit.system.tasks import Runner


def written(tmp_path, parts, title="Title"):
    write_page(
        Page(title, "", [], [Section("Results", parts)], False, Methods(["It was measured."])), tmp_path, Runner()
    )
    return docx.Document(tmp_path / "report.docx")


def test_a_wide_table_is_continued_under_its_first_column(tmp_path):
    frame = pd.DataFrame({f"Quantity {at}": [at] for at in range(30)})
    pieces = [[cell.text for cell in table.rows[1].cells] for table in written(tmp_path, [Table("Wide", frame)]).tables]
    assert len(pieces) > 1 and {own[0] for own in pieces} == {"0"}
    assert [int(cell) for own in pieces for cell in own[1:]] == list(range(1, 30))


def test_text_that_xml_cannot_hold_does_not_stop_the_document(tmp_path):
    document = written(tmp_path, ["a\x00b\x1bc", Table("T", pd.DataFrame({"x\x0b": ["<w:p/>\x02"]}))], "t\x01" * 300)
    assert "a b c" in [own.text for own in document.paragraphs] and document.tables[0].cell(1, 0).text == "<w:p/> "


def test_a_long_section_is_cut_on_the_page_but_whole_in_the_workbook(tmp_path):
    parts = [
        part for at in range(120) for part in (f"About {at}", Table("A/B: [what]?" * 4, pd.DataFrame({"x": [at]})))
    ]
    document, sheets = written(tmp_path, parts), pd.read_excel(tmp_path / "tables.xlsx", None, engine="calamine")
    assert len(document.tables) == 20 and "About 20" not in [own.text for own in document.paragraphs]
    assert [sheets[name]["x"].item() for name in sheets["Contents"]["Sheet"]] == list(range(120))


def test_a_continued_table_numbers_rows_that_its_first_column_does_not_tell_apart(tmp_path):
    frame = pd.DataFrame({"Solute": ["Pb", "Pb"], **{f"Quantity {at}": [1, 2] for at in range(20)}, "q_pred": [3, 4]})
    last = written(tmp_path, [Table("Wide", frame)]).tables[-1]
    assert [cell.text for cell in last.columns[0].cells] == ["No.", "1", "2"]
    assert last.rows[0].cells[-1].text == "Predicted q (mg/g)"
