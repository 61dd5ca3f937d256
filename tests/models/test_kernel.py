import numpy as np
import pytest

from sorbkit.models.kernel import learn_kernel


def test_the_kernel_finds_the_coordinate_that_matters():
    rng = np.random.default_rng(0)
    blocks = [
        (x, np.sin(1.5 * x[:, 0] + rng.uniform(0, 6)) + rng.normal(0, 0.1, len(x)))
        for x in (rng.normal(size=(n, 2)) for n in range(10, 40))
    ]
    kernel = learn_kernel(blocks, 2, freedom=1e3, steps=60)
    assert kernel.inverse_lengths[0] > 10 * kernel.inverse_lengths[1] and kernel.noise == pytest.approx(0.01, rel=0.4)
