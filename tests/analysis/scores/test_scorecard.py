import numpy as np
import pandas as pd
import pytest

import sorbkit

Q, BOUNDS = "q (mg/g)", ["q_low", "q_pred", "q_high"]


@pytest.mark.slow
def test_a_random_effect_per_study_has_no_skill_on_new_studies():
    rng = np.random.default_rng(0)
    study = np.repeat(np.arange(20), 12)
    table = pd.DataFrame(
        {
            "Study": [f"Paper {chr(65 + s)}" for s in study],
            "Ash (%)": rng.uniform(1, 60, 20)[study],
            "pH": rng.uniform(3, 8, len(study)),
        }
    )
    card = sorbkit.evaluate(
        table.assign(**{Q: rng.uniform(5, 100, 20)[study] * rng.lognormal(0, 0.02, len(study))}), jobs=1
    )
    assert card.scores["row"]["r2"] > 0.9 and card.scores["study"]["r2"] < 0.1
    assert any("another laboratory: do not use it" in line for line in card.verdict)


@pytest.mark.slow
def test_replicates_stay_together_and_unsupported_levels_say_why(small):
    noise = small.assign(**{Q: np.random.default_rng(0).uniform(0.1, 2, len(small))})
    card = sorbkit.evaluate(pd.concat([noise] * 3))
    assert card.scores["row"]["r2"] < 0.3 and card.scores["row"]["groups"] == 24
    assert list(card.scores) == ["row"] and "no study column" in card.skipped["study"]


@pytest.mark.slow
def test_a_held_out_q_does_not_reach_its_own_prediction(small):
    before = sorbkit.evaluate(small).predictions["row"]
    held = (before["fold"] == before["fold"].iloc[0]).to_numpy()
    after = sorbkit.evaluate(small.assign(**{Q: small[Q].mask(held, 0.5)})).predictions["row"]
    pd.testing.assert_frame_equal(after.loc[held, BOUNDS], before.loc[held, BOUNDS])
    assert not after.loc[~held, "q_pred"].equals(before.loc[~held, "q_pred"])


@pytest.mark.slow
def test_a_held_out_q_does_not_reach_its_own_interval(literature):
    table = literature[literature["Study"] < "Simulated study 05"].assign(Solute="Cd")
    before = sorbkit.evaluate(table, jobs=1).predictions
    held = (before["study"]["fold"] == 1).to_numpy()
    after = sorbkit.evaluate(table.assign(**{Q: table[Q].mask(held, table[Q] / 3)}), jobs=1).predictions["study"]
    pd.testing.assert_frame_equal(after.loc[held, BOUNDS], before["study"].loc[held, BOUNDS])
    assert (after.loc[~held, "q_low"] != before["study"].loc[~held, "q_low"]).all()


@pytest.mark.slow
@pytest.mark.parametrize("level", ["row", "material", "study"])
def test_the_scorecard_scores_what_predict_gives(known, level):
    rows = sorbkit.evaluate(known, jobs=1).predictions[level]
    held = (rows["fold"] == 2).to_numpy()
    predicted = sorbkit.fit(known[~held], jobs=1).predict(known[held])
    assert predicted[BOUNDS].to_numpy() == pytest.approx(rows.loc[held, BOUNDS].to_numpy(), rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(5, 1), (1, 1, 4), (2, 2, 2), (1,) * 6])
def test_tiny_studies_fit_and_score(small, sizes):
    table = small[::4].assign(Study=np.repeat(list("ABCDEF")[: len(sizes)], sizes))
    assert np.isfinite(sorbkit.fit(table).predict(table)[BOUNDS]).all(axis=None)
    assert ("study" in sorbkit.evaluate(table).scores) == (len(sizes) > 2)
