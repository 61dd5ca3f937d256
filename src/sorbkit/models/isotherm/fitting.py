"""Fit the isotherm model to a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import FLAGS
from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.grouping import first_of_each, group_numbers, positions_by
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.identity import MATERIAL, STUDY, own_rows
from sorbkit.models.isotherm.blocks import partition
from sorbkit.models.isotherm.flasks import FLASK_INPUTS, FlaskReader, Flasks
from sorbkit.models.isotherm.learning import review, revised_noise, revised_prior
from sorbkit.models.isotherm.model import IsothermModel, as_stored
from sorbkit.models.isotherm.noise import LEAST_VARIANCE, USUAL_VARIANCE, Noise
from sorbkit.models.isotherm.places import Atlas, Places
from sorbkit.models.isotherm.posterior import Block, Evidence, Posterior, Probes
from sorbkit.models.isotherm.prior import Prior, Sources
from sorbkit.models.isotherm.stepping import SETTLING_STEPS, STEPS, Walker, doubt, trust
from sorbkit.models.scale import Scale

# These repeat other inputs, or are set by traces that most tables leave out.
_REDUNDANT = ("n_c", "on_c", *(FLAGS[symbol] for symbol in ("S", "Si", "K", "P")))
# Across laboratories these texts name the study more than the chemistry, and their families stand for them.
_NAMING_THE_STUDY = ("feedstock", "modification")
# Where the fit starts. The capacity is e^0.5 times an uptake that 70% of the flasks stay under, and the sites are a
# little over half full at the usual C0.
_USUAL_UPTAKE, _CAPACITY_ABOVE_IT, _USUAL_AFFINITY = 0.7, 0.5, 0.5
# n is 0.38 of its limit, g is 0.2, the half time is 15 min, and the rate law is close to second order.
_USUAL_SHAPE = (-0.5, -1.2, 2.7, -0.1)
# The first steps only find the curves. Variances learned from them would be far too large.
_FIRST_LEARNING_STEP = 2


def _place_inputs(train: Experiments) -> dict[str, str]:
    left_out = (*FLASK_INPUTS, *co_solute_columns(train.inputs), *_REDUNDANT)
    left_out += _NAMING_THE_STUDY if train.count("study") > 1 else ()
    return {name: role for name, role in train.inputs.items() if name not in left_out}


def _start(flasks: Flasks, q: np.ndarray) -> np.ndarray:
    """The prior mean of the parameters."""
    uptake = (q / flasks.unit)[q > 0]
    ln_uptake = np.log(np.quantile(uptake, _USUAL_UPTAKE)) if len(uptake) else 0.0
    return np.array([ln_uptake + _CAPACITY_ABOVE_IT, _USUAL_AFFINITY - np.median(flasks.ln_c0), *_USUAL_SHAPE])


def _distinct_flasks(train: Experiments, used: np.ndarray, scale: Scale) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each set of replicates; and beside it the set's `number`, its `count` and its mean `u` on the scale."""
    rows, number = own_rows(train)[used], train.groups["row"][used]
    first, replicate = first_of_each(number)
    count = np.bincount(replicate)
    u = np.bincount(replicate, scale.forward(train.q[used], ceilings(rows))) / count
    return rows.iloc[first], pd.DataFrame({"number": number[first], "count": count, "u": u})


def fit_isotherms(train: Experiments, used: np.ndarray, seed: int) -> IsothermModel:
    """The model of the `used` rows. It knows studies and materials by their numbers in the whole of `train`."""
    scale, inputs = Scale.suited_to(train.frame), _place_inputs(train)
    rows, sets = _distinct_flasks(train, used, scale)
    water = [name for name in inputs if name in train.named("solute", "condition")]
    in_order = rows.groupby(water, dropna=False).ngroup().to_numpy() if water else np.zeros(len(rows), int)
    block = partition(rows[STUDY].to_numpy(), rows[MATERIAL].to_numpy(), in_order, seed)
    order = np.argsort(block, kind="stable")
    rows, sets, block = rows.iloc[order], sets.iloc[order], block[order]
    study, material = rows[STUDY].to_numpy(), rows[MATERIAL].to_numpy()

    encoder = Encoder(train, inputs=inputs)
    first, place = first_of_each(group_numbers(rows, [MATERIAL, *inputs], within=block))
    atlas = Atlas.suited_to(encoder, rows.iloc[first], seed)
    places = atlas.places(atlas.encode(rows.iloc[first]), study[first], material[first], block[first])
    masses = encoder.scaling_masses(rows)
    reader = FlaskReader.suited_to(rows, train.inputs, masses, weights=1 / np.bincount(study)[study])
    flasks, q = reader(rows, masses), scale.inverse(sets["u"].to_numpy(), ceilings(rows))

    prior = Prior.usual(Sources(atlas.owners), _start(flasks, q), train.count("study"), train.count("material"))
    walker = Walker(flasks, sets["u"].to_numpy(), material, scale, np.tile(prior.mean[:, None], len(rows)))
    prior, evidence, noise = _learn(walker, prior, places, place, sets)
    return IsothermModel(reader, atlas, scale, prior, as_stored(evidence, atlas).by_block(), noise)


def _learn(
    walker: Walker, prior: Prior, places: Places, place: np.ndarray, sets: pd.DataFrame
) -> tuple[Prior, Evidence, Noise]:
    """Step by step, learn the parameters, their variances, the noise, and how far to trust each flask."""
    study, studies = places.study[place], len(prior.wildness)
    replicates, count = sets["number"].to_numpy(), sets["count"].to_numpy()
    rows_of = dict(enumerate(positions_by(places.block[place])))
    probes = {number: Probes(places, place, walker.slopes)[rows] for number, rows in rows_of.items()}
    noise, trusted = Noise(np.full(studies, USUAL_VARIANCE), np.zeros(studies), USUAL_VARIANCE), np.ones(len(place))

    for step in range(STEPS):
        ln_q = walker.scale.ln_q(walker.response.q, walker.flasks.ceiling)
        usual_ln_q = np.bincount(study, ln_q, studies) / np.maximum(np.bincount(study, minlength=studies), 1)
        noise = replace(noise, usual_ln_q=usual_ln_q)
        expected = noise(study, ln_q, count) + doubt(step)
        variance, targets = np.maximum(expected / trusted, LEAST_VARIANCE), walker.targets(prior.mean[:, None])
        if step == STEPS - 1:
            break

        covariances, blocks = {}, {}
        for number, rows in rows_of.items():
            own = replace(probes[number], directions=walker.slopes[:, rows])
            covariances[number] = prior.local_covariance(own.places, own.places)
            evidence = Evidence(own, targets[rows], variance[rows], replicates[rows])
            blocks[number] = Block.solved(evidence, prior, covariances[number])
        posterior = Posterior.of(prior, blocks)
        local = [np.vecdot(covariances[n], block.pulls(posterior.weights)[:, None]) for n, block in blocks.items()]
        walker.step_towards((prior.trend_at(places, posterior.weights) + np.hstack(local))[:, place])
        if _FIRST_LEARNING_STEP <= step < STEPS - SETTLING_STEPS:
            seen = review(posterior, covariances)
            trusted = trust(seen.residual, seen.leverage, variance, expected)
            squares = trusted * seen.residual**2 / noise.factor(study, ln_q, count)
            prior, noise = revised_prior(prior, seen), revised_noise(noise, study, squares, seen.leverage)
        blocks.clear()  # so that two sets of them are never held at once
    return prior, Evidence(Probes(places, place, walker.slopes), targets, variance, replicates), noise
