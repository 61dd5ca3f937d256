import time
from functools import partial

import pandas as pd
import pytest

import sorbkit
from sorbkit.system.tasks import Runner


@pytest.mark.slow
def test_the_number_of_jobs_changes_no_number(model, known, unseen):
    pd.testing.assert_frame_equal(sorbkit.fit(known, jobs=2).predict(unseen), model.predict(unseen), check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_tasks_that_were_started_ahead_survive_other_stages_and_are_dropped_on_an_error(jobs, recwarn):
    stages = []
    runner = Runner(jobs, progress=lambda stage, done, total: stages.append(stage))
    with runner.ahead("later", [partial(pow, 2, n) for n in range(9)]) as later:
        assert runner.run("now", [partial(abs, -1), partial(abs, -2)]) == [1, 2]
        assert later() == [2**n for n in range(9)]
    assert list(dict.fromkeys(stages)) == ["now", "later"]
    with pytest.raises(ZeroDivisionError), runner.ahead("never", [partial(time.sleep, 0.2)] * 50):
        runner.run("failing", [partial(divmod, 1, 0)] * 2)
    assert runner.run("again", [partial(abs, -3)] * 2) == [3, 3] and not recwarn.list


def test_tasks_that_run_ahead_do_not_see_later_changes():
    shared = {"a": 1}
    with Runner(2).ahead("Counting", [partial(len, shared) for _ in range(12)]) as results:
        shared["b"] = 2
        assert results() == [1] * 12
