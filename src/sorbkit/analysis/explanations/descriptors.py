"""Can the ions' descriptors be told apart, and does uptake vary smoothly with each of them?

The second question is the one that doi:10.3390/w18121416 leaves open in its conclusion.
"""

from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, permutations
from math import factorial

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from sorbkit.analysis.explanations.effects import ROWS_FOR_ONE, Effect, Tracer
from sorbkit.analysis.explanations.input_groups import varying_descriptors
from sorbkit.analysis.explanations.shapley import spread_sample
from sorbkit.chemistry.glossary import DESCRIPTORS
from sorbkit.experiments.grouping import group_numbers
from sorbkit.models.features import SCALING_MASS
from sorbkit.models.identity import STUDY

# Two descriptors whose correlation over the ions reaches this say much the same.
COLLINEAR = 0.9
# Distinct values of a descriptor for a line, and for a parabola: with one left out, more remain than the curve needs.
FEWEST_FOR_A_LINE, _FEWEST_FOR_A_PARABOLA = 4, 6
# A curve that predicts left-out ions must explain this share of their variance, and be this unlikely by chance.
LEAST_Q2, SIGNIFICANT = 0.5, 0.05
# Responses within this factor of each other have no trend worth the name, however neatly they line up.
FLAT_WITHIN = 1.05
# Up to seven ions, every order of them is tried; beyond, as many random ones.
_MOST_ORDERS = factorial(7)
# With more different rows of descriptors than this, they are not those of ions.
_MOST_IONS = 60
# What is stated in mg of the solute, and is converted so that every ion can be tried at the same molar amounts.
_AMOUNTS = ["c0", "ce", "ceiling"]


class Verdict(StrEnum):
    SMOOTH = "smooth"
    PERHAPS = "smooth, but perhaps by chance"
    NOT_SMOOTH = "not smooth"
    FLAT = "hardly any difference"
    TOO_FEW = "too few ions to tell"


@dataclass(frozen=True)
class Smoothness:
    """The best line or parabola through the ions' responses, with its `coefficients` from the highest power down.

    `q2` is the R² of each ion's response as the curve through the others predicts it. `p` is the chance that any
    descriptor does as well if the responses are dealt out at random.
    """

    ions: int
    verdict: Verdict
    q2: float | None = None
    p: float | None = None
    coefficients: tuple[float, ...] = ()


@dataclass(frozen=True)
class Collinear:
    """Two `descriptors` that cannot be told apart: their correlation `r` over the `ions` that have both."""

    descriptors: tuple[str, str]
    r: float
    ions: int


@dataclass(frozen=True, eq=False)
class DescriptorStudy:
    """`values` has a row for each ion and a column for each descriptor that varies.

    An ion's `response` is its mean predicted q over the same flasks, in the terms in which the model compares ions:
    `in_moles`, in mmol/g at the same mmol/L; else in mg/g at the same mg/L. So a model that is blind to the ion has
    one response for all. Ions of different `sets` were never measured in one study, nor linked through others.
    """

    values: pd.DataFrame
    response: pd.Series
    in_moles: bool
    effects: list[Effect]
    smoothness: dict[str, Smoothness]
    sets: list[list[str]]

    @property
    def unit(self) -> str:
        return "mmol/g" if self.in_moles else "mg/g"

    @property
    def independent(self) -> int:
        """How many descriptors' effects these ions could fix."""
        return min(len(self.values) - 1, self.values.shape[1])

    @property
    def collinear(self) -> list[Collinear]:
        """Those that more ions show come first, and then the closest."""
        r = self.values.corr()
        pairs = [
            Collinear(pair, float(r.loc[pair]), len(self.values[list(pair)].dropna()))
            for pair in combinations(self.values, 2)
            if abs(r.loc[pair]) >= COLLINEAR
        ]
        return sorted(pairs, key=lambda pair: (-pair.ions, -abs(pair.r)))


def left_out_q2(x: np.ndarray, responses: np.ndarray, degree: int) -> np.ndarray:
    """For each row of `responses`: 1 − Σ(y − its prediction by a polynomial through the others)² / Σ(y − mean)².

    Examples
    --------
    >>> left_out_q2(np.arange(4.0), np.array([[1.0, 3, 5, 7], [1, 2, 1, 2]]), 1).round(2).tolist()
    [1.0, -1.36]
    """
    design = np.vander((x - x.mean()) / x.std(), degree + 1)
    hat = design @ np.linalg.pinv(design)
    misses = (responses - responses @ hat) / (1 - np.diag(hat))
    spread = ((responses - responses.mean(1, keepdims=True)) ** 2).sum(1)
    return 1 - np.divide((misses**2).sum(1), spread, out=np.ones(len(spread)), where=spread > 0)


