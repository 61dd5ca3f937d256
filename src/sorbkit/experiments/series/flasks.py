"""Group a table's flasks by the values that were meant. Each keeps the values that it had."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.chemistry.ions import parse_solute
from sorbkit.experiments.derived import column_or_gaps, first_cycle
from sorbkit.experiments.grouping import first_of_each, group_numbers, label_keys, positions_by
from sorbkit.experiments.materials import material_numbers
from sorbkit.experiments.mixtures import CO_SOLUTE
from sorbkit.experiments.nominal import SLIGHT, WIDE, Scatter, with_nominal
from sorbkit.experiments.series.series import ION, Series, Subject, only_value
from sorbkit.experiments.series.wording import in_a_row
from sorbkit.experiments.table import Experiments

# The columns that change along with what is varied.
_ALONG = {"c0": ("ceiling",), "dose": ("mass", "ceiling")}
_NO_ION = re.compile(
    r"|-+|0|nil|original|ck|ctrl|ref(erence)?|(none|no|without|blank|control|single|kontroll?e|controle?|branco|blanco)\b.*|"
    r"((di|pure|ultrapure|distilled|deioni[sz]ed|milli-?q) )?(water|h2o)|di|.*\b(only|alone)|无.*|空白.*|对照.*"
)


def scatter_of(frame: pd.DataFrame, scatter: dict[str, Scatter]) -> dict[str, Scatter]:
    """A competing ion or an additive is weighed out like the solute. A cycle is counted, and does not scatter."""
    others = frame.select_dtypes("number").columns.difference([*scatter, "cycle"])
    return scatter | dict.fromkeys(others, scatter["c0"])


class Flasks:
    """A table's rows, with their conditions at two degrees of scatter. With `by_label`, labelled series stay apart."""

    def __init__(self, table: Experiments, *, by_label: bool) -> None:
        self.table, self.frame = table, table.frame
        # One label in two files of a laboratory is one material, though each file is a study.
        study = self.laboratories.where(
            column_or_gaps(self.frame, "material").notna(), column_or_gaps(self.frame, "study")
        )
        self.material = material_numbers(self.frame.assign(study=study.astype("str")), table.named(*MATERIAL_ROLES))
        self.conditions = [name for name in table.named("condition") if name != "ce"]
        self.co_solutes = [name for name in self.conditions if name.startswith(CO_SOLUTE)]
        self.subject = group_numbers(self.frame, table.named("solute"), self.material)
        self.labels = [name for name in ("study", *(["series"] if by_label else [])) if name in self.frame]
        self.within = group_numbers(self.frame, self.labels, self.subject)
        self.first_cycle = first_cycle(self.frame)
        self.slight, self.wide = (self.nominal(scatter, self.within) for scatter in (SLIGHT, WIDE))

    @cached_property
    def _names_ion(self) -> pd.Series:
        names = label_keys(self.frame, ION)
        ions = {name: ion.name for name in names.unique() if (ion := parse_solute(name)[0])}
        is_the_solute = names.map(ions).astype(object) == column_or_gaps(self.frame, "solute").astype(object)
        return names.isin([name for name in names.unique() if not _NO_ION.fullmatch(name)]) & ~is_the_solute

    @cached_property
    def ion_amounts(self) -> list[str]:
        """The columns that say how much of a coexisting ion there was: also the user's own, such as one in mg/L."""
        if not self._names_ion.any():
            return []
        return [
            name
            for name in self.frame[self.conditions].select_dtypes("number")
            if name == "competing_concentration"
            or (re.search(r"(?i)conc|\b(ion|salt)|浓度", name) and self.frame[name][self._names_ion].notna().any())
        ]

    @cached_property
    def has_ion(self) -> pd.Series:
        """Whether each flask held a coexisting ion: not under `None`, `Control`, the solute itself or 0 mM."""
        return self._names_ion & ~(self.frame[self.ion_amounts] == 0).any(axis=1)

    def nominal(self, scatter: dict[str, Scatter], within: np.ndarray) -> pd.DataFrame:
        """The conditions as they were meant `within` each group of rows, with gaps for the lack of an ion."""
        conditions = self.frame[self.conditions]
        if ION in conditions:
            conditions = conditions.assign(**{n: conditions[n].where(self.has_ion) for n in (ION, *self.ion_amounts)})
        return with_nominal(conditions, scatter_of(conditions, scatter), within)

    def held(self, varied: str) -> list[str]:
        along = (varied, *_ALONG.get(varied, ()), *(["ceiling"] if "c0" in self.frame else []))
        return [name for name in self.conditions if name not in (*along, *(self.ion_amounts if varied == ION else ()))]

    def sweeps(self, varied: str, levels: pd.Series, fewest: int) -> Iterator[np.ndarray]:
        """The positions of each group that has this many different `levels`, with all else held.

        Settings that lie within the scatter of weighing are one, unless a part of them is a whole series by itself.
        """
        held = self.held(varied)
        wide = group_numbers(self.wide, held, self.within)
        slight = group_numbers(self.slight, held, wide)
        of_wide, of_slight = (levels.groupby(groups).transform("nunique") for groups in (wide, slight))
        whole_parts = pd.Series(slight, levels.index).where(of_slight >= fewest).groupby(wide).transform("nunique")
        is_complete = (of_slight == of_wide).groupby(wide).transform("any")
        groups = pd.factorize(np.where((whole_parts > 1) | is_complete, slight, -1 - wide))[0]
        counts = levels.groupby(groups).nunique().to_numpy()
        yield from (own for own, count in zip(positions_by(groups), counts, strict=True) if count >= fewest)

    @cached_property
    def laboratories(self) -> pd.Series:
        """Each row's study; but files that were read together, each as a study, are one laboratory's."""
        studies = column_or_gaps(self.frame, "study").astype(object).groupby(self.table.groups["study"])
        named = studies.transform("first")
        return named.mask(named.isin({lane.file for lane in self.table.source.lanes}))

    @cached_property
    def material_names(self) -> pd.Series:
        """Each row's material: its label or else its recipe, and its file where two of one laboratory are alike."""
        descriptors = self.table.given("preparation") or self.table.given(*MATERIAL_ROLES)
        first = first_of_each(self.material)[0]
        materials, laboratory = self.frame.iloc[first], self.laboratories.iloc[first].fillna("")
        differs = materials[descriptors].groupby(laboratory).transform("nunique") > 1
        names = column_or_gaps(materials, "material").astype(object)
        for key in names.index[names.isna()]:
            recipe = in_a_row(materials.loc[key, descriptors][differs.loc[key]].dropna().to_dict())
            names[key] = recipe and f"biochar with {recipe}"
        files = column_or_gaps(materials, "study").astype(object).fillna("").map(lambda name: PurePath(name).stem)
        has_namesake = files.groupby([laboratory, names]).transform("nunique") > 1
        names = names.mask(has_namesake, (names + " (" + files + ")").where(names != "", files))
        return pd.Series(names.to_numpy()[self.material], self.frame.index, object)

    def _subject(self, positions: np.ndarray) -> Subject:
        rows = pd.DataFrame({"study": self.laboratories.iloc[positions], "name": self.material_names.iloc[positions]})
        study = only_value(rows, "study") if self.table.count("study") > 1 else None
        solute, basis = (only_value(self.frame.iloc[positions], name) for name in ("solute", "basis"))
        return Subject(study, only_value(rows, "name") or None, " as ".join(filter(None, (solute, basis))) or None)

    def values_of(self, positions: np.ndarray, names: list[str]) -> dict[str, float | str]:
        """The conditions that the rows at these positions have in common."""
        return {
            name: float(values.median()) if values.dtype == float and values.nunique() > 1 else values.iloc[0]
            for name, values in self.frame.iloc[positions][names].dropna(axis=1).items()
        }

    def stated(self, positions: np.ndarray, names: list[str]) -> dict[str, float | str]:
        """The same, without what goes without saying: no coexisting ion, no co-solute, and the first cycle."""
        unsaid = [] if self.has_ion.iloc[positions].any() else [ION, *self.ion_amounts]
        usual = {"cycle": self.first_cycle, "competing_concentration": 0} | dict.fromkeys(self.co_solutes, 0)
        held = self.values_of(positions, names)
        return {name: value for name, value in held.items() if name not in unsaid and usual.get(name) != value}

    def series(self, kind: str, varied: str, positions: np.ndarray, x: pd.Series, levels: pd.Series) -> Series:
        """Of the rows at these positions, those that have an x. Replicates are the rows of one of the `levels`."""
        positions = positions[(x.notna() & levels.notna()).to_numpy()[positions]]
        rows, is_text = self.frame.iloc[positions], not pd.api.types.is_numeric_dtype(x)
        return Series(
            kind,
            varied,
            rows,
            x.to_numpy(object if is_text else float)[positions],
            setting=pd.factorize(levels.iloc[positions], sort=not is_text)[0],
            held=self.values_of(positions, self.held(varied)),
            name="",
            subject=self._subject(positions),
            stated=self.stated(positions, self.held(varied)),
        )

    def without_repeats(self, positions: np.ndarray) -> np.ndarray:
        """A control is often one set of flasks, typed into each series or beside each ion. It counts once."""
        rows = self.frame.iloc[positions]
        value = group_numbers(rows, rows.columns.intersection(["q", "removal"]), self.material[positions])
        occurrence = (
            pd.Series(value)
            .groupby(group_numbers(rows, rows.columns.intersection([*self.labels, ION]), value))
            .cumcount()
        )
        return positions[~pd.DataFrame({"value": value, "occurrence": occurrence}).duplicated().to_numpy()]
