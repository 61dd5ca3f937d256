"""Answer an engineer: this water, these limits, and a biochar or a choice among a run's."""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np
import pandas as pd

from sorbkit.chemistry.speciation.saturation import Saturation, saturation
from sorbkit.chemistry.speciation.water import ROOM_TEMPERATURE, Water
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.notes import Notes
from sorbkit.planning.flasks import without_flasks
from sorbkit.planning.treatment.assays import WIDEST_USEFUL, narrowing_assays
from sorbkit.planning.treatment.beds import PlannedBed, draws_for_a_bed, grains_from_flasks, planned_bed
from sorbkit.planning.treatment.biochars import (
    Biochars,
    as_asked,
    made_again,
    names_a_biochar,
    of_the_run,
)
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.measured_column import MeasuredColumn, grains_from_column, only_run
from sorbkit.planning.treatment.mixtures import in_one_flask, with_departure
from sorbkit.planning.treatment.question import Question
from sorbkit.planning.treatment.ranking import Ranked, ranked
from sorbkit.planning.treatment.reusing import Reusing, reusing
from sorbkit.planning.treatment.schemes import MOST_DOSE, Kind, Scheme, scheme, within_reach
from sorbkit.planning.treatment.sizing import settled_contact_time, sized
from sorbkit.planning.treatment.sorbent import Sorbents, believed
from sorbkit.planning.treatment.tanks import Tanks, single_tank, tanks
from sorbkit.planning.treatment.tested import tested_ranges
from sorbkit.system.errors import InputError
from sorbkit.uncertainty.predictor import Predictor

# An interval's ends are then placed to a few percent.
_DRAWS = 1024


class Standing(Enum):
    """What is known of a biochar with the solutes that are to be removed."""

    MEASURED = "measured"
    ASSAYED = "assayed"
    DESCRIBED = "described"


@dataclass(frozen=True)
class BedSource:
    """The flasks that give a bed its isotherm: their `dose` (g/L), and their `time` (min) if it is known."""

    dose: float
    time: float | None


@dataclass(frozen=True, eq=False)
class Design:
    """How one `biochar` would treat a water. `confidence` is None where nothing supports an interval.

    `made_again` is the dose of one tank (g/L) for the same recipe from another laboratory. `assays` is empty unless
    the interval `is_too_wide` to act on, and they would help. `notes` are those of a prediction at one tank's dose.
    """

    biochar: Biochars
    standing: Standing
    level: np.ndarray
    confidence: float | None
    schemes: list[Scheme]
    tanks: Tanks
    bed: PlannedBed
    bed_source: BedSource
    column: MeasuredColumn | None
    has_measured_mixture: bool
    reusing: Reusing | None
    made_again: Bounded | None
    is_too_wide: bool
    assays: pd.DataFrame
    notes: Notes
    sorbents: Sorbents = field(repr=False)


@dataclass(frozen=True, eq=False)
class Answer:
    """The `design` is None where the water meets its limits as it is. `ranked` is None for a biochar that was named.

    `solids` has each solute's saturation, if the pH is known. `water` has a row for each solute, as it was asked.
    """

    predictor: Predictor = field(repr=False)
    question: Question
    water: pd.DataFrame
    design: Design | None
    ranked: Ranked | None
    solids: dict[str, Saturation]


def _check(predictor: Predictor, question: Question) -> None:
    if not {"ceiling", "ce"} & set(predictor.train.inputs):
        raise without_flasks("a treatment", predictor.train)
    # An impossible bed is refused before any work is done.
    sized(question.bed, question.flow, settled_contact_time(question.bed, question.flow) or 1e3)


def _solids(rows: pd.DataFrame, question: Question) -> dict[str, Saturation]:
    first = rows.reindex(columns=["ph", "temperature", "water_alkalinity"]).iloc[0].dropna()
    if "ph" not in first:
        return {}
    bases = column_or_gaps(rows, "basis").iloc[: len(question.feed)].dropna()
    water = Water.of(
        question.feed,
        first["ph"],
        temperature=first.get("temperature", ROOM_TEMPERATURE),
        background=question.background,
        alkalinity=first.get("water_alkalinity"),
        basis=next(iter(bases), None),
    )
    return saturation(water)


