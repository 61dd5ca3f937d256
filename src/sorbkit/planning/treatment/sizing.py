"""A bed's dimensions, from a flow and whatever the user has settled."""

import math
from dataclasses import dataclass

from sorbkit.chemistry.process.bed import DENSEST_GRAINS, ML_PER_L, USUAL_POROSITY, Bed
from sorbkit.planning.treatment.question import BedTerms
from sorbkit.planning.treatment.typed import ML_MIN_PER_M3_DAY
from sorbkit.system.errors import InputError

# In g/L. Granular biochars pack at about 200 to 500.
USUAL_DENSITY = 300.0
# In g/L. The fluffiest straw chars pack at about 50.
_LEAST_DENSITY = 20.0
# The flow over the cross-section (cm/min): 6 m/h, at the gentle end of what carbon filters are run at.
_USUAL_LOADING = 10.0
# In cm. A taller bed loses too much head, and a wider vessel cannot be shipped.
_TALLEST, _WIDEST = 300.0, 360.0
# A small bed is kept to this many times as tall as it is wide.
_SLENDEREST = 4.0
# Water spreads unevenly over a real bed, which mixes it far more than the grains alone would.
PECLET = 100.0
# In m³/d. A life in bed volumes does not depend on the flow, so any will do where none is given.
_ANY_FLOW = 24.0


@dataclass(frozen=True)
class Sized:
    """So many `vessels` side by side, each with this `bed`."""

    bed: Bed
    vessels: int


def settled_contact_time(terms: BedTerms, flow: float | None) -> float | None:
    """The empty-bed contact time (min) that the terms fix at a `flow` (m³/d), if they do. Refuses terms that clash."""
    if not flow and (terms.height or terms.diameter or terms.mass):
        raise InputError("bed_without_flow", "a bed's height, diameter or mass needs the flow too.")
    volumes = {}
    if terms.height and terms.diameter:
        volumes["its height with its diameter"] = math.pi * terms.diameter**2 / 4 * terms.height
    if terms.mass and (terms.density or not (volumes or terms.contact_time)):
        volumes["its mass with its density"] = ML_PER_L * terms.mass / (terms.density or USUAL_DENSITY)
    times = {name: volume / ((flow or _ANY_FLOW) * ML_MIN_PER_M3_DAY) for name, volume in volumes.items()}
    times |= {"its contact time": terms.contact_time} if terms.contact_time else {}
    if len(times) > 1:
        first, second, *_ = times
        template = "a bed's volume is fixed both by {first} and by {second}. Leave one out."
        raise InputError("bed_overdetermined", template, first=first, second=second)
    return next(iter(times.values()), None)


def _check_packing(density: float, porosity: float) -> None:
    """In a plant's units, which a `Bed`'s own refusal is not."""
    most = DENSEST_GRAINS * ML_PER_L * (1 - porosity)
    if porosity < 1 and not _LEAST_DENSITY <= density <= most:
        raise InputError(
            "overfull_bed" if density > most else "bed_too_light",
            "that bed would hold {density:,.4g} kg/m³, where biochars pack at 200 to 500, and none outside {least:g} "
            "to {most:g}. Bare numbers are in m, kg and kg/m³; any other unit can be written, as in 0.3g/mL.",
            density=density,
            least=_LEAST_DENSITY,
            most=most,
        )


def sized(terms: BedTerms, flow: float | None, contact_time: float) -> Sized:
    """The bed of this empty-bed contact time (min) at a `flow` (m³/d). An impossible one is refused."""
    flow_in_all = (flow or _ANY_FLOW) * ML_MIN_PER_M3_DAY
    volume, porosity = flow_in_all * contact_time, terms.porosity or USUAL_POROSITY
    if terms.diameter:
        height, vessels = volume / (math.pi * terms.diameter**2 / 4), 1
    else:
        slender = (4 * volume * _SLENDEREST**2 / math.pi) ** (1 / 3)
        height = terms.height or min(_USUAL_LOADING * contact_time, _TALLEST, slender)
        vessels = math.ceil(volume / height / (math.pi * _WIDEST**2 / 4))
    mass = terms.mass or (terms.density or USUAL_DENSITY) * volume / ML_PER_L
    _check_packing(ML_PER_L * mass / volume, porosity)
    velocity = height / (porosity * contact_time)
    diameter = math.sqrt(4 * volume / vessels / height / math.pi)
    return Sized(
        Bed(height, diameter, mass / vessels, porosity, flow_in_all / vessels, velocity * height / PECLET), vessels
    )
