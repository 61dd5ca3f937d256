"""What the flasks say of the parameters, once each flask's response is taken to be linear in them.

That is Gaussian-process regression with explicit basis functions; Rasmussen and Williams (2006), Gaussian Processes
for Machine Learning, section 2.7. Given the trend, the blocks are independent, so each is solved alone and the cost
grows in proportion to their number.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import lapack

from sorbkit.experiments.grouping import end_to_end, positions_by
from sorbkit.models.identity import NEW
from sorbkit.models.isotherm.places import Places
from sorbkit.models.isotherm.prior import Prior
from sorbkit.system.tasks import one_thread

# Blocks are stacked for one quick product, but a large table's all at once would double its memory.
_BLOCKS_AT_ONCE = 16


def whitener(covariance: np.ndarray) -> np.ndarray:
    """The lower triangular W with WᵀW = covariance⁻¹. SciPy's own wrappers take longer than a small block does."""
    root, failed = lapack.dpotrf(covariance, lower=True)
    if failed:
        raise np.linalg.LinAlgError("a covariance is not positive definite")
    return lapack.dtrtri(root, lower=True)[0]


@dataclass(frozen=True, eq=False)
class Probes:
    """Weighted sums of the parameters of some `places`. Each has its `place`, and a column of `directions`."""

    places: Places
    place: np.ndarray
    directions: np.ndarray

    def __len__(self) -> int:
        return len(self.place)

    def __getitem__(self, rows: np.ndarray) -> "Probes":
        used, place = np.unique(self.place[rows], return_inverse=True)
        return Probes(self.places[used], place, self.directions[:, rows])

    def covariance_with(self, other: "Probes", between_places: np.ndarray) -> np.ndarray:
        """From each parameter's covariance between the two sets of places."""
        towards_other = between_places[:, :, other.place] * other.directions[:, None]
        return np.einsum("pi,pij->ij", self.directions, towards_other[:, self.place])


@dataclass(frozen=True, eq=False)
class Evidence:
    """Flasks as linear equations: each probe of the parameters, less its prior mean, is its `target` ± √`noise`.

    `replicates` numbers the table's set of replicates that each one stands for; an assay has NEW.
    """

    probes: Probes
    targets: np.ndarray
    noise: np.ndarray
    replicates: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Evidence":
        return Evidence(self.probes[rows], self.targets[rows], self.noise[rows], self.replicates[rows])

    @classmethod
    def joined(cls, parts: list["Evidence"]) -> Self:
        starts = np.cumsum([0, *(len(part.probes.places) for part in parts)])
        probes = Probes(
            end_to_end([part.probes.places for part in parts]),
            np.concatenate([part.probes.place + start for part, start in zip(parts, starts, strict=False)]),
            np.hstack([part.probes.directions for part in parts]),
        )
        names = ("targets", "noise", "replicates")
        return cls(probes, *(np.concatenate([vars(part)[name] for part in parts]) for name in names))

    @property
    def block(self) -> np.ndarray:
        return self.probes.places.block[self.probes.place]

    def by_block(self) -> dict[int, "Evidence"]:
        return {number: self[rows] for number, rows in _in_blocks(self.block)}


@dataclass(frozen=True, eq=False)
class Block:
    """One block's `evidence`, made independent of its local part and its noise by the `whitener`.

    What is left is an ordinary regression of `targets` on `design`, whose coefficients are the trend's weights.
    """

    evidence: Evidence
    whitener: np.ndarray
    design: np.ndarray
    targets: np.ndarray

    @classmethod
    def solved(cls, evidence: Evidence, prior: Prior, between_places: np.ndarray | None = None) -> Self:
        """`between_places` is the prior's local covariance, if it is at hand."""
        probes = evidence.probes
        if between_places is None:
            between_places = prior.local_covariance(probes.places, probes.places)
        white = whitener(probes.covariance_with(probes, between_places) + np.diag(evidence.noise))
        design = prior.design(probes.places.terms[probes.place], probes.directions)
        return cls(evidence, white, white @ design, white @ evidence.targets)

    def misfits(self, weights: np.ndarray) -> np.ndarray:
        """Each flask's residual over its noise variance, given the trend's weights."""
        return self.whitener.T @ (self.targets - self.design @ weights)

    def pulls(self, weights: np.ndarray) -> np.ndarray:
        """How hard the flasks of each place pull at each parameter."""
        probes = self.evidence.probes
        by_flask = probes.directions * self.misfits(weights)
        return np.array([np.bincount(probes.place, row, len(probes.places)) for row in by_flask])


