"""A table's biochars, in the order of the dose that one tank would need."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.table import Experiments
from sorbkit.planning.treatment.biochars import Biochars
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.mixtures import with_departure
from sorbkit.planning.treatment.question import Question
from sorbkit.planning.treatment.sorbent import believed
from sorbkit.planning.treatment.tanks import single_tank
from sorbkit.uncertainty.predictor import Predictor

_DRAWS = 256
# So many biochars are a shortlist that a laboratory could try.
SHORTLIST = 5
# Where a table does not say how its biochars were made, these say most about them.
_TELLING_PROPERTIES = ("surface_area", "cec", "ash")
# Recipes are grouped by the first of each pair that the table has.
_RECIPE = (("feedstock_family", "feedstock"), ("modification_kind", "modification"))


@dataclass(frozen=True, eq=False)
class Ranked:
    """`biochars` has a row for each, the best first, indexed by its number among those that were offered.

    Its columns are the label, the study and the description; the `dose`, `dose_low` and `dose_high` (g/L); the
    `chance_to_beat_first`; and whether it `reached_limit` in some measured flask. `recipes` has the median dose of each
    kind of feedstock and modification.
    """

    biochars: pd.DataFrame
    recipes: pd.DataFrame


def described_by(known: Experiments) -> list[str]:
    """What tells a reader how a biochar was made, or else what it is like."""
    made = [name for name in (*known.other_origins, *known.given("preparation")) if name in known.frame]
    made = [name for name in made if name not in ("heating_rate", "pyrolysis_time")] or made
    return made or [name for name in _TELLING_PROPERTIES if name in known.given(*MATERIAL_ROLES)]


def reached_limits(biochars: Biochars, question: Question) -> np.ndarray:
    """For each row: whether a measured flask came down to its limit, or none needed to."""
    limit = np.tile(question.limit_of_each, len(biochars))
    return ((biochars.tested["lowest"] <= limit) | (biochars.rows["c0"] <= limit)).to_numpy()


def _recipes(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    names = [found for pair in _RECIPE if (found := next((name for name in pair if name in rows), None))]
    kinds = rows[[name for name in names if rows[name].nunique() > 1]].fillna("not stated")
    if kinds.columns.empty:
        return pd.DataFrame()
    facts = kinds.assign(dose=table["dose"], study=label_keys(rows, "study"))
    recipes = facts.groupby(list(kinds)).agg(
        biochars=("dose", "size"),
        studies=("study", "nunique"),
        median_dose=("dose", "median"),
        least_dose=("dose", "min"),
    )
    return recipes.sort_values("median_dose", kind="stable").reset_index()


def ranked(predictor: Predictor, offered: Biochars, question: Question) -> Ranked:
    """By the upper end of each dose's interval, so that a biochar does not lead because little is known of it."""
    near = np.tile(question.outlets, (len(offered), 1))
    beliefs = believed(predictor, offered.rows, near, _DRAWS, question.confidence)
    sorbents = beliefs.sorbents
    if offered.solutes > 1:
        each = (with_departure(predictor, offered[at].rows, beliefs.of(at), question)[0] for at in range(len(offered)))
        sorbents = replace(sorbents, lift=np.vstack([own.lift for own in each]))
    draws = single_tank(sorbents, question).dose.reshape(len(offered), -1)
    doses = [
        Bounded.of(own, question.confidence if known else None)
        for own, known in zip(draws, beliefs.has_interval, strict=True)
    ]
    # Every biochar was drawn with the same numbers, which would make their errors all alike.
    apart = np.random.default_rng(0).permuted(draws[:, 1:], axis=1)
    rows = offered.rows.iloc[:: offered.solutes].reset_index(drop=True)
    table = rows.filter(["material", "study", *described_by(predictor.known)]).assign(
        dose=[dose.value for dose in doses],
        dose_low=[dose.low for dose in doses],
        dose_high=[dose.high for dose in doses],
        reached_limit=reached_limits(offered, question).reshape(len(offered), -1).all(axis=1),
    )
    in_order = table.sort_values(["dose_high", "dose"], kind="stable")
    beats_first = pd.Series((apart < apart[in_order.index[0]]).mean(axis=1)).drop(in_order.index[0])
    return Ranked(in_order.assign(chance_to_beat_first=beats_first), _recipes(table, rows))
