"""The terms of a response surface's polynomial, and their columns."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from sorbkit.experiments.designs.variables import Factor, numeric_positions
from sorbkit.system.errors import InputError

# In coded units. A run is a centre point of a two-level design if every factor is this near its middle.
_NEAR_CENTRE = 0.5
_POWERS = {1: "", 2: "²", 3: "³"}


@dataclass(frozen=True)
class Term:
    """A product of factors, by their positions: `(0, 1)` is AB, and `(0, 0)` is A².

    A two-level design cannot tell its squares apart, so one term `is_curvature`: 1 at the centre, and 0 elsewhere.
    """

    factors: tuple[int, ...] = ()
    is_curvature: bool = False

    @property
    def is_square(self) -> bool:
        return len(self.factors) == 2 and self.factors[0] == self.factors[1]

    @property
    def place(self) -> tuple[bool, int, bool, tuple[int, ...]]:
        """For the customary order: A, B, AB, A², B²."""
        return self.is_curvature, len(self.factors), self.is_square, self.factors

    @property
    def parents(self) -> set["Term"]:
        """The terms that a hierarchical model must have beside it."""
        return {Term(part) for size in range(len(self.factors)) for part in combinations(self.factors, size)}

    def name(self, factors: tuple[Factor, ...]) -> str:
        powers = Counter(self.factors).items()
        letters = "".join(factors[at].letter + _POWERS[power] for at, power in powers)
        return letters or ("Curvature" if self.is_curvature else "Intercept")


INTERCEPT, CURVATURE = Term(), Term(is_curvature=True)


def main_effects(factors: tuple[Factor, ...]) -> list[Term]:
    return [Term((at,)) for at in range(len(factors))]


def squares(factors: tuple[Factor, ...]) -> list[Term]:
    return [Term((at, at)) for at in numeric_positions(factors)]


def interactions(factors: tuple[Factor, ...]) -> list[Term]:
    return [Term(pair) for pair in combinations(range(len(factors)), 2)]


def term_named(text: str, factors: tuple[Factor, ...]) -> Term:
    """From `AB`, `A*B`, `A²`, `A^2` or `A2`."""
    if text.casefold() in ("curvature", "intercept"):
        return CURVATURE if text.casefold() == "curvature" else INTERCEPT
    letters = [factor.letter for factor in factors]
    spelled_out = re.sub(r"([A-Z])\^?[2²]", r"\1\1", re.sub("[*×:]", "", text.upper()))
    positions = sorted(letters.index(letter) for letter in spelled_out if letter in letters)
    has_text_squared = any(factors[at].categories and positions.count(at) > 1 for at in positions)
    if not 0 < len(positions) == len(spelled_out) <= len(_POWERS) or has_text_squared:
        template = (
            "'{text}' is no model and no term. Choose linear, interactions or quadratic, or list terms such as "
            "A,B,AB,A2, of up to three of the factors {letters}."
        )
        raise InputError("unknown_term", template, text=text, letters=letters)
    return Term(tuple(positions))


def sum_coded(levels: np.ndarray, count: int) -> np.ndarray:
    """A column for each level but the first, which is −1 in all. The effects sum to zero, and two levels are ∓1."""
    return np.vstack([-np.ones(count - 1), np.eye(count - 1)])[levels.round().astype(int)]


def term_columns(term: Term, factors: tuple[Factor, ...], coded: np.ndarray) -> np.ndarray:
    """One column, or several if a factor has more than two categories."""
    if term.is_curvature:
        return (np.abs(coded[:, numeric_positions(factors)]) <= _NEAR_CENTRE).all(axis=1, keepdims=True).astype(float)
    columns = np.ones((len(coded), 1))
    for at in term.factors:
        count = len(factors[at].categories)
        own = sum_coded(coded[:, at], count) if count else coded[:, [at]]
        columns = (columns[:, :, None] * own[:, None, :]).reshape(len(coded), -1)
    return columns


@dataclass(frozen=True)
class Polynomial:
    """The `terms` of a model, the intercept first."""

    factors: tuple[Factor, ...]
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, factors: tuple[Factor, ...], terms: list[Term]) -> "Polynomial":
        """With every term's parents, and in the customary order."""
        whole = {INTERCEPT, *terms, *(parent for term in terms for parent in term.parents)}
        return cls(factors, tuple(sorted(whole, key=lambda term: term.place)))

    def matrix(self, coded: np.ndarray) -> np.ndarray:
        return np.hstack([term_columns(term, self.factors, coded) for term in self.terms])

    @cached_property
    def _categories(self) -> list[tuple[Term, tuple[str, ...]]]:
        """For each column, its term and the categories that it stands for."""
        return [
            (term, levels)
            for term in self.terms
            for levels in product(*filter(None, (self.factors[at].categories[1:] for at in term.factors)))
        ]

    @cached_property
    def positions(self) -> dict[Term, list[int]]:
        return {term: [at for at, (own, _) in enumerate(self._categories) if own == term] for term in self.terms}

    @property
    def column_names(self) -> list[str]:
        return [
            term.name(self.factors) + (f"[{', '.join(levels)}]" if len(self.positions[term]) > 1 else "")
            for term, levels in self._categories
        ]

    @property
    def used_factors(self) -> set[int]:
        return {at for term in self.terms for at in term.factors}

    def without(self, term: Term) -> "Polynomial":
        return Polynomial(self.factors, tuple(own for own in self.terms if own != term))
