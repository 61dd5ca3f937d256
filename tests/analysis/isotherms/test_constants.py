import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import sorbkit
from sorbkit.analysis.isotherms.associations import rank_correlation, survey_materials

Q, C0, DOSE, TIME = "q (mg/g)", "C0 (mg/L)", "Dose (g/L)", "Contact time (min)"
TRUTH = {"capacity": 60.0, "affinity": 0.2, "heterogeneity": 0.8, "half_time": 25.0}


def simulated_flasks(seed, capacity=60.0, dose_effect=0.0):
    """Each flask's C0 is worked back from its Ce, so the truth needs no solver."""
    ce = np.r_[np.geomspace(0.3, 300, 8), np.full(9, 20.0)]
    time, dose = np.r_[np.full(8, 1440.0), np.geomspace(3, 700, 6), [1440.0] * 3], np.r_[np.ones(14), 0.3, 2, 4]
    loading = (TRUTH["affinity"] * ce) ** TRUTH["heterogeneity"]
    q = capacity * dose**-dose_effect * loading / (1 + loading) * time / (time + TRUTH["half_time"])
    measured = np.random.default_rng(seed).lognormal(0, 0.02, len(q))
    c0 = ce + q * dose
    return pd.DataFrame({C0: c0, DOSE: dose, TIME: time, Q: q * measured ** (ce / c0)})


def test_intervals_cover_the_true_constants():
    found = pd.concat(sorbkit.fit(simulated_flasks(seed)).isotherm(pd.DataFrame({DOSE: [1.0]})) for seed in range(10))
    for name, truth in TRUTH.items():
        assert found[name].median() == pytest.approx(truth, rel=0.06)
        assert ((found[f"{name}_low"] < truth) & (truth < found[f"{name}_high"])).mean() >= 0.8
        assert (found[f"{name}_high"] / found[f"{name}_low"]).median() < 1.6


def test_capacity_is_quoted_at_a_dose():
    found = sorbkit.fit(simulated_flasks(0, dose_effect=0.4)).isotherm(pd.DataFrame({DOSE: [4, np.nan], C0: 5}))
    assert found["capacity_dose"].tolist() == [4, 1]
    assert found["capacity"].tolist() == pytest.approx([60 * 4**-0.4, 60], rel=0.06)


def test_what_a_table_cannot_identify_is_left_empty():
    flasks = simulated_flasks(0)[:8]
    table = pd.DataFrame({"C0/dose (mg/g)": flasks[C0], Q: flasks[Q]})
    [found] = sorbkit.fit(table).isotherm(table[:1]).to_dict("records")
    assert found["capacity"] == pytest.approx(60, rel=0.15) and "doses, which it does not state" in found["notes"]
    assert np.isnan([found[name] for name in ("affinity", "affinity_high", "half_time", "capacity_dose")]).all()
    assert "cannot identify: affinity (it needs C0 and the dose, or Ce), half time (no contact time)" in found["notes"]


def test_assays_narrow_a_new_material_and_make_its_constants_its_own(model, unseen):
    asked = unseen[:1].drop(columns=[Q, C0, TIME])
    [blind], [assayed] = (each.isotherm(asked).to_dict("records") for each in (model, model.calibrate(unseen[:6])))
    assert (blind["level"], assayed["level"]) == ("study", "row")
    assert assayed["capacity_high"] / assayed["capacity_low"] < (blind["capacity_high"] / blind["capacity_low"]) ** 0.5
    assert "others: capacity, affinity" in blind["notes"] and "others: half time" in assayed["notes"]
    with pytest.raises(sorbkit.InputError, match="solute"):
        model.isotherm(asked.drop(columns="Solute"))


def test_the_property_that_sets_the_capacity_is_found():
    area, ash = np.geomspace(10, 400, 12), [20, 5, 33, 12, 40, 8, 9, 38, 14, 30, 6, 21]
    table = pd.concat(
        simulated_flasks(seed, 4 * area[seed] ** 0.5).assign(
            Material=f"M{seed}", **{"BET (m2/g)": area[seed], "Ash (%)": ash[seed]}
        )
        for seed in range(12)
    )
    found = {
        (each.constant, each.property): each
        for each in survey_materials(sorbkit.fit(table, jobs=1).predictor).associations
    }
    assert found["capacity", "surface_area"].rho > 0.98 and not found["capacity", "ash"].is_clear()


def test_the_rank_correlation_is_spearmans():
    x, y = np.random.default_rng(0).integers(6, size=(2, 30)).astype(float)
    rho, low, high = rank_correlation(x, y, np.arange(30) // 3, seed=0)
    assert rho == pytest.approx(spearmanr(x, y).statistic) and low < rho < high


def test_a_label_alone_is_answered_in_its_usual_water(model, known):
    row = known[5:6].drop(columns=Q)
    [bare], [whole] = (model.isotherm(rows).to_dict("records") for rows in (row[["Study", "Material", "Solute"]], row))
    assert bare["capacity"] == pytest.approx(whole["capacity"]) and "most often run: ph" in bare["notes"]


def test_a_constant_that_all_materials_share_goes_with_no_property():
    table = pd.concat(
        simulated_flasks(seed, 4 * area**0.5).assign(Material=f"M{seed}", **{"BET (m2/g)": area})
        for seed, area in enumerate(np.geomspace(10, 400, 9))
    )
    found = survey_materials(sorbkit.fit(table, jobs=1).predictor).associations
    assert {each.constant for each in found} == {"capacity"}
