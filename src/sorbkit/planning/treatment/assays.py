"""The assays that would narrow a treatment's interval."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import INPUT_ROLES
from sorbkit.experiments.derived import column_or_gaps, with_derived
from sorbkit.models.identity import materials_and_solutes
from sorbkit.planning.treatment.biochars import Biochars
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.question import Question
from sorbkit.planning.treatment.schemes import MOST_DOSE
from sorbkit.uncertainty.predictor import Predictor

# An interval whose ends are further apart than this is too wide to act on: a tank built for its upper end might be
# dosed at a third of that.
WIDEST_USEFUL = 3.0
# In g/L: what can be weighed into a litre, and shaken. The doses are these steps apart.
_LEAST_WEIGHED, _MOST_SHAKEN = 0.01, MOST_DOSE / 2
_DOSES = np.array([step * 10.0**power for power in range(-2, 2) for step in (1, 2, 5)])
# The doses reach at least this factor each way from the best estimate.
_LEAST_REACH = 3.0
# In min: about a bed's contact time, at which a flask shows the rate.
_SHORT_TIME = 15.0
# Two flasks whose settings are within this factor teach about the same. It spans half of the widest step in the doses.
_ALIKE = 1.6


def _three_doses(dose: Bounded) -> np.ndarray:
    """Round doses (g/L) across the interval, so that the limit is met within them and not beyond."""
    middle = np.clip(dose.value, _LEAST_WEIGHED * _LEAST_REACH, _MOST_SHAKEN / _LEAST_REACH)
    ends = np.fmin(dose.low, middle / _LEAST_REACH), np.fmax(dose.high, middle * _LEAST_REACH)
    low, high = np.clip(ends, _LEAST_WEIGHED, _MOST_SHAKEN)
    return np.unique(_DOSES[np.abs(np.log(_DOSES[:, None] / [low, middle, high])).argmin(axis=0)])


def _is_alike(one: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
    """A gap is like anything."""
    return ~(np.abs(np.log(one) - np.log(other)) > np.log(_ALIKE))


def _were_run(predictor: Predictor, flasks: pd.DataFrame) -> np.ndarray:
    """Whether an assay of the same biochar and solute had about each flask's C0, dose and time."""
    if predictor.assays.empty:
        return np.zeros(len(flasks), bool)
    assays, settings = predictor.numbered_assays, ["c0", "dose", "time"]
    own = assays[materials_and_solutes(assays).isin(materials_and_solutes(predictor.numbered(flasks)))]
    asked, run = (rows.reindex(columns=settings).to_numpy(float) for rows in (flasks, own))
    return np.any(np.all(_is_alike(asked[:, None], run[None]), axis=2), axis=1)


def _for_a_solute(predictor: Predictor, water: pd.DataFrame, dose: Bounded) -> pd.DataFrame:
    """For a `water` of one row. None are left once an assay stands at the best estimate: they could only repeat it."""
    if _were_run(predictor, water.assign(dose=dose.value)).all():
        return water.iloc[:0]
    doses = _three_doses(dose)
    flasks = water.iloc[[0] * len(doses)].reset_index(drop=True).assign(dose=doses)
    if column_or_gaps(predictor.known.frame, "time").nunique() > 1 and water["time"].item() > 2 * _SHORT_TIME:
        flasks = pd.concat([flasks, flasks.iloc[[len(doses) // 2]].assign(time=_SHORT_TIME)], ignore_index=True)
    return with_derived(flasks[~_were_run(predictor, flasks)])


def narrowing_assays(predictor: Predictor, biochar: Biochars, question: Question, dose: Bounded) -> pd.DataFrame:
    """Flasks of this water, for each solute that is above its limit on its own; in the glossary's names.

    Three doses at the tank's contact time pin the isotherm about the limit. Where the model has a rate, the middle
    one is also stopped early: it takes up enough to be measured, and not yet all.
    """
    known = predictor.known
    waters = (biochar.rows.iloc[[at]] for at, name in enumerate(question.feed) if name in question.exceeding)
    assays = pd.concat([_for_a_solute(predictor, water, dose) for water in waters], ignore_index=True)
    if assays.empty:
        return pd.DataFrame()
    # A batch of the user's own must not be pooled with one that another laboratory measured, nor lack a label.
    is_of_others = predictor.train.count("study") > 1 and predictor.train.match(assays).found.any()
    if is_of_others or (column_or_gaps(assays, "material").isna().all() and known.count("material") > 1):
        assays = assays.drop(columns="study", errors="ignore").assign(material=known.unused_label())
    names = dict.fromkeys(["study", "material", *known.other_origins, *known.given(*INPUT_ROLES), "c0", "dose"])
    return assays.filter([name for name in names if name not in ("ceiling", "ce")]).dropna(axis=1, how="all")
