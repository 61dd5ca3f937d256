"""A Gaussian-process covariance whose parameters are learned from many small, independent blocks of rows."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

# Some points, a row each, and the value at each of them.
Block = tuple[np.ndarray, np.ndarray]

# The priors' medians are judgements for values whose variance is about 1, at coordinates in standard deviations.
# That variance is shared evenly by a block's offset and its smooth curve.
_PRIOR_CONSTANT, _PRIOR_AMPLITUDE = 0.5, 0.5
# Scatter between replicates, and straight trends, are taken to be small until the rows show otherwise.
_PRIOR_NOISE, _PRIOR_SLOPE = 0.02, 0.01
# Points two SDs apart still have a correlation of 0.74, so curves are expected to be smooth over the measured range.
_PRIOR_LENGTH = 2.0
# The SD of each parameter's logarithm: a factor of e either way costs little, and a factor of 20 needs evidence.
_PRIOR_SD = 1.0
# How far a parameter's logarithm may go below and above its prior's. This keeps the covariance invertible, and leaves
# more room below, so that a coordinate that does not matter can be switched off.
_LOG_RANGE_BELOW, _LOG_RANGE_ABOVE = 6, 4
# Few degrees of freedom give heavy tails, so that a wild block counts little. Many would give a Gaussian process.
# It is also how many assays weigh as much as the prior, in the width of a calibrated interval.
FREEDOM = 4.0
# Iterations of the optimiser. They trade time against how closely the most probable parameters are reached.
_STEPS = 25
# A block costs the cube of its size, and this many rows still hold a few series.
_MOST_BLOCK_ROWS = 24
# Fewer rows cannot tell a curve from an offset and a slope.
_FEWEST_BLOCK_ROWS = 3


@dataclass(frozen=True)
class Kernel:
    """The covariance of the values at two points a and b: a constant, a Matérn 3/2 term and a linear term.

        k(a, b) = constant + amplitude·(1 + r)·exp(−r) + Σ slopes·a·b,   where r = ‖(a − b)·inverse_lengths‖

    See Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, section 4.2; their √3 is part of
    `inverse_lengths` here. Coordinates have no unit, and each has its own inverse length and slope. `constant`,
    `amplitude`, `slopes` and a measurement's `noise` are variances, in the square of the values' unit.
    """

    constant: float
    amplitude: float
    noise: float
    inverse_lengths: np.ndarray
    slopes: np.ndarray

    def __call__(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        r = cdist(a * self.inverse_lengths, b * self.inverse_lengths)
        return self.constant + self.amplitude * (1 + r) * np.exp(-r) + (a * self.slopes) @ b.T

    def variance(self, a: np.ndarray) -> np.ndarray:
        """k(a, a) at each point, without the noise."""
        return self.constant + self.amplitude + a**2 @ self.slopes

    def precision(self, a: np.ndarray) -> np.ndarray:
        """The inverse covariance of measurements at `a`."""
        return np.linalg.inv(self(a, a) + self.noise * np.eye(len(a)))

    def posterior(self, known: np.ndarray, values: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance of new measurements, given `values` at `known`.

        With P the `precision` of the known points, mean = k(new, known)·P·values, and
        variance = k(new, new) − k(new, known)·P·k(known, new) + noise; Rasmussen and Williams (2006), section 2.2.
        """
        cross = self(new, known)
        weights = cross @ self.precision(known)
        return weights @ values, np.maximum(self.variance(new) - (weights * cross).sum(1), 0) + self.noise


def _from_logs(logs: np.ndarray) -> Kernel:
    values = np.exp(logs)
    return Kernel(float(values[0]), float(values[1]), float(values[2]), *np.split(values[3:], 2))


