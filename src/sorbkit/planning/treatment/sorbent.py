"""What a model believes of some biochars in a water: many isotherms for each, drawn from its posterior.

A treatment is worked out once for every draw, and the spread of the results is its interval.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri

from sorbkit.chemistry.process.isotherm import LEAST_N
from sorbkit.chemistry.process.shared_isotherms import SharedIsotherms
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.mixtures import competing_masses, known_masses
from sorbkit.models.identity import numbered
from sorbkit.models.isotherm.apparent import apparent_isotherms
from sorbkit.models.isotherm.flasks import FlaskReader, Flasks
from sorbkit.models.isotherm.model import IsothermModel, Located
from sorbkit.models.isotherm.posterior import Probes
from sorbkit.models.isotherm.response import (
    AFFINITY,
    CAPACITY,
    HETEROGENEITY,
    PARAMETERS,
    UNTRIED_DOSE_EFFECT,
    USUAL_EXPONENT,
    dose_effect,
    exponent,
    levers_at,
    ln_isotherm,
    time_to_half,
)
from sorbkit.planning.treatment.question import UNNAMED
from sorbkit.planning.treatment.tested import tested_for
from sorbkit.system.tasks import one_thread
from sorbkit.uncertainty.conformal import normal_multiple
from sorbkit.uncertainty.levels import levels_of
from sorbkit.uncertainty.predictor import Predictor

# Near complete removal a flask shows little of its isotherm's height. Beyond this, its scatter is that of measuring a
# small Ce, and says nothing more about the biochar.
_LEAST_SHOWN = 1 / 3
# Flasks on a plateau hardly show where an isotherm starts to fall. So below the least Ce that was measured, its slope
# on logarithmic axes, which may be anything from 0 to 1, has this SD beside the model's own doubt.
_UNMEASURED_SLOPE = 0.2


def _normal_draws(count: int, size: int, seed: int) -> np.ndarray:
    """A row of zeros, then `count` rows of standard normal numbers. Sobol's points fill the tails more evenly."""
    from scipy.stats import qmc

    return np.vstack([np.zeros(size), ndtri(qmc.Sobol(size, rng=seed).random(count).clip(1e-9, 1 - 1e-9))])


def independent_draws(count: int, size: int, seed: int) -> np.ndarray:
    """So many rows in all, the first of zeros, to go beside others. Two sets of Sobol's points would go together."""
    evenly = ndtri((np.arange(count - 1) + 0.5) / (count - 1))
    shuffled = np.random.default_rng(seed).permuted(np.tile(evenly[:, None], size), axis=0)
    return np.vstack([np.zeros(size), shuffled])


