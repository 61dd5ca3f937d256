"""Walks from one row to another, changing one input at a time: what each change does to q."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.input_groups import mixed
from sorbkit.experiments.grouping import first_of_each, group_numbers

# Gives q (mg/g) for each row of a frame.
Uptake = Callable[[pd.DataFrame], np.ndarray]
# Rows that are put together at once, which bounds the memory.
_CHUNK = 6000


@dataclass(frozen=True, eq=False)
class Walks:
    """Each leads from a pool's row at `start` to that at `end`, and its `order` lists the parts as they change.

    A player is some parts that change one after another. `watched` says whose steps are wanted on each walk.
    """

    start: np.ndarray
    end: np.ndarray
    order: np.ndarray
    watched: np.ndarray

    def both_ways(self) -> "Walks":
        """Each walk, and after it the same in the reverse order."""
        order = np.stack([self.order, self.order[:, ::-1]], axis=1).reshape(-1, self.order.shape[1])
        return Walks(self.start.repeat(2), self.end.repeat(2), order, self.watched.repeat(2, axis=0))


class Walker:
    """Walks between rows of a `pool`. Each of the `parts` is some columns that change in one step.

    Each of the `players` is a run of the parts. A column that is in no part must not matter, or never vary.
    """

    def __init__(
        self, uptake: Uptake, pool: pd.DataFrame, parts: Sequence[list[str]], players: Sequence[slice]
    ) -> None:
        self.uptake, self.pool, self.parts, self.players = uptake, pool, parts, players
        # Walks meet the same rows again and again, above all in one laboratory's table. To predict each once, every
        # value of a part gets 64 random bits, and a row is known by their exclusive or; Zobrist (1970).
        bits = np.random.default_rng(0).integers(2**64, size=(len(parts), len(pool)), dtype=np.uint64)
        self.bits = np.column_stack([own[group_numbers(pool, part)] for own, part in zip(bits, parts, strict=True)])

    def _uptake_of(self, donors: np.ndarray) -> np.ndarray:
        """`donors` has a column for each part: the row of the pool that it comes from."""
        by_column = {name: donors[:, number] for number, part in enumerate(self.parts) for name in part}
        return self.uptake(mixed(self.pool, donors[:, 0], by_column))

    def _uptake_after(self, walks: Walks, walk: np.ndarray, steps_taken: np.ndarray) -> np.ndarray:
        """q at some points of some walks."""
        changes = np.take_along_axis(self.bits[walks.start] ^ self.bits[walks.end], walks.order, axis=1)
        at_start = np.bitwise_xor.reduce(self.bits[walks.start], axis=1)
        met = np.bitwise_xor.accumulate(np.column_stack([at_start, changes]), axis=1)
        first, distinct = first_of_each(met[walk, steps_taken])
        turn, q = walks.order.argsort(axis=1), np.zeros(len(first))
        # By where the walks start, so that a chunk holds few materials. That is quicker to predict.
        for chunk in np.array_split(np.argsort(walks.start[walk[first]], kind="stable"), len(first) // _CHUNK + 1):
            own = walk[first[chunk]]
            has_changed = turn[own] < steps_taken[first[chunk], None]
            q[chunk] = self._uptake_of(np.where(has_changed, walks.end[own, None], walks.start[own, None]))
        return q[distinct]

    def steps(self, walks: Walks) -> np.ndarray:
        """For each walk and watched player, q just after it changed less q just before (mg/g); NaN for the others."""
        turn = walks.order.argsort(axis=1)
        before = np.column_stack([turn[:, parts].min(1) for parts in self.players])[walks.watched]
        after = np.column_stack([turn[:, parts].max(1) + 1 for parts in self.players])[walks.watched]
        walk = np.nonzero(walks.watched)[0]
        q_before, q_after = self._uptake_after(walks, np.tile(walk, 2), np.concatenate([before, after])).reshape(2, -1)
        steps = np.full(walks.watched.shape, np.nan)
        steps[walks.watched] = q_after - q_before
        return steps
