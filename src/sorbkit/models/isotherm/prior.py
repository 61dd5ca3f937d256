"""Where the parameters of a place come from, before any flask is seen.

Each parameter is a sum of independent Gaussian sources at three levels: a trend that all studies share, what is
peculiar to the study, and what is peculiar to the material. The trend is a weighted sum of `Places.terms`. The other
two are the *local* part, and are given by their covariance, which is zero between studies.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from sorbkit.experiments.grouping import first_of_each, positions_by
from sorbkit.models.identity import NEW
from sorbkit.models.isotherm.places import Places, likeness
from sorbkit.models.isotherm.response import PARAMETERS
from sorbkit.models.stored import Arrays

# Each source's variance before the evidence moves it; where a source has a curve for each input, that of each curve.
# These are judgements, adjusted on held-out rows of public tables. A zero leaves the parameter without that source.
# fmt: off
USUAL_VARIANCES = {
    #                        capacity  affinity  heterogeneity  dose effect  half time  steepness
    "trend constant":       (1.0,      1.0,      0.5,           0.5,         1.0,       0.1),
    "trend description":    (0.25,     0.25,     0.0,           0.0,         0.0,       0.0),
    "trend water":          (0.3,      0.4,      0.0,           0.0,         0.0,       0.0),
    "trend alike":          (0.3,      0.4,      0.0,           0.0,         0.0,       0.0),
    "trend joint":          (0.2,      0.2,      0.0,           0.0,         0.0,       0.0),
    "study description":    (0.1,      0.2,      0.05,          0.02,        0.2,       0.01),
    "study water":          (0.2,      0.4,      0.02,          0.02,        0.1,       0.01),
    "material water":       (0.025,    0.05,     0.003,         0.003,       0.01,      0.001),
    "study constant":       (0.2,      0.7,      0.3,           0.4,         0.7,       0.07),
    "material constant":    (0.1,      0.3,      0.2,           0.1,         0.2,       0.05),
    "study alike":          (0.1,      0.2,      0.05,          0.02,        0.1,       0.01),
    "study nearby":         (0.1,      0.2,      0.04,          0.04,        0.1,       0.01),
    "material nearby":      (0.05,     0.2,      0.02,          0.02,        0.05,      0.005),
}
# fmt: on
# The sources that `_relations` gives the correlations of, in its order.
_RELATED = ("study constant", "material constant", "study alike", "study nearby", "material nearby")
_SAME_STUDY, _SAME_MATERIAL = 0, 1
# In SDs. `nearby` sources are the kinks that a smooth curve leaves, as where a pH edge sets in, so they reach little.
_NEARBY = 0.35


def by_study(values: np.ndarray, study: np.ndarray, otherwise: float) -> np.ndarray:
    """Each one's value, from those of the table's studies."""
    return np.append(values, otherwise)[np.where(study < len(values), study, NEW)]


def _relations(a: Places, b: Places) -> np.ndarray:
    """For each of the `_RELATED` sources, the correlation of every place of a with every place of b."""
    same_study = (a.study[:, None] == b.study) & (a.block[:, None] == b.block)
    same_material = same_study & (a.material[:, None] == b.material)
    distance = cdist(a.water, b.water) / _NEARBY
    nearby = (1 + distance) * np.exp(-distance)  # Matérn's kernel of order 3/2
    alike = likeness(a.description, b.description)
    return np.array([same_study, same_material, same_study * alike, same_study * nearby, same_material * nearby])


@dataclass(frozen=True, eq=False)
class Sources:
    """The rows of a table of variances: one for each term of each source. `owners` is as the `Atlas` gives it."""

    owners: dict[str, np.ndarray]

    def _owners_in(self, source: str) -> np.ndarray:
        return np.zeros(1, int) if source in _RELATED else self.owners[source.split()[1]]

    @cached_property
    def rows(self) -> dict[str, slice]:
        ends = np.cumsum([0, *(len(self._owners_in(source)) for source in USUAL_VARIANCES)]).tolist()
        return {source: slice(ends[at], ends[at + 1]) for at, source in enumerate(USUAL_VARIANCES)}

    def span(self, first: str, last: str) -> slice:
        return slice(self.rows[first].start, self.rows[last].stop)

    @cached_property
    def source(self) -> np.ndarray:
        """The number of each row's source."""
        return np.repeat(np.arange(len(self.rows)), [rows.stop - rows.start for rows in self.rows.values()])

    @cached_property
    def curve(self) -> np.ndarray:
        """One number for the rows that are of the same source and input, and so share a variance."""
        owner = np.concatenate([self._owners_in(source) for source in USUAL_VARIANCES])
        return np.unique(self.source * (owner.max() + 1) + owner, return_inverse=True)[1]

    @cached_property
    def related(self) -> slice:
        return self.span(_RELATED[0], _RELATED[-1])

    @cached_property
    def curves(self) -> list[tuple[int, slice, slice]]:
        """For the study's curves and the material's: which relation they hold within, their terms and their rows.

        The trend's rows come first and in the order of `Places.terms`, so they also say where each term is.
        """
        return [
            (_SAME_STUDY, self.span("trend description", "trend water"), self.span("study description", "study water")),
            (_SAME_MATERIAL, self.rows["trend water"], self.rows["material water"]),
        ]


