import numpy as np
import pytest

import sorbkit

Q, BOUNDS = "q (mg/g)", ["q_low", "q_pred", "q_high"]


def test_a_new_material_never_falls_with_time(model, unseen):
    rows = unseen.iloc[[0] * 50].assign(**{"Contact time (min)": np.linspace(0, 3000, 50)})
    q = model.predict(rows)["q_pred"].to_numpy()
    assert q[0] == 0 and (np.diff(q) > 0).all()


@pytest.mark.slow
@pytest.mark.parametrize("dropped", [[], ["Dose (g/L)"], ["Solute"], ["Study", "Material"]])
def test_zeros_gaps_and_missing_columns_fit(literature, dropped):
    table = literature[:160].drop(columns=dropped)
    table.loc[::9, ["Contact time (min)", Q]] = 0.0
    table.loc[1::13, Q], table.loc[2::7, "pH"] = 0.0, np.nan
    result = sorbkit.fit(table, jobs=1).predict(table)
    assert np.isfinite(result[BOUNDS]).all(axis=None) and result["q_pred"].corr(table[Q]) > 0.9
    assert ("removal_pred" in result) == ("Dose (g/L)" in table)
