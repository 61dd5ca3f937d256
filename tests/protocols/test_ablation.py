import numpy as np
import pytest

import sorbkit
from sorbkit.models.interface import ModelSpec
from sorbkit.protocols.ablation import corrected_p, ion_studies
from sorbkit.system.tasks import Runner


@pytest.mark.slow
@pytest.mark.parametrize("regressor", [None, "elastic_net"])
def test_the_ablation_compares_three_different_models_on_identical_rows(literature, regressor):
    studies = ion_studies(
        sorbkit.read(literature[literature["Study"] < "Simulated study 05"].drop(columns="Study")),
        ModelSpec(regressor),
        Runner(),
    )
    parts = [part.sort_index() for _, part in studies.example.groupby("variant")]
    assert (
        all(part.index.equals(parts[0].index) for part in parts)
        and len({tuple(part["predicted"]) for part in parts}) == 3
    )
    assert set(studies.ablation) == set(studies.unseen)


def test_the_corrected_t_test_by_hand():
    # mean 2, variance 1: t = 2 / sqrt(1/3 + 3/7) = 2.291 on 2 degrees of freedom
    assert corrected_p(np.array([1.0, 2, 3])) == pytest.approx(0.149, abs=1e-3)
