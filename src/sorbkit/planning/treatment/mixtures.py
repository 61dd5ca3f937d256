"""Carry what the model knows of a mixture into the draws of a treatment."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import with_derived
from sorbkit.experiments.mixtures import with_co_solutes
from sorbkit.planning.treatment.question import Question
from sorbkit.planning.treatment.schemes import MOST_DOSE
from sorbkit.planning.treatment.sorbent import Sorbents, independent_draws
from sorbkit.planning.treatment.tanks import single_tank
from sorbkit.uncertainty.predictor import Predictor


def in_one_flask(rows: pd.DataFrame, dose: float) -> pd.DataFrame:
    """One biochar's rows as a flask of this dose (g/L), which its solutes share."""
    flask = with_derived(rows.assign(dose=min(dose, MOST_DOSE)))
    return with_co_solutes(flask, np.zeros(len(rows), int)) if len(rows) > 1 else flask


def with_departure(
    predictor: Predictor, rows: pd.DataFrame, sorbents: Sorbents, question: Question
) -> tuple[Sorbents, bool]:
    """The draws with any measured departure from theory and the doubt about that; and whether it was measured.

    Both are those of one tank at its dose, and hold for the other schemes too.
    """
    if len(rows) == 1:
        return sorbents, False
    model, mixing = predictor.calibrated.isotherms, predictor.model.mixing
    flask = predictor.numbered(in_one_flask(rows, single_tank(sorbents[:1], question).dose[0]))
    room = mixing.by_theory(model, flask)
    crowding = mixing.crowding(flask, room)
    doubt = np.sqrt(crowding.variance) * independent_draws(len(sorbents), len(rows), seed=2)
    return replace(sorbents, lift=crowding.shift - room + doubt), bool(mixing.departure.is_measured(flask).all())
