import numpy as np
import pandas as pd
import pytest

from sorbkit.planning.validate import Validation, confront


def test_the_arithmetic_of_the_papers_confirmation_runs():
    predicted = (
        pd.DataFrame({"q_pred": [37.64, 25.79, 13.08, 13.08], "level": "row"})
        .eval("q_low = q_pred * 0.9")
        .eval("q_high = q_pred * 1.1")
    )
    runs = confront(pd.Series([36.98, 25.60, 12.77, 14.77]), predicted, np.array([0, 1, 2, 2]), np.full(4, np.nan))
    assert runs["deviation_percent"].tolist() == pytest.approx([1.785, 0.742, -5.011], abs=1e-3)
    assert runs["replicates_inside"].tolist() == [1, 1, 1] and Validation(runs, 0.9).verdict.startswith(
        "Confirmed: 3 of 3"
    )
