"""The straight lines that equations were fitted as before computers, and that reviewers still ask for.

Each changes the weight of every point, so its parameters differ from those of least squares on q itself.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LinearForm:
    """`points` gives the line's x and y from Ce (mg/L) or t (min), and q (mg/g).

    `parameters` gives the equation's, in their order, from the slope and the intercept. The texts are as
    `system.typeset.formula` takes them.
    """

    notation: str
    x_symbol: str
    y_symbol: str
    points: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
    parameters: Callable[[float, float], tuple[float, ...]]
    x_unit: str = ""
    y_unit: str = ""


# Hanes' form, which is the usual one of the four.
LANGMUIR = LinearForm(
    notation="C_{e}/q_{e} = C_{e}/q_{max} + 1/(K_{L}q_{max})",
    x_symbol="C_{e}",
    x_unit="mg/L",
    y_symbol="C_{e}/q_{e}",
    y_unit="g/L",
    points=lambda ce, q: (ce, ce / q),
    parameters=lambda slope, intercept: (1 / slope, slope / intercept),
)
FREUNDLICH = LinearForm(
    notation="ln q_{e} = ln K_{F} + (1/n) ln C_{e}",
    x_symbol="ln C_{e}",
    y_symbol="ln q_{e}",
    points=lambda ce, q: (np.log(ce), np.log(q)),
    parameters=lambda slope, intercept: (np.exp(intercept), 1 / slope),
)
TEMKIN = LinearForm(
    notation="q_{e} = B ln K_{T} + B ln C_{e}",
    x_symbol="ln C_{e}",
    y_symbol="q_{e}",
    y_unit="mg/g",
    points=lambda ce, q: (np.log(ce), q),
    parameters=lambda slope, intercept: (slope, np.exp(intercept / slope)),
)
DUBININ_RADUSHKEVICH = LinearForm(
    notation="ln q_{e} = ln q_{max} − k_{DR} ln²(1 + 1/C_{e})",
    x_symbol="ln²(1 + 1/C_{e})",
    y_symbol="ln q_{e}",
    points=lambda ce, q: (np.log1p(1 / ce) ** 2, np.log(q)),
    parameters=lambda slope, intercept: (np.exp(intercept), -slope),
)
# This needs qe before it can find it. As is the custom, it takes the largest measured q, and so loses that point.
PSEUDO_FIRST_ORDER = LinearForm(
    notation="ln(q_{e,exp} − q_{t}) = ln q_{e} − k_{1}t",
    x_symbol="t",
    x_unit="min",
    y_symbol="ln(q_{e,exp} − q_{t})",
    points=lambda time, q: (time, np.log(q.max() - q)),
    parameters=lambda slope, intercept: (np.exp(intercept), -slope),
)
PSEUDO_SECOND_ORDER = LinearForm(
    notation="t/q_{t} = 1/(k_{2}q_{e}²) + t/q_{e}",
    x_symbol="t",
    x_unit="min",
    y_symbol="t/q_{t}",
    y_unit="min·g/mg",
    points=lambda time, q: (time, time / q),
    parameters=lambda slope, intercept: (1 / slope, slope**2 / intercept),
)
ELOVICH = LinearForm(
    notation="q_{t} = (1/β) ln(α·β) + (1/β) ln t",
    x_symbol="ln t",
    y_symbol="q_{t}",
    y_unit="mg/g",
    points=lambda time, q: (np.log(time), q),
    parameters=lambda slope, intercept: (slope * np.exp(intercept / slope), 1 / slope),
)
