import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.analysis.explanations.descriptors import Verdict, left_out_q2, smoothness
from sorbkit.chemistry.ions import IONS
from sorbkit.report.model.descriptors import descriptor_sections, is_smooth, told_apart
from sorbkit.tables import simulated

METALS = ["Pb(II)", "Cd(II)", "Cu(II)", "Ni(II)", "Zn(II)", "Co(II)", "Sr(II)", "Ba(II)"]


def isotherms_of(metals):
    """Simulated: the capacity in mmol/g is a straight line in the electronegativity, and nothing else differs."""
    rows = [(IONS[name], c0, dose) for name in metals for c0 in (0.5, 1, 2, 4, 8) for dose in (0.5, 1)]
    mass, pull = (np.array([getattr(ion, name) for ion, *_ in rows]) for name in ("atomic_weight", "electronegativity"))
    c0, dose = np.array([settings for _, *settings in rows]).T
    q = simulated.flask(0.5 * pull - 0.3, np.array(10.0), np.array(1e6), c0, dose, np.array(1e6))
    names = [ion.name for ion, *_ in rows]
    return pd.DataFrame({"Solute": names, "C0 (mg/L)": c0 * mass, "Dose (g/L)": dose, "q (mg/g)": q * mass})


def test_left_out_scores_equal_refitting_without_each_point():
    x, y = np.array([1.0, 2, 4, 5, 7, 9]), np.array([2.0, 1, 5, 4, 9, 8])
    for degree in (1, 2):
        misses = [y[i] - np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), degree), x[i]) for i in range(6)]
        assert left_out_q2(x, y[None], degree)[0] == pytest.approx(1 - np.sum(np.square(misses)) / (6 * y.var()))


def test_four_ions_on_a_line_could_be_chance():
    """Of the 24 orders of four evenly spaced responses, the rising and the falling one lie on a line."""
    found = smoothness(pd.DataFrame({"x": [1.0, 2, 3, 4], "flag": [0.0, 0, 1, 1]}), pd.Series([2.0, 4, 6, 8]))
    assert (found["x"].verdict, found["x"].q2, found["x"].p) == (
        Verdict.PERHAPS,
        pytest.approx(1),
        pytest.approx(2 / 24),
    )
    assert found["flag"].verdict is Verdict.TOO_FEW


def test_responses_that_hardly_differ_have_no_trend():
    x = np.arange(8.0)
    assert smoothness(pd.DataFrame({"x": x}), pd.Series(100 + x / 10))["x"].verdict is Verdict.FLAT


def test_responses_without_a_trend_are_seldom_called_smooth():
    rng = np.random.default_rng(0)
    verdicts = [
        smoothness(pd.DataFrame(rng.normal(size=(6, 5))), pd.Series(rng.lognormal(size=6))).values() for _ in range(200)
    ]
    assert np.mean([any(each.verdict is Verdict.SMOOTH for each in own) for own in verdicts]) < 0.09


@pytest.mark.slow
def test_the_simulated_descriptor_is_found():
    table = isotherms_of(METALS)
    explanation = sorbkit.fit(table).explain(table[::5], effects=["Electronegativity", "ionic radius, c0"])
    study = explanation.descriptors
    assert study.smoothness["electronegativity"].verdict is Verdict.SMOOTH
    assert study.smoothness["electronegativity"].q2 > 0.95
    assert study.smoothness["atomic_weight"].verdict is Verdict.NOT_SMOOTH  # heavy ions only weigh more
    assert "varies smoothly with electronegativity" in is_smooth(study) and "charge" not in study.values
    assert [effect.names for effect in explanation.effects] == [("electronegativity",), ("ionic_radius", "c0")]
    assert explanation.effects[0].mean[-1] > 1.1 * explanation.effects[0].mean[0]
    assert explanation.descriptor_values.sum(axis=1).to_numpy() == pytest.approx(explanation.values["solute"])


@pytest.mark.parametrize("regressor", [None, "elastic_net"])
def test_two_ions_cannot_tell_their_descriptors_apart(regressor):
    table = isotherms_of(METALS[:2])
    explanation = sorbkit.fit(table, model=regressor, trials=1 if regressor else None, jobs=1).explain(table[4:5])
    study = explanation.descriptors
    assert study.independent == 1 and len(study.collinear) == 15
    assert "cannot be told apart" in told_apart(study) and "cannot be tested" in is_smooth(study)
    assert explanation.descriptor_values.sum(axis=1).iloc[0] == pytest.approx(explanation.values["solute"].iloc[0])
    assert explanation.values["solute"].iloc[0] > 0  # lead weighs more
    assert ("The solute itself" in explanation.descriptor_values) == (regressor is None)


def test_descriptors_in_place_of_solutes_are_studied_too():
    table = isotherms_of(METALS[:2])
    ions = table.pop("Solute").map(IONS)
    table["Electronegativity"] = [ion.electronegativity for ion in ions]
    table["Ionic radius (Å)"] = [ion.ionic_radius for ion in ions]
    [section] = descriptor_sections(sorbkit.fit(table).explain(), folded=False)
    assert "With two ions, the descriptors cannot be told apart" in section.parts[0]


def test_ions_that_share_no_study_are_named():
    studies = {"Pb(II)": "AB", "Cd(II)": "A", "Cu(II)": "B", "Sr(II)": "C"}
    table = pd.concat(isotherms_of([ion]).assign(Study=study) for ion, own in studies.items() for study in own)
    study = sorbkit.fit(table).explain(table[:1], ["c0"]).descriptors
    assert study.sets == [["Cd(II)", "Cu(II)", "Pb(II)"], ["Sr(II)"]] and "share no study" in is_smooth(study)
