"""A fitted forest of scikit-learn as plain arrays, which predicts without it."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from sorbkit.models.stored import Arrays

# scikit-learn's trees compare their inputs as float32, so these do too.
_LARGEST_INPUT = float(np.finfo(np.float32).max)
# Pairs of a row and a tree that are followed at once. This many stay in the processor's cache.
_PAIRS_AT_ONCE = 30_000
# Steps down between two looks for the pairs that have reached a leaf. A look costs about as much as a step.
_STEPS_PER_LOOK = 4


def _narrow(counts: np.ndarray) -> np.ndarray:
    """Whole numbers from zero up, in the smallest type that holds them."""
    return counts.astype(np.min_scalar_type(counts.max()))


def _rounded_down(thresholds: np.ndarray) -> np.ndarray:
    """As float32. Rounding down keeps every float32 on the side of the threshold that it was on."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all the trees in one list, where each tree starts at one of the `roots`.

    From a node, a row of `width` inputs goes `steps[node, 0]` places on if its input number `column[node]` is at most
    `threshold[node]`, and otherwise `steps[node, 1]`. A leaf's steps are zero, and its row of `value` is the tree's
    vote: one number, or a share for each class.
    """

    KIND: ClassVar[str] = "trees"

    width: int
    roots: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    steps: np.ndarray
    value: np.ndarray

    @classmethod
    def taken_from(cls, forest: Any, x: np.ndarray, y: np.ndarray) -> Self:
        """From the arrays that scikit-learn documents in "Understanding the decision tree structure"."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = np.array([tree.node_count for tree in trees])
        place = np.concatenate([np.arange(size) for size in sizes])
        left = np.concatenate([tree.children_left for tree in trees])
        right = np.concatenate([tree.children_right for tree in trees])
        is_leaf = left == right
        # What a node does not use is set to zero, which takes no room once compressed.
        return cls(
            width=x.shape[1],
            roots=np.cumsum(sizes) - sizes,
            column=_narrow(np.where(is_leaf, 0, np.concatenate([tree.feature for tree in trees]))),
            threshold=_rounded_down(np.where(is_leaf, 0, np.concatenate([tree.threshold for tree in trees]))),
            steps=_narrow(np.where(is_leaf[:, None], 0, np.column_stack([left - place, right - place]))),
            value=np.where(is_leaf[:, None], np.concatenate([tree.value[:, 0] for tree in trees]), 0),
        )

    def _leaves(self, x: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches in each tree, with a row for each tree. All pairs step down together."""
        cells, steps = x.ravel(), self.steps.ravel()
        leaves = np.repeat(self.roots, len(x)).astype(np.intp)
        pairs, node = np.arange(len(leaves)), leaves.copy()
        row_start = pairs % len(x) * self.width
        while len(pairs):
            for _ in range(_STEPS_PER_LOOK):
                goes_right = cells.take(row_start + self.column.take(node)) > self.threshold.take(node)
                node += steps.take(2 * node + goes_right)
            leaves[pairs] = node
            moving = np.flatnonzero(steps.take(2 * node))
            pairs, node, row_start = pairs[moving], node[moving], row_start[moving]
        return leaves.reshape(len(self.roots), len(x))

    def votes(self, x: np.ndarray) -> np.ndarray:
        """The mean of the trees' votes, for rows without gaps: one column, or one for each class."""
        if x.shape[1] != self.width:
            raise ValueError(f"the trees take {self.width} inputs, not {x.shape[1]}")
        x = np.clip(x, -_LARGEST_INPUT, _LARGEST_INPUT).astype(np.float32)
        votes, count = np.empty((len(x), self.value.shape[1])), max(_PAIRS_AT_ONCE // len(self.roots), 1)
        for start in range(0, len(x), count):
            rows = slice(start, start + count)
            votes[rows] = self.value.take(self._leaves(x[rows]), axis=0).mean(0)
        return votes

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.votes(x)[:, 0]

    def arrays(self) -> Arrays:
        return {
            "width": np.array(self.width),
            "roots": self.roots,
            "column": self.column,
            "threshold": self.threshold,
            "steps": self.steps,
            "value": self.value,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        trees = cls(
            int(arrays["width"]),
            arrays["roots"],
            arrays["column"],
            arrays["threshold"],
            arrays["steps"],
            arrays["value"],
        )
        if not (trees._is_well_formed() and trees._always_reaches_a_leaf()):
            raise ValueError("damaged trees")
        return trees

    def _is_well_formed(self) -> bool:
        nodes = len(self.value)
        return bool(
            self.roots.ndim == 1
            and self.roots.size
            and self.value.ndim == 2
            and self.column.shape == self.threshold.shape == (nodes,)
            and self.steps.shape == (nodes, 2)
            and all(np.can_cast(numbers.dtype, np.int64) for numbers in (self.roots, self.column, self.steps))
            and np.isfinite(self.threshold).all()
            and np.isfinite(self.value).all()
        )

    def _always_reaches_a_leaf(self) -> bool:
        """Every split reads an input that exists, and leads forward to a node that exists: so there is no cycle."""
        nodes = len(self.value)
        nodes_ahead = np.arange(nodes)[::-1, None]
        is_leaf = (self.steps == 0).all(1)
        is_split = ((self.steps > 0) & (self.steps <= nodes_ahead)).all(1)
        return bool(
            (is_leaf | is_split).all()
            and ((self.roots >= 0) & (self.roots < nodes)).all()
            and ((self.column >= 0) & (self.column < self.width)).all()
        )
