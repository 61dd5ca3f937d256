"""What a mixture says of each solute's own isotherm, for a material that was never run with that solute alone.

By ideal adsorbed solution theory, a solute with the share x of the adsorbed moles would on its own reach the same
spreading pressure at Ce/x. Its loading there is about q/x: exactly so at low coverage, and wherever the solutes'
isotherms differ in affinity alone. By the mass balance, that is a flask of C0/x.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.process.sharing import sharing_groups
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.mixtures import competing_masses, flask_numbers, is_mixed, known_masses
from sorbkit.experiments.table import Experiments

# A solute with less of the surface than this has a q that is mostly scatter, which 1/x would blow up.
_LEAST_SHARE = 0.03


def factors_to_alone(frame: pd.DataFrame, masses: dict[str, float]) -> np.ndarray:
    """1/x for each measured row; 1 for one with no co-solute."""
    if not is_mixed(frame).any():
        return np.ones(len(frame))
    solute, names = frame["solute"], frame["solute"].dropna().unique().tolist()
    moles = frame["q"].clip(lower=0) / solute.map(dict(zip(names, competing_masses(names, masses), strict=True)))
    sites = solute.map({name: number for number, own in enumerate(sharing_groups(names)) for name in own})
    share = moles / moles.groupby([flask_numbers(frame), sites]).transform("sum")
    return 1 / share.fillna(1).clip(lower=_LEAST_SHARE).to_numpy(float)


def scaled(frame: pd.DataFrame, factors: np.ndarray) -> pd.DataFrame:
    """The rows with every amount of their solute multiplied."""
    return frame.assign(**{name: frame[name] * factors for name in ("c0", "ceiling", "ce", "q") if name in frame})


@dataclass(frozen=True, eq=False)
class Alone:
    """A `table` as if each solute had been alone, its amounts multiplied by `factors`; and the rows that are `used`."""

    table: Experiments
    factors: np.ndarray
    used: np.ndarray


def as_if_alone(train: Experiments, informative: np.ndarray) -> Alone:
    """Mixtures are used only where a material has no flask of that solute alone."""
    mixed = is_mixed(train.frame)
    if not mixed.any():
        return Alone(train, np.ones(len(train)), informative)
    subject = group_numbers(train.frame, ["solute"], train.groups["material"])
    stands_in = mixed & ~np.isin(subject, subject[informative & ~mixed])
    factors = np.where(stands_in, factors_to_alone(train.frame, known_masses(train.frame)), 1)
    table = replace(train, frame=scaled(train.frame, factors))
    # Replicates stay replicates, though their scatter has now reached their C0.
    vars(table)["groups"] = train.groups
    return Alone(table, factors, informative & (~mixed | stands_in))
