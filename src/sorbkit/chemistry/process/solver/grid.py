"""Where a bed is cut into cells, and the steps in time that match them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import wrightomega

from sorbkit.chemistry.process.solver.problem import Problem

# Even under a straight isotherm the cells narrow over this last share of the bed, as the very last is the least exact.
_LEAST_TAPER = 0.02
# A front that displaces a rival leaves a ripple in it at each coarse cell, so rivals get a shorter taper.
_AMONG_RIVALS = 0.4
# A planned step moves the front by this share of its cell.
_COURANT = 0.7
# Planned steps take this share of the number of cells to let the time grow e-fold, and at least two.
_STEPS_PER_E_FOLD = 0.1


@dataclass(frozen=True)
class Grid:
    """Cells whose widths go as d/(d + taper), where d is the distance from the outlet plus the front's width.

    A favourable isotherm sharpens its front, which so forgets how coarse cells blurred it, while the mass balance keeps
    it in its place. Only the last stretch needs cells finer than the front, and a front 100 times sharper takes only
    two or three times the cells. Lengths are shares of the bed's height.
    """

    cells: int
    front_width: float
    taper: float

    @classmethod
    def of(cls, problem: Problem, cells: int, finest: float = 0.0) -> "Grid":
        """A front that is narrower than `finest` need not be drawn."""
        sharpening = problem.curvature.mean() * (_AMONG_RIVALS if len(problem.solutes) > 1 else 1)
        return cls(cells, problem.front_width + finest, _LEAST_TAPER + sharpening)

    def widths(self) -> np.ndarray:
        """From the inlet on."""
        # Wright's omega inverts z + ln z.
        faces = wrightomega(np.linspace(self._place(1), self._place(0), self.cells + 1))
        return np.diff(faces) / (faces[-1] - faces[0])

    def planned_step(self, time: float, arrival: float) -> float:
        """A step (min) that keeps pace with one front, which is due at the outlet at `arrival`.

        It is short beside the time gone by, and beside the front's stay in its cell. Both grow once the front is out.
        """
        distance, overdue = abs(1 - time / arrival) + self.front_width, max(time / arrival - 1, 0)
        width = (self._place(1) - self._place(0)) / self.cells / (1 / distance + 1 / self.taper)
        in_cell = _COURANT * arrival * width * (1 + overdue * overdue)
        return 1 / (1 / in_cell + max(_STEPS_PER_E_FOLD * self.cells, 2) / time)

    def _place(self, to_outlet: float) -> float:
        """The coordinate in which the cells are equally wide."""
        tapers = (to_outlet + self.front_width) / self.taper
        return tapers + math.log(tapers)
