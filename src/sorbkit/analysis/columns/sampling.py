"""How much a run's points tell. A logger's thousands of readings are not thousands of measurements."""

import numpy as np

# More points than this add nothing to a smooth curve but time.
MOST_POINTS = 200


def thinned(x: np.ndarray, y: np.ndarray, most: int = MOST_POINTS) -> tuple[np.ndarray, np.ndarray]:
    """The means of neighbouring points, in at most so many groups."""
    if len(x) <= most:
        return x, y
    groups = np.arange(len(x)) * most // len(x)
    counts = np.bincount(groups)
    return np.bincount(groups, x) / counts, np.bincount(groups, y) / counts


def independent_points(residuals: np.ndarray, parameters: int) -> float:
    """How many independent points a series of residuals is worth; at least two more than the `parameters`.

        n_eff = n·(1 − ρ) / (1 + ρ)

    ρ is the correlation of each residual with the next, as for errors that follow a first-order autoregression. A
    curve of the wrong shape leaves long stretches on one side, and so counts for few points too.
    Bayley and Hammersley (1946), Supplement to the Journal of the Royal Statistical Society 8, 184.

    Examples
    --------
    >>> independent_points(np.array([1.0, -1] * 10), 2), round(independent_points(np.repeat([1.0, -1] * 5, 4), 2), 1)
    (20.0, 12.5)
    """
    squares = residuals @ residuals
    correlation = max(float(residuals[1:] @ residuals[:-1] / squares), 0) if squares else 0
    return float(min(max(len(residuals) * (1 - correlation) / (1 + correlation), parameters + 2), len(residuals)))
