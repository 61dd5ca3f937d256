"""The fitted model on disk. It is only a cache: whatever is wrong with it, the model can be fitted again.

It is a zip of a JSON outline and plain arrays. Only scikit-learn's estimators go through skops, whose import alone
takes as long as all the rest of `predict`.
"""

import io
import json
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from sorbkit.models.uptake import UptakeModel

# No other class is ever built from a cache.
_OURS = {
    "BlindBlend": "blends.blind",
    "LabBlend": "blends.laboratory",
    "LiteratureBlend": "blends.literature",
    "Kinetics": "blends.processes",
    "LocalProcesses": "blends.processes",
    "MixedProcess": "blends.processes",
    "Affinity": "blends.targets",
    "Booster": "regressors.boosters",
    "FittedRegressor": "regressors.fitted",
    "Preparation": "regressors.fitted",
    "ColumnModel": "regressors.imputer",
    "Imputer": "regressors.imputer",
    "Encoder": "features",
    "Feature": "features",
    "Forest": "forest",
    "Kernel": "kernel",
    "Scale": "scale",
    "UptakeModel": "uptake",
}
# Beyond the estimators that skops itself allows.
_TRUSTED = [
    "sklearn.tree._tree.Tree",
    "sklearn._loss.loss.HalfPoissonLoss",
    "sklearn._loss._loss.CyHalfPoissonLoss",
    "sklearn._loss.link.LogLink",
    "sklearn._loss.link.Interval",
]


def _pack(value: Any, archive: zipfile.ZipFile) -> Any:
    kind = type(value).__name__
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [_pack(inner, archive) for inner in value]
    if isinstance(value, dict):
        return {"dict": [[name, _pack(inner, archive)] for name, inner in value.items()]}
    if isinstance(value, np.ndarray | np.generic | bytes):
        name = str(len(archive.filelist))
        with archive.open(name, "w") as member:
            np.save(member, np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value, allow_pickle=False)
        return {"bytes" if isinstance(value, bytes) else "array": name}
    if kind == "Tree":
        return {"tree": _pack([*value.__reduce__()[1], value.__getstate__()], archive)}
    if kind in _OURS:
        return {"ours": [kind, _pack(value.__getstate__(), archive)]}
    return {"estimator": _pack(import_module("skops.io").dumps(value), archive)}


def _unpack(outline: Any, archive: zipfile.ZipFile) -> Any:
    if not isinstance(outline, dict):
        return [_unpack(inner, archive) for inner in outline] if isinstance(outline, list) else outline
    [(kind, content)] = outline.items()
    if kind in ("array", "bytes"):
        array = np.load(io.BytesIO(archive.read(content)), allow_pickle=False)
        return array if kind == "array" else array.tobytes()
    content = _unpack(content, archive)
    if kind == "dict":
        return dict(content)
    if kind == "tree":
        *arguments, state = content  # three arguments until scikit-learn 1.9, and four in 1.10
        value = import_module("sklearn.tree._tree").Tree(*arguments)
        value.__setstate__(state)
        return _sound(value)
    if kind == "estimator":
        value = import_module("skops.io").loads(content, trusted=_TRUSTED)
        for member in getattr(value, "estimators_", ()):
            _sound(member.tree_)
        return value
    value = object.__new__(getattr(import_module(f"sorbkit.models.{_OURS[content[0]]}"), content[0]))
    getattr(value, "__setstate__", value.__dict__.update)(content[1])
    return value


def _sound(tree: Any) -> Any:
    """scikit-learn follows a tree's indices unchecked, so bad ones would crash the process instead of raising."""
    if not 0 < tree.node_count <= tree.capacity:
        raise ValueError("damaged tree")
    split = np.flatnonzero(tree.children_left != -1)
    children, features = np.array([tree.children_left[split], tree.children_right[split]]), tree.feature[split]
    if not ((children > split) & (children < tree.node_count) & (features >= 0) & (features < tree.n_features)).all():
        raise ValueError("damaged tree")
    return tree


def write_cache(model: UptakeModel, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("outline.json", json.dumps(_pack(model, archive)))


def read_cache(data: bytes) -> UptakeModel:
    """Raises if the cache holds anything but a sound model."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        model = _unpack(json.loads(archive.read("outline.json")), archive)
    if not isinstance(model, UptakeModel):
        raise TypeError("not a model")
    return model
