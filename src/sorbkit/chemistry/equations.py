"""Isotherms and rate laws. To have another one fitted, write its function and give it an entry in `catalogue.py`.

Each function must also take complex parameters, by which the fit finds its derivatives: avoid `abs`, `min` and `max`.
"""

import numpy as np

GAS_CONSTANT = 8.314462618e-3  # kJ/(mol·K); CODATA 2018
ZERO_CELSIUS = 273.15  # K


def langmuir(ce: np.ndarray, qmax: float, kl: float) -> np.ndarray:
    """Langmuir isotherm: one layer on identical sites that do not affect each other.

        q = qmax·KL·Ce / (1 + KL·Ce)

    Parameters
    ----------
    ce : array
        Equilibrium concentration (mg/L).
    qmax : float
        Capacity of the full layer (mg/g).
    kl : float
        Affinity KL (L/mg). Half the sites are taken at Ce = 1/KL.

    Returns
    -------
    array
        Uptake at equilibrium, q (mg/g).

    References
    ----------
    Langmuir, I. (1918). J. Am. Chem. Soc. 40, 1361–1403.

    Examples
    --------
    >>> langmuir(np.array([2.0, 6.0]), qmax=60, kl=0.5).tolist()
    [30.0, 45.0]
    """
    return qmax * kl * ce / (1 + kl * ce)


def freundlich(ce: np.ndarray, kf: float, n: float) -> np.ndarray:
    """Freundlich isotherm: an empirical power law for sites of many strengths. It has no plateau.

        q = KF·Ce^(1/n)

    Parameters
    ----------
    ce : array
        Equilibrium concentration (mg/L).
    kf : float
        KF ((mg/g)(L/mg)^(1/n)), which in number is q at Ce = 1 mg/L.
    n : float
        No unit. At 1 the isotherm is a line; above 1 it flattens as Ce rises.

    Returns
    -------
    array
        Uptake at equilibrium, q (mg/g).

    References
    ----------
    Freundlich, H. (1906). Z. Phys. Chem. 57, 385–470.

    Examples
    --------
    >>> freundlich(np.array([1.0, 16.0]), kf=10, n=2).round(3).tolist()
    [10.0, 40.0]
    """
    return kf * ce ** (1 / n)


def sips(ce: np.ndarray, qmax: float, ks: float, n: float) -> np.ndarray:
    """Sips isotherm: a power law at low Ce that levels off at a capacity.

        q = qmax·(Ks·Ce)^n / (1 + (Ks·Ce)^n)

    Some papers write Ks·Ce^n, or 1/n for n. Their constants must be converted before they are compared with these.

    Parameters
    ----------
    ce : array
        Equilibrium concentration (mg/L).
    qmax : float
        Capacity (mg/g).
    ks : float
        Affinity Ks (L/mg). Half the sites are taken at Ce = 1/Ks.
    n : float
        No unit. At 1 this is Langmuir's isotherm; below 1 the sites differ in strength.

    Returns
    -------
    array
        Uptake at equilibrium, q (mg/g).

    References
    ----------
    Sips, R. (1948). J. Chem. Phys. 16, 490–495. doi:10.1063/1.1746922

    Examples
    --------
    >>> sips(np.array([2.0, 18.0]), qmax=60, ks=0.5, n=0.5).round(3).tolist()
    [30.0, 45.0]
    """
    return qmax * (ks * ce) ** n / (1 + (ks * ce) ** n)


def temkin(ce: np.ndarray, b: float, kt: float) -> np.ndarray:
    """Temkin isotherm: the heat of adsorption falls linearly as the surface fills.

        q = B·ln(KT·Ce)

    It holds at middling coverage only: q is negative below Ce = 1/KT, and has no plateau.

    Parameters
    ----------
    ce : array
        Equilibrium concentration (mg/L).
    b : float
        B (mg/g), the gain in q when Ce rises by a factor of e. It is not the b of the form (RT/b)·ln(KT·Ce).
    kt : float
        Binding constant KT (L/mg).

    Returns
    -------
    array
        Uptake at equilibrium, q (mg/g).

    References
    ----------
    Temkin and Pyzhev (1940).

    Examples
    --------
    >>> temkin(np.array([2.0, 20.0]), b=10, kt=0.5).round(2).tolist()
    [0.0, 23.03]
    """
    return b * np.log(kt * ce)


def redlich_peterson(ce: np.ndarray, krp: float, arp: float, g: float) -> np.ndarray:
    """Redlich–Peterson isotherm: an empirical curve that is a line at low Ce and a power law at high Ce.

        q = KRP·Ce / (1 + aRP·Ce^g)

    Parameters
    ----------
    ce : array
        Equilibrium concentration (mg/L).
    krp : float
        KRP (L/g), the slope at Ce = 0.
    arp : float
        aRP ((L/mg)^g).
    g : float
        No unit; between 0 and 1. At 1 this is Langmuir's isotherm, with KL = aRP and qmax = KRP/aRP.

    Returns
    -------
    array
        Uptake at equilibrium, q (mg/g).

    References
    ----------
    Redlich, O. and Peterson, D. L. (1959). J. Phys. Chem. 63, 1024. doi:10.1021/j150576a611

    Examples
    --------
    >>> redlich_peterson(np.array([4.0]), krp=30, arp=0.5, g=0.5).round(3).tolist()
    [60.0]
    """
    return krp * ce / (1 + arp * ce**g)


