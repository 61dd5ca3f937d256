"""The bed cut into cells, and the solute that the water carries between them."""

import numpy as np
from scipy.linalg.lapack import dgbsv

from sorbkit.chemistry.process.solver.equilibria import Partition
from sorbkit.chemistry.process.solver.problem import Problem

# Where c differs by less than the root of this between cells, it is flat.
_FLAT = 1e-24
# A cell's c enters the balances of the cell above it, of itself, and of the two below.
_REACH = np.array([-1, 0, 1, 2])


class Cells:
    """The cells' mass balances, and Newton's correction to them. Arrays are (solutes, cells)."""

    def __init__(self, problem: Problem, widths: np.ndarray) -> None:
        solutes, count = len(problem.solutes), len(widths)
        # Danckwerts' boundaries: the feed is all that enters, and nothing disperses out of the last cell.
        self._mixing = np.append(2 / (problem.peclet * (widths[:-1] + widths[1:])), 0)
        self._inlet = 2 / (1 + 2 / (problem.peclet * widths[0]))
        self._rises = np.zeros((solutes, count + 1))
        self._flux = np.ones((solutes, count + 1))
        self._slopes = np.zeros((len(_REACH), solutes, count))

        # Where each slope goes in LAPACK's banded matrix, whose unknowns run through the solutes of each cell in turn.
        self._below, self._above = 3 * solutes - 1, 2 * solutes - 1
        self._band_shape = (solutes * count, 2 * self._below + self._above + 1)
        reach, balance, level, cell = np.ix_(_REACH, np.arange(solutes), np.arange(solutes), np.arange(count))
        diagonal = self._below + self._above + reach * solutes + balance - level
        self._places = (cell * solutes + level) * self._band_shape[1] + diagonal

    def correction(
        self, partition: Partition, storage: np.ndarray, per_c: np.ndarray, per_q: np.ndarray
    ) -> np.ndarray | None:
        """The change of levels after which each cell's `storage` is its inflow less its outflow; None if there is none.

        `per_c` and `per_q` are the slopes of the storage.
        """
        imbalance = storage + self._net_outflow(partition.c)
        self._slopes[1] += per_c
        blocks = self._slopes[:, :, None] * partition.c_slopes
        blocks[1] += per_q[:, None] * partition.q_slopes
        band = np.zeros(self._band_shape)
        band.ravel()[self._places] = blocks
        *_, change, singular = dgbsv(self._below, self._above, band.T, -imbalance.ravel("F"), True, True)
        return None if singular else change.reshape(imbalance.shape, order="F")

    def _net_outflow(self, c: np.ndarray) -> np.ndarray:
        """What each cell loses to the flow, over the feed. Its slopes against c are left in `_slopes`."""
        rises, flux, slopes = self._rises, self._flux, self._slopes
        rises[:, 0] = self._inlet * (c[:, 0] - 1)
        rises[:, 1:-1] = c[:, 1:] - c[:, :-1]
        to_face, by_upstream, by_downstream = _rise_to_face(rises[:, :-1], rises[:, 1:])
        flux[:, 1:] = c + to_face - self._mixing * rises[:, 1:]

        by_upstream[:, 0] *= self._inlet
        by_downstream -= self._mixing
        by_downstream[:, -1] = 0
        by_own = 1 + by_upstream - by_downstream
        slopes[0, :, 1:] = by_downstream[:, :-1]
        slopes[3, :, :-1] = by_upstream[:, 1:]
        slopes[1] = by_own - slopes[0]
        slopes[2] = -by_own - slopes[3]
        return flux[:, 1:] - flux[:, :-1]


def _rise_to_face(upstream: np.ndarray, downstream: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rise of c from a cell's middle to its outflow, from the rises on either side; and its slopes against those.

    This limiter is of third order where c is smooth, does not ripple at a steep front, and has no corners.
    """
    product, up_squared, down_squared = upstream * downstream, upstream * upstream, downstream * downstream
    divisor = 4 * (up_squared + down_squared) - 2 * product + _FLAT
    rise = product * (upstream + 2 * downstream) / divisor
    by_upstream = 2 * (product + down_squared - rise * (4 * upstream - downstream)) / divisor
    by_downstream = (up_squared + 4 * product - rise * (8 * downstream - 2 * upstream)) / divisor
    return rise, by_upstream, by_downstream