@dataclass(frozen=True, eq=False)
class Sorbents:
    """Arrays have a row for each case and a column for each solute. A case is one draw of one biochar.

    `theta` holds the model's parameters, `centre` the most probable ones, and `untried` the dose effect where the table
    had one dose only. The dose effect is not carried below the `least_dose` (g/L), where it would flatter. The
    isotherms are those after `time` (min) in a water of this `feed` (mg/L), and are drawn most truly `near` (mg/L).
    Below the `lowest` concentration that was measured (mg/L), the slope of ln q on ln C is off by the `drift`.
    `lift` is added to ln q, for a mixture's departure from theory.
    """

    reader: FlaskReader
    solutes: tuple[str, ...]
    molar_masses: np.ndarray
    least_dose: float
    theta: np.ndarray
    centre: np.ndarray
    untried: np.ndarray
    scaling_masses: np.ndarray
    feed: np.ndarray
    near: np.ndarray
    lowest: np.ndarray
    drift: np.ndarray
    lift: np.ndarray
    time: np.ndarray

    def __len__(self) -> int:
        return len(self.feed)

    def __getitem__(self, cases: np.ndarray | slice) -> "Sorbents":
        by_case = ("theta", "centre", "untried", "scaling_masses", "feed", "near", "lowest", "drift", "lift", "time")
        return replace(self, **{name: vars(self)[name][cases] for name in by_case})

    def _flasks(self, dose: np.ndarray) -> Flasks:
        feed, doses = self.feed.ravel(), np.repeat(dose, len(self.solutes))
        frame = pd.DataFrame({"c0": feed, "dose": doses, "ceiling": feed / doses, "time": self.time.ravel()})
        flasks = self.reader(frame, self.scaling_masses.ravel())
        ln_least = np.log(self.least_dose) if self.reader.dose_varied else 0.0
        return replace(flasks, ln_dose=np.maximum(flasks.ln_dose, ln_least))

    @staticmethod
    def _flat(parameters: np.ndarray) -> np.ndarray:
        return parameters.reshape(-1, PARAMETERS).T

    def isotherms(self, dose: np.ndarray) -> SharedIsotherms:
        """In a flask of each case's dose (g/L).

        The posterior knows an isotherm's height far better than its single parameters, and takes that height to be
        linear in them. So each draw is raised or lowered to the height that it stands for.
        """
        flasks, theta, centre = self._flasks(dose), self._flat(self.theta).copy(), self._flat(self.centre)
        theta[HETEROGENEITY] = np.maximum(theta[HETEROGENEITY], logit(LEAST_N / flasks.steepest))
        ln_c = flasks.ln_c0 + np.log(self.near / self.feed).ravel()
        height = ln_isotherm(centre, flasks, ln_c) + (levers_at(centre, flasks, ln_c) * (theta - centre)).sum(0)
        height += (self.lift + self.drift * np.log(np.fmax(self.lowest / self.near, 1))).ravel()
        theta[CAPACITY] += height - ln_isotherm(theta, flasks, ln_c) - self.untried.ravel() * flasks.ln_untried
        return apparent_isotherms(theta, flasks, self.feed, self.solutes, self.molar_masses)

    def isotherms_at(self, cases: np.ndarray, dose: np.ndarray) -> SharedIsotherms:
        return self[cases].isotherms(dose)

    @property
    def half_time(self) -> np.ndarray:
        """In min: when half of the uptake at `time` is reached."""
        return time_to_half(self._flat(self.theta), self._flasks(np.ones(len(self)))).reshape(self.feed.shape)

    @property
    def dose_effect(self) -> np.ndarray:
        """g of each case, averaged over its solutes; zero where the table did not vary the dose."""
        return dose_effect(self._flat(self.theta)).reshape(self.feed.shape).mean(axis=1) * self.reader.dose_varied


@dataclass(frozen=True, eq=False)
class Beliefs:
    """`sorbents` has the `draws` of one biochar after another; the first of each is the best estimate.

    For each biochar: the `level` of each solute, and whether held-out rows say how wide its intervals must be.
    """

    sorbents: Sorbents
    draws: int
    level: np.ndarray
    has_interval: np.ndarray

    def of(self, biochar: int) -> Sorbents:
        return self.sorbents[biochar * self.draws : (biochar + 1) * self.draws]


def _deviations(model: IsothermModel, located: Located, normal: np.ndarray) -> np.ndarray:
    """Draws of one biochar's parameters less their means, with the axes draw, solute, parameter."""
    solutes = len(located.place)
    each = Probes(located.places, np.repeat(located.place, PARAMETERS), np.tile(np.eye(PARAMETERS), solutes))
    variances, axes = np.linalg.eigh(model.posterior.covariance(each))
    # The symmetric root does not depend on the signs of the axes, which differ between machines.
    root = axes * np.sqrt(variances.clip(0)) @ axes.T
    return (normal @ root).reshape(len(normal), solutes, PARAMETERS)


def _scatter(model: IsothermModel, located: Located, left: np.ndarray) -> np.ndarray:
    """The SD of ln(the isotherm's height) that a flask's scatter amounts to, if the share `left` stays dissolved."""
    theta, flasks, taken = model.parameters(located), located.flasks, 1 - left
    ln_c = flasks.ln_c0 + np.log(left)
    bend = exponent(theta, flasks) * levers_at(theta, flasks, ln_c)[AFFINITY] / USUAL_EXPONENT
    shown = left / (left + bend * taken) * model.scale.slope(taken, np.ones(len(left)))
    q = flasks.unit * np.exp(ln_isotherm(theta, flasks, ln_c))
    return np.sqrt(model.noise_of(located, q)) / np.clip(shown, _LEAST_SHOWN, 1)


