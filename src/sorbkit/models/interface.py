"""What says which model to fit, and what a model gives."""

from dataclasses import dataclass, field

import numpy as np

# A regressor's or an imputer's settings, by their names in its library.
Hyperparameters = dict[str, float]


@dataclass(frozen=True)
class ModelSpec:
    """All that is needed, with the rows, to fit the same model again.

    No `regressor` means the default model. `imputer` holds the settings of chained imputation; without it, gaps take
    the median. The regressor is not given the derived inputs that are `left_out`.
    """

    regressor: str | None = None
    parameters: Hyperparameters = field(default_factory=dict, hash=False)
    imputer: Hyperparameters | None = field(default=None, hash=False)
    seed: int = 0
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Estimate:
    """For each row, q (mg/g), and by how much a measurement is expected to lie `below` it or `above` it.

    These two are SDs on the `Scale` as the model sees them, and promise nothing. Conformal scores make an interval.
    """

    q: np.ndarray
    below: np.ndarray
    above: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Estimate":
        return Estimate(self.q[rows], self.below[rows], self.above[rows])

    @classmethod
    def joined(cls, parts: list["Estimate"]) -> "Estimate":
        return cls(*np.hstack([[part.q, part.below, part.above] for part in parts]))

    @classmethod
    def assembled(cls, parts: list[tuple[np.ndarray, "Estimate"]]) -> "Estimate":
        """From the estimates of some positions each, which together are all of them."""
        order = np.argsort(np.concatenate([positions for positions, _ in parts]))
        return cls.joined([part for _, part in parts])[order]
