"""Places: a material in a given water. All flasks of one place share an isotherm and a rate."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import is_log
from sorbkit.experiments.grouping import distinct_rows
from sorbkit.models.features import Encoder
from sorbkit.models.stored import Arrays, nest, unnest

# Most columns weigh 1. Over their usual ranges these change uptake less than pH does, and weigh less; so does each of
# a solute's seven descriptors.
_MINOR_WEIGHT, _MINOR_INPUTS = 0.4, ("temperature", "competing_ion", "competing_concentration")
# Each solute of the table also has a column of its own, for what its descriptors do not explain.
_SOLUTE_WEIGHT = 0.8
# A condition's SD is taken to be at least this, so that a table which hardly varied it is unsure of other values.
_LEAST_SPREADS = {"ph": 1.0, "temperature": 5.0}
# Another condition that never varied has an SD of a factor of e if it is wide, and else of this share of its value.
_UNVARIED_SHARE = 0.5
# In SDs. A value beyond this counts as being at it, so that no straight line runs away.
_FARTHEST = 3.0
# A numeric input's curve is a straight line and five bells, one SD wide, which allow a peak or a plateau.
_LINE_WEIGHT, _BELL_WEIGHT, _BELL_CENTRES = 0.9, 1.5, np.arange(-2.0, 3.0)
# The bells' means over a standard normal input, which are taken off so that a gap lies at the average.
_BELL_MEANS = np.exp(-(_BELL_CENTRES**2) / 4) / np.sqrt(2)
# Interactions are smooth functions, spanned by the leading eigenvectors of their kernel at this many landmarks.
_LANDMARKS, _DESCRIPTION_TERMS, _JOINT_TERMS = 200, 32, 20
# An eigenvalue under this share of the largest adds nothing but rounding error.
_NEGLIGIBLE = 1e-4
# In SDs: how far the water must change to change how materials compare.
_WATER_LENGTH = 2.4


def likeness(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """exp(−distance²/2) between the rows of a and of b. A matrix product gives it several times faster than cdist."""
    exponent = a @ b.T
    exponent -= np.vecdot(a, a)[:, None] / 2
    exponent -= np.vecdot(b, b) / 2
    return np.exp(exponent, out=exponent)


@dataclass(frozen=True, eq=False)
class Places:
    """A row for each place: its numbers in the table or NEW, and its inputs as the `Encoder` gives them.

    `description` and `water` are coordinates without unit, and `terms` are the functions that trends are made of.
    `block` is the part of the evidence that it belongs to.
    """

    study: np.ndarray
    material: np.ndarray
    block: np.ndarray
    encoded: np.ndarray
    description: np.ndarray
    water: np.ndarray
    terms: np.ndarray

    def __len__(self) -> int:
        return len(self.study)

    def __getitem__(self, rows: np.ndarray | slice) -> "Places":
        return Places(**{name: values[rows] for name, values in vars(self).items()})

    def numbered(self, **numbers: int) -> "Places":
        """All with the same `study`, `material` or `block`."""
        return replace(self, **{name: np.full(len(self), number) for name, number in numbers.items()})


@dataclass(frozen=True, eq=False)
class SmoothTerms:
    """A few functions that stand for a Gaussian process of kernel `likeness`; Williams and Seeger (2001)."""

    landmarks: np.ndarray
    projection: np.ndarray

    @classmethod
    def spanning(cls, points: np.ndarray, count: int, seed: int) -> Self:
        landmarks = np.random.default_rng(seed).permutation(distinct_rows(points)[0])[:_LANDMARKS]
        values, vectors = np.linalg.eigh(likeness(landmarks, landmarks))
        leading = np.flatnonzero(values > _NEGLIGIBLE * values[-1])[-count:]
        return cls(landmarks, vectors[:, leading] / np.sqrt(values[leading]))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return likeness(points, self.landmarks) @ self.projection

    def arrays(self) -> Arrays:
        return {"landmarks": self.landmarks, "projection": self.projection}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["landmarks"], arrays["projection"])


@dataclass(frozen=True, eq=False)
class Axes:
    """Some of the encoded columns, standardised and weighted. `owner` numbers the input that each comes from."""

    columns: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    weight: np.ndarray
    curved: np.ndarray
    owner: np.ndarray

    def _standard(self, encoded: np.ndarray) -> np.ndarray:
        return np.clip((encoded[:, self.columns] - self.centre) / self.spread, -_FARTHEST, _FARTHEST)

    def coordinates(self, encoded: np.ndarray) -> np.ndarray:
        """A gap says nothing, so it sits at the centre."""
        return np.nan_to_num(self._standard(encoded)) * self.weight

    def curves(self, encoded: np.ndarray) -> np.ndarray:
        """The terms of each input's own curve."""
        standard = self._standard(encoded)
        lines = standard * self.weight * np.where(self.curved, _LINE_WEIGHT, 1)
        # In place, since an explanation asks for hundreds of thousands of rows.
        bells = standard[:, self.curved].repeat(len(_BELL_CENTRES), axis=1)
        bells -= np.tile(_BELL_CENTRES, self.curved.sum())
        bells *= -bells / 2
        np.exp(bells, out=bells)
        bells -= np.tile(_BELL_MEANS, self.curved.sum())
        bells *= _BELL_WEIGHT * self.weight[self.curved].repeat(len(_BELL_CENTRES))
        terms = np.hstack([lines, bells])
        terms[np.isnan(terms)] = 0
        return terms

    @property
    def curve_owners(self) -> np.ndarray:
        return np.concatenate([self.owner, np.repeat(self.owner[self.curved], len(_BELL_CENTRES))])

    def arrays(self) -> Arrays:
        return {name: vars(self)[name] for name in ("columns", "centre", "spread", "weight", "curved", "owner")}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*(arrays[name] for name in ("columns", "centre", "spread", "weight", "curved", "owner")))