def _stretches(predictor: Predictor, rows: pd.DataFrame, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's level, and how many times wider than the model's own its held-out intervals had to be."""
    in_table = numbered(rows, predictor.train)
    level, assayed = levels_of(in_table, predictor.train), predictor.vouched_for(predictor.with_assayed(in_table))
    multiples = {name: predictor.intervals.multiple(name, confidence) for name in set(level)}
    multiple = np.where(assayed, predictor.intervals.after_assays(confidence), [multiples[name] for name in level])
    return np.where(assayed, "row", level), np.maximum(multiple / normal_multiple(confidence), 1)


@one_thread()
def believed(predictor: Predictor, rows: pd.DataFrame, near: np.ndarray, count: int, confidence: float) -> Beliefs:
    """Draw `count` isotherms for each biochar. `count` should be a power of two.

    `rows` have every input, with C0 and the time: those of one biochar's solutes, then the next one's. `near` (mg/L)
    has a row for each biochar and a column for each solute. A single flask's scatter counts as doubt about the height,
    since half of it does not average out. The isotherms are never tilted.
    """
    (biochars, solutes), known = near.shape, predictor.known.frame
    level, stretch = _stretches(predictor, rows, confidence)
    has_interval = np.isfinite(stretch).reshape(near.shape).all(axis=1)
    stretch = np.where(np.isfinite(stretch), stretch, 1).reshape(near.shape)
    normal = _normal_draws(count, solutes * (PARAMETERS + 3), predictor.spec.seed)
    of_scatter, of_slope, of_dose, of_parameters = np.split(normal, solutes * np.arange(1, 4), axis=1)

    rows, model = predictor.numbered(rows), predictor.calibrated.isotherms
    located = model.locate(rows)
    centre = model.parameters(located).T.reshape(biochars, 1, solutes, PARAMETERS)
    scatter = _scatter(model, located, (near.ravel() / rows["c0"]).to_numpy(float)).reshape(near.shape)
    theta = np.empty((biochars, len(normal), solutes, PARAMETERS))
    for number, own in enumerate(np.arange(len(rows)).reshape(near.shape)):
        deviations = _deviations(model, located[own], of_parameters)
        deviations[:, :, CAPACITY] += of_scatter * scatter[number]
        theta[number] = centre[number] + deviations * stretch[number, :, None]

    def for_each_draw(values: np.ndarray) -> np.ndarray:
        return np.repeat(values.reshape(near.shape), len(normal), axis=0)

    names = tuple(rows["solute"].iloc[:solutes]) if "solute" in rows else (UNNAMED,)
    doses = column_or_gaps(known, "dose")
    sorbents = Sorbents(
        model.reader,
        names,
        competing_masses(names, known_masses(known)),
        least_dose=doses[doses > 0].min(),
        theta=theta.reshape(-1, solutes, PARAMETERS),
        centre=np.broadcast_to(centre, theta.shape).reshape(-1, solutes, PARAMETERS),
        untried=np.tile(of_dose * UNTRIED_DOSE_EFFECT, (biochars, 1)),
        scaling_masses=for_each_draw(model.atlas.encoder.scaling_masses(rows)),
        feed=for_each_draw(rows["c0"].to_numpy(float)),
        near=for_each_draw(near),
        lowest=for_each_draw(tested_for(predictor, rows)["lowest"].to_numpy()),
        drift=np.tile(of_slope * _UNMEASURED_SLOPE, (biochars, 1)),
        lift=for_each_draw(np.zeros(near.shape)),
        time=for_each_draw(column_or_gaps(rows, "time").to_numpy(float)),
    )
    return Beliefs(sorbents, len(normal), level.reshape(near.shape), has_interval)
