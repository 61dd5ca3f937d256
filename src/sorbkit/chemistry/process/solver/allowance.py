"""A bound on the work of one call."""

from collections.abc import Iterator
from dataclasses import dataclass

# Work is counted in Newton iterations on one cell of one solute. An iteration's overhead is worth this many cells.
_OVERHEAD = 400
# A grid of twice the cells takes at least this many times the work.
_COST_OF_DOUBLING = 2.5


class OutOfWork(Exception):
    """The allowance is spent."""


@dataclass
class Allowance:
    """The work that a call may still do, at about 3·10⁶ a second.

    It is counted, not timed, so that every computer gives the same answer.
    """

    left: float

    def spend(self, cells: int, solutes: int) -> None:
        """Count one Newton iteration."""
        self.left -= (_OVERHEAD + cells * solutes) * solutes
        if self.left < 0:
            raise OutOfWork

    def grids(self, cells: int) -> Iterator[int]:
        """Numbers of cells, each twice the last, for as long as the next grid could be finished."""
        spent = 0.0
        while _COST_OF_DOUBLING * spent < self.left:
            before = self.left
            yield cells
            spent, cells = before - self.left, 2 * cells