def _normal_equations(blocks: list[Block], size: int) -> tuple[np.ndarray, np.ndarray]:
    precision, pull = np.zeros((size, size)), np.zeros(size)
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        some = blocks[first : first + _BLOCKS_AT_ONCE]
        design = np.vstack([block.design for block in some])
        precision += design.T @ design
        pull += design.T @ np.concatenate([block.targets for block in some])
    return precision, pull


def _in_blocks(block: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each block's number, and the positions that are in it."""
    return ((number + NEW, rows) for number, rows in enumerate(positions_by(block - NEW)) if len(rows))


@dataclass(frozen=True, eq=False)
class Posterior:
    """The `blocks` by number, and the normal equations of the trend's weights: `precision`·weights = `pull`."""

    prior: Prior
    blocks: dict[int, Block]
    precision: np.ndarray
    pull: np.ndarray

    @classmethod
    def of(cls, prior: Prior, blocks: dict[int, Block]) -> Self:
        size = len(prior.trend_sd)
        precision, pull = _normal_equations(list(blocks.values()), size)
        return cls(prior, blocks, precision + np.eye(size), pull)

    def replacing(self, evidence: dict[int, Evidence]) -> "Posterior":
        """With other evidence in some blocks, which may be none or new. The rest need not be solved again."""
        solved = {number: Block.solved(own, self.prior) for number, own in evidence.items() if len(own.targets)}
        kept = {number: block for number, block in self.blocks.items() if number not in evidence}
        if len(kept) <= len(self.blocks) / 2:
            return Posterior.of(self.prior, kept | solved)
        gone = [block for number, block in self.blocks.items() if number in evidence]
        (more, pull), (less, slack) = (_normal_equations(part, len(self.pull)) for part in ([*solved.values()], gone))
        return Posterior(self.prior, kept | solved, self.precision + more - less, self.pull + pull - slack)

    @cached_property
    @one_thread()
    def trend_whitener(self) -> np.ndarray:
        return whitener(self.precision)

    @cached_property
    @one_thread()
    def weights(self) -> np.ndarray:
        return self.trend_whitener.T @ (self.trend_whitener @ self.pull)

    def mean(self, places: Places) -> np.ndarray:
        """The parameters of each place."""
        theta = self.prior.trend_at(places, self.weights)
        for number, own in _in_blocks(places.block):
            if block := self.blocks.get(number):
                measured = block.evidence.probes.places
                theta[:, own] += self.prior.local_mean(places[own], measured, block.pulls(self.weights))
        return theta

    def _factors(self, probes: Probes) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
        """T, and each block's probes with their E: covariance = the prior's local part − E·Eᵀ + T·Tᵀ.

        E is what the block's own flasks explain, and T is what is left of the doubt about the trend.
        """
        design, explained = self.prior.design(probes.places.terms[probes.place], probes.directions), []
        for number, rows in _in_blocks(probes.places.block[probes.place]):
            if block := self.blocks.get(number):
                own, measured = probes[rows], block.evidence.probes
                between_places = self.prior.local_covariance(own.places, measured.places)
                factor = own.covariance_with(measured, between_places) @ block.whitener.T
                design[rows] -= factor @ block.design
                explained.append((rows, factor))
        return design @ self.trend_whitener.T, explained

    def variance(self, probes: Probes) -> np.ndarray:
        trend, explained = self._factors(probes)
        local = self.prior.local_variance(probes.places)[:, probes.place]
        variance = (probes.directions**2 * local).sum(0) + np.vecdot(trend, trend)
        for rows, factor in explained:
            variance[rows] -= np.vecdot(factor, factor)
        return np.maximum(variance, 0)

    def covariance(self, probes: Probes) -> np.ndarray:
        """Places that are all NEW count as being of one new material."""
        trend, explained = self._factors(probes)
        local = self.prior.local_covariance(probes.places, probes.places)
        covariance = probes.covariance_with(probes, local) + trend @ trend.T
        for rows, factor in explained:
            covariance[np.ix_(rows, rows)] -= factor @ factor.T
        return covariance
