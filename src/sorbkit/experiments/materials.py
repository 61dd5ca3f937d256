"""The one rule for "the same material".

A material is its study and its label. Where a label is missing, its description stands in: the inputs that say how it
was made and what it is like. A row is the material whose description it agrees with most closely, so two descriptions
that differ at all within one table are two materials. A feedstock or modification that the table never had makes a
material new, even if the table has no such column.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.descriptions import modification_kind
from sorbkit.experiments.grouping import first_of_each, group_numbers, label_keys

# Two numbers agree within this share: a value that is copied to three digits is off by up to half of it.
SAME_WITHIN = 0.01
# No share of zero is left for rounding, so a number this close to it agrees too.
_NEAR_ZERO = 1e-8
# Across laboratories, fewer numbers than this can agree by chance.
TELLING_NUMBERS = 3
# What a material was made from, and with. These tell materials apart whether or not a model has them as inputs.
ORIGINS = ("feedstock", "modification")
# A shared label outweighs any closeness: all the differences within `SAME_WITHIN` add up to less than this.
_WITHOUT_THE_LABEL = 10.0


def material_numbers(frame: pd.DataFrame, descriptors: Sequence[str]) -> np.ndarray:
    """Each row's material, numbered from zero. `descriptors` names the columns of the description."""
    label = label_keys(frame, "material")
    description = np.where(label == "", group_numbers(frame, descriptors), -1)
    return group_numbers(
        pd.DataFrame({"study": label_keys(frame, "study"), "label": label}), ["study", "label"], description
    )


def agree(values: np.ndarray, reference: np.ndarray | float) -> np.ndarray:
    """Whether numbers are the same but for rounding. A gap agrees with nothing."""
    return np.isclose(values, reference, rtol=SAME_WITHIN, atol=_NEAR_ZERO)


def foreign_origins(frame: pd.DataFrame, known: pd.DataFrame) -> dict[str, np.ndarray]:
    """For each of the `ORIGINS`, the rows that state one which no `known` row has. `Unmodified` states none."""
    foreign = {}
    for name in ORIGINS:
        stated = label_keys(frame, name)
        new = set(stated.unique()) - set(label_keys(known, name).unique()) - {""}
        if name == "modification":
            new = {text for text in new if modification_kind(text) != "none"}
        foreign[name] = stated.isin(new).to_numpy()
    return foreign


@dataclass(frozen=True, eq=False)
class _Identities:
    """What tells materials apart, with a row for each. A gap is an empty text or NaN."""

    study: np.ndarray
    label: np.ndarray
    texts: np.ndarray
    numbers: np.ndarray

    @classmethod
    def of(cls, frame: pd.DataFrame, texts: list[str], numbers: list[str]) -> "_Identities":
        study, label, *described = (label_keys(frame, name).to_numpy(str) for name in ("study", "material", *texts))
        return cls(study, label, np.array(described, str).reshape(-1, len(frame)).T, frame[numbers].to_numpy(float))

    def __getitem__(self, rows: np.ndarray | int) -> "_Identities":
        return _Identities(self.study[rows], self.label[rows], self.texts[rows], self.numbers[rows])


@dataclass(frozen=True, eq=False)
class Match:
    """For each row, the `position` of a known row of the same material, or -1; and whether several materials fit."""

    position: np.ndarray
    ambiguous: np.ndarray

    @property
    def found(self) -> np.ndarray:
        return self.position >= 0

    @property
    def certain(self) -> np.ndarray:
        """Whether exactly one material fits best."""
        return self.found & ~self.ambiguous

    def without(self, rows: np.ndarray) -> "Match":
        """This match, with no material for the rows of a mask."""
        return Match(np.where(rows, -1, self.position), self.ambiguous & ~rows)


