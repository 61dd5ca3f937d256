import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorbkit.models.scale import Scale, approach

SCALE = Scale(0.25, 1.05, 0.002, 0.01)


@given(st.floats(0, 1), st.floats(1e-3, 1e5))
def test_the_scale_goes_there_and_back(share, ceiling):
    q, ceiling = np.array([share * ceiling, share * ceiling]), np.array([ceiling, np.nan])
    assert SCALE.inverse(SCALE.forward(q, ceiling), ceiling) == pytest.approx(q, rel=1e-4, abs=1e-7 * ceiling[0])


def test_a_stored_scale_is_the_same():
    assert Scale.from_arrays(SCALE.arrays()) == SCALE


def test_materials_at_the_ceiling_keep_their_order():
    q = approach(np.array([99.9, 100, 101, 150]), np.full(4, 100.0))
    assert (np.diff(q) > 0).all() and q.max() < 100
