"""Subscripts, superscripts and italics within ordinary strings.

They are marked with characters that Unicode keeps for a program's own use. So a formula can share a sentence with a
user's text, in which `CO_2`, `<b>` or a biochar called `Ce` stays just as it was typed.
"""

import re
from dataclasses import dataclass
from enum import Enum


class Face(Enum):
    """Each value is the mark that starts it."""

    PLAIN = "\ufdd0"
    ITALIC = "\ufdd1"
    SUBSCRIPT = "\ufdd2"
    SUPERSCRIPT = "\ufdd3"


@dataclass(frozen=True)
class Span:
    text: str
    face: Face


_MARK = re.compile(f"([{''.join(face.value for face in Face)}])")
_IN_A_FORMULA = re.compile(r"_\{(?P<below>[^}]*)\}|\^\{(?P<above>[^}]*)\}|(?P<word>[A-Za-zα-ω]+)")
_POWER_IN_A_UNIT = re.compile(r"\^(?:\(([^)]*)\)|([\w.]+))")
_SMALL = {
    Face.SUBSCRIPT: str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
    Face.SUPERSCRIPT: str.maketrans("0123456789+−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
}


def in_face(text: str, face: Face) -> str:
    return f"{face.value}{text}{Face.PLAIN.value}" if text else ""


def formula(notation: str) -> str:
    """One of sorbkit's own formulas, written as in LaTeX. A letter that stands alone is a quantity, and so italic.

    Examples
    --------
    >>> [(span.text, span.face.name) for span in spans(formula("ln q_{e}"))]
    [('ln ', 'PLAIN'), ('q', 'ITALIC'), ('e', 'SUBSCRIPT')]
    """

    def marked(match: re.Match[str]) -> str:
        if word := match["word"]:
            return in_face(word, Face.ITALIC) if len(word) == 1 else word
        return in_face(match["below"], Face.SUBSCRIPT) + in_face(match["above"], Face.SUPERSCRIPT)

    return _IN_A_FORMULA.sub(marked, notation)


def typeset_unit(unit: str) -> str:
    """One of sorbkit's own units, with the power of `min^0.5` or `(L/mg)^(1/n)` raised."""
    return _POWER_IN_A_UNIT.sub(lambda power: in_face(power[1] or power[2], Face.SUPERSCRIPT), unit)


def spans(text: str) -> list[Span]:
    pieces = [Face.PLAIN.value, *_MARK.split(text)]
    return [Span(own, Face(mark)) for mark, own in zip(pieces[::2], pieces[1::2], strict=True) if own]


def plain(text: str) -> str:
    """For a terminal, a workbook or JSON.

    Examples
    --------
    >>> plain(formula("K_{F}·C_{e}^{1/n}")), plain(typeset_unit("min^0.5"))
    ('KF·Ce^(1/n)', 'min^0.5')
    """
    return "".join(_on_the_line(span) for span in spans(text)) if _MARK.search(text) else text


def _on_the_line(span: Span) -> str:
    if span.face is not Face.SUPERSCRIPT or span.text.endswith(("+", "−")):  # an ion's charge is no power
        return span.text
    return f"^({span.text})" if "/" in span.text else f"^{span.text}"


def approximated(text: str) -> str:
    """For a figure's legend: digits and charges are lowered or raised by Unicode's own characters."""
    return "".join(span.text.translate(_SMALL.get(span.face, {})) for span in spans(text))
