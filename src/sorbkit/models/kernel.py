"""A Gaussian-process covariance whose parameters are learned from many small, independent blocks of rows."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

Block = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Kernel:
    """constant + amplitude · Matérn 3/2 + linear, with an inverse length and a slope variance per coordinate."""

    constant: float
    amplitude: float
    noise: float
    inverse_lengths: np.ndarray
    slopes: np.ndarray

    def __call__(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        r = cdist(a * self.inverse_lengths, b * self.inverse_lengths)
        return self.constant + self.amplitude * (1 + r) * np.exp(-r) + (a * self.slopes) @ b.T

    def variance(self, a: np.ndarray) -> np.ndarray:
        return self.constant + self.amplitude + a**2 @ self.slopes

    def precision(self, a: np.ndarray) -> np.ndarray:
        """The inverse covariance of measurements at `a`."""
        return np.linalg.inv(self(a, a) + self.noise * np.eye(len(a)))

    def posterior(self, known: np.ndarray, values: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance of new measurements, given `values` at `known`."""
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
    length: float = 2.0,
    freedom: float = 4.0,
    prior_sd: float = 1.0,
    steps: int = 25,
) -> Kernel:
    """The most probable parameters, under log-normal priors of SD `prior_sd`.

    Each block has a variance of its own (a Student-t process with `freedom` degrees), so that one wild study does
    not set the parameters. scikit-learn's process has neither blocks nor priors.
    """
    from scipy.optimize import minimize

    prior = np.log([0.5, 0.5, 0.02] + [1 / length] * width + [0.01] * width)
    if not blocks:
        return _from_logs(prior)
    size = max(len(values) for _, values in blocks)
    x, y, used = np.zeros((len(blocks), size, width)), np.zeros((len(blocks), size)), np.zeros((len(blocks), size))
    for i, (points, values) in enumerate(blocks):
        x[i, : len(values)], y[i, : len(values)], used[i, : len(values)] = points, values, 1
    pairs, counts = used[:, :, None] * used[:, None, :], used.sum(1)

    def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
        kernel = _from_logs(logs)
        z = x * kernel.inverse_lengths
        squares = (z * z).sum(-1)
        r = np.sqrt(np.maximum(squares[:, :, None] + squares[:, None, :] - 2 * z @ z.mT, 0))
        decay = np.exp(-r)
        covariance = (kernel.constant + kernel.amplitude * (1 + r) * decay + (x * kernel.slopes) @ x.mT) * pairs
        covariance += np.eye(size) * (kernel.noise * used + 1 - used)[:, :, None]
        inverse = np.linalg.inv(covariance)
        alpha = (inverse @ y[..., None])[..., 0]
        misfit = (alpha * y).sum(1)
        value = ((freedom + counts) * np.log1p(misfit / freedom) + np.linalg.slogdet(covariance)[1]).sum() / 2
        # w is the derivative of the loss with respect to the covariance.
        w = (
            (inverse - ((freedom + counts) / (freedom + misfit))[:, None, None] * alpha[:, :, None] * alpha[:, None, :])
            * pairs
            / 2
        )
        h = -kernel.amplitude * w * decay
        gradient = np.concatenate(
            [
                [
                    kernel.constant * w.sum(),
                    kernel.amplitude * (w * (1 + r) * decay).sum(),
                    kernel.noise * np.einsum("bii->", w),
                ],
                2 * (z * z * h.sum(2)[..., None] - z * (h @ z)).sum((0, 1)),
                kernel.slopes * (x * (w @ x)).sum((0, 1)),
            ]
        )
        return value + ((logs - prior) ** 2).sum() / (2 * prior_sd**2), gradient + (logs - prior) / prior_sd**2

    bounds = [(value - 6, value + 4) for value in prior]
    return _from_logs(minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": steps}).x)


def sample_blocks(groups: np.ndarray, rng: np.random.Generator, most: int, size: int = 24) -> list[np.ndarray]:
    """Positions of up to `size` rows in each of up to `most` groups that have three rows or more."""
    large = rng.permutation(np.flatnonzero(np.bincount(groups) > 2))[:most]
    return [rng.permutation(np.flatnonzero(groups == group))[:size] for group in large]
