"""A result that was worked out from the mean of replicates, such as one q beside Ce1, Ce2 and Ce3."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.experiments.source import row_number
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.piece import Piece
from sorbkit.tables.meaning.cells import rough_numbers


def _has_balance(piece: Piece) -> bool:
    """Whether each replicate's own result gives all the others."""
    has_dose = "dose" in piece.positions or {"mass", "volume"} <= set(piece.positions)
    return has_dose and "c0" in piece.positions and not piece.replicated.isdisjoint(MEASUREMENTS)


def _without(piece: Piece, headers: list[str]) -> Piece:
    cells = piece.cells.drop(columns=headers)
    own = cells.loc[:, [piece.quantity_of(header) in piece.replicated for header in cells]]
    cells = cells[own.map(text_of).ne("").any(axis=1)]
    return replace(piece, cells=cells, set_aside=(*piece.set_aside, *headers))


def _averaged(piece: Piece) -> Piece:
    cells, rows = piece.cells.copy(), row_number(piece.cells.index.to_numpy())
    for at, (header, column) in enumerate(piece.cells.items()):
        if piece.quantity_of(str(header)) in piece.replicated:
            values = pd.Series(rough_numbers(column, len(column)), cells.index)
            cells.isetitem(at, values.groupby(rows).transform("mean").astype(object))
    return replace(piece, cells=cells.iloc[np.unique(rows, return_index=True)[1]], replicates=1, averaged=True)


def with_own_results(piece: Piece) -> Piece:
    """Repeated on each replicate, such a result would hide their scatter and count several times.

    So it is worked out anew for each where the mass balance allows. Otherwise their mean is the flask.
    """
    shared = [
        header
        for header in piece.cells.columns
        if piece.quantity_of(header) in MEASUREMENTS and piece.quantity_of(header) not in piece.replicated
    ]
    if not (piece.replicated and shared):
        return piece
    if _has_balance(piece):
        return _without(piece, shared)
    return piece if "q" in piece.replicated else _averaged(piece)
