"""How well held-out mixtures are predicted, beside theory alone and beside no competition at all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.mixtures import is_mixed
from sorbkit.experiments.table import Experiments
from sorbkit.system.display import counted
from sorbkit.uncertainty.metrics import Accuracy, accuracy
from sorbkit.uncertainty.predictor import Predictor


def without_measured_mixtures(predictor: Predictor, asked: pd.DataFrame) -> dict[str, np.ndarray]:
    """q (mg/g) from the isotherms of single solutes: by `theory`, and as if each solute were `alone`."""
    rows, model = predictor.numbered(asked), predictor.model.isotherms
    located, room = model.locate(rows), predictor.model.mixing.by_theory(model, rows)
    return {"theory": model.response(located, room).q, "alone": model.response(located).q}


@dataclass(frozen=True)
class MixtureScores:
    """Of so many different `mixtures`, each held out with all its rows and replicates.

    The accuracy is that of the `model`, of ideal adsorbed solution `theory` alone, and of leaving each solute `alone`.
    """

    mixtures: int
    rows: int
    model: Accuracy
    theory: Accuracy
    alone: Accuracy
    coverage: float

    @property
    def sentence(self) -> str:
        return (
            f"In {counted(self.mixtures, 'held-out mixture')}, q is typically off by ×{self.model.typical_error:.2f}, "
            f"and {self.coverage:.0%} of the intervals cover it. Theory alone is off by "
            f"×{self.theory.typical_error:.2f}, and ignoring the competition by ×{self.alone.typical_error:.2f}."
        )


def mixture_scores(table: Experiments, held_out: pd.DataFrame | None) -> MixtureScores | None:
    """From the rows as they were predicted at the row level; None for a table without mixtures."""
    if held_out is None or not (mixed := is_mixed(table.frame)).any():
        return None
    rows = held_out[mixed]
    model, theory, alone = (accuracy(table.q[mixed], rows[name].to_numpy()) for name in ("q_pred", "theory", "alone"))
    return MixtureScores(rows["group"].nunique(), len(rows), model, theory, alone, float(rows["inside"].mean()))
