"""A run's model on disk: a durable part in JSON, and a cache of the fitted estimators beside it."""

import hashlib
import json
import logging
from dataclasses import asdict
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.errors import InputError
from sorbkit.learning.assays import Correlation
from sorbkit.learning.boosters import why_missing
from sorbkit.learning.intervals import Calibration
from sorbkit.learning.kernel import Kernel
from sorbkit.learning.parallel import on_one_thread
from sorbkit.learning.point import PointModel
from sorbkit.learning.predictor import Predictor
from sorbkit.learning.regressors import usable
from sorbkit.learning.settings import Recipe, Settings
from sorbkit.runs.cache import read_cache, write_cache
from sorbkit.runs.folder import recover
from sorbkit.tables.columns import Column
from sorbkit.tables.experiments import Experiments, Source
from sorbkit.tables.findings import Finding
from sorbkit.tables.outputs import checksum
from sorbkit.tables.strict_json import to_json

FORMAT = 1
MANIFEST = "model/run.json"
_DURABLE, _CACHE = ("data.json", "recipe.json", "calibration.json"), "cache.zip"
_LIBRARIES = (
    "sorbkit",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "skops",
    "catboost",
    "lightgbm",
    "xgboost",
    "xgboost-cpu",
    "optuna",
)
log = logging.getLogger("sorbkit")


def versions() -> dict[str, str]:
    found = {}
    for name in _LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue
    return found


def _columns(frame: pd.DataFrame) -> dict[str, Any]:
    text = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
    return {"rows": frame.index.tolist(), "text": text, "columns": frame.to_dict("list")}


def _frame(saved: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: pd.Series(values, saved["rows"], "str" if name in saved["text"] else float)
            for name, values in saved["columns"].items()
        }
    )


def _arrays(saved: dict[str, Any]) -> dict[str, Any]:
    return {
        name: np.array(value, int if name == "groups" else float) if isinstance(value, list) else value
        for name, value in saved.items()
    }


def _check_predictions(point: PointModel, train: Experiments) -> np.ndarray:
    return point.estimate(train.frame.iloc[:: len(train) // 12 + 1])[0]


def save_model(predictor: Predictor, settings: Settings, run: Path) -> None:
    """Write `model/` into a folder that is being built."""
    train, folder = predictor.train, run / "model"
    folder.mkdir()
    parts = [
        {
            "table": _columns(train.frame),
            "assays": _columns(predictor.assays),
            "inputs": train.inputs,
            "source": asdict(train.source),
            "columns": [asdict(column) for column in train.columns],
            "findings": [finding.to_dict() for finding in train.findings],
        },
        {
            "settings": asdict(settings),
            "recipe": asdict(predictor.recipe),
            "check": _check_predictions(predictor.point, train),
        },
        {
            "levels": {level: asdict(c) for level, c in predictor.calibrations.items()},
            "correlation": asdict(predictor.correlation),
        },
    ]
    for name, part in zip(_DURABLE, parts, strict=True):
        (folder / name).write_text(to_json(part, None), encoding="utf-8")
    write_cache(predictor.point, folder / _CACHE)
    checksums = {name: checksum(folder / name) for name in (*_DURABLE, _CACHE)}
    (run / MANIFEST).write_text(
        to_json({"format": FORMAT, "versions": versions(), "sha256": checksums}), encoding="utf-8"
    )


def load_model(run: Path) -> tuple[Predictor, Settings]:
    """The saved Predictor, and the settings that it was fitted with."""
    recover(run)
    if not (run / "model").is_dir():
        raise InputError(f"{run} is not a run: it has no model. Give the folder that `sorbkit fit` wrote.")
    reading = "run.json"
    try:
        manifest = json.loads((run / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise InputError(
                f"{run} is in format {manifest['format']}, from a newer sorbkit. Upgrade sorbkit to open it."
            )
        parts = []
        for reading in _DURABLE:
            data = (run / "model" / reading).read_bytes()
            if hashlib.sha256(data).hexdigest() != manifest["sha256"].get(reading):
                raise InputError(
                    f"{run}: model/{reading} does not match its checksum in model/run.json, so one of them is damaged. "
                    "Restore the run from a copy, or fit it again."
                )
            parts.append(json.loads(data))
        return _rebuilt(run, manifest, *parts)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{run}: model/{reading} is missing or damaged. Restore the run from a copy, or fit it again."
        ) from error


def _rebuilt(
    run: Path, manifest: dict[str, Any], data: dict[str, Any], chosen: dict[str, Any], calibration: dict[str, Any]
) -> tuple[Predictor, Settings]:
    findings = tuple(Finding(f["code"], tuple(f["rows"]), f["message"], tuple(f["names"])) for f in data["findings"])
    train = Experiments(
        _frame(data["table"]),
        data["inputs"],
        tuple(Column(**c) for c in data["columns"]),
        findings,
        Source(**data["source"]),
    )
    recipe, saved = Recipe(**chosen["recipe"]), calibration["correlation"]
    levels = {level: Calibration(**_arrays(values)) for level, values in calibration["levels"].items()}
    correlation = Correlation(Kernel(**_arrays(saved.pop("kernel"))), **_arrays(saved))
    point = _point_model(run, manifest, train, recipe, np.array(chosen["check"]))
    return Predictor(train, recipe, point, levels, correlation, _frame(data["assays"])), Settings(**chosen["settings"])


def _point_model(
    run: Path, manifest: dict[str, Any], train: Experiments, recipe: Recipe, expected: np.ndarray
) -> PointModel:
    """The cached model if it is intact, of these versions and predicts as it did; else one fitted afresh."""
    try:
        data = (run / "model" / _CACHE).read_bytes()
        if hashlib.sha256(data).hexdigest() == manifest["sha256"][_CACHE] and all(
            manifest["versions"][n] == version(n) for n in ("sorbkit", "scikit-learn")
        ):
            point = read_cache(data)
            if np.allclose(_check_predictions(point, train), expected, rtol=1e-6):
                return point
    except Exception:  # any failure of a cache has the same remedy
        log.debug("The cache cannot be used.", exc_info=True)
    if recipe.regressor and not usable(recipe.regressor):
        raise InputError(f"{run} was fitted with {recipe.regressor}, and needs it. {why_missing([recipe.regressor])}")
    point = on_one_thread(partial(PointModel, train, recipe))
    moved = float(np.max(np.abs(_check_predictions(point, train) - expected) / np.maximum(expected, 1e-9)))
    outcome = (
        f"its check predictions moved by up to {moved:.1%}" if moved > 1e-6 else "its check predictions are unchanged"
    )
    log.warning(
        "The model in %s was rebuilt from its data, as its cache is damaged or of another version; %s.", run, outcome
    )
    return point
