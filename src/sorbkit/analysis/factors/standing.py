"""Where a laboratory's biochars stand among those of a run, under like conditions.

Capacities from different papers do not compare, since each used its own load and pH. So the run's model carries each
of its materials to one flask that the laboratory did run, and only materials that were tested near that flask count.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.lines import Estimated
from sorbkit.analysis.factors.differences import Replicates
from sorbkit.analysis.isotherms.constants import usual_rows
from sorbkit.chemistry.ions import IONS
from sorbkit.experiments.derived import column_or_gaps, with_derived
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.series.flasks import Flasks
from sorbkit.experiments.series.materials import of_materials, waters
from sorbkit.experiments.series.series import Series
from sorbkit.experiments.table import Experiments
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.uncertainty.predictor import Predictor

# A material was tested near a flask if its range reaches this close: a factor for the load C0/dose, and else units.
NEAR_LOAD, NEAR_PH, NEAR_DEGREES = 1.5, 1, 10
FEWEST_PEERS = 3
_CARRIED = ("c0", "dose", "ceiling", "ph", "temperature", "time")
_NO_SOLUTE = "The table names no solute, so its biochar cannot be set among the run's."
_TOO_FEW = (
    "The run has {count} other materials that were tested with {solute} near any of these flasks, and a comparison "
    "needs {fewest}. Near means the load C0/dose within a factor of {load}, the pH within {ph} and the temperature "
    "within {degrees} °C."
)
_OTHER_BASIS = "{solute} may be weighed as {bases}, and {which} does not say which. So the two cannot be compared."


@dataclass(frozen=True)
class Place:
    """A material's measured `q`, and its `rank` from 1 among the peers; `best` and `worst` allow for the intervals."""

    material: str
    q: Estimated
    rank: int
    best: int
    worst: int


@dataclass(frozen=True, eq=False)
class Standing:
    """`series` has the laboratory's flasks. `peers` has the run's materials in such a flask, the highest first.

    Its columns are `study`, `material`, and `q`, `low` and `high` (mg/g): the model's prediction and 90% interval.
    """

    series: Series = field(repr=False)
    places: list[Place]
    peers: pd.DataFrame = field(repr=False)
    simulated: bool


class _Literature:
    """A run's materials that were tested with one solute, but for the laboratory's own."""

    def __init__(self, predictor: Predictor, own: pd.DataFrame) -> None:
        train, self.predictor = predictor.train, predictor
        match = train.match(train.with_all_inputs(own))
        is_peer = ~np.isin(train.groups["material"], train.groups["material"][match.position[match.certain]])
        self.has_others = bool(is_peer.any())
        is_peer &= label_keys(train.frame, "solute") == label_keys(own, "solute").iloc[0]
        material = pd.Series(train.groups["material"], train.frame.index)
        self.rows = usual_rows(train).loc[lambda rows: is_peer[rows.index]]
        tested = train.frame.reindex(columns=["ceiling", "ph", "temperature"])[is_peer].groupby(material)
        self.least, self.most = (ends.loc[material[self.rows.index]] for ends in (tested.min(), tested.max()))
        self.names = Flasks(train, by_label=False).material_names
        self.basis = next(iter(column_or_gaps(self.rows, "basis").dropna()), None)

    def near(self, flask: pd.Series) -> np.ndarray:
        """What either side leaves unstated says nothing against a material, but for the load."""
        load = flask["ceiling"]
        is_near = (self.least["ceiling"] <= load * NEAR_LOAD) & (self.most["ceiling"] >= load / NEAR_LOAD)
        for name, reach in (("ph", NEAR_PH), ("temperature", NEAR_DEGREES)):
            is_near &= ~((self.least[name] > flask[name] + reach) | (self.most[name] < flask[name] - reach))
        return is_near.to_numpy()

    def in_flask(self, flask: pd.Series) -> pd.DataFrame:
        rows = self.rows[self.near(flask)]
        carried = {name: value for name, value in flask.dropna().items() if name in self.predictor.train.inputs}
        predicted = self.predictor.predict(with_derived(rows.assign(**carried)))
        names = {"study": column_or_gaps(rows, "study"), "material": self.names[rows.index]}
        peers = pd.DataFrame({**names, "q": predicted.q, "low": predicted.low, "high": predicted.high})
        return peers.sort_values("q", ascending=False, ignore_index=True)


def _to_their_basis(own: pd.DataFrame, literature: _Literature) -> float | Message:
    """mg as the run weighs the solute, for one mg as the table does."""
    solute, basis = own["solute"].iloc[0], column_or_gaps(own, "basis").iloc[0]
    bases = IONS[solute].bases if solute in IONS else {}
    if not bases or (pd.isna(basis) and literature.basis is None):
        return 1.0
    if pd.isna(basis) or literature.basis is None:
        which = "the table" if pd.isna(basis) else "the run's table"
        return Message("other_basis", _OTHER_BASIS, solute=solute, bases=" or as ".join(bases), which=which)
    return bases[literature.basis] / bases[basis]


def _place(material: str, q: Estimated, peers: pd.DataFrame) -> Place:
    low, high = (q.low, q.high) if np.isfinite(q.stderr) else (q.value, q.value)
    above = ((peers[name] > bound).sum() for name, bound in (("q", q.value), ("low", high), ("high", low)))
    return Place(material, q, *(1 + int(count) for count in above))


def _standing(flasks: Flasks, candidates: pd.DataFrame, predictor: Predictor) -> Standing | Message | None:
    own = flasks.frame.iloc[np.concatenate(candidates["positions"].tolist())]
    literature = _Literature(predictor, own)
    if not literature.has_others:
        return None
    if column_or_gaps(own, "solute").isna().all():
        return Message("no_solute_to_compare", _NO_SOLUTE, Remedy.STATE_CONSTANTS, constants={"solute": "NAME"})
    factor = _to_their_basis(own, literature) if len(literature.rows) else 1.0
    if isinstance(factor, Message):
        return factor
    conditions = flasks.frame.reindex(columns=list(_CARRIED))
    conditions[["c0", "ceiling"]] *= factor
    each_flask = [conditions.iloc[positions].median() for positions in candidates["positions"]]
    counts = np.array([literature.near(flask).sum() for flask in each_flask])
    if counts.max() < FEWEST_PEERS:
        limits = {"fewest": FEWEST_PEERS, "load": NEAR_LOAD, "ph": NEAR_PH, "degrees": NEAR_DEGREES}
        return Message("too_few_peers", _TOO_FEW, count=counts.max(), solute=own["solute"].iloc[0], **limits)
    # The candidates come in order of merit, so this is the best of those that most of the literature can be set beside.
    chosen = int(np.argmax(counts >= max(counts.max() / 2, FEWEST_PEERS)))
    series, peers = of_materials(flasks, candidates["positions"].iloc[chosen]), literature.in_flask(each_flask[chosen])
    peers[["q", "low", "high"]] /= factor
    measured = zip(series.levels, Replicates.of(series).estimates("mg/g"), strict=True)
    places = [_place(name or "This biochar", q, peers) for name, q in measured]
    return Standing(series, places, peers, predictor.train.source.simulated)


def standings(table: Experiments, predictor: Predictor) -> list[Standing | Message]:
    """For each solute of a table: its materials among the run's others, or why they cannot be compared."""
    if not len(table):
        return []
    flasks = Flasks(table, by_label=True)
    found = [_standing(flasks, own, predictor) for _, own in waters(flasks).query("is_usual").groupby("subject")]
    return list(dict.fromkeys(filter(None, found)))
