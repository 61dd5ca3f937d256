"""The fit and its ANOVA, against statsmodels, published figures and known truths."""

from itertools import combinations

import designs
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from designs import REMOVAL
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.anova import anova_lm

import sorbkit


def random_design(count, seed):
    """A standard design that has lost a run, or runs at random levels; with some of them repeated."""
    rng = np.random.default_rng(seed)
    if seed % 2:
        points = np.vstack([designs.cube(count), rng.choice([-1, -0.5, 0, 0.5, 1], (8 * count, count))])
    else:
        points = designs.box_behnken(count) if count > 2 and seed % 4 else designs.composite(count, alpha=1)
        points = np.delete(points, rng.integers(4), axis=0)
    points = np.vstack([points, points[rng.choice(len(points), 3)]])
    return points, designs.table(
        points, lambda *x: 50 + rng.normal(0, 3, count) @ np.array(x) + 2 * x[0] * x[1], 2, seed
    )


def by_statsmodels(points, measured, more=""):
    letters = "ABCDE"[: points.shape[1]]
    terms = {own: own for own in letters} | {a + b: f"{a}:{b}" for a, b in combinations(letters, 2)}
    terms |= {f"{own}²": f"I({own} ** 2)" for own in letters}
    frame = pd.DataFrame(points, columns=list(letters)).assign(y=measured)
    return terms, smf.ols("y ~ " + " + ".join(terms.values()) + more, frame).fit()


@settings(max_examples=16)
@given(st.integers(2, 4), st.integers(0, 1000))
def test_random_designs_agree_with_statsmodels(count, seed):
    points, table = random_design(count, seed)
    terms, theirs = by_statsmodels(points, table[REMOVAL])
    result = sorbkit.surface(table)
    ours, partial = result.responses[REMOVAL], anova_lm(theirs, typ=3)
    rows = {row.source: row for row in ours.anova.rows}
    for name, formula in terms.items():
        assert ours.coefficients[name] == pytest.approx(theirs.params[formula])
        expected = partial.loc[formula, ["sum_sq", "F", "PR(>F)"]].tolist()
        assert [rows[name].sum_of_squares, rows[name].f, rows[name].p] == pytest.approx(expected)
    assert [rows["Model"].f, rows["Model"].p] == pytest.approx([theirs.fvalue, theirs.f_pvalue])

    cells = smf.ols("y ~ cell", pd.DataFrame({"y": table[REMOVAL], "cell": list(map(str, points))})).fit()
    assert [rows["Lack of fit"].f, rows["Lack of fit"].p, rows["Lack of fit"].df] == pytest.approx(
        cells.compare_f_test(theirs)
    )
    influence = theirs.get_influence()
    precision = np.ptp(theirs.fittedvalues) / np.sqrt(len(theirs.params) * theirs.mse_resid / len(points))
    expected = [theirs.rsquared, theirs.rsquared_adj, 1 - influence.ess_press / theirs.centered_tss, precision]
    quality = ours.quality
    assert [quality.r2, quality.adjusted_r2, quality.predicted_r2, quality.adequate_precision] == pytest.approx(
        expected
    )
    assert ours.fit.studentised == pytest.approx(influence.resid_studentized_external)
    interval = theirs.get_prediction().conf_int(obs=True)
    assert result.predict(table)[["low", "high"]].to_numpy() == pytest.approx(interval)


def test_the_actual_equation_is_the_fit_to_actual_settings():
    table = random_design(3, 1)[1]
    terms, theirs = by_statsmodels(table.iloc[:, :3].to_numpy(), table[REMOVAL])
    [actual] = sorbkit.surface(table).summary()["responses"][REMOVAL]["actual"]
    assert list(actual["coefficients"].values()) == pytest.approx(
        theirs.params[["Intercept", *terms.values()]].tolist()
    )
    assert list(actual["coefficients"])[4::5] == ["pH × Dose", "(Contact time)²"]


