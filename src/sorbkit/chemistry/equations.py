"""Isotherm and kinetic equations. Ce is in mg/L, t in min and q in mg/g. They take complex parameters too."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

GAS_CONSTANT = 8.314462618e-3  # kJ/(mol·K)
ZERO_CELSIUS = 273.15


def langmuir(ce: np.ndarray, qmax: float, kl: float) -> np.ndarray:
    """q = qmax·KL·Ce / (1 + KL·Ce); Langmuir (1918)."""
    return qmax * kl * ce / (1 + kl * ce)


def freundlich(ce: np.ndarray, kf: float, n: float) -> np.ndarray:
    """q = KF·Ce^(1/n); Freundlich (1906)."""
    return kf * ce ** (1 / n)


def sips(ce: np.ndarray, qmax: float, ks: float, n: float) -> np.ndarray:
    """q = qmax·(Ks·Ce)^n / (1 + (Ks·Ce)^n); Sips (1948)."""
    return qmax * (ks * ce) ** n / (1 + (ks * ce) ** n)


def temkin(ce: np.ndarray, b: float, kt: float) -> np.ndarray:
    """q = B·ln(KT·Ce); Temkin and Pyzhev (1940)."""
    return b * np.log(kt * ce)


def redlich_peterson(ce: np.ndarray, krp: float, arp: float, g: float) -> np.ndarray:
    """q = KRP·Ce / (1 + aRP·Ce^g), g ≤ 1; Redlich and Peterson (1959)."""
    return krp * ce / (1 + arp * ce**g)


def dubinin_radushkevich(ce: np.ndarray, qmax: float, k: float) -> np.ndarray:
    """q = qmax·exp(−k·ln²(1 + 1/Ce)), where k = β·(RT)²; Dubinin and Radushkevich (1947)."""
    return qmax * np.exp(-k * np.log1p(1 / ce) ** 2)


def pseudo_first_order(t: np.ndarray, qe: float, k1: float) -> np.ndarray:
    """q = qe·(1 − exp(−k1·t)); Lagergren (1898)."""
    return qe * -np.expm1(-k1 * t)


def pseudo_second_order(t: np.ndarray, qe: float, k2: float) -> np.ndarray:
    """q = k2·qe²·t / (1 + k2·qe·t); Ho and McKay (1999)."""
    return k2 * qe**2 * t / (1 + k2 * qe * t)


def elovich(t: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """q = ln(1 + α·β·t) / β."""
    return np.log1p(alpha * beta * t) / beta


def weber_morris(t: np.ndarray, kid: float, c: float) -> np.ndarray:
    """q = kid·√t + C; Weber and Morris (1963)."""
    return kid * np.sqrt(t) + c


def separation_factor(kl: float, c0: np.ndarray) -> np.ndarray:
    """R_L = 1 / (1 + KL·C0), with KL in L/mg and C0 in mg/L."""
    return 1 / (1 + kl * c0)


@dataclass(frozen=True)
class Equation:
    """`start` turns a height, a characteristic x and a shape into parameters; the curve is proportional to the height.

    `limits` bounds a shape parameter. `unbounded` is the curve that is left as the capacity grows without end.
    """

    label: str
    function: Callable[..., np.ndarray]
    units: dict[str, str]
    start: Callable[[float, float, float], tuple[float, ...]]
    limits: tuple[str, float, float] | None = None
    unbounded: str | None = None


EQUATIONS = {
    "isotherm": {
        "langmuir": Equation(
            "Langmuir", langmuir, {"qmax": "mg/g", "kl": "L/mg"}, lambda a, x, s: (a, 1 / x), None, "line"
        ),
        "freundlich": Equation(
            "Freundlich", freundlich, {"kf": "(mg/g)(L/mg)^(1/n)", "n": ""}, lambda a, x, s: (a, 1 / s), ("n", 0.1, 1e3)
        ),
        "sips": Equation(
            "Sips",
            sips,
            {"qmax": "mg/g", "ks": "L/mg", "n": ""},
            lambda a, x, s: (a, 1 / x, s),
            ("n", 0.05, 10),
            "freundlich",
        ),
        "temkin": Equation("Temkin", temkin, {"b": "mg/g", "kt": "L/mg"}, lambda a, x, s: (a, 1 / x)),
        "redlich_peterson": Equation(
            "Redlich–Peterson",
            redlich_peterson,
            {"krp": "L/g", "arp": "(L/mg)^g", "g": ""},
            lambda a, x, s: (a / x, x ** -min(s, 0.99), min(s, 0.99)),
            ("g", 0.01, 1),
        ),
        "dubinin_radushkevich": Equation(
            "Dubinin–Radushkevich",
            dubinin_radushkevich,
            {"qmax": "mg/g", "k": ""},
            lambda a, x, s: (a, np.log1p(1 / x) ** -2),
        ),
    },
    "kinetics": {
        "pseudo_first_order": Equation(
            "Pseudo-first order",
            pseudo_first_order,
            {"qe": "mg/g", "k1": "1/min"},
            lambda a, x, s: (a, 1 / x),
            None,
            "line",
        ),
        "pseudo_second_order": Equation(
            "Pseudo-second order",
            pseudo_second_order,
            {"qe": "mg/g", "k2": "g/(mg·min)"},
            lambda a, x, s: (a, 1 / (a * x)),
            None,
            "line",
        ),
        "elovich": Equation(
            "Elovich", elovich, {"alpha": "mg/(g·min)", "beta": "g/mg"}, lambda a, x, s: (a / x, 1 / a)
        ),
        "weber_morris": Equation(
            "Weber–Morris", weber_morris, {"kid": "mg/(g·min^0.5)", "c": "mg/g"}, lambda a, x, s: (a, a * x**0.5)
        ),
    },
}
