"""The one rule for "the same material".

A material is its study and its label. Where a label is missing, its description stands in: the inputs that say how it
was made and what it is like. A row is the material whose description it agrees with most closely, so two descriptions
that differ at all within one table are two materials.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import first_of_each, group_numbers, label_keys

# Two numbers agree within this share: a value that is copied to three digits is off by up to half of it.
SAME_WITHIN = 0.01
# No share of zero is left for rounding, so a number this close to it agrees too.
_NEAR_ZERO = 1e-8
# Across laboratories, fewer numbers than this can agree by chance.
_TELLING_NUMBERS = 3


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
        telling = material.label == "" or stated_numbers >= _TELLING_NUMBERS or one_study
    else:  # with no description, only the lack of a label on both sides, or a table of one material, will do
        telling = (rows.label == material.label) | only_material
    return uncontradicted & (both_labelled | (identical & telling))


def match_materials(
    frame: pd.DataFrame, known: pd.DataFrame, descriptors: Sequence[str], *, one_study: bool, only_material: bool
) -> Match:
    """Which material of the `known` rows each row of `frame` is.

    Labels decide where both sides have them, unless the descriptions contradict each other. Otherwise the whole
    description must agree, and be too rich to do so by chance. Less will do in a table of `one_study`, and nothing at
    all where the known rows are of the table's `only_material`.

    Of several that fit, the closest wins, by Σ|x − x_known| / |x_known| over the description's numbers.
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
    for number in range(len(known_first)):
        candidate = candidates[number]
        rows = np.flatnonzero(_same_or_unstated(asked.label, candidate.label))
        rows = rows[_fits(asked[rows], candidate, one_study=one_study, only_material=only_material)]
        sizes = np.maximum(np.abs(candidate.numbers), np.finfo(np.float32).tiny)
        apart = np.nansum(np.abs(asked.numbers[rows] - candidate.numbers) / sizes, axis=1)
        tied, closer = rows[apart == distance[rows]], apart < distance[rows]
        ambiguous[tied] |= material_of[best[tied]] != material_of[number]
        best[rows[closer]], distance[rows[closer]], ambiguous[rows[closer]] = number, apart[closer], False
    return Match(np.where(best >= 0, known_first[best], -1)[group_of_row], ambiguous[group_of_row])
