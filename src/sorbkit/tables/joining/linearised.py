"""Quantities that a block has only in the form that was plotted, such as ln Ce, t/qt or Ct/C0."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.units import is_unit
from sorbkit.system.text import tidy
from sorbkit.tables.layout.piece import Added, Piece
from sorbkit.tables.meaning.cells import rough_numbers
from sorbkit.tables.meaning.headers import bracketed

_SYMBOLS = {"time": "t", "ce": "c[etf]?", "q": "q[et]?"}
_HEADERS = {"time": "Time", "ce": "Ce", "q": "q", "removal": "Removal (%)"}


@dataclass(frozen=True)
class _Form:
    """A header, without spaces or brackets, whose column and `partner` give a `quantity` by `undo`."""

    quantity: str
    pattern: str
    undo: Callable[[np.ndarray, np.ndarray], np.ndarray]
    partner: str | None = None


_FORMS = [
    *(
        _Form(quantity, pattern.format(symbol), undo)
        for quantity, symbol in _SYMBOLS.items()
        for pattern, undo in (
            ("ln{}", lambda x, _: np.exp(x)),
            ("(log|lg|log10){}", lambda x, _: 10**x),
            ("1/{}", lambda x, _: 1 / x),
        )
    ),
    _Form("time", r"t\^?(0[.,]5|1[/⁄]2)|(√|sqrt)t", lambda x, _: x**2),
    _Form("ce", "c[0oi][-−–]c[etf]?", lambda x, c0: c0 - x, "c0"),
    _Form("removal", "c[etf]?/c[0oi]", lambda x, _: 100 * (1 - x)),
    _Form("q", "ce/qe?", lambda x, ce: ce / x, "ce"),
    _Form("q", "t/qt?", lambda x, time: time / x, "time"),
]


def _bare(header: str) -> str:
    name, unit = bracketed(header)
    is_in_a_unit = is_unit(unit) or "/" in unit or unit.startswith(("min", "h"))
    return re.sub(
        r"[\s()]", "", (name if is_in_a_unit and name.strip() not in ("ln", "log") else tidy(header)).casefold()
    )


def _is_needed(quantity: str, piece: Piece) -> bool:
    has = set(piece.positions)
    if quantity == "time":
        return not piece.experiment - {"c0"} and "time" not in has
    gives_q = bool({"q", "removal"} & has) or {"c0", "ce"} <= has
    return not gives_q or (quantity == "ce" and not {"c0", "ce", "time"} & has)


def with_plain_quantities(piece: Piece) -> Piece:
    """The piece, with a column for each quantity that it needs and has only in such a form."""
    for form in _FORMS:
        for header, cells in piece.cells.items():
            is_form = re.fullmatch(form.pattern, _bare(str(header))) and piece.mapped(str(header)) is None
            is_form = is_form and (form.quantity != "time" or "T" not in str(header))  # that is the temperature
            has_partner = form.partner is None or form.partner in piece.positions
            if is_form and has_partner and form.quantity not in piece.positions and _is_needed(form.quantity, piece):
                partner = rough_numbers(piece.column(form.partner) if form.partner else cells, len(cells))
                with np.errstate(all="ignore"):
                    values = pd.Series(form.undo(rough_numbers(cells, len(cells)), partner), cells.index)
                unit = re.search(r"\((min|h)\b", str(header)) if form.quantity == "time" else None
                name = _HEADERS[form.quantity] + (f" ({unit[1]})" if unit else "")
                added = Added(name, f"its column '{header}'", is_worked_out=True)
                piece = piece.with_column(name, values.where(np.isfinite(values)), added)
    return piece
