from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from sorbkit.report.figures.fonts import usual_families
from sorbkit.report.figures.rendering import laid_out, styled
from sorbkit.report.figures.style import panels, short


def test_a_long_label_keeps_its_end():
    assert short("Concentration of dissolved humic acid in the feed water (mg/L)", 24).endswith("(mg/L)")
    assert short("very long feedstock 11", 14, 1) != short("very long feedstock 12", 14, 1)
    assert len(short("生物炭表面酸性含氧官能团总量", 14, 1)) <= 7


@given(st.text(), st.integers(4, 40), st.integers(1, 2))
def test_any_text_fits(text, width, lines):
    wrapped = short(text, width, lines).split("\n")
    assert len(wrapped) <= lines


def test_long_numbers_do_not_overprint():
    def draw():
        figure, axes = panels(3, 3)
        axes[0].set_xlim(-0.00008, 0.00012)
        return figure

    with styled(usual_families()):
        ax = laid_out(draw, simulated=False).axes[0]
        boxes = [text.get_window_extent() for text in ax.get_xticklabels()]
    assert len(boxes) > 1 and not any(a.overlaps(b) for a, b in pairwise(boxes))
