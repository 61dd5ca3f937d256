"""Drop the terms that the runs do not support, and keep the hierarchy."""

import math

import numpy as np

from sorbkit.analysis.surfaces.anova import SIGNIFICANCE, term_row
from sorbkit.analysis.surfaces.regression import Regression
from sorbkit.analysis.surfaces.terms import Term
from sorbkit.uncertainty.splits import group_folds

# Up to this many runs are left out one at a time. More share their folds, which bounds the time.
_MOST_FOLDS = 60


def _doubt(fit: Regression, term: Term) -> float:
    """Its p. Where the fit is exact, a term is either needed or zero."""
    row = term_row(fit, term)
    return float(row.sum_of_squares == 0) if math.isnan(row.p) else row.p


def reduced(fit: Regression) -> Regression:
    """Backward elimination: the term of the largest p goes until all are significant, but none before its children."""
    while True:
        terms = fit.polynomial.terms[1:]
        needed = {parent for term in terms for parent in term.parents}
        doubts = {term: _doubt(fit, term) for term in terms if term not in needed}
        if max(doubts.values(), default=0) < SIGNIFICANCE:
            return fit
        fit = fit.refitted(fit.polynomial.without(max(doubts, key=lambda term: doubts[term])))


def press_of_reducing(full: Regression) -> float:
    """PRESS, with the terms chosen afresh without the run that is predicted.

    The usual PRESS of a reduced model flatters it: the run that is left out has helped to choose the terms.
    """
    layout, squares = full.layout, 0.0
    for training, left_out in group_folds(np.arange(len(layout)), 0, _MOST_FOLDS):
        others = full.refitted(runs=training)
        is_new_block = not np.isin(layout.blocks[left_out], layout.blocks[training]).all()
        if is_new_block or not others.layout.can_estimate(list(full.polynomial.terms)):
            return math.nan
        matrix = layout.matrix(list(reduced(others).polynomial.terms))
        solution = np.linalg.lstsq(matrix[training], others.measured)[0]
        squares += float(((full.measured[left_out] - matrix[left_out] @ solution) ** 2).sum())
    return full.without_rounding(squares)
