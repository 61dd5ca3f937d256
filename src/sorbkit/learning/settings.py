"""What the user asked for, and the recipe that a fit settles on."""

from dataclasses import dataclass, field
from typing import Any

from sorbkit.errors import InputError

LEVELS = ("row", "material", "study", "ion")
PROTOCOLS = ("auto", "boosted", "classic")


@dataclass(frozen=True)
class Settings:
    """`model` names one regressor of the catalogue; `trials` is the length of each search."""

    protocol: str = "auto"
    model: str | None = None
    trials: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise InputError(f"there is no protocol '{self.protocol}'. Choose from: {', '.join(PROTOCOLS)}.")
        if self.trials is not None and self.trials < 1:
            raise InputError("the number of trials must be at least 1.")
        if not 0 <= self.seed < 2**30:
            raise InputError(f"the seed must be between 0 and {2**30 - 1}.")


@dataclass(frozen=True)
class Recipe:
    """All that is needed, with the rows, to fit the same model again.

    No `regressor` means sorbkit's own blend. `forest` holds the settings of chained imputation; without it gaps
    take the median. `ion_label` replaces the ion descriptors by a plain category.
    """

    regressor: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)
    forest: dict[str, Any] | None = field(default=None, hash=False)
    ion_label: bool = False
    seed: int = 0


def check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise InputError(f"the confidence must be between 0 and 1, such as 0.9; {confidence:g} is not.")
