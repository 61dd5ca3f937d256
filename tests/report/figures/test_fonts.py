import logging

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from sorbkit.report.figures import fonts
from sorbkit.report.figures.rendering import render
from sorbkit.report.figures.style import panels
from sorbkit.report.page import Chart, Methods, Page, Section
from sorbkit.report.writers.folder import write_page
from sorbkit.system.tasks import Runner

LABEL = "稻壳炭"


def labelled():
    figure, [ax] = panels(1, 1)
    ax.set_xlabel(LABEL)
    return figure


@pytest.fixture
def system_fonts(monkeypatch):
    """A computer with no fonts but Matplotlib's first, and those that a test puts in this list."""
    paths, manager = [], font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", [font for font in manager.ttflist if font.name == "DejaVu Sans"])
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    fonts._installed.cache_clear()
    yield paths
    fonts._installed.cache_clear()


def test_labels_that_no_font_has_are_said_to_be_and_stay_text(system_fonts, tmp_path, caplog):
    with caplog.at_level(logging.WARNING, "sorbkit"):
        write_page(
            Page("", "", [], [Section("", [Chart("chart", "", labelled)])], False, Methods()), tmp_path, Runner()
        )
    [message] = [record.msg for record in caplog.records if record.name == "sorbkit"]
    assert message.code == "no_font" and set(message.values["characters"]) == set(LABEL)
    assert "No installed font" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f">{LABEL}</text>" in (tmp_path / "figures/chart.svg").read_text(encoding="utf-8")


def test_any_installed_font_with_the_characters_is_found(system_fonts, tmp_path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((0, 800))
    pen.lineTo((800, 0))
    pen.closePath()
    builder, triangle = FontBuilder(1000), pen.glyph()
    builder.setupGlyphOrder([".notdef", "triangle"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, LABEL), "triangle"))
    builder.setupGlyf({".notdef": triangle, "triangle": triangle})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "triangle": (1000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Triangles", "styleName": "Regular", "psName": "Triangles"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "triangles.ttf")
    (tmp_path / "broken.ttf").write_bytes(b"no font")
    system_fonts += [str(tmp_path / "broken.ttf"), str(tmp_path / "triangles.ttf")]
    picture = render(labelled, simulated=False)
    assert not picture.undrawn and b"Triangles" in picture.svg
