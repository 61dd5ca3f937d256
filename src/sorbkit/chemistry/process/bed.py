"""A packed bed and the flow through it."""

import math
from dataclasses import dataclass

from sorbkit.chemistry.process.checks import not_negative, number, positive
from sorbkit.system.errors import InputError

# The greatest density of the grains (g/mL). Biochar's is below 2 and sand's 2.65, so this leaves room for a heavy
# coat of iron oxide. There is no least one: an adsorbent may be diluted with any amount of inert sand.
DENSEST_GRAINS = 4.0
# Grains poured at random leave about this share of a bed empty.
USUAL_POROSITY = 0.4
# Dispersion over velocity (cm). In a liquid it is about one grain's diameter, and granular adsorbents are near 1 mm.
USUAL_DISPERSIVITY = 0.1
ML_PER_L = 1e3


@dataclass(frozen=True)
class Bed:
    """A cylinder packed with adsorbent, and the steady flow through it.

    Parameters
    ----------
    height : float
        Of the packing (cm).
    diameter : float
        Inside the column (cm).
    mass : float
        Of the adsorbent (g), without any inert sand that it is mixed with.
    porosity : float, default 0.4
        The share of the bed's volume that lies between the grains.
    flow : float
        In mL/min. It must be given.
    dispersion : float, optional
        The axial dispersion coefficient (cm²/min); 0 is plug flow. By default it is 0.1 cm × `velocity`, which suits
        grains of about 1 mm.

    Examples
    --------
    >>> bed = Bed(height=10, diameter=1.5, mass=6, porosity=0.45, flow=8, dispersion=0.3)
    >>> round(bed.volume, 2), round(bed.bulk_density), round(bed.contact_time, 2), round(bed.peclet)
    (17.67, 340, 2.21, 335)
    """

    height: float
    diameter: float
    mass: float
    porosity: float = USUAL_POROSITY
    # It follows a field that has a default, so it needs one too. This one is refused.
    flow: float = 0.0
    dispersion: float | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            height=positive(self.height, "a bed's height (cm)"),
            diameter=positive(self.diameter, "a bed's diameter (cm)"),
            mass=positive(self.mass, "a bed's mass of adsorbent (g)"),
            porosity=number(self.porosity, "a bed's porosity"),
            flow=positive(self.flow, "a bed's flow (mL/min)"),
        )
        if self.dispersion is not None:
            vars(self).update(dispersion=not_negative(self.dispersion, "a bed's dispersion (cm²/min)"))
        if not 0 < self.porosity < 1:
            raise InputError(
                "impossible_porosity",
                "a bed's porosity is a share between 0 and 1, such as 0.4, not {porosity:g}.",
                porosity=self.porosity,
            )
        most = DENSEST_GRAINS * (1 - self.porosity) * self.volume
        if self.mass > most:
            raise InputError(
                "overfull_bed",
                "{mass:g} g of adsorbent does not fit in a bed of {volume:.4g} mL. At a porosity of {porosity:g}, even "
                "grains of {densest:g} g/mL would weigh {most:.4g} g. Are the height and diameter in cm?",
                mass=self.mass,
                volume=self.volume,
                porosity=self.porosity,
                densest=DENSEST_GRAINS,
                most=most,
            )

    @property
    def area(self) -> float:
        """The cross-section (cm²)."""
        return math.pi * self.diameter**2 / 4

    @property
    def volume(self) -> float:
        """One bed volume: the grains and the space between them (mL)."""
        return self.area * self.height

    @property
    def bulk_density(self) -> float:
        """Adsorbent per volume of bed (g/L)."""
        return ML_PER_L * self.mass / self.volume

    @property
    def superficial_velocity(self) -> float:
        """The flow over the whole cross-section (cm/min)."""
        return self.flow / self.area

    @property
    def velocity(self) -> float:
        """The water's speed between the grains (cm/min)."""
        return self.superficial_velocity / self.porosity

    @property
    def contact_time(self) -> float:
        """The empty-bed contact time, in which one bed volume passes (min)."""
        return self.volume / self.flow

    @property
    def residence_time(self) -> float:
        """The time that water spends in the bed, in which one pore volume passes (min)."""
        return self.porosity * self.contact_time

    @property
    def axial_dispersion(self) -> float:
        """`dispersion`, or its default (cm²/min)."""
        return USUAL_DISPERSIVITY * self.velocity if self.dispersion is None else self.dispersion

    @property
    def peclet(self) -> float:
        """velocity × height / dispersion; infinite in plug flow."""
        return self.velocity * self.height / self.axial_dispersion if self.axial_dispersion else math.inf