def _same_or_unstated(texts: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (texts == other) | (texts == "") | (other == "")


def _fits(rows: _Identities, material: _Identities, *, one_study: bool, only_material: bool) -> np.ndarray:
    """Whether each row is one material, given that their labels do not differ."""
    close = agree(rows.numbers, material.numbers)
    gaps, material_gaps = np.isnan(rows.numbers), np.isnan(material.numbers)
    uncontradicted = (
        (close | gaps | material_gaps).all(1)
        & _same_or_unstated(rows.texts, material.texts).all(1)
        & _same_or_unstated(rows.study, material.study)
    )
    both_labelled = (rows.label != "") & (material.label != "")
    identical = (close | (gaps & material_gaps)).all(1) & (rows.texts == material.texts).all(1)
    stated_numbers = (~material_gaps).sum()
    if stated_numbers or (material.texts != "").any():
        telling = material.label == "" or stated_numbers >= TELLING_NUMBERS or one_study
    else:  # with no description, only the lack of a label on both sides, or a table of one material, will do
        telling = (rows.label == material.label) | only_material
    return uncontradicted & (both_labelled | (identical & telling))


def _distances(rows: _Identities, material: _Identities) -> np.ndarray:
    """How far each row is from a material that it fits: Σ|x − x_known| / |x_known| over the description's numbers.

    Where the row leaves the study open, a number that the material lacks counts as the worst agreement; otherwise the
    study that describes its material least would win.
    """
    sizes = np.maximum(np.abs(material.numbers), np.finfo(np.float32).tiny)
    apart = np.nansum(np.abs(rows.numbers - material.numbers) / sizes, axis=1)
    unconfirmed = (~np.isnan(rows.numbers) & np.isnan(material.numbers)).sum(1) * (rows.study != material.study)
    return apart + SAME_WITHIN * unconfirmed + _WITHOUT_THE_LABEL * (rows.label != material.label)


def _worth_trying(asked: _Identities, candidates: _Identities) -> np.ndarray:
    """The numbers of the candidates. A few rows rule most of them out at once, which keeps a live chart quick."""
    if len(asked.label) >= len(candidates.label):
        return np.arange(len(candidates.label))
    is_open, may_fit = np.isnan(candidates.numbers), np.zeros(len(candidates.label), bool)
    for numbers in asked.numbers:
        may_fit |= (agree(numbers, candidates.numbers) | np.isnan(numbers) | is_open).all(1)
    return np.flatnonzero(may_fit)


def match_materials(
    frame: pd.DataFrame, known: pd.DataFrame, descriptors: Sequence[str], *, one_study: bool, only_material: bool
) -> Match:
    """Which material of the `known` rows each row of `frame` is.

    Labels decide where both sides have them, unless the descriptions contradict each other. Otherwise the whole
    description must agree, and be too rich to do so by chance. Less will do in a table of `one_study`, and nothing at
    all where the known rows are of the table's `only_material`.

    Of several that fit, one with the row's own label wins, and then the closest.
    """
    numbers = [name for name in descriptors if pd.api.types.is_numeric_dtype(known[name])]
    texts = [name for name in descriptors if name not in numbers]

    def distinct(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return first_of_each(
            group_numbers(rows, [name for name in (*descriptors, "study", "material") if name in rows])
        )

    (asked_first, group_of_row), known_first = distinct(frame), distinct(known)[0]
    asked = _Identities.of(frame.iloc[asked_first], texts, numbers)
    candidates = _Identities.of(known.iloc[known_first], texts, numbers)
    material_of = material_numbers(known.iloc[known_first], descriptors)

    best, distance = np.full(len(asked_first), -1), np.full(len(asked_first), np.inf)
    ambiguous = np.zeros(len(asked_first), bool)
    for number in _worth_trying(asked, candidates).tolist():
        candidate = candidates[number]
        rows = np.flatnonzero(_same_or_unstated(asked.label, candidate.label))
        if len(rows):
            rows = rows[_fits(asked[rows], candidate, one_study=one_study, only_material=only_material)]
        if not len(rows):  # as for most materials of a large table, which this makes quick
            continue
        apart = _distances(asked[rows], candidate)
        tied, closer = rows[apart == distance[rows]], apart < distance[rows]
        ambiguous[tied] |= material_of[best[tied]] != material_of[number]
        best[rows[closer]], distance[rows[closer]], ambiguous[rows[closer]] = number, apart[closer], False
    return Match(np.where(best >= 0, known_first[best], -1)[group_of_row], ambiguous[group_of_row])
