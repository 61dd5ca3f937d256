"""Which terms a design can estimate, and which it confounds. It looks at the settings alone, never at a response."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import null_space

from sorbkit.analysis.surfaces.terms import (
    CURVATURE,
    INTERCEPT,
    Polynomial,
    Term,
    interactions,
    main_effects,
    squares,
    sum_coded,
    term_columns,
    term_named,
)
from sorbkit.experiments.designs.variables import Factor
from sorbkit.system.errors import InputError

ORDERS = ("linear", "interactions", "quadratic")
# Relative to the largest singular value. Levels that were rounded, as 1.68 for 1.682, must not pass for information.
_SINGULAR = 1e-3
# A term has a part in a dependence among the columns if its weight in that is above this.
_ENTANGLED = 0.02
# A term that is left out biases another if over this share of its coefficient goes into that one's.
_BIASING = 0.1
# With more factors, their interactions are too many to estimate by hand.
_MOST_INTERACTING = 10


@dataclass(frozen=True, eq=False)
class Layout:
    """The runs' `coded` settings, a row for each, and the number of each one's block."""

    factors: tuple[Factor, ...]
    coded: np.ndarray
    blocks: np.ndarray

    def __len__(self) -> int:
        return len(self.coded)

    def take(self, runs: np.ndarray) -> "Layout":
        return Layout(self.factors, self.coded[runs], self.blocks[runs])

    @property
    def block_columns(self) -> np.ndarray:
        levels, numbers = np.unique(self.blocks, return_inverse=True)
        return sum_coded(numbers, len(levels))

    @property
    def settings(self) -> np.ndarray:
        """A number for each run, which its replicates share."""
        return np.unique(self.coded, axis=0, return_inverse=True)[1].ravel()

    def columns(self, term: Term) -> np.ndarray:
        return term_columns(term, self.factors, self.coded)

    def matrix(self, terms: list[Term]) -> np.ndarray:
        """The columns of these terms, and then those of the blocks."""
        return np.hstack([*map(self.columns, terms), self.block_columns])

    def can_estimate(self, terms: list[Term]) -> bool:
        return not null_space(self.matrix(terms), _SINGULAR).size

    def spare_runs(self, terms: list[Term]) -> int:
        """The residual's degrees of freedom."""
        return len(self) - self.matrix(terms).shape[1]


@dataclass(frozen=True)
class Aliasing:
    """The second-order terms that a model lacks.

    Those that are the `same` as one of its terms cannot be told from it at all. Of the others that are `left_out`, the
    `biasing` ones are partly aliased with its `biased` terms. The factors of `two_levels` show no curvature. If it
    `needs_centre`, one run there would give the squares.
    """

    same: dict[Term, list[Term]]
    left_out: list[Term]
    biasing: list[Term]
    biased: list[Term]
    two_levels: list[int]
    needs_centre: bool


def _are_same(one: np.ndarray, other: np.ndarray) -> bool:
    return one.shape == other.shape and (np.allclose(one, other) or np.allclose(one, -other))


def _untangled(layout: Layout, kept: list[Term], offered: list[Term]) -> list[Term]:
    """Those of the `offered` terms that have no part in any dependence, if that leaves a run for the error."""
    terms = [*kept, *offered]
    weights = np.linalg.norm(null_space(layout.matrix(terms), _SINGULAR), axis=1)
    ends = np.cumsum([layout.columns(term).shape[1] for term in terms])
    of_terms = dict(zip(terms, np.split(weights, ends), strict=False))
    free = [term for term in offered if of_terms[term].max() < _ENTANGLED]
    are_most = 2 * len(free) >= len(offered)  # a few that are free by accident, as in a screening design, make no model
    return free if are_most and layout.spare_runs(kept + free) > 0 and layout.can_estimate(kept + free) else []


