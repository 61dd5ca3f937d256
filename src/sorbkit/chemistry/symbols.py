"""The symbols of quantities and ions, as they are printed."""

import re

from sorbkit.system.typeset import Face, formula, in_face

Q, QE, QT, QMAX = map(formula, ("q", "q_{e}", "q_{t}", "q_{max}"))
C0, CE, KL, KD, RL = map(formula, ("C_{0}", "C_{e}", "K_{L}", "K_{d}", "R_{L}"))
R2, CHI2, P, N = map(formula, ("R²", "χ²", "p", "n"))
DELTA_G, DELTA_H, DELTA_S, EA = map(formula, ("ΔG°", "ΔH°", "ΔS°", "E_{a}"))

# One element with a charge, whose digit is the charge's: Ca2+, Cl-.
_SIMPLE_ION = re.compile(r"(?P<body>[A-Z][a-z]?) ?(?P<charge>[1-4]?[-+−])")
# A formula with any charge. Of two digits at its end, the last is the charge's: SO42-, but NO3-.
_COMPOUND = re.compile(r"(?P<body>(?:[A-Z][a-z]?\d?|\((?:[A-Z][a-z]?\d?)+\)\d){2,8}) ?(?P<charge>[1-4]?[-+−])?")
_ANION = re.compile(r"(F|Cl|Br|I|OH|CH3COO|H?\d?(N|S|C|P|Cl|Si|As|B)\d?O\d ?\d?)-")


def is_anion(text: str) -> bool:
    """Whether its last dash is a charge, as in `Cl-` or `SO42-`; and not what is left of `BC-qe`."""
    return bool(_ANION.fullmatch(text))


def ion_formula(name: str) -> str:
    """The name of an ion or a salt with its digits lowered and its charge raised. Any other name stays as it is.

    Examples
    --------
    >>> from sorbkit.system.typeset import approximated
    >>> [approximated(ion_formula(name)) for name in ("Ca2+", "NO3-", "SO42-", "CaCl2", "Humic acid")]
    ['Ca²⁺', 'NO₃⁻', 'SO₄²⁻', 'CaCl₂', 'Humic acid']
    """
    if not (match := _SIMPLE_ION.fullmatch(name) or _COMPOUND.fullmatch(name)):
        return name
    body = re.sub(r"\d", lambda digit: in_face(digit[0], Face.SUBSCRIPT), match["body"])
    return body + in_face((match["charge"] or "").replace("-", "−"), Face.SUPERSCRIPT)
