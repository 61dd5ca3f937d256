"""Which properties of materials go with their capacity, affinity and half time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.analysis.isotherms.constants import Isotherms, isotherms_of, usual_rows
from sorbkit.chemistry.glossary import FLAGS, MATERIAL_ROLES
from sorbkit.experiments.grouping import label_keys
from sorbkit.uncertainty.conformal import CONFIDENCE
from sorbkit.uncertainty.predictor import Predictor

COMPARED = ("capacity", "affinity", "half_time")
# With fewer materials, even a perfect order often comes by chance among a dozen properties.
FEWEST_MATERIALS = 8
# Whole studies are resampled if there are this many. Fewer give no distribution, and materials are resampled instead.
_FEWEST_STUDIES = 5
# These leave twenty beyond each end of a 90% range.
_RESAMPLES = 400
# A flag that fewer materials have, or lack, says more about their study than about the element.
_FEWEST_FLAGGED = 3


@dataclass(frozen=True)
class Association:
    """Spearman's `rho` between a `property` and a `constant` over some `materials`, with its bootstrap range."""

    constant: str
    property: str
    rho: float
    low: float
    high: float
    materials: int

    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True, eq=False)
class MaterialSurvey:
    """The `isotherms` of a table's materials under their usual conditions, and `associations`, the strongest first."""

    isotherms: Isotherms
    associations: list[Association]


def rank_correlation(x: np.ndarray, y: np.ndarray, groups: np.ndarray, seed: int) -> tuple[float, float, float]:
    """Spearman's correlation, and its 90% range when whole `groups` are resampled with the ranks kept.

    Examples
    --------
    >>> round(rank_correlation(np.arange(4.0), np.array([1.0, 9, 4, 16]), np.arange(4), seed=0)[0], 3)
    0.8
    """
    ranks, group = pd.DataFrame({"x": x, "y": y}).rank().to_numpy().T, pd.factorize(groups)[0]
    count = group.max() + 1
    drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    weights = np.vstack([np.ones(count), drawn])[:, group]
    a, b = (values - (weights @ values / weights.sum(1))[:, None] for values in ranks)
    spread = np.sqrt((weights * a * a).sum(1) * (weights * b * b).sum(1))
    # A resample in which either is constant shows no association.
    rho = np.divide((weights * a * b).sum(1), spread, out=np.zeros(len(spread)), where=spread > 1)
    low, high = np.quantile(rho[1:], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(rho[0]), float(low), float(high)


def survey_materials(predictor: Predictor) -> MaterialSurvey:
    """Only constants from a material's own flasks count: a borrowed one was made from the very properties.

    For that reason too, a constant is passed over if its intervals tell no two materials apart.

    With several solutes, each constant is taken relative to its solute's median, and a material's are averaged.
    """
    train = predictor.train
    isotherms = isotherms_of(predictor, usual_rows(train), CONFIDENCE)
    rows, at = isotherms.rows, train.frame.index.get_indexer(isotherms.rows.index)
    material, associations = train.groups["material"][at], []
    numeric = [name for name in train.named(*MATERIAL_ROLES) if not train.is_text(name)]
    described = rows[numeric].groupby(material).first()
    study = pd.Series(train.groups["study"][at]).groupby(material).first()
    for constant in COMPARED:
        logs = np.log(isotherms.values[constant].where(isotherms.measured[constant]))
        usual = logs.groupby(label_keys(rows, "solute")).transform("median")
        low, high = (np.log(isotherms.values[f"{constant}_{end}"][logs.notna()]) - usual for end in ("low", "high"))
        if not low.max() > high.min():
            continue
        relative = (logs - usual).groupby(material).mean()
        for name in numeric:
            both = relative.notna() & described[name].notna()
            x, groups = described.loc[both, name], study[both]
            off_commonest = len(x) - x.value_counts().max()
            if len(x) >= FEWEST_MATERIALS and off_commonest >= (_FEWEST_FLAGGED if name in FLAGS.values() else 1):
                groups = groups.to_numpy() if groups.nunique() >= _FEWEST_STUDIES else np.arange(len(x))
                found = rank_correlation(x.to_numpy(), relative[both].to_numpy(), groups, predictor.spec.seed)
                associations.append(Association(constant, name, *found, len(x)))
    return MaterialSurvey(isotherms, sorted(associations, key=lambda each: -abs(each.rho)))
