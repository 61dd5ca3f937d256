"""Simulated designed experiments, built with nothing of sorbkit's."""

from itertools import combinations, product

import numpy as np
import pandas as pd

HEADERS = ["pH", "Dose (g/L)", "Contact time (min)", "Temperature (°C)", "Ultrasound (W)"]
CENTRES, HALVES = np.array([5, 1.5, 90, 35, 200]), np.array([2, 0.5, 30, 10, 50])
REMOVAL = "Removal (%)"


def cube(count):
    return np.array(list(product((-1, 1), repeat=count)), float)


def box_behnken(count=3, centre=5):
    edges = [np.eye(count)[list(pair)].T @ signs for pair in combinations(range(count), 2) for signs in cube(2)]
    return np.vstack([edges, np.zeros((centre, count))])


def composite(count=3, centre=6, alpha=None):
    star = (alpha or 2 ** (count / 4)) * np.vstack([np.eye(count), -np.eye(count)])
    return np.vstack([cube(count), star, np.zeros((centre, count))])


def with_centre(points, centre=3):
    return np.vstack([points, np.zeros((centre, points.shape[1]))])


def table(points, truth, noise=0.5, seed=0):
    """`truth` gives the removal from the coded settings."""
    count = points.shape[1]
    settings = pd.DataFrame((CENTRES[:count] + HALVES[:count] * points).round(6), columns=HEADERS[:count])
    return settings.assign(**{REMOVAL: truth(*points.T) + np.random.default_rng(seed).normal(0, noise, len(points))})


def hill(a, b, c=0):
    return 80 + 4 * a + 3 * b - 2 * c - 8 * a**2 - 6 * b**2 - 4 * c**2 + 2 * a * b


def example():
    """For the docstrings."""
    rows = table(composite(2, 4, alpha=1), lambda a, b: 80 + 3 * a + 6 * b - 5 * a**2 - b**2, noise=0)
    rows.loc[8:, REMOVAL] += [0.4, -0.4, 0.2, -0.2]
    return rows
