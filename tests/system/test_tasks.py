import pandas as pd
import pytest

import sorbkit


@pytest.mark.slow
def test_the_number_of_jobs_changes_no_number(model, known, unseen):
    pd.testing.assert_frame_equal(sorbkit.fit(known, jobs=2).predict(unseen), model.predict(unseen), check_exact=True)
