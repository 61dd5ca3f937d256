"""The assays that would narrow a treatment's interval."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import INPUT_ROLES
from sorbkit.experiments.derived import column_or_gaps, with_derived
from sorbkit.planning.learning import most_informative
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


def _three_doses(dose: Bounded) -> np.ndarray:
    """Round doses (g/L) across the interval, so that the limit is met within them and not beyond."""
    middle = np.clip(dose.value, _LEAST_WEIGHED * _LEAST_REACH, _MOST_SHAKEN / _LEAST_REACH)
    ends = np.fmin(dose.low, middle / _LEAST_REACH), np.fmax(dose.high, middle * _LEAST_REACH)
    low, high = np.clip(ends, _LEAST_WEIGHED, _MOST_SHAKEN)
    return np.unique(_DOSES[np.abs(np.log(_DOSES[:, None] / [low, middle, high])).argmin(axis=0)])


def narrowing_assays(predictor: Predictor, biochar: Biochars, question: Question, dose: Bounded) -> pd.DataFrame:
    """Flasks of this water, for each solute that is above its limit on its own; in the glossary's names.

    Three doses at the tank's contact time pin the isotherm about the limit. Where the model has a rate, one more flask
    is stopped early: the one that the model expects to learn most from.
    """
    known, doses, flasks = predictor.known, _three_doses(dose), []
    for at in (at for at, name in enumerate(question.feed) if name in question.exceeding):
        full = with_derived(biochar.rows.iloc[[at] * len(doses)].reset_index(drop=True).assign(dose=doses))
        flasks.append(full)
        if column_or_gaps(known.frame, "time").nunique() > 1 and full["time"].iloc[0] > 2 * _SHORT_TIME:
            early = full.assign(time=_SHORT_TIME)
            flasks.append(early.iloc[most_informative(predictor, early, 1)])
    assays = pd.concat(flasks, ignore_index=True)
    # A batch of the user's own must not be pooled with one that another laboratory measured, nor lack a label.
    is_of_others = predictor.train.count("study") > 1 and predictor.train.match(assays).found.any()
    if is_of_others or (column_or_gaps(assays, "material").isna().all() and known.count("material") > 1):
        assays = assays.drop(columns="study", errors="ignore").assign(material=known.unused_label())
    names = dict.fromkeys(["study", "material", *known.other_origins, *known.given(*INPUT_ROLES), "c0", "dose"])
    return assays.filter([name for name in names if name not in ("ceiling", "ce")]).dropna(axis=1, how="all")
