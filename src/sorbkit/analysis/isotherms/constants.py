"""The capacity, affinity, heterogeneity and half time of materials, as far as a table can tell them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.least_squares import EXTRAPOLATED_ABOVE
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.grouping import first_of_each, group_numbers
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.notes import Code, Naming, Note, Notes
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import materials_and_solutes, numbered, own_rows
from sorbkit.models.isotherm.constants import constants
from sorbkit.models.isotherm.flasks import FLASK_INPUTS
from sorbkit.uncertainty.conformal import check_confidence, normal_multiple
from sorbkit.uncertainty.domain import survey
from sorbkit.uncertainty.levels import levels_of
from sorbkit.uncertainty.predictor import Predictor

LABELS = {
    "capacity": "Capacity (mg/g)",
    "affinity": "Affinity K (L/mg)",
    "heterogeneity": "Heterogeneity n",
    "half_time": "Half time (min)",
}
# A curve's height and bend take this many distinct loads or times.
_FEWEST_LEVELS = 3


@dataclass(frozen=True, eq=False)
class Isotherms:
    """For each of the `rows`: `values` has each of `LABELS` with its `_low` and `_high`, and the `capacity_dose`.

    A constant that the table cannot identify is NaN. `measured` says which come from the material's own flasks.
    """

    rows: pd.DataFrame
    values: pd.DataFrame
    measured: pd.DataFrame
    level: np.ndarray
    notes: Notes

    def table(self, naming: Naming = str) -> pd.DataFrame:
        return self.values.assign(level=self.level, notes=self.notes.texts(naming))


def known_rows(predictor: Predictor) -> pd.DataFrame:
    """The table's rows and the assays, `numbered`."""
    assays = [predictor.numbered_assays] if len(predictor.assays) else []
    return pd.concat([own_rows(predictor.train), *assays], ignore_index=True)


def _commonest(rows: pd.DataFrame, groups: np.ndarray, names: list[str]) -> pd.DataFrame:
    """For each group, a row with its commonest values of these columns together."""
    setting = group_numbers(rows, names, within=groups)
    commonest_first = np.argsort(-np.bincount(setting)[setting], kind="stable")
    return rows.iloc[commonest_first[first_of_each(groups[commonest_first])[0]]]


def water_settings(train: Experiments) -> list[str]:
    """The conditions that an isotherm belongs to."""
    others = {*FLASK_INPUTS, *co_solute_columns(train.inputs)} - {"dose"}
    return [name for name in train.named("condition") if name not in others]


def in_usual_water(rows: pd.DataFrame, known: pd.DataFrame, names: list[str]) -> tuple[pd.DataFrame, list[Note]]:
    """The `numbered` rows, with the conditions that a measured material leaves open as it was most often run."""
    usual = _commonest(known, materials_and_solutes(known).factorize()[0], names)
    theirs = (
        usual[names].set_axis(materials_and_solutes(usual)).reindex(materials_and_solutes(rows)).set_axis(rows.index)
    )
    varied = [name for name in names if name != "dose" and known[name].nunique() > 1]
    notes = [Code.USUAL_WATER.on(rows[name].isna() & theirs[name].notna(), name=name) for name in varied]
    return rows.assign(**{name: rows[name].fillna(theirs[name]) for name in names}), notes


def _bears_on_constants(note: Note) -> bool:
    is_on_the_flask = note.values.get("name") in set(FLASK_INPUTS) - {"dose"}
    return note.code in (Code.OUTSIDE_RANGE, Code.UNSEEN, Code.IMPUTED) and not is_on_the_flask


