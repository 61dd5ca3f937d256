"""Each biochar's mixtures in each water, beside its flasks of single solutes."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sorbkit.analysis.mixtures.isotherms import ExtendedFit, Points, fit_extended_langmuir, from_single_solutes
from sorbkit.analysis.mixtures.selectivity import Selectivity, selectivities
from sorbkit.experiments.derived import final_concentrations
from sorbkit.experiments.grouping import group_numbers, positions_by
from sorbkit.experiments.mixtures import co_solute_columns, co_solutes, competing_masses, is_mixed, known_masses
from sorbkit.experiments.nominal import SLIGHT, WIDE, with_nominal
from sorbkit.experiments.series.flasks import Flasks
from sorbkit.experiments.table import Experiments
from sorbkit.uncertainty.metrics import Accuracy, accuracy

_OF_THE_LOAD = ("c0", "dose", "mass", "volume", "ceiling")


@dataclass(frozen=True, eq=False)
class Competition:
    """One `material` under some `conditions`, with these `solutes`. `keys` are those of its rows in the table.

    `means` has a row for each solute of each `mixture`: its `c0`, `dose`, `ce`, `q`, `q_sd` and `count`; `kept`, which
    is q over that of the same flask with the solute alone; and q by each theory and by the `fitted` isotherm.
    `theories` has, by theory and solute, its accuracy on the mixtures.
    """

    material: str
    conditions: dict[str, float | str]
    solutes: tuple[str, ...]
    keys: pd.Index = field(repr=False)
    means: pd.DataFrame = field(repr=False)
    selectivities: list[Selectivity]
    extended: ExtendedFit | None
    theories: dict[str, dict[str, Accuracy]]


def _means(rows: pd.DataFrame) -> pd.DataFrame:
    """Of replicates, with what each mixed flask kept of its solute's uptake alone."""
    means = rows.groupby(["mixture", "solute"], sort=False, as_index=False).agg(
        c0=("c0", "mean"),
        dose=("dose", "mean"),
        ce=("ce", "mean"),
        q=("q", "mean"),
        q_sd=("q", "std"),
        count=("q", "size"),
        is_mixed=("is_mixed", "first"),
        partners=("partners", "first"),
    )
    load = group_numbers(with_nominal(means[["c0", "dose"]], WIDE), ["c0", "dose"], pd.factorize(means["solute"])[0])
    alone = means["q"].where(~means["is_mixed"] & means["c0"].notna()).groupby(load).transform("mean")
    return means.assign(kept=means["q"] / alone.where(alone > 0))


def _points(means: pd.DataFrame, solutes: tuple[str, ...]) -> tuple[Points, np.ndarray]:
    """Those means whose flask has a Ce for every solute in it, and which they are."""
    ce = means.pivot_table("ce", "mixture", "solute").reindex(index=means["mixture"], columns=list(solutes))
    is_whole = (ce.count(axis=1).to_numpy() > means["partners"]).to_numpy()
    own = pd.Index(solutes).get_indexer(means["solute"])
    kept = (
        values[is_whole]
        for values in (ce.fillna(0).to_numpy(), own, *means[["q"]].T.to_numpy(), means["is_mixed"].to_numpy())
    )
    return Points(solutes, *kept), is_whole


def _competition(rows: pd.DataFrame, material: str, conditions: dict, masses: dict[str, float]) -> Competition:
    solutes = tuple(rows["solute"][rows["is_mixed"]].unique())
    rows = rows[rows["solute"].isin(solutes)]
    means = _means(rows)
    points, is_whole = _points(means, solutes)
    predicted = from_single_solutes(points, competing_masses(solutes, masses)) if points.is_mixed.any() else {}
    extended = fit_extended_langmuir(points) if points.is_mixed.any() else None
    theories = {
        theory: {
            name: accuracy(points.q[own], q[own])
            for at, name in enumerate(solutes)
            if (own := points.is_mixed & (points.own == at)).any()
        }
        for theory, q in predicted.items()
    }
    for name, q in (predicted | ({"fitted": extended.q} if extended else {})).items():
        means.loc[is_whole, name] = q
    mixed = means[means["is_mixed"]].drop(columns=["is_mixed", "partners"])
    mixed = mixed.assign(mixture=pd.factorize(mixed["mixture"])[0] + 1).sort_values("mixture", kind="stable")
    found = selectivities(rows[rows["is_mixed"]])
    return Competition(material, conditions, solutes, rows.index, mixed, found, extended, theories)


def competitions(table: Experiments) -> list[Competition]:
    """None for a table without mixtures. Flasks that were stopped early, along a series of times, are left out."""
    mixed = is_mixed(table.frame)
    if not mixed.any():
        return []
    flasks, frame = Flasks(table, by_label=False), table.frame
    amounts = [name for name in flasks.conditions if name in (*_OF_THE_LOAD, *co_solute_columns(frame))]
    held = [name for name in flasks.conditions if name not in amounts]
    water = group_numbers(flasks.nominal(WIDE, flasks.material), held, flasks.material)
    # A flask is a replicate of another if each of its rows is.
    setting = group_numbers(flasks.nominal(SLIGHT, water), amounts, group_numbers(frame, ["solute"], water))
    contents = pd.Series(setting).groupby(table.groups["flask"]).transform(lambda own: hash(frozenset(own)))
    rows = frame.reindex(columns=["solute", "c0", "dose", "q"]).assign(
        ce=final_concentrations(frame).clip(lower=0),
        flask=table.groups["flask"],
        mixture=pd.factorize(contents)[0],
        is_mixed=mixed,
        partners=(co_solutes(frame) > 0).sum(axis=1),
    )
    is_usable = rows["ce"].notna().to_numpy() & _is_last(flasks, held)
    return [
        _competition(rows.iloc[own], flasks.material_names.iloc[own[0]], stated, known_masses(frame))
        for positions in positions_by(water)
        if mixed[own := positions[is_usable[positions]]].any()
        for stated in [flasks.stated(own, held)]
    ]


def _is_last(flasks: Flasks, held: list[str]) -> np.ndarray:
    """Whether each flask ran as long as any other of its contents."""
    if "time" not in held:
        return np.ones(len(flasks.frame), bool)
    alike = group_numbers(flasks.wide, [name for name in flasks.conditions if name != "time"], flasks.subject)
    time = flasks.wide["time"]
    return ~(time < time.groupby(alike).transform("max")).to_numpy()
