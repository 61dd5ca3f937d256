"""One solute's isotherm on one adsorbent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.process.checks import amounts, positive
from sorbkit.system.errors import InputError

# The range within which sorbkit fits Sips' exponent, and over which mixtures and beds are tested.
LEAST_N, MOST_N = 0.05, 10.0


@dataclass(frozen=True)
class Isotherm:
    """The Sips isotherm of a solute on its own; with n = 1, Langmuir's.

        q = qmax·(k·C)ⁿ / (1 + (k·C)ⁿ)

    Some papers write k·Cⁿ, or 1/n for n: convert their constants first. Freundlich's q = KF·Cⁿ is the limit of a small
    k, with qmax = KF/kⁿ.

    Parameters
    ----------
    qmax : float
        Capacity (mg/g).
    k : float
        Affinity (L/mg). Half the sites are taken at C = 1/k.
    n : float, default 1
        No unit, from 0.05 to 10. Below 1 the sites differ in strength.
    molar_mass : float, optional
        The mg that are counted in one mmol (g/mol). It is needed only where the solute competes with another, and
        sorbkit cannot tell it from the solute's name.

    References
    ----------
    Sips, R. (1948). J. Chem. Phys. 16, 490–495. doi:10.1063/1.1746922

    Examples
    --------
    >>> lead = Isotherm(qmax=60, k=0.2)
    >>> lead.uptake([0, 5, 20]).round(6).tolist()
    [0.0, 30.0, 48.0]
    """

    qmax: float
    k: float
    n: float = 1.0
    molar_mass: float | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            qmax=positive(self.qmax, "an isotherm's qmax (mg/g)"),
            k=positive(self.k, "an isotherm's k (L/mg)"),
            n=positive(self.n, "an isotherm's n"),
        )
        if not LEAST_N <= self.n <= MOST_N:
            raise InputError(
                "impossible_exponent",
                "an isotherm's n must be from {least:g} to {most:g}, not {n:g}.",
                least=LEAST_N,
                most=MOST_N,
                n=self.n,
            )
        if self.molar_mass is not None:
            vars(self).update(molar_mass=positive(self.molar_mass, "a molar mass (g/mol)"))
            if self.molar_mass < GLOSSARY["molar_mass"].low:
                raise InputError(
                    "impossible_molar_mass",
                    "no solute has a molar mass of {molar_mass:g} g/mol. Is it in kg/mol?",
                    molar_mass=self.molar_mass,
                )

    def uptake(self, ce: ArrayLike) -> np.ndarray:
        """Uptake at equilibrium, with no other solute present.

        Parameters
        ----------
        ce : float or array
            Concentration at equilibrium (mg/L). NaN gives NaN.

        Returns
        -------
        float or array
            q (mg/g), in the shape of `ce`.

        Examples
        --------
        >>> Isotherm(qmax=60, k=0.5, n=0.5).uptake([2, 18]).round(6).tolist()
        [30.0, 45.0]
        """
        # In logarithms, since (k·C)ⁿ itself can overflow.
        with np.errstate(divide="ignore"):
            ln_ce = np.log(amounts(ce, "Ce (mg/L)", gaps=True))
        return self.qmax * expit(self.n * (np.log(self.k) + ln_ce))