def experience_of(rows: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    """By material and solute: how many distinct `loads` and `times` were measured, and the `largest` q (mg/g)."""
    load = column_or_gaps(rows, next((n for n in ("ceiling", "c0", "ce") if n in train.inputs), "ceiling"))
    time = column_or_gaps(rows, "time")
    facts = pd.DataFrame({"loads": load.where(load > 0), "times": time.where(time > 0), "largest": rows["q"]})
    return (
        facts.set_axis(materials_and_solutes(rows))
        .groupby(level=[0, 1])
        .agg({"loads": "nunique", "times": "nunique", "largest": "max"})
    )


def unidentified(train: Experiments, experience: pd.DataFrame) -> dict[str, str]:
    """The constants that no material of a table was measured for, and why."""
    causes = {}
    if experience["loads"].max() < _FEWEST_LEVELS:
        causes = dict.fromkeys(("capacity", "affinity", "heterogeneity"), "no isotherm was measured")
    elif "ce" not in train.inputs and not {"c0", "dose"} <= set(train.inputs):
        causes["affinity"] = "it needs C0 and the dose, or Ce"
    if experience["times"].max() < _FEWEST_LEVELS:
        causes["half_time"] = "the contact time was not varied" if "time" in train.inputs else "no contact time"
    return causes


def isotherms_of(predictor: Predictor, frame: pd.DataFrame, confidence: float) -> Isotherms:
    """For rows that have every input, gaps allowed. Of the flask, only the dose counts.

    No held-out row shows a constant's true value. So its interval is the posterior's, made wider wherever the
    conformal scores of q at that level had to be.
    """
    check_confidence(confidence)
    train, reader = predictor.train, predictor.model.isotherms.reader
    in_table, known = numbered(frame, train), known_rows(predictor)
    rows, filled = in_usual_water(predictor.with_assayed(in_table), known, water_settings(train))
    dose = column_or_gaps(rows, "dose").where(lambda dose: (dose > 0) & reader.dose_varied).fillna(reader.usual_dose)
    rows, level = rows.assign(dose=dose, time=np.nan), levels_of(in_table, train)
    assayed, experience = predictor.is_assayed(rows), experience_of(known, train)
    causes, own = unidentified(train, experience), experience.reindex(materials_and_solutes(rows)).set_axis(frame.index)
    level[assayed & own["largest"].notna().to_numpy()] = "row"
    multiples = {name: predictor.intervals.multiple(name, confidence) for name in set(level)}
    multiple = np.maximum([multiples[name] for name in level], normal_multiple(confidence))
    multiple[np.isinf(multiple)] = np.nan

    at_time, values = "half_time" in causes and "time" in train.inputs, pd.DataFrame(index=frame.index)
    for positions, model in predictor.by_model(rows):
        located = model.isotherms.locate(rows.iloc[positions])
        for name, constant in constants(model.isotherms, located, multiple[positions], at_time=at_time).items():
            for suffix, numbers in (("", constant.value), ("_low", constant.low), ("_high", constant.high)):
                values.loc[frame.index[positions], name + suffix] = np.nan if name in causes else numbers
    values["capacity_dose"] = dose if "dose" in train.inputs and "capacity" not in causes else np.nan

    counts = {name: own["times" if name == "half_time" else "loads"] for name in LABELS}
    measured = pd.DataFrame({name: (counts[name] >= _FEWEST_LEVELS) & (name not in causes) for name in LABELS})
    has_capacity, every_row = values["capacity"].notna().to_numpy(), np.ones(len(frame), bool)
    notes: list[Note] = [
        *(Code.UNIDENTIFIED.on(every_row, constant=name.replace("_", " "), cause=why) for name, why in causes.items()),
        *(Code.BORROWED.on(~measured[name], constant=name.replace("_", " ")) for name in LABELS if name not in causes),
        Code.NO_PLATEAU.on(values["capacity"] > EXTRAPOLATED_ABOVE * own["largest"]),
        Code.DOSE_UNSTATED.on(has_capacity & ("dose" not in train.inputs)),
        Code.AT_ONE_TIME.on(has_capacity & at_time, time=reader.usual_time),
        *filled,
        *(note for note in survey(rows, train) if _bears_on_constants(note)),
        *predictor.intervals.caveats(level, column_or_gaps(frame, "solute").to_numpy(), ~assayed, confidence),
    ]
    return Isotherms(frame, values, measured, level, Notes(len(frame), tuple(notes)))


def usual_rows(train: Experiments) -> pd.DataFrame:
    """A row for each material and solute of a table, in the water and at the dose that it was most often run in."""
    of_solute = group_numbers(train.frame, train.named("solute"), train.groups["material"])
    return _commonest(train.frame, of_solute, water_settings(train))
