import time

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.experiments.audit.contradictions import contradicting_series
from sorbkit.tables import simulated

# Flasks are C0 (mg/L), dose (g/L), time (min) and q (mg/g). These three series agree, and cross at (100, 1, 1440).
ISOTHERM = [(25, 1, 1440, 20), (50, 1, 1440, 32), (100, 1, 1440, 40), (200, 1, 1440, 45)]
KINETICS = [(100, 1, 10, 15), (100, 1, 60, 37), (100, 1, 360, 39), (100, 1, 1440, 40)]
DOSES = [(100, 0.5, 1440, 43), (100, 1, 1440, 40), (100, 2, 1440, 35), (100, 4, 1440, 22)]


def scaled(flasks, factor):
    return [(*settings, factor * q) for *settings, q in flasks]


def table(flasks, **columns):
    return pd.DataFrame(flasks, columns=["C0 (mg/L)", "Dose (g/L)", "Time (min)", "q (mg/g)"]).assign(**columns)


def found(rows):
    return [finding for finding in sorbkit.read(rows).findings if finding.code == "contradiction"]


def test_series_that_agree_within_scatter_are_not_named():
    assert not found(table(ISOTHERM + scaled(KINETICS, 0.8) + scaled(DOSES, 1.1)))


def test_two_series_that_disagree_on_their_shared_flask_are_named_and_kept():
    experiments = sorbkit.read(table(ISOTHERM + scaled(KINETICS, 0.5), Material="RS500"))
    [finding] = [finding for finding in experiments.findings if finding.code == "contradiction"]
    assert finding.message.startswith(
        "The kinetic series of RS500 (rows 6–9) contradicts the isotherm (rows 2–5): "
        "q is 20 mg/g in row 9 and 40 in row 4, though the first flask had as much C0 and time and no more dose."
    )
    assert finding.rows == (4, 9) and len(experiments) == 8


# The first flask holds 40 ± 2 mg/g, and removes 40 ± 2 mg/L. The second has 2% of its own ceiling to spare.
@pytest.mark.parametrize(
    ("second", "named"),
    [
        pytest.param((200, 1, 60, 21), True, id="more C0: 38 / 25 is over 1.5"),
        pytest.param((200, 1, 60, 22), False, id="more C0: 38 / 26 is not"),
        pytest.param((100, 1, 600, 23), True, id="more time: 38 / 25"),
        pytest.param((100, 0.5, 60, 21), True, id="less dose: 38 / 25"),
        pytest.param((100, 4, 60, 5.75), True, id="more dose: 38 / 25 mg/L"),
        pytest.param((100, 4, 60, 6), False, id="more dose: 38 / 26 mg/L"),
        pytest.param((98, 1.02, 59, 10), True, id="the same settings, as measured"),
        pytest.param((50, 1, 60, 10), False, id="less C0"),
        pytest.param((100, 1, 5, 10), False, id="less time"),
        pytest.param((100, 1, 600, -5), False, id="release is left out"),
        pytest.param((100, 1, 5, 500), False, id="a q above the ceiling is left out"),
    ],
)
def test_the_order_of_two_flasks_by_hand(second, named):
    assert len(found(table([(100, 1, 60, 40), second]))) == named


def test_a_dose_series_far_below_the_isotherm_at_the_same_ce():
    # It removes half at any dose, so it leaves 50 mg/L with q down to 2.5; the isotherm has 32 mg/g at 18 mg/L.
    doses = [(100, dose, 120, 50 / dose) for dose in (5, 10, 20)]
    [finding] = found(table(doses + ISOTHERM + KINETICS))
    assert finding.message.startswith("The dose series (rows 2–4) contradicts the ")
    assert "the isotherm (rows 5–8)" in finding.message and "leaves more in solution" in finding.message
    # Only the kinetic series shows that 120 min is long enough.
    assert not found(table(doses + ISOTHERM))


@pytest.mark.parametrize(
    ("column", "values"),
    [("pH", (7, 3)), ("Material", ("RS500", "WS700")), ("Study", ("Li", "Wu")), ("Solute", ("Pb", "Cd"))],
)
def test_other_waters_and_materials_are_not_compared(column, values):
    assert not found(table(ISOTHERM + scaled(KINETICS, 0.5), **{column: np.repeat(values, 4)}))


def test_an_unstated_time_is_not_compared_with_a_stated_one():
    assert not found(table([(100, 1, np.nan, 40), (100, 1, 60, 10)]))


def test_one_stray_replicate_is_no_contradiction():
    assert not found(table(ISOTHERM * 2 + ISOTHERM[:3] + [(200, 1, 1440, 4.5)]))


def test_the_materials_of_a_study_share_a_finding():
    flasks = ISOTHERM + scaled(KINETICS, 0.5)
    samples = [("Li", "RS500"), ("Li", "WS700"), ("Wu", "RS500")]
    first, second = found(pd.concat(table(flasks, Study=study, Material=name) for study, name in samples))
    assert first.message.startswith("In Li, the kinetic series of RS500") and "Likewise for WS700." in first.message
    assert (first.rows, second.rows) == ((4, 9, 12, 17), (20, 25))


def test_simulated_tables_have_none(literature, lab):
    assert not found(literature) and not found(lab)


def test_a_slip_is_found_quickly_among_many_flasks_of_one_material():
    rng, count = np.random.default_rng(0), 35_000
    c0, dose, minutes = np.exp(rng.uniform((0, -2, 1), (6, 2, 7), (count, 3))).T
    q = simulated.flask(np.array(50.0), 0.1, 0.002, c0, dose, minutes) * rng.lognormal(0, 0.04, count)
    c0[1], dose[1], minutes[1], q[1] = 100, 2, 1000, 0.1
    frame = pd.DataFrame({"c0": c0, "dose": dose, "time": minutes, "q": q, "ceiling": c0 / dose})
    start = time.process_time()
    named = {row for finding in contradicting_series(frame) for row in finding.rows}
    # All pairs would take minutes.
    assert time.process_time() - start < 3
    assert 1 in named and len(named) < count / 1000


def test_the_dose_series_of_a_public_table_is_named(data):
    messages = [finding.message for finding in found(data / "tables/trace_ions.csv")]
    assert any("the dose series of" in text and "the isotherm (" in text for text in messages) and len(messages) < 6
