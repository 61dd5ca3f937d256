"""Folds that keep each group on one side."""

import numpy as np

# The positions of the training rows, and of the held-out rows.
Fold = tuple[np.ndarray, np.ndarray]
# The customary number. Each model sees 80% of the groups, and the fits of nested validation grow as its square.
FOLDS = 5
# Solutes are few, so each is left out alone. Beyond this many they share folds, which bounds the number of fits.
_MOST_IONS_LEFT_OUT = 8


def numbered_folds(fold_of_row: np.ndarray, count: int) -> list[Fold]:
    """The folds, given the number of the one that holds out each row."""
    return [(np.flatnonzero(fold_of_row != number), np.flatnonzero(fold_of_row == number)) for number in range(count)]


def group_folds(groups: np.ndarray, seed: int, count: int = FOLDS) -> list[Fold]:
    """Training and held-out positions; fewer folds where there are fewer groups."""
    _, index = np.unique(groups, return_inverse=True)
    count = min(count, index.max() + 1)
    fold = (np.random.default_rng(seed).permutation(index.max() + 1) % count)[index]
    return numbered_folds(fold, count)


def level_folds(groups: dict[str, np.ndarray], level: str, seed: int) -> list[Fold]:
    """Five folds; ions are left out one at a time, up to eight. No row trains while its flask is held out."""
    count, flask = _MOST_IONS_LEFT_OUT if level == "ion" else FOLDS, groups["flask"]
    folds = group_folds(groups["mixture" if level == "row" else level], seed, count)
    return [(training[~np.isin(flask[training], flask[held_out])], held_out) for training, held_out in folds]


def random_split(rows: int, test_share: float, seed: int) -> Fold:
    """Random rows, as the published protocols split them."""
    order = np.random.default_rng(seed).permutation(rows)
    cut = round(rows * test_share)
    return np.sort(order[cut:]), np.sort(order[:cut])
