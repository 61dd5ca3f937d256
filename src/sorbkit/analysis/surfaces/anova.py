"""The analysis of variance of a response surface, and the measures of its fit; Myers et al. (2016)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from sorbkit.analysis.surfaces.regression import Regression
from sorbkit.analysis.surfaces.terms import CURVATURE, Term

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Source:
    """A row of an ANOVA. `f` and `p` are NaN where it is not tested."""

    source: str
    sum_of_squares: float
    df: int
    f: float = math.nan
    p: float = math.nan

    @property
    def mean_square(self) -> float:
        return self.sum_of_squares / self.df if self.df else math.nan

    @property
    def is_significant(self) -> bool:
        return self.p < SIGNIFICANCE

    def tested(self, error: "Source") -> "Source":
        """Against an error. One of zero, as from exact numbers or copied replicates, tests nothing."""
        if not (self.df and error.mean_square > 0):
            return self
        f = self.mean_square / error.mean_square
        return Source(self.source, self.sum_of_squares, self.df, f, float(fdtrc(self.df, error.df, f)))


@dataclass(frozen=True)
class Anova:
    """The sums of squares of the `terms` are partial, and so need not add up to the `model`'s.

    The `pure_error` is the scatter of replicates within a block, and the `lack_of_fit` the rest of the `residual`.
    """

    blocks: Source
    model: Source
    terms: dict[Term, Source]
    residual: Source
    lack_of_fit: Source
    pure_error: Source
    total: Source

    @property
    def is_curved(self) -> bool:
        """Whether a two-level design's centre differs from what its corners would give."""
        return CURVATURE in self.terms and self.terms[CURVATURE].is_significant

    @property
    def rows(self) -> list[Source]:
        split = [self.lack_of_fit, self.pure_error] if self.pure_error.df else []
        every = [self.blocks, self.model, *self.terms.values(), self.residual, *split, self.total]
        return [row for row in every if row.df]


@dataclass(frozen=True)
class Quality:
    """Any variation between blocks is left out of each R². What cannot be worked out is NaN.

    R² = 1 − SSE/SST; the adjusted one takes mean squares; the predicted one takes PRESS = Σ(e/(1 − h))² for SSE.
    The adequate precision is the range of the fitted values over √(p·MSE/n), for p coefficients and n runs.
    """

    r2: float
    adjusted_r2: float
    predicted_r2: float
    adequate_precision: float
    standard_deviation: float
    mean: float
    cv_percent: float
    press: float


def _squares_within(fit: Regression, groups: np.ndarray) -> float:
    means = pd.Series(fit.measured).groupby(groups).transform("mean").to_numpy()
    return fit.without_rounding(((fit.measured - means) ** 2).sum())


def residual_of(fit: Regression) -> Source:
    return Source("Residual", fit.residual_squares, fit.freedom)


def term_row(fit: Regression, term: Term) -> Source:
    polynomial = fit.polynomial
    own = Source(term.name(polynomial.factors), fit.partial_squares(term), len(polynomial.positions[term]))
    return own.tested(residual_of(fit))


def anova_of(fit: Regression) -> Anova:
    layout, count, residual = fit.layout, len(fit.measured), residual_of(fit)
    within_blocks = _squares_within(fit, layout.blocks)
    replicates = layout.settings * (layout.blocks.max() + 1) + layout.blocks
    pure = Source("Pure error", _squares_within(fit, replicates), count - len(np.unique(replicates)))
    lack = Source(
        "Lack of fit", fit.without_rounding(residual.sum_of_squares - pure.sum_of_squares), residual.df - pure.df
    )
    return Anova(
        blocks=Source("Blocks", fit.total_squares - within_blocks, len(np.unique(layout.blocks)) - 1),
        model=Source("Model", within_blocks - residual.sum_of_squares, fit.width - 1).tested(residual),
        terms={term: term_row(fit, term) for term in fit.polynomial.terms[1:]},
        residual=residual,
        lack_of_fit=lack.tested(pure),
        pure_error=pure,
        total=Source("Total", fit.total_squares, count - 1),
    )


def share_explained(fit: Regression, squares: float) -> float:
    """An R², from the squares that are left."""
    total = _squares_within(fit, fit.layout.blocks)
    return 1 - squares / total if total else math.nan


def quality_of(fit: Regression) -> Quality:
    count, mean, sd = len(fit.measured), float(fit.measured.mean()), math.sqrt(fit.variance)
    press, noise = (
        fit.without_rounding((fit.left_out_residuals**2).sum()),
        sd * math.sqrt((count - fit.freedom) / count),
    )
    return Quality(
        r2=share_explained(fit, fit.residual_squares),
        adjusted_r2=share_explained(fit, fit.variance * (fit.freedom + fit.width - 1)),
        predicted_r2=share_explained(fit, press),
        adequate_precision=float(np.ptp(fit.fitted)) / noise if noise else math.nan,
        standard_deviation=sd,
        mean=mean,
        cv_percent=100 * sd / abs(mean) if mean else math.nan,
        press=press,
    )