def _bed_source(predictor: Predictor, biochar: Biochars) -> tuple[BedSource, np.ndarray]:
    """And each solute's time (min). A bed is thicker and slower than any flask, so the thickest and longest count.

    A biochar that was not measured takes what is usual among those that were.
    """
    reader, tested = predictor.model.isotherms.reader, biochar.tested
    doses = tested["most_dose"] if tested["most_dose"].notna().any() else tested_ranges(predictor)["most_dose"]
    dose = float(doses.median()) if reader.dose_varied else reader.usual_dose
    time = np.fmax(tested["longest"].to_numpy(float), reader.usual_time)
    return BedSource(dose, float(time.max()) if "time" in predictor.train.inputs else None), time


def _standing(predictor: Predictor, biochar: Biochars, question: Question) -> Standing:
    to_remove = [name in question.exceeding for name in question.feed]
    if biochar.tested["flasks"][to_remove].isna().any():
        return Standing.DESCRIBED
    return Standing.ASSAYED if predictor.is_assayed(predictor.numbered(biochar.rows)).any() else Standing.MEASURED


def _made_again(predictor: Predictor, biochar: Biochars, question: Question) -> Bounded:
    rows = made_again(predictor, biochar).rows
    beliefs = believed(predictor, rows, question.outlets[None], _DRAWS, question.confidence)
    doses = within_reach(single_tank(beliefs.sorbents, question).dose)
    return Bounded.of(doses, question.confidence if beliefs.has_interval[0] else None)


def _design(predictor: Predictor, biochar: Biochars, question: Question, *, was_chosen: bool) -> Design:
    reused = reusing(predictor, biochar.rows, question)
    beliefs = believed(predictor, biochar.rows, question.outlets[None], _DRAWS, question.confidence)
    sorbents, is_measured = with_departure(predictor, biochar.rows, beliefs.sorbents, question)
    confidence = question.confidence if beliefs.has_interval[0] else None
    stirred, (source, times) = tanks(sorbents, question), _bed_source(predictor, biochar)
    for_a_bed = sorbents[: draws_for_a_bed(question.confidence)]
    grains, column = grains_from_flasks(for_a_bed, source.dose, times, question.bed.half_time), None
    if question.column:
        grains, column = grains_from_column(grains, only_run(question.column, question))
    bed = planned_bed(grains, question, confidence)
    # Less capacity takes a larger dose, at which a flask's capacity is smaller again.
    power = 1 / (1 - sorbents.dose_effect)
    schemes = [
        scheme(Kind.TANK, stirred.single.dose, power, question, reused, confidence),
        scheme(Kind.TWO_TANKS, stirred.double.dose, power, question, reused, confidence),
        scheme(Kind.BED, bed.doses, 1, question, reused, confidence),
    ]
    dose = Bounded.of(stirred.single.dose, confidence)
    # No assay would help a biochar that cannot reach the limit even at its best.
    is_too_wide = not schemes[0].once.dose.is_within(WIDEST_USEFUL) and not dose.low > MOST_DOSE
    is_one_of_many = was_chosen and predictor.train.count("study") > 1
    return Design(
        biochar=biochar,
        standing=_standing(predictor, biochar, question),
        level=beliefs.level[0],
        confidence=confidence,
        schemes=schemes,
        tanks=stirred,
        bed=bed,
        bed_source=source,
        column=column,
        has_measured_mixture=is_measured,
        reusing=reused,
        made_again=_made_again(predictor, biochar, question) if is_one_of_many else None,
        is_too_wide=is_too_wide,
        assays=narrowing_assays(predictor, biochar, question, dose) if is_too_wide else pd.DataFrame(),
        notes=predictor.predict(in_one_flask(biochar.rows, dose.value), question.confidence).notes,
        sorbents=sorbents,
    )


def treat(predictor: Predictor, question: Question, water: pd.DataFrame) -> Answer:
    """`water` is the question's rows, as `read_water` gives them."""
    _check(predictor, question)
    if not question.exceeding:
        return Answer(predictor, question, water, None, None, {})
    is_named, has_choice = names_a_biochar(water, predictor.known), predictor.known.count("material") > 1
    if question.column and has_choice and not is_named:
        raise InputError("column_of_no_biochar", "a measured column is of one biochar, so name or describe it.")
    offered = as_asked(predictor, water, len(water)) if is_named else of_the_run(predictor, water, question)
    ranking = ranked(predictor, offered, question) if has_choice and not is_named else None
    biochar = offered[ranking.biochars.index[0] if ranking else 0]
    design = _design(predictor, biochar, question, was_chosen=ranking is not None)
    return Answer(predictor, question, water, design, ranking, _solids(biochar.rows, question))