def _orders(count: int, seed: int) -> np.ndarray:
    """Of the ions; the first is their own."""
    if factorial(count) <= _MOST_ORDERS:
        return np.array(list(permutations(range(count))))
    own = np.tile(np.arange(count), (_MOST_ORDERS, 1))
    return np.vstack([own[0], np.random.default_rng(seed).permuted(own[1:], axis=1)])


def smoothness(values: pd.DataFrame, response: pd.Series, seed: int = 0) -> dict[str, Smoothness]:
    """For each descriptor, whether a simple curve through the other ions predicts each ion's response.

    Several descriptors and curves are tried, so each is compared with the best of all in every random order; Westfall
    and Young (1993), Resampling-Based Multiple Testing.
    """
    dealt, q2 = response.to_numpy()[_orders(len(response), seed)], {}
    for name, column in values.items():
        has = column.notna().to_numpy()
        for degree, fewest in ((1, FEWEST_FOR_A_LINE), (2, _FEWEST_FOR_A_PARABOLA)):
            if column.nunique() >= fewest:
                q2[name, degree] = left_out_q2(column.to_numpy()[has], dealt[:, has], degree)

    def judged(name: str) -> Smoothness:
        x = values[name].dropna()
        own = {degree: float(scores[0]) for (other, degree), scores in q2.items() if other == name}
        if not own:
            return Smoothness(len(x), Verdict.TOO_FEW)
        if response[x.index].max() <= FLAT_WITHIN * response[x.index].min():
            return Smoothness(len(x), Verdict.FLAT)
        degree = max(own, key=own.__getitem__)
        best_by_chance = np.max(list(q2.values()), axis=0)
        p = float(np.mean((best_by_chance > own[degree]) | np.isclose(best_by_chance, own[degree])))
        verdict = Verdict.SMOOTH if p <= SIGNIFICANT else Verdict.PERHAPS
        curve = tuple(np.polyfit(x, response[x.index], degree).tolist())
        return Smoothness(len(x), verdict if own[degree] >= LEAST_Q2 else Verdict.NOT_SMOOTH, own[degree], p, curve)

    return {name: judged(name) for name in values}


def _ion_of_rows(table: pd.DataFrame, names: list[str]) -> pd.Series:
    """Its name; or a number, in a table that has descriptors in place of solutes, as the study's did."""
    described = table[names].notna().any(axis=1)
    if "solute" in table and table["solute"].nunique() > 1:
        return table["solute"].where(described)
    numbers = group_numbers(table[described], names)
    return pd.Series([f"Ion {number + 1}" for number in numbers], table.index[described]).reindex(table.index)


def _responses(tracer: Tracer, ions: pd.DataFrame, in_moles: bool) -> pd.Series:
    """`ions` has a row for each, with all the columns that say which ion a row is."""
    sample = spread_sample(tracer.table, ROWS_FOR_ONE)
    flasks = sample.iloc[np.tile(np.arange(len(sample)), len(ions))].reset_index(drop=True)
    rows, unit = flasks.assign(**ions.loc[ions.index.repeat(len(sample))].reset_index(drop=True)), np.ones(len(flasks))
    if in_moles:
        unit = rows[SCALING_MASS].to_numpy()
        rows = rows.assign(**rows.filter(_AMOUNTS).mul(unit / flasks[SCALING_MASS], axis=0))
    return pd.Series((tracer.predictor.uptake(rows) / unit).reshape(len(ions), -1).mean(1), ions.index)


def _separate_sets(ion: pd.Series, study: pd.Series) -> list[list[str]]:
    measured = pd.crosstab(ion, study)
    count, number = connected_components(measured.to_numpy() @ measured.to_numpy().T, directed=False)
    return [measured.index[number == each].tolist() for each in range(count)]


def study_descriptors(tracer: Tracer, seed: int) -> DescriptorStudy | None:
    """None unless two solutes differ in a descriptor."""
    table, names = tracer.table, varying_descriptors(tracer.predictor, tracer.table)
    if not names:
        return None
    ion = _ion_of_rows(table, names)
    ions = table.filter(["solute", *DESCRIPTORS, SCALING_MASS]).groupby(ion.to_numpy()).first()
    if not 2 <= len(ions) <= _MOST_IONS:
        return None
    in_moles = not tracer.predictor.spec.regressor and SCALING_MASS in table
    values, response = ions[names], _responses(tracer, ions, in_moles)
    effects = [tracer.partial_dependence((name,)) for name in names]
    sets = _separate_sets(ion, table[STUDY])
    return DescriptorStudy(values, response, in_moles, effects, smoothness(values, response, seed), sets)