def learn_kernel(
    blocks: list[Block],
    width: int,
    *,
    length: float = _PRIOR_LENGTH,
    freedom: float = FREEDOM,
    prior_sd: float = _PRIOR_SD,
    steps: int = _STEPS,
) -> Kernel:
    """The most probable parameters for points of `width` coordinates, under log-normal priors of SD `prior_sd`.

    Each block has a variance of its own, so that one wild study does not set the parameters. That makes it a Student-t
    process (Shah, Wilson and Ghahramani, 2014) with ν = `freedom` degrees. A block of n values y, whose covariance
    with the noise is K, adds to the loss

        ((ν + n)·ln(1 + yᵀK⁻¹y / ν) + ln det K) / 2

    `length` is the prior's length for every coordinate. scikit-learn's process has neither blocks nor priors.
    """
    from scipy.optimize import minimize

    prior = np.log([_PRIOR_CONSTANT, _PRIOR_AMPLITUDE, _PRIOR_NOISE] + [1 / length] * width + [_PRIOR_SLOPE] * width)
    if not blocks:
        return _from_logs(prior)
    # Blocks are padded to one size, so that all are solved at once. `used` marks the real rows.
    size = max(len(values) for _, values in blocks)
    x, y, used = np.zeros((len(blocks), size, width)), np.zeros((len(blocks), size)), np.zeros((len(blocks), size))
    for i, (points, values) in enumerate(blocks):
        x[i, : len(values)], y[i, : len(values)], used[i, : len(values)] = points, values, 1
    pairs, counts = used[:, :, None] * used[:, None, :], used.sum(1)

    def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
        kernel = _from_logs(logs)
        scaled = x * kernel.inverse_lengths
        squares = (scaled * scaled).sum(-1)
        r = np.sqrt(np.maximum(squares[:, :, None] + squares[:, None, :] - 2 * scaled @ scaled.mT, 0))
        decay = np.exp(-r)
        covariance = (kernel.constant + kernel.amplitude * (1 + r) * decay + (x * kernel.slopes) @ x.mT) * pairs
        covariance += np.eye(size) * (kernel.noise * used + 1 - used)[:, :, None]
        inverse = np.linalg.inv(covariance)
        alpha = (inverse @ y[..., None])[..., 0]
        misfit = (alpha * y).sum(1)
        value = ((freedom + counts) * np.log1p(misfit / freedom) + np.linalg.slogdet(covariance)[1]).sum() / 2
        block_weight = ((freedom + counts) / (freedom + misfit))[:, None, None]
        # Derivatives of the loss: by each entry of the covariance, and by each r²/2.
        by_covariance = (inverse - block_weight * alpha[:, :, None] * alpha[:, None, :]) * pairs / 2
        by_distance = -kernel.amplitude * by_covariance * decay
        gradient = np.concatenate(
            [
                [
                    kernel.constant * by_covariance.sum(),
                    kernel.amplitude * (by_covariance * (1 + r) * decay).sum(),
                    kernel.noise * np.einsum("bii->", by_covariance),
                ],
                2 * (scaled * scaled * by_distance.sum(2)[..., None] - scaled * (by_distance @ scaled)).sum((0, 1)),
                kernel.slopes * (x * (by_covariance @ x)).sum((0, 1)),
            ]
        )
        return value + ((logs - prior) ** 2).sum() / (2 * prior_sd**2), gradient + (logs - prior) / prior_sd**2

    bounds = [(value - _LOG_RANGE_BELOW, value + _LOG_RANGE_ABOVE) for value in prior]
    return _from_logs(minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": steps}).x)


def sample_blocks(
    groups: np.ndarray, rng: np.random.Generator, most: int, size: int = _MOST_BLOCK_ROWS
) -> list[np.ndarray]:
    """Positions of up to `size` rows in each of up to `most` groups that have three rows or more."""
    large = rng.permutation(np.flatnonzero(np.bincount(groups) >= _FEWEST_BLOCK_ROWS))[:most]
    return [rng.permutation(np.flatnonzero(groups == group))[:size] for group in large]