def _condition_spread(name: str, levels: np.ndarray) -> float:
    """With one factor varied at a time most runs sit at the centre, so a condition is scaled by its levels."""
    if name in _LEAST_SPREADS or len(levels) > 1:
        return max(levels.std(), _LEAST_SPREADS.get(name, 0.0))
    return 1.0 if is_log(name) else _UNVARIED_SHARE * abs(levels[0]) or 1.0


def _axes(encoder: Encoder, encoded: np.ndarray, solutes: int) -> tuple[Axes, Axes]:
    """Those of the description, and of the water. The last columns of `encoded` tell the `solutes` apart."""

    def with_solutes(values: np.ndarray | list, fill: object) -> np.ndarray:
        return np.array([*values, *[fill] * solutes])

    levels = [np.unique(column[~np.isnan(column)]) for column in encoded.T]
    counts = np.array([len(values) for values in levels])
    roles = with_solutes([feature.role for feature in encoder.features], "solute")
    inputs = with_solutes([feature.source for feature in encoder.features], "solute")
    is_number = with_solutes([feature.category is None for feature in encoder.features], False).astype(bool)
    is_setting = is_number & (roles == "condition") & (counts > 0)
    curved = is_setting | (is_number & (counts > 2) & (roles != "solute"))
    spread = with_solutes(encoder.spread, 1.0).astype(float)
    for column in np.flatnonzero(is_setting):
        spread[column] = _condition_spread(inputs[column], levels[column])
    is_minor = encoder.from_sources(*_MINOR_INPUTS) | encoder.with_role("solute")
    centre, weight = (
        with_solutes(encoder.centre, 0.0),
        with_solutes(np.where(is_minor, _MINOR_WEIGHT, 1), _SOLUTE_WEIGHT),
    )
    of_material = with_solutes(encoder.of_material, False).astype(bool)

    def axes(chosen: np.ndarray) -> Axes:
        columns = np.flatnonzero(chosen & (is_setting | (counts > 1)))
        owner = pd.factorize(np.where(roles == "solute", "solute", inputs)[columns])[0]
        return Axes(columns, centre[columns], spread[columns], weight[columns], curved[columns].astype(bool), owner)

    description = axes(of_material)
    # A long description says no more about a material than a short one: its inputs share one variance.
    shared = description.weight / np.sqrt(description.owner.max(initial=0) + 1)
    return replace(description, weight=shared), axes(~of_material)


def _encoded(encoder: Encoder, solutes: list[str], frame: pd.DataFrame) -> np.ndarray:
    number = pd.Index(solutes, dtype="str").get_indexer(frame["solute"]) if solutes else np.zeros(len(frame))
    return np.column_stack([encoder.matrix(frame), number[:, None] == np.arange(len(solutes))])


def _joint(description: np.ndarray, water: np.ndarray) -> np.ndarray:
    return np.column_stack([description, water / _WATER_LENGTH])


@dataclass(frozen=True, eq=False)
class Atlas:
    """How rows become `Places`. It never sees C0, the dose or the time."""

    encoder: Encoder
    solutes: list[str]
    description: Axes
    water: Axes
    alike: SmoothTerms
    joint: SmoothTerms

    @classmethod
    def suited_to(cls, encoder: Encoder, frame: pd.DataFrame, seed: int) -> Self:
        """For training rows, one of each place. A solute that is no listed ion has its column from the encoder."""
        solutes = sorted(name for name, solute in encoder.solutes.items() if solute.listed)
        encoded = _encoded(encoder, solutes, frame)
        description, water = _axes(encoder, encoded, len(solutes))
        described = description.coordinates(encoded)
        alike = SmoothTerms.spanning(described, _DESCRIPTION_TERMS, seed)
        joint = SmoothTerms.spanning(_joint(described, water.coordinates(encoded)), _JOINT_TERMS, seed)
        return cls(encoder, solutes, description, water, alike, joint)

    @cached_property
    def owners(self) -> dict[str, np.ndarray]:
        """The kinds of term, in the order of `Places.terms`. For each term, which of that kind's inputs it is of."""
        return {
            "constant": np.zeros(1, int),
            "description": self.description.curve_owners,
            "water": self.water.curve_owners,
            "alike": np.zeros(self.alike.projection.shape[1], int),
            "joint": np.zeros(self.joint.projection.shape[1], int),
        }

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        return _encoded(self.encoder, self.solutes, frame)

    def places(self, encoded: np.ndarray, study: np.ndarray, material: np.ndarray, block: np.ndarray) -> Places:
        description, water = self.description.coordinates(encoded), self.water.coordinates(encoded)
        curves = self.description.curves(encoded), self.water.curves(encoded)
        smooth = self.alike(description), self.joint(_joint(description, water))
        terms = np.column_stack([np.ones(len(encoded)), *curves, *smooth])
        return Places(study, material, block, encoded, description, water, terms)

    def arrays(self) -> Arrays:
        return {
            **nest("encoder", self.encoder.arrays()),
            "solutes": np.array(self.solutes, str),
            **nest("description", self.description.arrays()),
            **nest("water", self.water.arrays()),
            **nest("alike", self.alike.arrays()),
            **nest("joint", self.joint.arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            Encoder.from_arrays(unnest("encoder", arrays)),
            arrays["solutes"].tolist(),
            Axes.from_arrays(unnest("description", arrays)),
            Axes.from_arrays(unnest("water", arrays)),
            SmoothTerms.from_arrays(unnest("alike", arrays)),
            SmoothTerms.from_arrays(unnest("joint", arrays)),
        )
