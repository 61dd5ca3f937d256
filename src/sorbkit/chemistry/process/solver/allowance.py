"""A bound on the work of one call."""

from dataclasses import dataclass

# Work is counted in Newton iterations on one cell of one solute. An iteration's overhead is worth this many cells.
_OVERHEAD = 400
# About half a minute on one core.
_ALLOWED = 1e8


class OutOfWork(Exception):
    """The allowance is spent."""


@dataclass
class Allowance:
    """The work that a call may still do. It is counted, not timed, so that every computer gives the same answer."""

    left: float = _ALLOWED

    def spend(self, cells: int, solutes: int) -> None:
        """Count one Newton iteration."""
        self.left -= (_OVERHEAD + cells * solutes) * solutes
        if self.left < 0:
            raise OutOfWork
