import json
import re

import docx
import openpyxl
import pandas as pd
import pytest
from PIL import Image

HOSTILE = "<script>alert(1)</script> $x^$ =1+1"


@pytest.mark.slow
def test_fit_writes_a_whole_run_in_which_text_stays_text(cli, small, tmp_path):
    small.assign(Material=HOSTILE, **{HOSTILE: [1.5, 2, 7] * 8}).to_csv("t.csv", index=False)
    fitted = cli("fit", "t.csv", "-o", "run", "--protocol", "classic", "--trials", 2, "--jobs", 1)
    summary = json.loads((tmp_path / "run/summary.json").read_bytes())
    assert fitted.status == 0 and fitted.out.strip().endswith(summary["verdict"][-1]) and "Scoring" in fitted.err
    assert {"r2", "rmse", "mae", "typical_error", "coverage"} <= set(summary["scores"]["row"])
    assert len(summary["protocol"]["models"]) == 6 and summary["protocol"]["models"]["svr"]["train"]["r2"] > 0.8
    html = (tmp_path / "run/report.html").read_text(encoding="utf-8")
    assert "<script" not in html and "&lt;script" in html and not re.search(r'(src|href)="(?!data:)', html)
    document = docx.Document(tmp_path / "run/report.docx")
    assert any(HOSTILE in cell for cell in document.element.xpath("//w:tc//w:t/text()"))
    assert len(document.inline_shapes) == html.count("<figure>") and "References" in [
        p.text for p in document.paragraphs
    ]
    pictures = list((tmp_path / "run/figures").glob("*.png"))
    assert len(pictures) > 10 and all(
        png.with_suffix(".svg").exists() and round(Image.open(png).info["dpi"][0]) == 300 for png in pictures
    )
    assert cli("predict", "run", "t.csv", "-o", "out.xlsx").status == 0
    for name in ("run/tables.xlsx", "out.xlsx"):
        assert all(
            cell.data_type != "f" for sheet in openpyxl.load_workbook(name) for row in sheet.iter_rows() for cell in row
        )
    assert pd.read_excel("out.xlsx", engine="openpyxl").columns[5:].tolist() == [
        "q_pred",
        "q_low",
        "q_high",
        "level",
        "notes",
        "removal_pred",
        "ce_pred",
        "ce_low",
        "ce_high",
    ]


@pytest.mark.slow
def test_a_table_too_small_to_score_says_so(cli, small):
    small[::2].to_csv("t.csv", index=False)
    assert "too small to score" in cli("fit", "t.csv", "-o", "run", "--jobs", 1).out
