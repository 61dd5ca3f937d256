"""A series, and the means of its replicates."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import column_or_gaps, removals

# Two more than the simplest equation has parameters, so that its errors can be estimated.
FEWEST_POINTS = 4
ION = "competing_ion"


def only_value(rows: pd.DataFrame, name: str) -> str | None:
    """The text that these rows have in a column, if they have just one."""
    texts = column_or_gaps(rows, name).dropna().unique()
    return texts[0] if len(texts) == 1 else None


@dataclass(frozen=True, eq=False)
class Means:
    """At each setting of a series: the `mean` of its `count` flasks, and their `sd`. What is not known is NaN."""

    mean: np.ndarray
    sd: np.ndarray
    count: np.ndarray

    @property
    def is_known(self) -> bool:
        return bool(self.count.any())


@dataclass(frozen=True)
class Subject:
    """What a series is of, in words. The `study` is named only where the table has those of several laboratories."""

    study: str | None
    material: str | None
    solute: str | None

    def after(self, preposition: str) -> str:
        """` of Pb(II) on RS500`; but ` with RS500`, which is not what was taken up."""
        return f" {preposition if self.solute else 'with'} {self}" if str(self) else ""

    def __str__(self) -> str:
        """`Pb(II) on RS500`."""
        both = " on ".join(filter(None, (self.solute, self.material)))
        return f"{both} ({self.study})" if both and self.study else both or self.study or ""


@dataclass(frozen=True, eq=False)
class Series:
    """Flasks in which only `varied` changes, beside those `held`.

    Attributes
    ----------
    kind : str
        "isotherm" or "kinetics"; in a series of any other factor, the same as `varied`.
    varied : str
        A name of the glossary, or the header of a column of your own.
    rows : pandas.DataFrame
    x : numpy.ndarray
        For each row: Ce (mg/L) in an isotherm, and otherwise what was varied, which may be text.
    setting : numpy.ndarray
        For each row, the number of its setting, from 0. Replicates share one.
    held : dict
    name : str
    subject : Subject
    stated : dict
        What is `held`, but for the lack of a coexisting ion and the first cycle, which go without saying.
    """

    kind: str
    varied: str
    rows: pd.DataFrame = field(repr=False)
    x: np.ndarray = field(repr=False)
    setting: np.ndarray = field(repr=False)
    held: dict[str, float | str]
    name: str
    subject: Subject = field(repr=False)
    stated: dict[str, float | str] = field(repr=False)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The study, the material and the solute, as far as it has one of each."""
        return {name: label for name in ("study", "material", "solute") if (label := only_value(self.rows, name))}

    @cached_property
    def label(self) -> str | None:
        """What the user called it."""
        return only_value(self.rows, "series")

    @property
    def basis(self) -> str | None:
        return only_value(self.rows, "basis")

    @property
    def response(self) -> str:
        """q, or the removal where q is not known."""
        return "q" if column_or_gaps(self.rows, "q").notna().all() else "removal"

    @property
    def is_of_categories(self) -> bool:
        return self.x.dtype == object

    @cached_property
    def levels(self) -> np.ndarray:
        """x at each setting: the mean of its replicates."""
        if self.is_of_categories:
            return self.x[np.unique(self.setting, return_index=True)[1]]
        return self.means_of(self.x).mean

    def means_of(self, values: np.ndarray | pd.Series) -> Means:
        numbers = np.asarray(values, float)
        is_known = np.isfinite(numbers)
        count = np.bincount(self.setting, is_known)
        with np.errstate(all="ignore"):  # 0/0 is the NaN that is wanted
            mean = np.bincount(self.setting, np.where(is_known, numbers, 0)) / count
            squares = np.bincount(self.setting, np.where(is_known, numbers - mean[self.setting], 0) ** 2)
            return Means(mean, np.where(count > 1, np.sqrt(squares / (count - 1)), np.nan), count.astype(int))

    def values(self, response: str) -> pd.Series:
        """q (mg/g) or the removal (%) of each row."""
        return removals(self.rows) if response == "removal" else column_or_gaps(self.rows, response)

    def means(self, response: str) -> Means:
        """Of q (mg/g) or the removal (%). A row that is itself a mean keeps the SD and n that were typed beside it."""
        return self._means[response]

    @cached_property
    def _means(self) -> dict[str, Means]:
        names = ["q_sd", "ce_sd", "removal_sd", "c0", "dose", "ceiling"]
        q_sd, ce_sd, removal_sd, c0, dose, ceiling = self.rows.reindex(columns=names).to_numpy(float).T
        with np.errstate(all="ignore"):
            typed = {
                "q": (q_sd, ce_sd / dose, removal_sd * ceiling / 100),
                "removal": (removal_sd, 100 * ce_sd / c0, 100 * q_sd / ceiling),
            }
        found, replicates = {}, self.means_of(column_or_gaps(self.rows, "replicates")).mean
        for response, choices in typed.items():
            means = self.means_of(self.values(response))
            sd = self.means_of(np.select(list(np.isfinite(choices)), choices, np.nan)).mean
            is_typed = (means.count == 1) & np.isfinite(sd)
            count = np.where(is_typed & (replicates > 1), replicates, means.count).astype(int)
            found[response] = Means(means.mean, np.where(is_typed, sd, means.sd), count)
        return found

    def against_dose(self) -> "Series":
        """An isotherm that was made by varying the dose, as a series of that factor."""
        factor = "dose" if column_or_gaps(self.rows, "dose").notna().all() else "mass"
        x = self.rows[factor].to_numpy()
        return Series(factor, factor, self.rows, x, self.setting, self.held, self.name, self.subject, self.stated)


def fitted_points(series: Series) -> tuple[np.ndarray, np.ndarray]:
    """x and q at each setting above Ce = 0 or t = 0.

    Replicates share their stock solution, their day and any error of the equation. So their mean is one point: they
    make it surer, but tell no more of the curve's shape.
    """
    used = series.levels > 0
    return series.levels[used], series.means("q").mean[used]
