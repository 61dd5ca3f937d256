"""The kinds of design, as coded points without their centre."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from sorbkit.experiments.designs.runs import MAX_RUNS
from sorbkit.system.errors import InputError

# From this many factors on, a composite's cube is the smallest fraction that keeps all interactions apart.
_FRACTIONAL_CUBE = 5
# The field's Plackett–Burman design has 12 runs; those of 4 and 8 are regular fractions, with no room for the error.
_SCREENED_AT_LEAST = 11


@dataclass(frozen=True)
class Wanted:
    """The coded `levels` of each numeric factor, the number of each other factor's `categories`, and a `resolution`."""

    levels: list[np.ndarray]
    categories: list[int]
    resolution: int

    @property
    def count(self) -> int:
        return len(self.levels) + len(self.categories)


@dataclass(frozen=True)
class Kind:
    """`points` has the numeric factors first. One that `screens` takes a factor of two categories like any other.

    Any other is run once for each combination of categories. `factors` are the fewest and the most that it takes.
    """

    label: str
    spellings: str
    points: Callable[[Wanted], np.ndarray]
    factors: tuple[int, int]
    centre_runs: int
    screens: bool = False


def _grid(levels: list[np.ndarray]) -> np.ndarray:
    """In standard order: the first factor changes fastest."""
    if math.prod(map(len, levels)) > MAX_RUNS:
        raise InputError("too_large", "that would take over {limit:,} runs. Vary less.", limit=MAX_RUNS)
    return np.array(list(product(*reversed(levels))), float)[:, ::-1]


def _for_each_category(points: np.ndarray, wanted: Wanted) -> np.ndarray:
    combinations = _grid([np.arange(count) for count in wanted.categories])
    return np.hstack([np.tile(points, (len(combinations), 1)), np.repeat(combinations, len(points), axis=0)])


def _with_two_categories(points: np.ndarray, wanted: Wanted) -> np.ndarray:
    is_category = np.arange(wanted.count) >= len(wanted.levels)
    return np.where(is_category, points > 0, points)


def _box_behnken(wanted: Wanted) -> np.ndarray:
    from pydoe import bbdesign

    return _for_each_category(bbdesign(len(wanted.levels), center=0), wanted)


def _composite(wanted: Wanted, *, is_rotatable: bool) -> np.ndarray:
    """It is rotatable if the axial runs lie at the fourth root of the cube's number of runs."""
    from pydoe import fracfact_by_res

    count = len(wanted.levels)
    cube = fracfact_by_res(count, 5) if count >= _FRACTIONAL_CUBE else _grid(wanted.levels)
    alpha = len(cube) ** 0.25 if is_rotatable else 1
    return _for_each_category(np.vstack([cube, alpha * np.kron(np.eye(count), [[-1], [1]])]), wanted)


def _full_factorial(wanted: Wanted) -> np.ndarray:
    return _grid([*wanted.levels, *map(np.arange, wanted.categories)])


def _fractional(wanted: Wanted) -> np.ndarray:
    from pydoe import fracfact_by_res

    return _with_two_categories(fracfact_by_res(wanted.count, wanted.resolution), wanted)


def _plackett_burman(wanted: Wanted) -> np.ndarray:
    from pydoe import pbdesign

    return _with_two_categories(pbdesign(max(wanted.count, _SCREENED_AT_LEAST))[:, : wanted.count], wanted)


def _definitive_screening(wanted: Wanted) -> np.ndarray:
    """With at least 13 runs, as Jones and Nachtsheim (2011) advise."""
    from pydoe import definitive_screening_design

    points = definitive_screening_design(len(wanted.levels), len(wanted.categories), min_13=True)
    return _with_two_categories(points[points[:, : len(wanted.levels)].any(axis=1)], wanted)


KINDS = {
    "box-behnken": Kind("Box–Behnken", "bbd?", _box_behnken, (3, 7), 5),
    "central-composite": Kind(
        "rotatable central composite",
        "ccd?|ccrd|rotatable(ccd|centralcomposite)?|(ccd|centralcomposite)rotatable",
        lambda wanted: _composite(wanted, is_rotatable=True),
        (2, 8),
        6,
    ),
    "face-centred": Kind(
        "face-centred central composite",
        "ccf|fccd?|facecent(er|r)ed(ccd|centralcomposite)?",
        lambda wanted: _composite(wanted, is_rotatable=False),
        (2, 8),
        6,
    ),
    "full-factorial": Kind("full factorial", "factorial|full", _full_factorial, (2, 9), 3),
    "fractional-factorial": Kind("fractional factorial", "fractional|fraction", _fractional, (3, 15), 3, screens=True),
    "plackett-burman": Kind("Plackett–Burman", "pbd?", _plackett_burman, (2, 23), 3, screens=True),
    "definitive-screening": Kind(
        "definitive screening", "dsd|definitive", _definitive_screening, (3, 20), 3, screens=True
    ),
}


def kind_named(text: str) -> Kind:
    letters = re.sub(r"[^a-z]|design$", "", text.casefold())
    for name, kind in KINDS.items():
        if re.fullmatch(f"{name.replace('-', '')}|{kind.spellings}", letters):
            return kind
    raise InputError(
        "unknown_design", "there is no design '{text}'. Choose from: {kinds}.", text=text, kinds=list(KINDS)
    )