def dubinin_radushkevich(ce: np.ndarray, qmax: float, k: float) -> np.ndarray:
    """Dubinin–Radushkevich isotherm: the filling of micropores, in the form that is usual for solutions.

        q = qmax·exp(−β·ε²),  where ε = RT·ln(1 + 1/Ce);  that is,  q = qmax·exp(−k·ln²(1 + 1/Ce))

    The term 1/Ce makes k depend on the unit of Ce, so no mean free energy should be worked out from it.

    Parameters
    ----------
    ce : array
        Equilibrium concentration (mg/L).
    qmax : float
        Capacity (mg/g).
    k : float
        β·(RT)²; no unit.

    Returns
    -------
    array
        Uptake at equilibrium, q (mg/g).

    References
    ----------
    Dubinin and Radushkevich (1947), for vapours.

    Examples
    --------
    >>> dubinin_radushkevich(np.array([1.0]), qmax=60, k=1).round(2).tolist()  # 60·exp(−0.693²)
    [37.11]
    """
    return qmax * np.exp(-k * np.log1p(1 / ce) ** 2)


def pseudo_first_order(t: np.ndarray, qe: float, k1: float) -> np.ndarray:
    """Pseudo-first-order rate law: the rate is proportional to the uptake that is still to come.

        dq/dt = k1·(qe − q),  so from q = 0:  q = qe·(1 − exp(−k1·t))

    Parameters
    ----------
    t : array
        Contact time (min).
    qe : float
        Uptake at equilibrium (mg/g).
    k1 : float
        Rate constant (1/min). Half of qe is reached at t = ln(2)/k1.

    Returns
    -------
    array
        Uptake at each time, q (mg/g).

    References
    ----------
    Lagergren (1898).

    Examples
    --------
    >>> pseudo_first_order(np.array([10.0, 20.0]), qe=40, k1=np.log(2) / 10).round(3).tolist()
    [20.0, 30.0]
    """
    return qe * -np.expm1(-k1 * t)


def pseudo_second_order(t: np.ndarray, qe: float, k2: float) -> np.ndarray:
    """Pseudo-second-order rate law: the rate is proportional to the square of the uptake that is still to come.

        dq/dt = k2·(qe − q)²,  so from q = 0:  q = k2·qe²·t / (1 + k2·qe·t)

    Parameters
    ----------
    t : array
        Contact time (min).
    qe : float
        Uptake at equilibrium (mg/g).
    k2 : float
        Rate constant (g/(mg·min)). Half of qe is reached at t = 1/(k2·qe).

    Returns
    -------
    array
        Uptake at each time, q (mg/g).

    References
    ----------
    Ho, Y. S. and McKay, G. (1999). Process Biochem. 34, 451–465. doi:10.1016/S0032-9592(98)00112-5

    Examples
    --------
    >>> pseudo_second_order(np.array([10.0, 30.0]), qe=40, k2=0.0025).round(3).tolist()
    [20.0, 30.0]
    """
    return k2 * qe**2 * t / (1 + k2 * qe * t)


def elovich(t: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """Elovich rate law: the rate falls exponentially with the uptake so far. It has no plateau.

        dq/dt = α·exp(−β·q),  so from q = 0:  q = ln(1 + α·β·t) / β

    Parameters
    ----------
    t : array
        Contact time (min).
    alpha : float
        Initial rate α (mg/(g·min)).
    beta : float
        β (g/mg). The rate falls by a factor of e with each 1/β of uptake.

    Returns
    -------
    array
        Uptake at each time, q (mg/g).

    References
    ----------
    Chien and Clayton (1980), whose linear form drops the 1, and so holds only where α·β·t is far above 1.

    Examples
    --------
    >>> elovich(np.array([0.0, 9.0]), alpha=10, beta=0.1).round(2).tolist()
    [0.0, 23.03]
    """
    return np.log1p(alpha * beta * t) / beta


def weber_morris(t: np.ndarray, kid: float, c: float) -> np.ndarray:
    """Weber–Morris rate law: uptake limited by diffusion within the particles, well before equilibrium.

        q = kid·√t + C

    Parameters
    ----------
    t : array
        Contact time (min).
    kid : float
        Intraparticle rate constant (mg/(g·min^0.5)).
    c : float
        Intercept C (mg/g): the uptake that was too fast to be seen.

    Returns
    -------
    array
        Uptake at each time, q (mg/g).

    References
    ----------
    Weber, W. J. and Morris, J. C. (1963). J. Sanit. Eng. Div. ASCE 89, 31–60.

    Examples
    --------
    >>> weber_morris(np.array([25.0, 100.0]), kid=2, c=5).tolist()
    [15.0, 25.0]
    """
    return kid * np.sqrt(t) + c


def separation_factor(kl: float, c0: np.ndarray) -> np.ndarray:
    """The separation factor of a Langmuir isotherm.

        R_L = 1 / (1 + KL·C0)

    Parameters
    ----------
    kl : float
        Langmuir affinity KL (L/mg).
    c0 : array
        Initial concentration (mg/L).

    Returns
    -------
    array
        R_L; no unit. Near 1 the isotherm is a line up to C0, and near 0 it is a step.

    References
    ----------
    Hall, Eagleton, Acrivos and Vermeulen (1966).

    Examples
    --------
    >>> separation_factor(0.5, c0=np.array([2.0, 18.0])).tolist()
    [0.5, 0.1]
    """
    return 1 / (1 + kl * c0)
