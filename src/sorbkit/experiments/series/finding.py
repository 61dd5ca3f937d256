"""Find a table's isotherms, its kinetics, and its series of any other factor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.experiments.derived import column_or_gaps, final_concentrations
from sorbkit.experiments.grouping import group_numbers, positions_by
from sorbkit.experiments.mixtures import in_proportion, is_mixed
from sorbkit.experiments.nominal import WIDE
from sorbkit.experiments.series.coexisting import ion_series
from sorbkit.experiments.series.flasks import Flasks
from sorbkit.experiments.series.naming import with_names
from sorbkit.experiments.series.series import FEWEST_POINTS, ION, Series
from sorbkit.experiments.table import Experiments

# Three levels can show a bend or a best value. Two categories are already a comparison.
_FEWEST_LEVELS, _FEWEST_CATEGORIES = 3, 2
# The series to which equations are fitted, by what is varied.
_CURVES = {"c0": "isotherm", "dose": "isotherm", "time": "kinetics"}
# The factors that such isotherms already show.
_IN_ISOTHERMS = ("c0", "dose", "mass", "temperature")


def _curves(flasks: Flasks) -> list[Series]:
    frame = flasks.frame
    found: dict[tuple[int, ...], Series] = {}
    for varied, kind in _CURVES.items():
        x = column_or_gaps(frame, "time") if kind == "kinetics" else final_concentrations(frame)
        levels = column_or_gaps(flasks.wide, varied)
        # In a plain table of Ce and q, Ce itself is what was varied; and with no volume, the mass is.
        levels = levels.fillna({"c0": x, "dose": column_or_gaps(flasks.wide, "mass")}.get(varied, np.nan))
        for positions in flasks.sweeps(varied, levels.where(x > 0), FEWEST_POINTS):
            series = flasks.series(kind, varied, positions, x, levels)
            usable = series.levels > 0
            if len(set(series.levels[usable])) >= FEWEST_POINTS and series.means("q").mean[usable].max() > 0:
                found.setdefault(tuple(positions), series)
    return [found[positions] for positions in sorted(found)]


def _at_equilibrium(found: list[Series]) -> list[Series]:
    """Kinetics at several C0 cross into a series of C0 at every time. Only the last of those is an isotherm."""
    early = pd.Index(
        [key for one in found if one.kind == "kinetics" for key in one.rows.index[one.setting < one.setting.max()]]
    )
    return [one for one in found if one.kind == "kinetics" or one.rows.index.isin(early).mean() <= 1 / 2]


def _of_diluted_mixtures(table: Experiments, *, by_label: bool) -> list[Series]:
    """Isotherms along which the co-solutes rise with the solute, as when one mixed stock is diluted."""
    if not (mixed := is_mixed(table.frame)).any():
        return []
    frame = in_proportion(table.frame[mixed])
    inputs = {
        name: table.inputs.get(name, "condition") for name in frame if name in table.inputs or name not in table.frame
    }
    found = _curves(Flasks(replace(table.take(mixed), frame=frame, inputs=inputs), by_label=by_label))
    return [one for one in found if one.varied == "c0"]


def find_series(table: Experiments) -> list[Series]:
    """A table's isotherms and kinetics. Points at Ce = 0 or t = 0 do not count: no equation can learn from them."""
    if not len(table):
        return []
    # A label that leaves no group large enough numbers the days or the batches.
    by_label = column_or_gaps(table.frame, "series").value_counts(dropna=False).max() >= FEWEST_POINTS
    found = _curves(Flasks(table, by_label=by_label))
    return with_names(_at_equilibrium([*found, *_of_diluted_mixtures(table, by_label=by_label)]), table)


def with_responses(table: Experiments) -> list[Flasks]:
    """The flasks that have q, and those that give only a removal."""
    own = {name: GLOSSARY[name].role if name in GLOSSARY else "condition" for name in table.removals}
    roles = own | {column.name: column.role for column in table.columns if column.name in own}
    removals = replace(table, frame=table.removals, inputs=roles, assay_mask=None)
    return [Flasks(part, by_label=True) for part in (table, removals) if len(part)]


