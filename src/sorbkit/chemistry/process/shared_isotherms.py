"""Many mixtures of the same solutes, each with isotherms of its own, in mg."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sorbkit.chemistry.process.iast import MolarIsotherms, loadings, mixed_flask
from sorbkit.chemistry.process.sharing import sharing_groups


@dataclass(frozen=True, eq=False)
class SharedIsotherms:
    """Sips' `qmax` (mg/g), `k` (L/mg) and `n`, with a row for each mixture and a column for each of the `solutes`.

    Concentrations are in mg/L, and have the same shape. `molar_masses` are in g/mol.
    """

    qmax: np.ndarray
    k: np.ndarray
    n: np.ndarray
    solutes: tuple[str, ...]
    molar_masses: np.ndarray

    def _groups(self) -> Iterator[tuple[list[int], MolarIsotherms, np.ndarray]]:
        """For each set of solutes that share sites: their columns, their isotherms in moles, and their masses."""
        for group in sharing_groups(self.solutes):
            own = [self.solutes.index(name) for name in group]
            masses = self.molar_masses[own]
            yield own, MolarIsotherms(self.qmax[:, own] / masses, self.k[:, own] * masses, self.n[:, own]), masses

    def alone(self, ce: np.ndarray) -> np.ndarray:
        """q (mg/g) of each solute, if the others were not there."""
        with np.errstate(divide="ignore"):
            return self.qmax * expit(self.n * (np.log(self.k) + np.log(ce)))

    def uptake(self, ce: np.ndarray) -> np.ndarray:
        """q (mg/g), by ideal adsorbed solution theory."""
        q = self.alone(ce)
        for own, molar, masses in self._groups():
            if len(own) > 1:
                q[:, own] = masses * loadings(molar, ce[:, own] / masses)
        return q

    def in_flasks(self, c0: np.ndarray, dose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """q (mg/g) and Ce of flasks with these doses (g/L). At a dose of zero, Ce is C0."""
        q, ce = np.zeros((2, *c0.shape))
        for own, molar, masses in self._groups():
            flasks = mixed_flask(molar, c0[:, own] / masses, dose)
            q[:, own], ce[:, own] = masses * flasks.q, masses * flasks.ce
        return q, ce
