"""A run's model on disk: its rows, settings and intervals in JSON, and the fitted model as named arrays."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np
import pandas as pd

from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import own_rows
from sorbkit.models.interface import ModelSpec
from sorbkit.models.isotherm.model import evidence_arrays, evidence_from
from sorbkit.models.regressors.boosters import why_missing
from sorbkit.models.regressors.catalogue import usable
from sorbkit.models.stored import Arrays, nest, unnest
from sorbkit.models.uptake import UptakeModel
from sorbkit.protocols.selection import split_for
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.runs.folder import SURFACE_FILE, recover
from sorbkit.runs.migrations import FORMAT_1_FILES, OLD_CONVERSION, from_format_1
from sorbkit.runs.tables import frame_from, frame_json, table_from, table_json
from sorbkit.system.errors import InputError
from sorbkit.system.files import checksum
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.system.strict_json import JsonObject, to_json
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.calibrating import following
from sorbkit.uncertainty.conformal import ConformalScores
from sorbkit.uncertainty.fitting import fit_predictor
from sorbkit.uncertainty.intervals import Intervals
from sorbkit.uncertainty.predictor import Predictor

FORMAT = 2
MANIFEST = "model/run.json"
_JSON_FILES, _MODEL_FILE = ("data.json", "spec.json", "intervals.json"), "model.npz"
_LIBRARIES = (
    "sorbkit",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "catboost",
    "lightgbm",
    "xgboost",
    "xgboost-cpu",
    "optuna",
)
# What a missing file raises, or one that is not JSON or a zip of arrays, or whose parts do not fit together.
_SIGNS_OF_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    zipfile.BadZipFile,
    zlib.error,
)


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


def _intervals_json(intervals: Intervals) -> JsonObject:
    def plain(scores: ConformalScores) -> JsonObject:
        return {"scores": scores.scores, "groups": scores.groups, "tested_spread": scores.tested_spread}

    return {
        "levels": {level: plain(scores) for level, scores in intervals.levels.items()},
        "rehearsed": intervals.rehearsed and plain(intervals.rehearsed),
        "no_skill": intervals.no_skill,
        "mixtures": intervals.mixtures and plain(intervals.mixtures),
    }


def _intervals_from(saved: JsonObject) -> Intervals:
    def scores(plain: JsonObject) -> ConformalScores:
        return ConformalScores(np.array(plain["scores"], float), np.array(plain["groups"], int), plain["tested_spread"])

    levels = {level: scores(plain) for level, plain in saved["levels"].items()}
    mixtures = scores(saved["mixtures"]) if saved.get("mixtures") else None
    return Intervals(levels, saved["rehearsed"] and scores(saved["rehearsed"]), saved["no_skill"], mixtures)


def _write_arrays(arrays: Arrays, path: Path) -> None:
    # NumPy would pickle these without a word, and the run could then never be opened.
    if objects := [name for name, array in arrays.items() if array.dtype.hasobject]:
        raise TypeError(f"only plain arrays can be saved, and these hold objects: {objects}")
    np.savez_compressed(path, **arrays)  # type: ignore[arg-type]


def save_model(predictor: Predictor, settings: Settings, run: Path) -> None:
    """Write `model/` into a folder that is being built."""
    train, folder = predictor.train, run / "model"
    folder.mkdir()
    parts = [
        table_json(train) | {"assays": frame_json(predictor.assays)},
        {"settings": settings, "spec": predictor.spec},
        _intervals_json(predictor.intervals),
    ]
    for name, part in zip(_JSON_FILES, parts, strict=True):
        (folder / name).write_text(to_json(part, None), encoding="utf-8")
    followed = nest("assays", evidence_arrays(predictor.followed)) if predictor.followed else {}
    _write_arrays(predictor.model.arrays() | followed, folder / _MODEL_FILE)
    checksums = {name: checksum(folder / name) for name in (*_JSON_FILES, _MODEL_FILE)}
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
    except _SIGNS_OF_DAMAGE as error:
        template = "{run}: model/{file} is missing or damaged. Restore the run from a copy, or fit it again."
        raise InputError("damaged_run", template, run=run, file=name) from error


def _verified(run: Path, name: str, manifest: JsonObject) -> bytes:
    """A file's contents, if they are those that were saved."""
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
        return data


