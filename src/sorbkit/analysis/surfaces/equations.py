"""A fitted polynomial in the factors' own units."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import numpy as np

from sorbkit.analysis.surfaces.regression import Regression
from sorbkit.analysis.surfaces.terms import CURVATURE, Term, term_columns

# A coefficient that is this small beside the parts that it is the sum of is rounding error.
_CANCELLED = 1e-12


@dataclass(frozen=True)
class ActualEquation:
    """The `coefficients` of the numeric factors' terms, for one of the `categories` of each other factor, by header."""

    categories: dict[str, str]
    coefficients: dict[Term, float]


def _expanded(fit: Regression, levels: dict[int, int]) -> dict[Term, float]:
    """Each coded x is (z − centre)/half range, so a product of several is a sum of products of the z."""
    factors, parts = fit.polynomial.factors, defaultdict[Term, list[float]](list)
    point = np.array([[levels.get(at, 1.0) for at in range(len(factors))]])
    for term, positions in fit.polynomial.positions.items():
        if term == CURVATURE:
            continue
        coefficient = float(term_columns(term, factors, point)[0] @ fit.coefficients[positions])
        numeric = [at for at in term.factors if at not in levels]
        for takes_z in product((True, False), repeat=len(numeric)):
            pairs = list(zip(numeric, takes_z, strict=True))
            scale = np.prod([(1 if is_z else -factors[at].centre) / factors[at].half_range for at, is_z in pairs])
            parts[Term(tuple(at for at, is_z in pairs if is_z))].append(coefficient * float(scale))
    sums = {term: sum(own) if abs(sum(own)) > _CANCELLED * max(map(abs, own)) else 0.0 for term, own in parts.items()}
    return dict(sorted(sums.items(), key=lambda pair: pair[0].place))


def actual_equations(fit: Regression) -> list[ActualEquation]:
    """One for each combination of the model's categories. A two-level design's curvature is no part of it."""
    factors = fit.polynomial.factors
    used = [at for at in sorted(fit.polynomial.used_factors) if factors[at].categories]
    unused = {at: 0 for at, factor in enumerate(factors) if factor.categories and at not in used}
    equations = []
    for levels in product(*(range(len(factors[at].categories)) for at in used)):
        chosen = dict(zip(used, levels, strict=True))
        categories = {factors[at].header: factors[at].categories[level] for at, level in chosen.items()}
        equations.append(ActualEquation(categories, _expanded(fit, chosen | unused)))
    return equations