def _first_of_each_chain(layout: Layout, kept: list[Term], offered: list[Term]) -> list[Term]:
    """In a regular fraction, one term stands for all that have its column."""
    columns, first = [layout.columns(term) for term in kept], []
    for term in offered:
        if not any(_are_same(layout.columns(term), own) for own in columns):
            columns.append(layout.columns(term))
            first.append(term)
    return first


def _check_estimable(layout: Layout, terms: list[Term]) -> None:
    if (needed := len(layout) - layout.spare_runs(terms)) > len(layout):
        template = "its {runs} runs are too few for the {needed} coefficients of this model."
        raise InputError("too_few_runs", template, runs=len(layout), needed=needed)
    for count in range(1, len(terms) + 1):
        if not layout.can_estimate(terms[:count]):
            term = terms[count - 1]
            template = (
                "{term} ({factors}) is aliased: in these runs it follows from the other terms or the blocks, so its "
                "effect cannot be told from theirs. Leave it out, or add runs. Of the shares of a mixture, always "
                "leave one out: it is what the others leave."
            )
            names = " × ".join(layout.factors[at].name for at in term.factors)
            raise InputError("aliased_term", template, term=term.name(layout.factors), factors=names or "all factors")


def polynomial_for(layout: Layout, model: str = "quadratic") -> Polynomial:
    """The terms up to one of the `ORDERS` that the runs can estimate; or, for a list such as `A,B,AB`, just those."""
    factors = layout.factors
    if model not in ORDERS:
        named = Polynomial.of(factors, [term_named(own, factors) for own in model.replace(",", " ").split() or [""]])
        _check_estimable(layout, list(named.terms))
        return named
    terms = [INTERCEPT, *main_effects(factors)]
    _check_estimable(layout, terms)
    if model == "quadratic" and squares(factors):
        terms += _untangled(layout, terms, squares(factors)) or _untangled(layout, terms, [CURVATURE])
    if model != "linear" and len(factors) <= _MOST_INTERACTING:
        terms += _untangled(layout, terms, _first_of_each_chain(layout, terms, interactions(factors)))
    return Polynomial.of(factors, terms)


def aliasing_of(layout: Layout, polynomial: Polynomial) -> Aliasing:
    """By the alias matrix (XᵀX)⁻¹XᵀZ, of the model's columns X and the others Z; Box and Wilson (1951)."""
    terms, factors = list(polynomial.terms), layout.factors
    own_columns, inverse = {term: layout.columns(term) for term in terms[1:]}, np.linalg.pinv(layout.matrix(terms))
    two_levels = [term.factors[0] for term in squares(factors) if len(np.unique(layout.coded[:, term.factors[0]])) < 3]
    curved = [term for term in squares(factors) if term.factors[0] not in two_levels]
    same: dict[Term, list[Term]] = {CURVATURE: curved} if CURVATURE in terms else {}
    left_out, biasing, biased = [], [], set[Term]()
    for term in (own for own in interactions(factors) + curved * (CURVATURE not in terms) if own not in terms):
        column = layout.columns(term)
        if twin := next((own for own, theirs in own_columns.items() if _are_same(column, theirs)), None):
            same.setdefault(twin, []).append(term)
            continue
        left_out.append(term)
        weights = np.abs(inverse @ column).max(axis=1)
        if hit := {own for own, positions in polynomial.positions.items() if weights[positions].max() > _BIASING}:
            biasing.append(term)
            biased |= hit
    centred = Layout(
        factors, np.vstack([layout.coded, np.zeros(len(factors))]), np.append(layout.blocks, layout.blocks[0])
    )
    with_squares = list(dict.fromkeys(terms + curved))
    return Aliasing(
        same={term: same[term] for term in terms if term in same},
        left_out=left_out,
        biasing=biasing,
        biased=[term for term in terms if term in biased],
        two_levels=two_levels,
        needs_centre=centred.can_estimate(with_squares) and not layout.can_estimate(with_squares),
    )
