"""The solution by blocks, against the textbook formulas on one dense covariance."""

import numpy as np
import pytest

import sorbkit
from sorbkit.models.identity import numbered, own_rows
from sorbkit.models.isotherm import blocks
from sorbkit.models.isotherm.posterior import Evidence


def dense_posterior(model, asked):
    prior, evidence = model.prior, Evidence.joined(list(model.evidence.values()))

    def covariance(a, b):
        trend = (
            prior.design(a.places.terms[a.place], a.directions) @ prior.design(b.places.terms[b.place], b.directions).T
        )
        return trend + a.covariance_with(b, prior.local_covariance(a.places, b.places))

    cross = covariance(asked, evidence.probes)
    gain = cross @ np.linalg.inv(covariance(evidence.probes, evidence.probes) + np.diag(evidence.noise))
    return prior.mean @ asked.directions + gain @ evidence.targets, covariance(asked, asked) - gain @ cross.T


@pytest.mark.parametrize("left_out", [0.0, 0.05, 0.5])
def test_blocks_agree_with_one_dense_solution(model, known, unseen, left_out):
    train, rng = model.predictor.train, np.random.default_rng(0)
    isotherms = model.predictor.model.isotherms.without(np.arange(train.count("row")) < left_out * train.count("row"))
    frames = [model.query(rows).frame for rows in (known[::29], known[-3:].assign(Material="New"), unseen[::5])]
    for frame in frames:
        located = isotherms.locate(numbered(frame, train))
        asked = located.probes(rng.normal(size=(6, len(frame))))
        mean, covariance = dense_posterior(isotherms, asked)
        assert (isotherms.parameters(located) * asked.directions).sum(0) == pytest.approx(mean, abs=1e-6)
        assert isotherms.posterior.covariance(asked) == pytest.approx(covariance, abs=1e-6)
        assert isotherms.posterior.variance(asked) == pytest.approx(covariance.diagonal(), abs=1e-6)


@pytest.mark.parametrize("dropped", [["Study"], ["Study", "Material"]])
def test_a_study_that_is_cut_keeps_every_row_and_each_material_its_curve(known, monkeypatch, dropped):
    monkeypatch.setattr(blocks, "_MOST_FLASKS", 12)
    monkeypatch.setattr(blocks, "_FEWEST_FLASKS", 1)
    table = known[:96].drop(columns=dropped)
    model = sorbkit.fit(table)
    train, isotherms = model.predictor.train, model.predictor.model.isotherms
    sizes = [len(evidence.targets) for evidence in isotherms.evidence.values()]
    assert max(sizes) <= 12 and sum(sizes) == train.count("row")
    assert np.median(np.abs(np.log(model.predictor.uptake(own_rows(train)) / train.q))) < 0.05
