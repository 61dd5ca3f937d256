"""The fitted point model on disk. It is only a cache: whatever is wrong with it, the model can be fitted again."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from sorbkit.learning.point import PointModel

_OURS = {
    "blind_blend": "BlindBlend",
    "lab_blend": "LabBlend",
    "literature_blend": "LiteratureBlend",
    "boosters": "Booster",
    "features": "Encoder",
    "imputation": "ColumnModel Imputer",
    "kernel": "Kernel",
    "members": "Forest Kinetics LocalProcesses MixedProcess",
    "point": "PointModel",
    "scale": "Scale",
    "single": "Preparation Single",
    "targets": "Affinity",
}
# Beyond NumPy's arrays and scikit-learn's estimators, which skops itself allows, no other type is ever built.
ALLOWED = [f"sorbkit.learning.{module}.{name}" for module, names in _OURS.items() for name in names.split()] + [
    "sklearn.tree._tree.Tree",
    "sklearn._loss.loss.HalfPoissonLoss",
    "sklearn._loss._loss.CyHalfPoissonLoss",
    "sklearn._loss.link.LogLink",
    "sklearn._loss.link.Interval",
]


def write_cache(point: PointModel, path: Path) -> None:
    import skops.io

    skops.io.dump(point, path, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def read_cache(data: bytes) -> PointModel:
    """Raises if the cache holds anything but a sound point model."""
    import skops.io

    point = skops.io.loads(data, trusted=ALLOWED)
    if not isinstance(point, PointModel):
        raise TypeError("not a point model")
    _check_trees(point)
    return point


def _check_trees(part: Any) -> None:
    """scikit-learn follows a tree's indices unchecked, so bad ones would crash the process instead of raising."""
    if type(part).__name__ == "Tree":
        split, nodes = part.children_left != -1, np.arange(part.node_count)
        children = np.array([part.children_left, part.children_right])[:, split]
        sound = (
            (children > nodes[split]).all()
            and (children < part.node_count).all()
            and 0 < part.node_count <= part.capacity
        )
        if not (sound and (part.feature[split] >= 0).all() and (part.feature[split] < part.n_features).all()):
            raise ValueError("damaged tree")
    elif isinstance(part, list | dict) or hasattr(part, "__dict__"):
        for inner in part if isinstance(part, list) else (part if isinstance(part, dict) else vars(part)).values():
            _check_trees(inner)
