"""Families: series of one kind that differ in one thing more, such as isotherms at three temperatures."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.experiments.grouping import group_numbers, positions_by
from sorbkit.experiments.nominal import WIDE, with_nominal
from sorbkit.experiments.series.flasks import scatter_of
from sorbkit.experiments.series.series import ION, Series, Subject
from sorbkit.experiments.series.wording import settings
from sorbkit.system.display import listed

S = TypeVar("S", bound=Series)
# Series that differ in these are never one family.
_APART = ["kind", "varied", "response", "study"]
_SUBJECT = ["study", "material", "solute"]


@dataclass(frozen=True, eq=False)
class Family(Generic[S]):
    """`words` has a row for each member, with its study, material, solute and conditions in words.

    `aside` has the conditions that tell it from other families of the same subject.
    """

    members: list[S]
    words: pd.DataFrame
    aside: str = ""

    @cached_property
    def _shared(self) -> pd.Series:
        return self.words.loc[:, self.words.nunique(dropna=False) == 1].iloc[0].dropna()

    @cached_property
    def names(self) -> list[str]:
        """What tells each member from the others: `25 °C`. A lone member needs none."""
        if len(self.members) == 1:
            return [""]
        differing = self.words.loc[:, self.words.nunique(dropna=False) > 1]
        names = [", ".join(own.dropna()) for _, own in differing.iterrows()]
        if ION in differing:
            names = [name or "no other ion" for name in names]
        choices = (names, [one.label or "" for one in self.members], [one.name for one in self.members])
        return next((own for own in choices if all(own) and len(set(own)) == len(own)), choices[-1])

    @property
    def full_names(self) -> list[str]:
        """For a sentence: each member's material and solute, and whatever else tells it from the others."""
        return [
            ", ".join(filter(None, (str(one.subject), "" if name in vars(one.subject).values() else name, self.aside)))
            for one, name in zip(self.members, self.names, strict=True)
        ]

    @property
    def subject(self) -> Subject:
        """As far as the members share it."""
        return Subject(*map(self._shared.get, _SUBJECT))

    @cached_property
    def subjects(self) -> Subject:
        """With the members' materials or solutes listed, where those differ."""
        named = (self.words[name].dropna().unique() if self.words[name].notna().all() else () for name in _SUBJECT)
        return Subject(*(listed(own) if len(own) else None for own in named))

    @property
    def label(self) -> str:
        """What the user called all of its members."""
        first, *others = {one.label for one in self.members}
        return "" if others else first or ""

    @property
    def called(self) -> str:
        """For a sentence: its subject or, in a table that names none, its label."""
        return ", ".join(filter(None, (str(self.subject) or self.label, self.aside)))

    @property
    def shared_conditions(self) -> list[str]:
        return self._shared.drop(_SUBJECT, errors="ignore").tolist()

    @property
    def conditions(self) -> str:
        return ", ".join(self.shared_conditions)

    def part(self, positions: list[int]) -> "Family[S]":
        return Family([self.members[at] for at in positions], self.words.iloc[positions])


def _in_words(members: Sequence[Series], held: pd.DataFrame) -> pd.DataFrame:
    conditions = pd.DataFrame([settings(own.dropna().to_dict()) for _, own in held.iterrows()], held.index)
    in_order = sorted(conditions, key=lambda name: [*GLOSSARY, name].index(name))
    return pd.DataFrame([one.subject for one in members], columns=_SUBJECT).join(conditions[in_order])


def _held(members: Sequence[Series]) -> pd.DataFrame:
    return pd.DataFrame([one.stated for one in members], range(len(members)))


def _told_apart(families: list[Family[S]]) -> list[Family[S]]:
    alike = defaultdict(list)
    for family in families:
        alike[family.members[0].varied, family.subjects].append(set(family.shared_conditions))
    common = {key: set.intersection(*own) for key, own in alike.items()}
    return [
        replace(
            own,
            aside=", ".join(c for c in own.shared_conditions if c not in common[own.members[0].varied, own.subjects]),
        )
        for own in families
    ]


class Relatives(Generic[S]):
    """Some series of a table, ready to be grouped."""

    def __init__(self, series: Sequence[S]) -> None:
        self.series, held = list(series), _held(series)
        studies = pd.factorize(np.array([one.subject.study or "" for one in series], object))[0]
        self._held = with_nominal(held, scatter_of(held, WIDE), studies)
        self._facts = _in_words(series, self._held).assign(
            kind=[one.kind for one in series],
            varied=[one.varied for one in series],
            response=[one.response for one in series],
        )

    def _family(self, positions: list[int]) -> Family[S]:
        """Conditions are grouped widely, but shown as the members' own."""
        members = [self.series[at] for at in positions]
        held = _held(members)
        for name, values in held.select_dtypes("number").items():
            held[name] = values.groupby(self._held[name].to_numpy()[positions]).transform("median")
        return Family(members, _in_words(members, held))

    def _alike(self, *but_for: str) -> list[list[int]]:
        groups = group_numbers(self._facts, self._facts.columns.drop(list(but_for)))
        return [own.tolist() for own in positions_by(groups)]

    def _along(self, axis: str) -> list[list[int]]:
        """Those of one label go together first, so that another isotherm at one of their temperatures stays out."""
        if axis not in self._facts:
            return []
        levels, found = pd.factorize(self._facts[axis])[0], []
        for alike in self._alike(axis):
            sizes = Counter(self.series[at].label for at in alike)
            families: list[list[int]] = []
            for at in sorted(alike, key=lambda at: (-sizes[self.series[at].label], self.series[at].label or "")):
                lacking = (family for family in families if all(levels[at] != levels[other] for other in family))
                family = next(lacking, None)
                if family is None:
                    families.append(family := [])
                family.append(at)
            found += families
        is_numeric = axis in self._held.select_dtypes("number")
        order = self._held[axis].fillna(0).to_numpy() if is_numeric else range(len(self.series))
        return [sorted(family, key=order.__getitem__) for family in found]

    def along(self, axis: str) -> list[Family[S]]:
        """The families of two or more that differ in this alone: the "material", or a condition that all state."""
        if not self.series:
            return []
        stated = ([at for at in own if pd.notna(self._facts[axis].iloc[at])] for own in self._along(axis))
        return [self._family(own) for own in stated if len(own) > 1]

    def overlays(self, first: str, most: int) -> list[Family[S]]:
        """Every series, in families of at most so many to draw together: by `first` where they differ in that."""
        if not self.series:
            return []
        others = self._facts.columns.drop(list({*_APART, *_SUBJECT}))
        left = set(range(len(self.series)))
        found: list[list[int]] = []
        for axis in dict.fromkeys([first, "material", *others, "solute"]):
            families = [own for own in self._along(axis) if len(own) > 1 and left.intersection(own)]
            found += families
            left -= {at for family in families for at in family}
        # What is left stands alone, or with repeats of itself.
        found += [own for alike in self._alike() if (own := [at for at in alike if at in left])]
        parts = [part.tolist() for own in found for part in np.array_split(own, math.ceil(len(own) / most))]
        return _told_apart([self._family(own) for own in sorted(parts, key=min)])
