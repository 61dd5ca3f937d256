import numpy as np
import pytest

from sorbkit.uncertainty.skill import solutes_without_skill

NARROW, WIDE = np.linspace(9.5, 10.5, 12), np.geomspace(1, 100, 12)


@pytest.mark.parametrize(
    ("measured", "factor", "ceiling", "named"),
    [
        pytest.param(NARROW, 1.2, np.nan, False, id="close, although R² is far below zero"),
        pytest.param(NARROW, 1.5, np.nan, True, id="off, and worse than guessing the median"),
        pytest.param(NARROW[:9], 1.5, np.nan, False, id="too few rows to compare with a guess"),
        pytest.param(WIDE, 1.5, np.nan, False, id="off, but far better than a guess"),
        pytest.param(WIDE[:3], 4, np.nan, True, id="useless on few rows"),
        pytest.param(WIDE[:2], 4, np.nan, False, id="too few rows to tell"),
        pytest.param(WIDE, 0.9, WIDE / 0.98, True, id="q is close, but 11.8% is left instead of 2%"),
        pytest.param(WIDE, 0.9, WIDE / 0.5, False, id="the same q at half removal"),
    ],
)
def test_when_a_solute_is_named(measured, factor, ceiling, named):
    ceiling, solutes = np.broadcast_to(ceiling, measured.shape), np.full(len(measured), "Zn(II)")
    assert solutes_without_skill(measured, factor * measured, ceiling, solutes) == ["Zn(II)"] * named


def test_each_solute_is_judged_on_its_own_rows_and_blanks_are_passed_over():
    solutes = np.array(["Pb(II)", "Zn(II)", np.nan, "As(III)"] * 3, object)
    measured, gaps = np.full(12, 10.0), np.full(12, np.nan)
    predicted = np.tile([10.0, 2, 50, 50], 3)
    assert solutes_without_skill(measured, predicted, gaps, solutes) == ["As(III)", "Zn(II)"]
    assert solutes_without_skill(measured, predicted, gaps, gaps) == []
