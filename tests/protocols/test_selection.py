from dataclasses import replace

import numpy as np
import pytest

import sorbkit
from sorbkit.analysis.scores.comparison import compare
from sorbkit.models.regressors.catalogue import usable
from sorbkit.protocols.selection import select
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.system.tasks import Runner


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["boosted", "classic"])
def test_changing_the_test_rows_changes_nothing_fitted(literature, protocol):
    table, recipe = sorbkit.read(literature[:150]), replace(protocol_for(Settings(protocol, trials=2)), repeats=1)
    first = select(table, recipe, 0, Runner())
    train, test = first.split
    frame = table.frame.copy()
    frame.loc[frame.index[test], ["q", "surface_area", "ash"]] = [1.0, 999.0, np.nan]
    changed = replace(table, frame=frame)
    second = select(changed, recipe, 0, Runner())
    assert (first.spec, first.imputation) == (second.spec, second.imputation)
    assert [c.trials for c in first.candidates.values()] == [c.trials for c in second.candidates.values()]
    a, b = compare(table, first, Runner()), compare(changed, second, Runner())
    assert a.predicted.iloc[train].equals(b.predicted.iloc[train])
    assert a.models[a.winner].test.r2 > 0.3 and a.models[a.winner].increase_in_mse["c0"] > 0
    assert a.widths.width_max < 2 * table.q.max()


@pytest.mark.slow
@pytest.mark.skipif(not usable("catboost"), reason="only CatBoost uses spare cores")
def test_spare_cores_change_no_number_of_a_search(literature):
    table, protocol = (
        sorbkit.read(literature[:100]),
        replace(protocol_for(Settings(model="catboost", trials=1)), chained=False),
    )
    assert select(table, protocol, 0, Runner(1)).candidates == select(table, protocol, 0, Runner(2)).candidates
