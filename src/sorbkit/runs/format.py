"""A run's model on disk: a durable part in JSON, and a cache of the fitted estimators beside it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np

from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import ModelSpec
from sorbkit.models.kernel import Kernel
from sorbkit.models.regressors.boosters import why_missing
from sorbkit.models.regressors.catalogue import usable
from sorbkit.models.uptake import UptakeModel
from sorbkit.protocols.settings import Settings
from sorbkit.runs.cache import read_cache, write_cache
from sorbkit.runs.folder import recover
from sorbkit.runs.migrations import FORMAT_1_FILES, OLD_CONVERSION, from_format_1
from sorbkit.runs.tables import frame_from, frame_json, table_from, table_json
from sorbkit.system.errors import InputError
from sorbkit.system.files import checksum
from sorbkit.system.messages import Message, log
from sorbkit.system.remedies import Remedy
from sorbkit.system.strict_json import JsonObject, to_json
from sorbkit.system.tasks import Runner, on_one_thread
from sorbkit.uncertainty.assays import AssayProcess
from sorbkit.uncertainty.conformal import ConformalScores
from sorbkit.uncertainty.fitting import fit_predictor
from sorbkit.uncertainty.out_of_fold import OutOfFold
from sorbkit.uncertainty.predictor import Predictor

FORMAT = 2
MANIFEST = "model/run.json"
_DURABLE, _CACHE = ("data.json", "spec.json", "intervals.json"), "cache.zip"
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
# A model is checked on about this many of its own rows, and counts as unchanged within this share.
_CHECKED_ROWS, _UNCHANGED = 12, 1e-6


def versions() -> dict[str, str]:
    found = {}
    for name in _LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue
    return found


@dataclass(frozen=True, eq=False)
class Loaded:
    """A run's Predictor, the settings that it was fitted with, and what the user must know if it was `refitted`."""

    predictor: Predictor
    settings: Settings
    refitted: Message | None = None

    @property
    def doubts(self) -> list[Message]:
        """A doubt about the rows stays with the run, and is said each time."""
        return [finding.as_message() for finding in self.predictor.train.findings if finding.kind == OLD_CONVERSION]

    @property
    def notices(self) -> tuple[Message, ...]:
        return (*([self.refitted] if self.refitted else []), *self.doubts)


def _arrays(saved: JsonObject) -> JsonObject:
    return {
        name: np.array(value, int if name == "groups" else float) if isinstance(value, list) else value
        for name, value in saved.items()
    }