@dataclass(frozen=True, eq=False)
class Prior:
    """`variances` has a row for each of `sources` and a column for each parameter.

    A study's local variances are all multiplied by its `wildness`, so that an odd one does not bend the trend.
    Likewise `oddness` multiplies the variance of each material's constant, with a column for each parameter, so that a
    material which is far from the rest keeps its own curve.
    """

    sources: Sources
    mean: np.ndarray
    variances: np.ndarray
    wildness: np.ndarray
    oddness: np.ndarray

    @classmethod
    def usual(cls, sources: Sources, mean: np.ndarray, studies: int, materials: int) -> Self:
        variances = np.array(list(USUAL_VARIANCES.values()))[sources.source]
        return cls(sources, mean, variances, np.ones(studies), np.ones((materials, PARAMETERS)))

    @cached_property
    def trend(self) -> tuple[np.ndarray, np.ndarray]:
        """The term and the parameter of each weight of the trend."""
        parameter, term = np.nonzero(self.variances[self.sources.span("trend constant", "trend joint")].T)
        return term, parameter

    @cached_property
    def trend_sd(self) -> np.ndarray:
        return np.sqrt(self.variances[self.trend])

    def design(self, terms: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """How the parameters, summed along `directions`, depend on the trend's weights; those are in prior SDs."""
        term, parameter = self.trend
        return terms[:, term] * self.trend_sd * directions.T[:, parameter]

    def trend_at(self, places: Places, weights: np.ndarray) -> np.ndarray:
        """The parameters that the trend alone gives."""
        coefficients = np.zeros((places.terms.shape[1], PARAMETERS))
        coefficients[self.trend] = weights * self.trend_sd
        return self.mean[:, None] + (places.terms @ coefficients).T

    @cached_property
    def material_variances(self) -> np.ndarray:
        """Those of each material's constant, before its study's wildness."""
        return self.oddness * self.variances[self.sources.rows["material constant"]]

    def _beyond_usual(self, places: Places) -> np.ndarray:
        """What its material's oddness adds to each parameter's variance at each place."""
        usual, own = self.variances[self.sources.rows["material constant"]], places.material
        is_known = (own != NEW) & (own < len(self.oddness))
        return (self.material_variances[np.where(is_known, own, 0)] - usual).T * is_known

    def local_covariance(self, a: Places, b: Places) -> np.ndarray:
        """For each parameter, a matrix."""
        relations = _relations(a, b)
        covariance = np.tensordot(self.variances[self.sources.related].T, relations, 1)
        covariance += relations[_SAME_MATERIAL] * self._beyond_usual(b)[:, None]
        for within, terms, rows in self.sources.curves:
            covariance += relations[within] * (
                (a.terms[:, terms] * self.variances[rows].T[:, None]) @ b.terms[:, terms].T
            )
        return covariance * by_study(self.wildness, b.study, 1.0)

    def local_mean(self, asked: Places, measured: Places, pulls: np.ndarray) -> np.ndarray:
        """`local_covariance` times each parameter's `pulls` at the measured places, without forming its matrices.

        The places that are `asked` about must be of one block.
        """
        relations, pulls = _relations(asked, measured), pulls * by_study(self.wildness, measured.study, 1.0)
        mean = ((relations @ pulls.T) * self.variances[self.sources.related][:, None]).sum(0)
        mean += relations[_SAME_MATERIAL] @ (pulls * self._beyond_usual(measured)).T
        # A material's places are all related to the same measured ones, so they share the weights of the curves' terms.
        first, material = first_of_each(asked.study * (asked.material.max() - NEW + 1) + asked.material)
        for one, own in zip(first, positions_by(material), strict=True):
            for within, terms, rows in self.sources.curves:
                weights = measured.terms[:, terms].T @ (pulls * relations[within, one]).T * self.variances[rows]
                mean[own] += asked.terms[own, terms] @ weights
        return mean.T

    def local_variance(self, places: Places) -> np.ndarray:
        """The diagonals of `local_covariance`."""
        variance = self.variances[self.sources.related].sum(0) + self._beyond_usual(places).T
        for _, terms, rows in self.sources.curves:
            variance = variance + places.terms[:, terms] ** 2 @ self.variances[rows]
        return variance.T * by_study(self.wildness, places.study, 1.0)

    def local_traces(self, places: Places, matrices: np.ndarray) -> np.ndarray:
        """For each of a stack of matrices M and each row of `variances`: trace(M·∂`local_covariance`/∂variance)."""
        relations, traces = _relations(places, places), np.zeros((len(matrices), len(self.variances)))
        matrices = matrices * by_study(self.wildness, places.study, 1.0)
        traces[:, self.sources.related] = matrices.reshape(len(matrices), -1) @ relations.reshape(len(relations), -1).T
        for within, terms, rows in self.sources.curves:
            traces[:, rows] = (((matrices * relations[within]) @ places.terms[:, terms]) * places.terms[:, terms]).sum(
                1
            )
        return traces

    def arrays(self) -> Arrays:
        variances = {f"variances/{source}": self.variances[rows] for source, rows in self.sources.rows.items()}
        return {"mean": self.mean, "wildness": self.wildness, "oddness": self.oddness, **variances}

    @classmethod
    def from_arrays(cls, arrays: Arrays, sources: Sources) -> Self:
        variances = np.vstack([arrays[f"variances/{source}"] for source in sources.rows])
        if variances.shape != (len(sources.source), PARAMETERS):
            raise ValueError("damaged variances")
        return cls(sources, arrays["mean"], variances, arrays["wildness"], arrays["oddness"])
