import pytest

import sorbkit
from sorbkit.models.regressors.catalogue import CATALOGUE, usable


@pytest.mark.slow
@pytest.mark.parametrize("name", CATALOGUE)
def test_every_regressor_fits_saves_and_keeps_the_ceiling(small, tmp_path, caplog, name):
    if not usable(name):
        pytest.skip(f"{name} cannot be imported")
    model = sorbkit.fit(small, model=name, trials=1, jobs=1)
    model.save(tmp_path / "run")
    rows = small.assign(**{"C0 (mg/L)": small["C0 (mg/L)"] / 3})
    result = sorbkit.load(tmp_path / "run").predict(rows)
    assert result.equals(model.predict(rows)) and "rebuilt" not in caplog.text
    assert result["q_high"].between(0, rows["C0 (mg/L)"] / rows["Dose (g/L)"]).all()