def test_categories_and_blocks():
    rng, points = np.random.default_rng(0), np.tile(designs.composite(2, 3, alpha=1), (3, 1))
    kind, block = np.repeat(["oak", "straw", "manure"], 11), np.tile([1] * 4 + [2] * 5 + [1, 1], 3)
    table = designs.table(points, designs.hill).assign(Feedstock=kind, Block=block)
    table[REMOVAL] += 3 * block + (kind == "oak") * (5 + 2 * points[:, 0]) + rng.normal(0, 0.1, 33)
    frame = pd.DataFrame(points, columns=["A", "B"]).assign(y=table[REMOVAL], kind=kind, block=block)
    theirs = smf.ols("y ~ C(block, Sum) + A*B + I(A**2) + I(B**2) + C(kind, Sum)*(A + B)", frame).fit()
    partial, result = anova_lm(theirs, typ=3)["sum_sq"], sorbkit.surface(table)
    ours = result.responses[REMOVAL]
    rows = {row.source: row for row in ours.anova.rows}
    found = [rows[name].sum_of_squares for name in ("A", "C", "AC", "Residual")]
    assert found == pytest.approx(partial[["A", "C(kind, Sum)", "C(kind, Sum):A", "Residual"]].tolist())
    assert (rows["C"].df, rows["Blocks"].df, rows["Pure error"].df) == (2, 1, 3)
    assert ours.quality.r2 == pytest.approx(1 - theirs.ssr / smf.ols("y ~ C(block)", frame).fit().ssr)
    assert result.optimum.settings["Feedstock"] == "oak"
    for equation in ours.equations:
        row = pd.DataFrame({"pH": [4.0], "Dose (g/L)": 1.2, **equation.categories})
        by_hand = np.array(list(equation.coefficients.values())) @ [1, 4, 1.2, 4 * 1.2, 4**2, 1.2**2]
        assert result.predict(row)["predicted"][0] == pytest.approx(by_hand)


def test_the_published_chromium_design(data):
    """The figures are those of NovaMdev's reanalysis of Bayuo et al., doi:10.1007/s13201-020-01213-3."""
    [found] = sorbkit.surface(data / "raw" / "chromium_ccd.csv").responses.values()
    published = [1.3467155, -0.0611862, 0.4161340, 0.6251593, 0.0014996, -0.0052487, 0.2346922]
    published += [-0.1345196, -0.1698662, -0.0072717]
    assert [*found.coefficients.values(), found.quality.r2] == pytest.approx([*published, 0.9764317], rel=1e-3)


def test_yield_is_a_second_response(data):
    summary = sorbkit.surface(data / "raw" / "rsm data.csv").summary()
    assert list(summary["responses"]) == ["yield", "adsorption"]
    assert [own["name"] for own in summary["factors"].values()] == ["temperature", "time"]


def test_the_simulated_box_behnken(cases):
    reduced = sorbkit.surface(cases / "simulated" / "box_behnken.csv", reduce=True).responses[REMOVAL]
    truth = {"Intercept": 80, "A": 8, "B": 9, "C": -7, "AB": 3, "A²": -9, "B²": -6, "C²": -2}
    assert reduced.coefficients == pytest.approx(truth, abs=0.7)  # the noise has an SD of 0.6


def test_an_exact_removal_without_c0(cases):
    summary = sorbkit.surface(cases / "meanings" / "removal_only_design.csv").summary()
    found = summary["responses"][REMOVAL]
    assert found["coefficients"] == pytest.approx({"Intercept": 70, "A": 9, "B": 3, "AB": 0, "A²": -4, "B²": -2})
    assert all(row["p"] is None for row in found["anova"]) and "AB" not in found["reduced"]["coefficients"]
    assert summary["optimum"]["settings"] == {"Dosage (g)": 2.2, "Contact time (min)": 82.5}


def test_reduction_keeps_the_hierarchy():
    table = designs.table(designs.box_behnken(), lambda a, b, c: 50 + 9 * a * b, seed=1)
    assert list(sorbkit.surface(table, reduce=True).responses[REMOVAL].coefficients) == ["Intercept", "A", "B", "AB"]
    assert list(sorbkit.surface(table, model="C2").responses[REMOVAL].coefficients) == ["Intercept", "C", "C²"]


def test_a_reduced_model_is_scored_on_runs_that_did_not_choose_it():
    points = designs.composite(2, 4)
    table = designs.table(points, lambda a, b: 50 + a + 0.7 * b**2, noise=1, seed=3)
    coding = {"pH": "3:7", "Dose (g/L)": "1:2"}
    errors = [
        sorbkit.surface(table.drop(index=run), factors=coding, reduce=True).predict(table.loc[[run]])["predicted"][0]
        - y
        for run, y in table[REMOVAL].items()
    ]
    found = sorbkit.surface(table, reduce=True).responses[REMOVAL]
    assert (
        found.quality.press == pytest.approx(np.sum(np.square(errors))) and found.quality.press > found.as_usual.press
    )
