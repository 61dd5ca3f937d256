"""Which flasks are solved together. A block costs the cube of its size, so small ones keep a large table quick."""

import numpy as np

from sorbkit.experiments.grouping import positions_by
from sorbkit.models.identity import NEW
from sorbkit.models.isotherm.places import Places

# A study with more distinct flasks than this is cut into parts, which then share only the trend. Few real ones are.
_MOST_FLASKS = 320
# Studies are packed together up to this many flasks, since below it the time goes into Python and not arithmetic.
_FEWEST_FLASKS = 72


def _parts(flasks: np.ndarray, material: np.ndarray) -> list[np.ndarray]:
    """Flasks, sorted by material, halved until they fit; between two materials wherever there are two."""
    if len(flasks) <= _MOST_FLASKS:
        return [flasks]
    changes, middle = np.flatnonzero(np.diff(material[flasks])) + 1, len(flasks) // 2
    cut = changes[np.abs(changes - middle).argmin()] if len(changes) else middle
    return _parts(flasks[:cut], material) + _parts(flasks[cut:], material)


def partition(study: np.ndarray, material: np.ndarray, water: np.ndarray, seed: int) -> np.ndarray:
    """Each flask's block. `water` numbers its conditions, in an order that keeps like ones together."""
    # Where one place is cut, each part should still span its whole isotherm.
    order = np.lexsort((np.random.default_rng(seed).random(len(study)), water, material))
    block, number, size = np.zeros(len(study), int), 0, 0
    for of_study in positions_by(study[order]):
        for part in _parts(order[of_study], material):
            if size and size + len(part) > _FEWEST_FLASKS:
                number, size = number + 1, 0
            block[part], size = number, size + len(part)
    return block


def blocks_of(asked: Places, measured: Places) -> np.ndarray:
    """The block that each place learns from: its material's, or else its study's, or NEW.

    A material that was cut has the block of its nearest measured water. A new material of a study that was cut has
    none, since the trend then holds what its parts share.
    """
    block = np.full(len(asked), NEW)
    for level in ("study", "material"):
        candidates = dict(enumerate(positions_by(getattr(measured, level) - NEW), NEW))
        for number, rows in enumerate(positions_by(getattr(asked, level) - NEW), NEW):
            among = candidates.get(number, rows[:0])
            if not len(rows) or not len(among):
                continue
            if not np.ptp(measured.block[among]):
                block[rows] = measured.block[among[0]]
            elif level == "material":
                block[rows] = measured.block[among][_nearest(asked[rows], measured[among])]
    return block


def _nearest(asked: Places, measured: Places) -> np.ndarray:
    from scipy.spatial import KDTree

    def coordinates(places: Places) -> np.ndarray:
        return np.column_stack([places.description, places.water, np.zeros(len(places))])

    return KDTree(coordinates(measured)).query(coordinates(asked))[1]
