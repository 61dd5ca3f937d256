"""How measured mixtures depart from ideal adsorbed solution theory.

Theory lowers a solute's isotherm by s = ln(its room). The departure adds

    a·s + b·(1 − eˢ) + Σ cⱼ·Cⱼ/(Cⱼ + usual Cⱼ)

`a` is how far the solutes share their sites less or more than in theory; `b` is what an error in their relative
affinity would do; and each `cⱼ` is an effect of the co-solute j that is no competition, as between opposite charges.
Each term vanishes with the co-solutes. Its weight is shrunk towards zero, and so towards theory. The form is
sorbkit's own.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.mixtures import co_solutes
from sorbkit.models.identity import MATERIAL, NEW
from sorbkit.models.isotherm.model import IsothermModel
from sorbkit.models.isotherm.response import CAPACITY
from sorbkit.models.stored import Arrays

_SHARING, _AFFINITY, _OTHER = "sharing", "affinity", "other"
# The SD of each kind of weight before any mixture is seen: a solute's own, and the same again for each material.
_PRIOR_SD = {_SHARING: 0.4, _AFFINITY: 0.7, _OTHER: 0.3}
# On the scale: the SD of what these terms leave unexplained, beside a flask's noise.
_MISFIT = 0.1
# No departure raises an isotherm above e² times its own, however far a mixture is from those that were measured.
_MOST_GAIN = 2.0
# The fit has settled long before.
_MOST_EVALUATIONS = 50


class Term(NamedTuple):
    """It acts on rows of one `solute`, and of one `material` unless that is NEW. `other` names a co-solute."""

    kind: str
    solute: str
    material: int = NEW
    other: str = ""


def _terms(rows: pd.DataFrame) -> list[Term]:
    """For the rows of measured mixtures."""
    terms, present = [], co_solutes(rows) > 0
    for solute, own in rows.groupby("solute").indices.items():
        for material in (NEW, *np.unique(rows[MATERIAL].iloc[own]).tolist()):
            of_material = own if material == NEW else own[rows[MATERIAL].iloc[own] == material]
            terms += [Term(_SHARING, solute, material), Term(_AFFINITY, solute, material)]
            terms += [
                Term(_OTHER, solute, material, other) for other in present if present[other].iloc[of_material].any()
            ]
    return terms


@dataclass(frozen=True, eq=False)
class Departure:
    """The `weights` of some `terms`; with none, it is theory alone. `usual` has each co-solute's median (mg/L)."""

    terms: list[Term]
    weights: np.ndarray
    usual: dict[str, float]

    @classmethod
    def none(cls) -> Self:
        return cls([], np.zeros(0), {})

    def is_measured(self, rows: pd.DataFrame) -> np.ndarray:
        """Which rows' solutes were measured with every one of their co-solutes."""
        solute, measured = column_or_gaps(rows, "solute"), np.ones(len(rows), bool)
        for other, amount in co_solutes(rows).items():
            partners = [term.solute for term in self.terms if term.other == other]
            measured &= ((amount == 0) | solute.isin(partners)).to_numpy()
        return measured

    def _design(self, rows: pd.DataFrame, room: np.ndarray) -> np.ndarray:
        """The value of each term, for `numbered` rows whose room by theory is given."""
        amounts = co_solutes(rows).reindex(columns=list(self.usual), fill_value=0)
        values = {(_SHARING, ""): room, (_AFFINITY, ""): -np.expm1(room)}
        values |= {(_OTHER, name): (own / (own + self.usual[str(name)])).to_numpy() for name, own in amounts.items()}
        solute, material = column_or_gaps(rows, "solute").to_numpy(), rows[MATERIAL].to_numpy()
        design, is_measured = np.zeros((len(rows), len(self.terms))), self.is_measured(rows)
        for at, term in enumerate(self.terms):
            applies = is_measured & (solute == term.solute) & ((material == term.material) | (term.material == NEW))
            design[:, at] = values[term.kind, term.other] * applies
        return design

    def applied(self, rows: pd.DataFrame, room: np.ndarray) -> np.ndarray:
        """The `room` of theory, with this departure."""
        return np.minimum(room + self._design(rows, room) @ self.weights, _MOST_GAIN)

    @classmethod
    def fit(cls, model: IsothermModel, rows: pd.DataFrame, room: np.ndarray) -> Self:
        """To the `numbered` rows of measured mixtures. Large errors count in proportion, and not squared."""
        from scipy.optimize import least_squares

        terms, amounts = _terms(rows), co_solutes(rows)
        usual = amounts.where(amounts > 0).median().dropna().to_dict()
        sd = np.array([_PRIOR_SD[term.kind] for term in terms])
        design = cls(terms, sd, usual)._design(rows, room) * sd
        located = model.locate(rows)
        q, flasks, scale = rows["q"].to_numpy(float), located.flasks, model.scale
        measured, spread = scale.forward(q, flasks.ceiling), np.sqrt(model.noise_of(located, q) + _MISFIT**2)

        def misfits(in_sds: np.ndarray) -> np.ndarray:
            predicted = model.response(located, room + design @ in_sds).q
            return np.concatenate([(scale.forward(predicted, flasks.ceiling) - measured) / spread, in_sds])

        def slopes(in_sds: np.ndarray) -> np.ndarray:
            by_height = model.response(located, room + design @ in_sds).slopes(scale, flasks)[CAPACITY]
            return np.vstack([design * (by_height / spread)[:, None], np.eye(len(terms))])

        found = least_squares(misfits, np.zeros(len(terms)), slopes, loss="soft_l1", max_nfev=_MOST_EVALUATIONS)
        return cls(terms, found.x * sd, usual)

    def arrays(self) -> Arrays:
        if not self.terms:
            return {}
        kinds, solutes, materials, others = map(np.array, zip(*self.terms, strict=True))
        return {
            "terms/kind": kinds,
            "terms/solute": solutes,
            "terms/material": materials,
            "terms/other": others,
            "weights": self.weights,
            "usual/solute": np.array(list(self.usual), str),
            "usual/concentration": np.array(list(self.usual.values()), float),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        if not arrays:
            return cls.none()
        fields = (arrays[f"terms/{name}"].tolist() for name in ("kind", "solute", "material", "other"))
        usual = zip(arrays["usual/solute"].tolist(), arrays["usual/concentration"].tolist(), strict=True)
        return cls([Term(*own) for own in zip(*fields, strict=True)], arrays["weights"], dict(usual))