def _check_predictions(model: UptakeModel, train: Experiments) -> np.ndarray:
    return model.estimate(train.frame.iloc[:: len(train) // _CHECKED_ROWS + 1]).q


def save_model(predictor: Predictor, settings: Settings, run: Path) -> None:
    """Write `model/` into a folder that is being built."""
    train, folder = predictor.train, run / "model"
    folder.mkdir()
    parts = [
        table_json(train) | {"assays": frame_json(predictor.assays)},
        {"settings": settings, "spec": predictor.spec, "check": _check_predictions(predictor.model, train)},
        {"levels": predictor.conformal, "assay_process": predictor.assay_process},
    ]
    for name, part in zip(_DURABLE, parts, strict=True):
        (folder / name).write_text(to_json(part, None), encoding="utf-8")
    write_cache(predictor.model, folder / _CACHE)
    checksums = {name: checksum(folder / name) for name in (*_DURABLE, _CACHE)}
    (run / MANIFEST).write_text(
        to_json({"format": FORMAT, "versions": versions(), "sha256": checksums}), encoding="utf-8"
    )


@contextmanager
def _reading(run: Path, name: str) -> Iterator[None]:
    """Whatever goes wrong in making sense of a file, it is damaged."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        template = "{run}: model/{file} is missing or damaged. Restore the run from a copy, or fit it again."
        raise InputError("damaged_run", template, run=run, file=name) from error


def _verified(run: Path, name: str, manifest: JsonObject) -> JsonObject:
    with _reading(run, "run.json"):
        expected = manifest["sha256"].get(name)
    with _reading(run, name):
        data = (run / "model" / name).read_bytes()
        if hashlib.sha256(data).hexdigest() != expected:
            raise InputError(
                "damaged_run",
                "{run}: model/{file} does not match its checksum in model/run.json, so one of them is damaged. "
                "Restore the run from a copy, or fit it again.",
                run=run,
                file=name,
            )
        return json.loads(data)


def load_model(run: Path) -> Loaded:
    """The model of a run in this format or an earlier one."""
    recover(run)
    if not (run / "model").is_dir():
        raise InputError("not_a_run", "{run} is not a run: it has no model. Give the folder that a fit wrote.", run=run)
    with _reading(run, "run.json"):
        manifest = json.loads((run / MANIFEST).read_bytes())
        if (saved_format := manifest["format"]) > FORMAT:
            template = "{run} is in format {format}, from a newer sorbkit. Upgrade sorbkit to open it."
            raise InputError("newer_format", template, run=run, format=saved_format)
    if saved_format == 1:
        return _migrated(run, manifest)
    data, chosen, intervals = (_verified(run, name, manifest) for name in _DURABLE)
    with _reading(run, "data.json"):
        train, assays = table_from(data), frame_from(data["assays"])
    with _reading(run, "intervals.json"):
        conformal = {level: ConformalScores(**_arrays(values)) for level, values in intervals["levels"].items()}
        saved = intervals["assay_process"]
        assay_process = AssayProcess(Kernel(**_arrays(saved.pop("kernel"))), **_arrays(saved))
    with _reading(run, "spec.json"):
        settings, spec, expected = (
            Settings(**chosen["settings"]),
            ModelSpec(**chosen["spec"]),
            np.array(chosen["check"]),
        )
        model, refitted = _cached(run, manifest, train, expected), None
        if model is None:
            model, refitted = _rebuilt(run, train, spec, expected)
    return Loaded(Predictor(train, spec, model, conformal, assay_process, assays), settings, refitted)


def _check_regressor(run: Path, spec: ModelSpec) -> None:
    if spec.regressor and not usable(spec.regressor):
        template = "{run} was fitted with {regressor}, and needs it. {cause}"
        raise InputError(
            "booster_missing", template, run=run, regressor=spec.regressor, cause=why_missing([spec.regressor])
        )


def _migrated(run: Path, manifest: JsonObject) -> Loaded:
    """A run of format 1, with its model and intervals fitted afresh."""
    old = [_verified(run, name, manifest) for name in FORMAT_1_FILES]
    with _reading(run, " or ".join(FORMAT_1_FILES)):
        data, chosen = from_format_1(*old)
        train, assays = table_from(data), frame_from(data["assays"])
        settings, spec = Settings(**chosen["settings"]), ModelSpec(**chosen["spec"])
        _check_regressor(run, spec)
    predictor = fit_predictor(OutOfFold(train, spec.seed), spec, Runner())
    refitted = Message(
        "migrated",
        "{run} was saved by an earlier sorbkit, so its model and intervals were fitted again from its rows{kept}. "
        "They may differ from those of its report. This is done each time that it is opened.",
        Remedy.SAVE_UPGRADED,
        run=run,
        kept=", with the same hyperparameters" if spec.regressor else "",
    )
    return Loaded(replace(predictor, assays=assays), settings, refitted)


def _cached(run: Path, manifest: JsonObject, train: Experiments, expected: np.ndarray) -> UptakeModel | None:
    """The cached model, if it is intact, of these versions, and predicts as it did."""
    try:
        data = (run / "model" / _CACHE).read_bytes()
        same_versions = all(manifest["versions"][name] == version(name) for name in ("sorbkit", "scikit-learn"))
        if same_versions and hashlib.sha256(data).hexdigest() == manifest["sha256"][_CACHE]:
            model = read_cache(data)
            if np.allclose(_check_predictions(model, train), expected, rtol=_UNCHANGED):
                return model
    except Exception:  # any failure of a cache has the same remedy
        log.debug("The cache cannot be used.", exc_info=True)
    return None


def _rebuilt(run: Path, train: Experiments, spec: ModelSpec, expected: np.ndarray) -> tuple[UptakeModel, Message]:
    _check_regressor(run, spec)
    model = on_one_thread(partial(UptakeModel, train, spec))
    moved = float(np.max(np.abs(_check_predictions(model, train) - expected) / np.maximum(expected, 1e-9)))
    template = "The model in {run} was rebuilt from its data, as its cache is damaged or of another version; "
    template += "its check predictions " + ("moved by up to {moved:.1%}." if moved > _UNCHANGED else "are unchanged.")
    return model, Message("rebuilt", template, run=run, moved=moved)
