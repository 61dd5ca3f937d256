"""Which solute a biochar prefers."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.lines import Estimated


@dataclass(frozen=True)
class Selectivity:
    """The selectivity `coefficient` of a `solute` `over` another, in so many `mixtures`, and its `least` and `most`.

    It is their geometric mean, with the 95% interval of that.
    """

    solute: str
    over: str
    coefficient: Estimated
    least: float
    most: float
    mixtures: int


def _selectivity(solute: str, over: str, ln_ratios: pd.Series, mixture: pd.Series) -> Selectivity:
    """The scatter is that between mixtures; where there is only one, that of its replicates."""
    means = ln_ratios.groupby(mixture).mean()
    points = means if len(means) > 1 else ln_ratios
    mean = Estimated.of(points.mean(), points.sem(), len(points) - 1)
    value, low, high = np.exp([mean.value, mean.low, mean.high]).tolist()
    coefficient = Estimated(value, value * mean.stderr, low, high)
    return Selectivity(solute, over, coefficient, float(np.exp(means.min())), float(np.exp(means.max())), len(means))


def selectivities(rows: pd.DataFrame) -> list[Selectivity]:
    """For each pair of solutes that shared a flask, with the preferred one first.

        α = Kd(A) / Kd(B),   where Kd = q / Ce

    It has no unit, and is the same in mg and in moles. `rows` have a `flask`, a `mixture` that its replicates share, a
    `solute`, `ce` and `q`. A solute that was not taken up, or not detected afterwards, has no Kd.
    """
    usable = rows[(rows["q"] > 0) & (rows["ce"] > 0)]
    ln_kd = usable.assign(ln_kd=np.log(usable["q"] / usable["ce"])).pivot_table("ln_kd", "flask", "solute", sort=False)
    mixture, found = usable.groupby("flask")["mixture"].first(), []
    for one, other in combinations(ln_kd, 2):
        if len(ln_ratios := (ln_kd[one] - ln_kd[other]).dropna()):
            result = _selectivity(str(one), str(other), ln_ratios, mixture)
            found.append(
                result if result.coefficient.value >= 1 else _selectivity(str(other), str(one), -ln_ratios, mixture)
            )
    return found