def _read_json(run: Path, name: str, manifest: JsonObject) -> JsonObject:
    with _reading(run, name):
        return json.loads(_verified(run, name, manifest))


def _read_predictor(
    run: Path, manifest: JsonObject, train: Experiments, spec: ModelSpec, intervals: Intervals, assays: pd.DataFrame
) -> Predictor:
    with _reading(run, _MODEL_FILE):
        with np.load(io.BytesIO(_verified(run, _MODEL_FILE, manifest)), allow_pickle=False) as archive:
            arrays = dict(archive)
        model = UptakeModel.from_arrays(arrays, spec, train)
        followed = None if assays.empty else evidence_from(unnest("assays", arrays), model.isotherms.atlas)
        # Arrays that do not fit together fail here, where the file can be named, and not in the middle of a job.
        trial = model.estimate(own_rows(train).iloc[:1])
        if not np.isfinite([trial.q, trial.below]).all():
            raise ValueError("the model gives no number")
    return Predictor(train, spec, model, intervals, assays, followed)


def load_model(run: Path) -> Loaded:
    """The model of a run in this format or an earlier one."""
    recover(run)
    if (run / SURFACE_FILE).is_file():
        template = (
            "{run} is a response surface, and has its optimum already. Only confirmation runs can be set against it."
        )
        raise InputError("not_a_run", template, run=run)
    if not (run / "model").is_dir():
        raise InputError("not_a_run", "{run} is not a run: it has no model. Give the folder that a fit wrote.", run=run)
    with _reading(run, "run.json"):
        manifest = json.loads((run / MANIFEST).read_bytes())
        if (saved_format := manifest["format"]) > FORMAT:
            template = "{run} is in format {format}, from a newer sorbkit. Upgrade sorbkit to open it."
            raise InputError("newer_format", template, run=run, format=saved_format)
    if saved_format == 1:
        return _migrated(run, manifest)
    data, chosen, scores = (_read_json(run, name, manifest) for name in _JSON_FILES)
    with _reading(run, "data.json"):
        train, assays = table_from(data), frame_from(data["assays"])
    with _reading(run, "intervals.json"):
        intervals = _intervals_from(scores)
    with _reading(run, "spec.json"):
        settings, spec = Settings(**chosen["settings"]), _spec_from(chosen["spec"])
        _check_regressor(run, spec)
    return Loaded(_read_predictor(run, manifest, train, spec, intervals, assays), settings)


def _spec_from(saved: JsonObject) -> ModelSpec:
    spec = ModelSpec(**saved)
    return replace(spec, left_out=tuple(spec.left_out))  # JSON has only lists


def _check_regressor(run: Path, spec: ModelSpec) -> None:
    if spec.regressor and not usable(spec.regressor):
        template = "{run} was fitted with {regressor}, and needs it. {cause}"
        raise InputError(
            "booster_missing", template, run=run, regressor=spec.regressor, cause=why_missing([spec.regressor])
        )


def _migrated(run: Path, manifest: JsonObject) -> Loaded:
    """A run of format 1, with its model and intervals fitted afresh."""
    old = [_read_json(run, name, manifest) for name in FORMAT_1_FILES]
    with _reading(run, " or ".join(FORMAT_1_FILES)):
        data, chosen = from_format_1(*old)
        train, assays = table_from(data), frame_from(data["assays"])
        settings, spec = Settings(**chosen["settings"]), _spec_from(chosen["spec"])
        _check_regressor(run, spec)
    protocol = protocol_for(settings)
    tuned_on = split_for(train, protocol, spec.seed)[0] if protocol else None
    predictor = fit_predictor(train, spec, Runner(), tuned_on=tuned_on)
    refitted = Message(
        "migrated",
        "{run} was saved by an earlier sorbkit, so its model and intervals were fitted again from its rows{kept}. "
        "They may differ from those of its report. This is done each time that it is opened.",
        Remedy.SAVE_UPGRADED,
        run=run,
        kept=", with the same hyperparameters" if spec.regressor else "",
    )
    return Loaded(predictor if assays.empty else following(predictor, assays)[0], settings, refitted)
