"""The equations that are fitted: how each is started, printed, cited and drawn as a straight line."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from sorbkit.chemistry import equations, linear_forms, references
from sorbkit.chemistry.linear_forms import LinearForm
from sorbkit.chemistry.references import Reference
from sorbkit.system.errors import InputError

# Redlich and Peterson's g may reach 1, but a fit starts just below, so that it can move either way.
_HIGHEST_STARTING_G = 0.99


@dataclass(frozen=True)
class Constant:
    """A parameter's `symbol`, as `system.typeset.formula` takes it, and its unit; "" for a pure number.

    An intercept `may_be_zero`. Of any other parameter, an interval that reaches zero leaves its size unknown.
    """

    symbol: str
    unit: str = ""
    may_be_zero: bool = False


@dataclass(frozen=True)
class Equation:
    """An equation, with what is needed to fit it. Below, x is Ce (mg/L) for an isotherm and t (min) for a rate law.

    Attributes
    ----------
    label : str
        Its name in figures and tables.
    function : callable
        Gives q (mg/g) from x and the parameters, which must all be positive.
    notation : str
        The equation as a report states it.
    constants : dict
        Each parameter by its name, in the order that `function` takes them. A capacity comes first, and is called
        `qmax` or `qe`.
    start : callable
        Gives parameters to start a fit from, in that same order. It takes a `height`, to which the whole curve must be
        proportional; a characteristic x, about where the curve bends; and a `shape`, an exponent around 1. It may
        ignore the last two. The fit tries a grid of them, and starts from the best.
    reference : Reference
    limits : tuple, optional
        The name, lowest and highest value of the parameter that sets the shape. Without it, `shape` is always 1.
    unbounded : str, optional
        The curve that is left as the capacity grows without end: "line", through the origin, or the key of another
        equation of the same kind. If that fits about as well, the capacity is reported as not identified.
    linear : LinearForm, optional
    abbreviation : str, optional
        What users may also call it.
    """

    label: str
    function: Callable[..., np.ndarray]
    notation: str
    constants: dict[str, Constant]
    start: Callable[[float, float, float], tuple[float, ...]]
    reference: Reference
    limits: tuple[str, float, float] | None = None
    unbounded: str | None = None
    linear: LinearForm | None = None
    abbreviation: str | None = None


_QMAX, _QE = Constant("q_{max}", "mg/g"), Constant("q_{e}", "mg/g")

# Redlich and Peterson's g ≤ 1 keeps q from falling as Ce rises. The other limits are far outside the usual values, and
# only keep the powers finite during a fit.
EQUATIONS = {
    "isotherm": {
        "langmuir": Equation(
            label="Langmuir",
            function=equations.langmuir,
            notation="q_{e} = q_{max}K_{L}C_{e} / (1 + K_{L}C_{e})",
            constants={"qmax": _QMAX, "kl": Constant("K_{L}", "L/mg")},
            start=lambda height, ce, shape: (height, 1 / ce),
            reference=references.LANGMUIR,
            unbounded="line",
            linear=linear_forms.LANGMUIR,
        ),
        "freundlich": Equation(
            label="Freundlich",
            function=equations.freundlich,
            notation="q_{e} = K_{F}C_{e}^{1/n}",
            constants={"kf": Constant("K_{F}", "(mg/g)(L/mg)^(1/n)"), "n": Constant("n")},
            start=lambda height, ce, shape: (height, 1 / shape),
            reference=references.FREUNDLICH,
            limits=("n", 0.1, 1e3),
            linear=linear_forms.FREUNDLICH,
        ),
        "sips": Equation(
            label="Sips",
            function=equations.sips,
            notation="q_{e} = q_{max}(K_{S}C_{e})^{n} / (1 + (K_{S}C_{e})^{n})",
            constants={"qmax": _QMAX, "ks": Constant("K_{S}", "L/mg"), "n": Constant("n")},
            start=lambda height, ce, shape: (height, 1 / ce, shape),
            reference=references.SIPS,
            limits=("n", 0.05, 10),
            unbounded="freundlich",
        ),
        "temkin": Equation(
            label="Temkin",
            function=equations.temkin,
            notation="q_{e} = B ln(K_{T}C_{e})",
            constants={"b": Constant("B", "mg/g"), "kt": Constant("K_{T}", "L/mg")},
            start=lambda height, ce, shape: (height, 1 / ce),
            reference=references.TEMKIN,
            linear=linear_forms.TEMKIN,
        ),
        "redlich_peterson": Equation(
            label="Redlich–Peterson",
            function=equations.redlich_peterson,
            notation="q_{e} = K_{RP}C_{e} / (1 + a_{RP}C_{e}^{g})",
            constants={"krp": Constant("K_{RP}", "L/g"), "arp": Constant("a_{RP}", "(L/mg)^g"), "g": Constant("g")},
            start=lambda height, ce, shape: (
                height / ce,
                ce ** -min(shape, _HIGHEST_STARTING_G),
                min(shape, _HIGHEST_STARTING_G),
            ),
            reference=references.REDLICH_PETERSON,
            limits=("g", 0.01, 1),
            abbreviation="RP",
        ),
        "dubinin_radushkevich": Equation(
            label="Dubinin–Radushkevich",
            function=equations.dubinin_radushkevich,
            notation="q_{e} = q_{max} exp(−k_{DR} ln²(1 + 1/C_{e}))",
            constants={"qmax": _QMAX, "k": Constant("k_{DR}")},
            start=lambda height, ce, shape: (height, np.log1p(1 / ce) ** -2),
            reference=references.DUBININ_RADUSHKEVICH,
            linear=linear_forms.DUBININ_RADUSHKEVICH,
            abbreviation="DR",
        ),
    },
    "kinetics": {
        "pseudo_first_order": Equation(
            label="Pseudo-first order",
            function=equations.pseudo_first_order,
            notation="q_{t} = q_{e}(1 − exp(−k_{1}t))",
            constants={"qe": _QE, "k1": Constant("k_{1}", "1/min")},
            start=lambda height, time, shape: (height, 1 / time),
            reference=references.LAGERGREN,
            unbounded="line",
            linear=linear_forms.PSEUDO_FIRST_ORDER,
            abbreviation="PFO",
        ),
        "pseudo_second_order": Equation(
            label="Pseudo-second order",
            function=equations.pseudo_second_order,
            notation="q_{t} = k_{2}q_{e}²t / (1 + k_{2}q_{e}t)",
            constants={"qe": _QE, "k2": Constant("k_{2}", "g/(mg·min)")},
            start=lambda height, time, shape: (height, 1 / (height * time)),
            reference=references.HO_MCKAY,
            unbounded="line",
            linear=linear_forms.PSEUDO_SECOND_ORDER,
            abbreviation="PSO",
        ),
        "elovich": Equation(
            label="Elovich",
            function=equations.elovich,
            notation="q_{t} = ln(1 + α·β·t) / β",
            constants={"alpha": Constant("α", "mg/(g·min)"), "beta": Constant("β", "g/mg")},
            start=lambda height, time, shape: (height / time, 1 / height),
            reference=references.CHIEN_CLAYTON,
            linear=linear_forms.ELOVICH,
        ),
        "weber_morris": Equation(
            label="Weber–Morris",
            function=equations.weber_morris,
            notation="q_{t} = k_{id}t^{0.5} + C",
            constants={"kid": Constant("k_{id}", "mg/(g·min^0.5)"), "c": Constant("C", "mg/g", may_be_zero=True)},
            start=lambda height, time, shape: (height, height * time**0.5),
            reference=references.WEBER_MORRIS,
            abbreviation="IPD",
        ),
    },
}


def _spelled(name: str) -> str:
    return re.sub("[^a-z]", "", name.casefold())


def chosen_equations(names: str | Iterable[str]) -> list[str]:
    """The keys of the equations that a user names, perhaps with commas; or of "all".

    Examples
    --------
    >>> chosen_equations(["Langmuir, D-R", "pso"])
    ['langmuir', 'dubinin_radushkevich', 'pseudo_second_order']
    """
    every = {key: equation for own in EQUATIONS.values() for key, equation in own.items()}
    keys = {_spelled(name): [key] for key, own in every.items() for name in (key, own.abbreviation or key)}
    keys["all"] = list(every)
    chosen = []
    for name in filter(str.strip, ",".join([names] if isinstance(names, str) else names).split(",")):
        if _spelled(name) not in keys:
            known = [own.label + (f" ({own.abbreviation})" if own.abbreviation else "") for own in every.values()]
            template = "there is no equation '{name}'. Choose from: {known}, or all."
            raise InputError("unknown_equation", template, name=name.strip(), known=known)
        chosen += keys[_spelled(name)]
    return list(dict.fromkeys(chosen))