def keys_of(found: Sequence[Series]) -> pd.Index:
    return pd.Index([key for one in found for key in one.rows.index])


def _is_own_experiment(series: Series, taken: pd.Index) -> bool:
    """Isotherms at three temperatures are not also ten series of temperature, so only a control may be shared."""
    return len(set(series.setting[series.rows.index.isin(taken)])) <= 1


def _of_conditions(flasks: Flasks, taken: pd.Index, *, of_text: bool) -> Iterator[Series]:
    # q against C0 is an isotherm that lacks its Ce, and the user is better told so.
    lacks_ce = "q" in flasks.frame and final_concentrations(flasks.frame).isna().all()
    passed_over = ("ceiling", ION, *flasks.ion_amounts, *(["c0"] if lacks_ce else []))
    is_taken = flasks.frame.index.isin(taken)
    for varied in flasks.conditions:
        if varied not in passed_over and flasks.table.is_text(varied) == of_text:
            levels = flasks.wide[varied]
            for positions in flasks.sweeps(varied, levels, _FEWEST_CATEGORIES if of_text else _FEWEST_LEVELS):
                if not is_taken[positions].all():
                    yield flasks.series(varied, varied, positions, flasks.frame[varied], levels)


def _of_preparations(flasks: Flasks, taken: pd.Index) -> Iterator[Series]:
    """Materials that were made alike but for one thing, such as the pyrolysis temperature, in one water."""
    frame, preparation = flasks.frame, flasks.table.given("preparation")
    labels = [name for name in (*flasks.labels, *flasks.table.named("solute")) if name in frame]
    experiment = group_numbers(frame, labels)
    water = group_numbers(flasks.nominal(WIDE, experiment), flasks.held("material"), experiment)
    is_taken = frame.index.isin(taken)
    # Labelled materials are compared under their labels, which say more than a feedstock or the like does.
    for varied in (name for name in preparation if not (flasks.table.is_text(name) and "material" in frame)):
        fewest = _FEWEST_CATEGORIES if flasks.table.is_text(varied) else _FEWEST_LEVELS
        alike = group_numbers(frame, [name for name in preparation if name != varied], water)
        levels = frame[varied].groupby(alike).nunique().to_numpy()
        materials = pd.Series(flasks.material).groupby(alike).nunique().to_numpy()
        for positions, count, kinds in zip(positions_by(alike), levels, materials, strict=True):
            # Two materials at one level differ in something that the table does not say.
            if count == kinds >= fewest and not is_taken[positions].all():
                series = flasks.series(varied, varied, positions, frame[varied], frame[varied])
                others = [name for name in preparation if name != varied and frame[name].nunique() > 1]
                yield replace(series, stated=series.rows[others].iloc[0].dropna().to_dict() | series.stated)


def find_factor_series(table: Experiments, curves: list[Series]) -> list[Series]:
    """The series of pH, temperature, cycle or any other single factor; also of rows that give only a removal.

    A pH series in three salts is three series of pH, and not also a series of salts at each pH: so the order counts.
    """
    searches = (
        ion_series,
        lambda flasks, taken: _of_conditions(flasks, taken, of_text=True),
        _of_preparations,
    )
    on_curves, others = keys_of(curves), keys_of([one for one in curves if one.varied != "dose"])
    found: list[Series] = []
    for flasks in with_responses(table):
        # A grid of pH and dose is a series of each, though its series of doses are also fitted as isotherms.
        for one in _of_conditions(flasks, others, of_text=False):
            if _is_own_experiment(one, on_curves if one.varied in _IN_ISOTHERMS else others):
                found.append(one)
        for search in searches:
            taken = keys_of([*curves, *found])
            found += [one for one in search(flasks, taken) if _is_own_experiment(one, taken)]
    return with_names(found, table)
