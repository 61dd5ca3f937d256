"""The biochars that a question is about, as rows of the model, and what was measured of each."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from sorbkit.analysis.isotherms.constants import in_usual_water, known_rows, water_settings
from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.experiments.derived import column_or_gaps, with_derived
from sorbkit.experiments.grouping import first_of_each, label_key, label_keys
from sorbkit.experiments.notes import Notes
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import MATERIAL, STUDY
from sorbkit.planning.treatment.question import UNNAMED, Question
from sorbkit.planning.treatment.tested import tested_for
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.tables.meaning.headers import quantity_of
from sorbkit.tables.options import Options, Whose
from sorbkit.tables.queries import Query, read_query
from sorbkit.uncertainty.predictor import Predictor

# A refusal names this many labels.
_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Biochars:
    """`rows` has one biochar's solutes, then the next one's, each with the water's C0 and a contact time.

    `tested` has the same rows: the ranges of the flasks that were run with that biochar and solute, or gaps.
    `notes` name the conditions that were not given, and are as each biochar was most often run.
    """

    rows: pd.DataFrame
    tested: pd.DataFrame
    notes: Notes
    solutes: int

    def __len__(self) -> int:
        return len(self.rows) // self.solutes

    def __getitem__(self, number: int) -> "Biochars":
        own = slice(number * self.solutes, (number + 1) * self.solutes)
        notes = Notes(self.solutes, tuple(replace(note, rows=note.rows[own]) for note in self.notes))
        rows, tested = (part.iloc[own].reset_index(drop=True) for part in (self.rows, self.tested))
        return Biochars(rows, tested, notes, self.solutes)


def descriptors(known: Experiments) -> list[str]:
    """The columns that say which biochar a row is, and what it is like."""
    names = ("study", "material", *known.other_origins, *known.named(*MATERIAL_ROLES))
    return [name for name in names if name in known.frame]


def _whose(known: Experiments, constants: dict[str | None, object], whose: Whose | None) -> Whose | None:
    """A label alone names a biochar of the table. One that the table lacks is more likely a slip than a new biochar."""
    label, labels = label_key(str(constants.get("material", "")).strip()), label_keys(known.frame, "material")
    is_described = any(name is None or name in descriptors(known) for name in set(constants) - {"material", "study"})
    if whose or not label or (labels[known.is_assay] == label).any() or is_described:
        return whose
    if label not in set(labels):
        typed = dict(zip(labels, column_or_gaps(known.frame, "material"), strict=True))
        nearest = [typed[own] for own in get_close_matches(label, set(typed) - {""}, _MOST_NAMED, cutoff=0)]
        raise InputError(
            "unknown_material",
            "the model has no biochar called '{label}'; the nearest are: {nearest}. One of your own needs assays or a "
            "description.",
            Remedy.DESCRIBE_BIOCHAR,
            label=constants["material"],
            nearest=nearest or "none",
            constants={next(iter(known.given(*MATERIAL_ROLES)), "feedstock"): "VALUE"},
        )
    studies = column_or_gaps(known.frame, "study")[labels == label].dropna().unique().tolist()
    if len(studies) > 1 and "study" not in constants:
        raise InputError(
            "label_of_several_studies",
            "several studies have a biochar called '{label}': {studies}. Say which is meant.",
            Remedy.DESCRIBE_BIOCHAR,
            label=constants["material"],
            studies=studies[:_MOST_NAMED],
            constants={"material": constants["material"], "study": studies[0]},
        )
    return "table"


def read_water(known: Experiments, question: Question, whose: Whose | None) -> Query:
    """A row for each solute, with the question's conditions and any description of a biochar."""
    stated = {quantity_of(text): value for text, value in question.constants.items()}
    cells = pd.DataFrame({"Solute": list(question.feed), "C0 (mg/L)": list(question.feed.values())})
    cells = cells.drop(columns="Solute") if UNNAMED in question.feed else cells
    options = Options(constants=question.constants, materials=_whose(known, stated, whose))
    return read_query(cells, known, options, partial=True)


def names_a_biochar(water: pd.DataFrame, known: Experiments) -> bool:
    """Whether the rows say anything of a biochar."""
    said = water.filter(["material", *known.other_origins, *known.given(*MATERIAL_ROLES)])
    return bool(said.notna().any(axis=None))


def as_asked(predictor: Predictor, rows: pd.DataFrame, solutes: int) -> Biochars:
    """These rows, with the conditions that they leave open settled."""
    known, usual_time = known_rows(predictor), predictor.model.isotherms.reader.usual_time
    rows = predictor.numbered(rows.reset_index(drop=True))
    rows, notes = in_usual_water(rows, known, [name for name in water_settings(predictor.train) if name != "dose"])
    tested = tested_for(predictor, rows)
    time = column_or_gaps(rows, "time").fillna(usual_time) if "time" in predictor.train.inputs else np.nan
    rows = with_derived(rows.drop(columns=[STUDY, MATERIAL]).assign(time=time, dose=1.0))
    return Biochars(rows, tested, Notes(len(rows), tuple(notes)), solutes)


def of_the_run(predictor: Predictor, water: pd.DataFrame, question: Question) -> Biochars:
    """Each biochar of the table that was measured with every solute to be removed; or, failing that, with the most."""
    known, wanted = predictor.known, {label_key(name) for name in question.exceeding}
    material, solute = known.groups["material"], label_keys(known.frame, "solute")
    is_offered = np.ones(len(known), bool)
    if (study := label_keys(water, "study").iloc[0]) and known.count("study") > 1:
        is_offered = (label_keys(known.frame, "study") == study).to_numpy()
    if not is_offered.any():
        raise InputError("unknown_study", "the model has no study '{study}'.", study=water["study"].iloc[0])
    measured = solute.where(solute.isin(wanted)).groupby(material).transform("nunique").to_numpy()
    is_offered = is_offered & (measured == measured[is_offered].max())
    described = known.frame.loc[is_offered, descriptors(known)].iloc[first_of_each(material[is_offered])[0]]
    rows = water.iloc[np.tile(np.arange(len(water)), len(described))].reset_index(drop=True)
    of_each_row = described.iloc[np.repeat(np.arange(len(described)), len(water))].reset_index(drop=True)
    return as_asked(predictor, rows.assign(**of_each_row), len(water))


def made_again(predictor: Predictor, biochar: Biochars) -> Biochars:
    """The same recipe and properties, in the same water, from another laboratory."""
    return as_asked(predictor, biochar.rows.assign(study=" another", material=" another"), biochar.solutes)
