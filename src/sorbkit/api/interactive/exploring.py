"""Predicted curves through one setting of the inputs, for live charts.

A setting is the row that a user would give `predict`: what the controls show, with the biochar's label for as long as
its description is kept. Nothing else of the biochar that it started from is carried over.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from sorbkit.api.interactive.menus import Biochar, biochars
from sorbkit.api.model import Model
from sorbkit.chemistry.glossary import MATERIAL_ROLES, in_words, is_log
from sorbkit.experiments.derived import with_derived, with_descriptions
from sorbkit.experiments.grouping import label_key
from sorbkit.experiments.materials import agree
from sorbkit.experiments.notes import Code, Note, Notes
from sorbkit.experiments.ranges import is_wide
from sorbkit.experiments.table import Experiments
from sorbkit.planning.knobs import Setting, typed_setting
from sorbkit.report.predictions import one_flask
from sorbkit.system.display import capitalised, listed
from sorbkit.system.errors import InputError
from sorbkit.system.numbers import rounded
from sorbkit.tables.identity import identified
from sorbkit.tables.meaning.cells import parse_labels
from sorbkit.tables.options import Whose
from sorbkit.uncertainty.conformal import CONFIDENCE
from sorbkit.uncertainty.prediction import Prediction

# Enough for a smooth curve, and few enough to follow a slider.
_POINTS = 36
_BEYOND_THE_DATA = (Code.OUTSIDE_RANGE, Code.UNTESTED_PAIR)
# The rows that come before the sweeps: the setting, the unchanged biochar in the same water, and its own flask.
_SETTING, _UNCHANGED, _OWN_FLASK, _FIRST_SWEPT = range(4)
# An interval that is this many times as wide as that of the biochar's own flask, relative to q, wants explaining.
_MUCH_WIDER = 1.5
# What is stated of a biochar, as pairs of name and value.
_Description = tuple[tuple[str, Setting], ...]


@dataclass(frozen=True, eq=False)
class MeasuredPoints:
    """`on_curve` says which were measured at the curve's other settings."""

    x: np.ndarray
    q: np.ndarray
    on_curve: np.ndarray


@dataclass(frozen=True, eq=False)
class Band:
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Sweep(Band):
    """Predictions along one input, which is `set` to one value. `before` is the interval without any assays."""

    x: np.ndarray
    set: float
    log: bool
    q: np.ndarray
    before: Band | None
    measured: MeasuredPoints


@dataclass(frozen=True, eq=False)
class Explored:
    """The prediction at one setting, and the sweeps through it.

    `doubts` say why its interval is wider than it might be, and what would narrow it.
    """

    sentence: str
    q: float
    low: float
    high: float
    level: str
    doubts: list[str]
    notes: list[str]
    charts: list[Sweep]


def _read(name: str, typed: object, train: Experiments) -> Setting:
    """As a cell of a table would be read, but that an impossible value is refused."""
    if pd.isna(typed) or not str(typed).strip():
        if name in train.required():
            raise InputError("value_lacking", "a prediction needs the {quantity}.", quantity=in_words(name))
        return np.nan
    if name == "solute" or not train.is_text(name):
        return typed_setting(name, name, typed, train)
    text = parse_labels(pd.Series([typed])).item()
    spellings = {label_key(own): own for own in train.frame[name].dropna().unique()}
    return text if pd.isna(text) else spellings.get(label_key(text), text)


def _rows(settings: list[dict[str, Setting]], known: Experiments) -> pd.DataFrame:
    """A column has the type that it has in the model's table, even if it is empty."""
    columns = {}
    for name in dict.fromkeys(name for own in settings for name in own):
        values = [own.get(name, np.nan) for own in settings]
        is_text = known.is_text(name) or any(isinstance(own, str) for own in values)
        columns[name] = pd.array(values, "str") if is_text else np.array(values, float)
    return pd.DataFrame(columns, range(len(settings)))


def _changed(values: Mapping[str, Setting], start: Biochar, known: Experiments) -> list[str]:
    """The descriptors that contradict the biochar's own, or were cleared. Filling a gap contradicts nothing."""
    differing = (name for name in start.description if values[name] != start.values[name])
    return [name for name in differing if known.is_text(name) or not agree(values[name], start.values[name])]


@lru_cache(maxsize=256)
def _completed(model: Model, description: _Description, whose: Whose | None) -> dict[str, Setting]:
    """A biochar as `predict` completes it. That takes long, and a slider on a condition does not change it."""
    known, stated = model.predictor.known, dict(description)
    row = _rows([stated], known)
    # Without a label there is nobody to look up here: the predictor itself knows a description that it has seen.
    row = identified(row, known, whose)[0] if "material" in stated else with_descriptions(row)
    return row.iloc[0].dropna().to_dict()


def _flasks(model: Model, start: Biochar, settings: list[dict[str, Setting]]) -> pd.DataFrame:
    """The rows of a `Predictor`, one for each setting."""
    known, rows = model.predictor.known, []
    descriptors = [name for name in start.values if known.inputs[name] in MATERIAL_ROLES]
    for values in settings:
        stated = {name: values[name] for name in descriptors if pd.notna(values[name])}
        description = stated if _changed(values, start, known) else start.identity | stated
        completed = _completed(model, tuple(description.items()), None if start.is_assayed else "table")
        rows.append(values | completed)
    return with_derived(model.predictor.train.with_all_inputs(_rows(rows, known)))


def _agreement(values: Mapping[str, Setting], known: Experiments) -> dict[str, np.ndarray]:
    """For each input, which known rows have this value, or none."""
    agrees = {}
    for name, value in values.items():
        measured = known.frame[name].to_numpy()
        same = measured == value if known.is_text(name) else agree(measured, value)
        agrees[name] = same | pd.isna(measured)
    return agrees


def _grid(values: pd.Series, own: np.ndarray, setting: float) -> np.ndarray:
    """Over the usual range of an input, the material's `own` rows, and the setting."""
    usual = values[values > 0] if is_log(str(values.name)) and setting else values
    ends = [*usual.quantile([0.01, 0.99]), *values[own & (values >= usual.min())], setting]
    span = pd.Series(ends, name=values.name).dropna()
    return (np.geomspace if is_wide(span) else np.linspace)(span.min(), span.max(), _POINTS)


def _doubts(predicted: Prediction, start: Biochar, changed: list[str], untried: list[str]) -> Iterator[str]:
    """`changed` are parts of the description, and `untried` the conditions that the biochar never had."""
    notes, level = predicted.notes.of_row(_SETTING), predicted.level[_SETTING]

    def is_a_doubt(note: Note) -> bool:
        """An assayed biochar's own property may lie outside the table, but it was measured as it is."""
        name = note.values.get("name", "")
        return bool(changed) or name not in start.description

    width = (predicted.high - predicted.low) / np.maximum(predicted.q, np.finfo(float).eps)
    if changed and level != "row":
        low, high = (rounded(own[_UNCHANGED]) for own in (predicted.low, predicted.high))
        yield (
            f"With another {listed(map(in_words, changed))} this is no longer {start.title}, for which the model gives "
            f"{low} to {high} mg/g here. Nobody has measured this biochar, and a description says little about one. "
            "Three assays of it would narrow the interval most."
        )
    elif level != "row":
        yield f"{start.title} was never measured with this solute. Three assays would narrow the interval most."
    if beyond := Notes(1, tuple(filter(is_a_doubt, notes.only(*_BEYOND_THE_DATA)))).phrases():
        yield f"You have left the data ({'; '.join(beyond)}). Only flasks at such a setting would narrow the interval."
    elif untried and level == "row" and width[_SETTING] > _MUCH_WIDER * width[_OWN_FLASK]:
        yield (
            f"{start.title} was never measured at this {listed(map(in_words, untried))}, so the interval is wider than "
            "among its own flasks. A flask at this setting would narrow it."
        )


def _measured(
    axis: str, values: Mapping[str, Setting], agrees: dict[str, np.ndarray], own: np.ndarray, known: Experiments
) -> MeasuredPoints:
    """The rows of the starting biochar; or, along a recipe's own input, the runs of other recipes."""
    frame = known.frame
    on_curve = np.all([np.ones(len(frame), bool), *(same for name, same in agrees.items() if name != axis)], axis=0)
    if known.inputs[axis] in MATERIAL_ROLES:
        own = on_curve & frame[[name for name in values if pd.notna(values[name])]].notna().all(axis=1).to_numpy()
    return MeasuredPoints(frame[axis].to_numpy()[own], known.q[own], on_curve[own])


def curves_through(model: Model, biochar: int, edits: Mapping[str, object], axes: list[str]) -> Explored:
    """The prediction for one of the `biochars` with these `edits`, and along each of `axes` its curve and band."""
    predictor, known, train = model.predictor, model.predictor.known, model.predictor.train
    start = next((own for own in biochars(model) if own.index == biochar), None)
    if not start or not {*edits, *axes} <= set(start.values) or any(map(known.is_text, axes)):
        raise InputError("unknown_input", "this model has no such biochar or input. Reload the page.")
    values = start.values | {name: _read(name, typed, train) for name, typed in edits.items()}
    changed, own = _changed(values, start, known), known.groups["material"] == biochar
    grids = [_grid(known.frame[axis], own, values[axis]) for axis in axes]
    swept = [values | {axis: x} for axis, grid in zip(axes, grids, strict=True) for x in grid]
    rows = _flasks(
        model, start, [values, values | {name: start.values[name] for name in changed}, start.values, *swept]
    )

    predicted = predictor.predict(rows, noted=1)
    notes = predicted.notes.of_row(_SETTING)
    blind = predictor.blind.predict(rows, noted=0) if Code.CALIBRATED in notes.codes else None
    agrees, charts = _agreement(values, known), []
    own = own & agrees.get("solute", True) & known.frame[train.required()].notna().all(axis=1).to_numpy()
    for number, (axis, grid) in enumerate(zip(axes, grids, strict=True)):
        part = slice(_FIRST_SWEPT + number * _POINTS, _FIRST_SWEPT + (number + 1) * _POINTS)
        charts.append(
            Sweep(
                x=grid,
                set=values[axis],
                log=is_wide(pd.Series(grid, name=axis)),
                q=predicted.q[part],
                low=predicted.low[part],
                high=predicted.high[part],
                before=None if blind is None else Band(blind.low[part], blind.high[part]),
                measured=_measured(axis, values, agrees, own, known),
            )
        )
    untried = [name for name in edits if known.inputs[name] == "condition" and not agrees[name][own].any()]
    others = notes.only(*(code for code in Code if code not in _BEYOND_THE_DATA))
    return Explored(
        sentence=f"{'A biochar like this' if changed else start.title} takes up {one_flask(predicted, CONFIDENCE)}.",
        q=predicted.q[_SETTING],
        low=predicted.low[_SETTING],
        high=predicted.high[_SETTING],
        level=predicted.level[_SETTING],
        doubts=list(_doubts(predicted, start, changed, untried)),
        notes=[capitalised(phrase) + "." for phrase in others.phrases()],
        charts=charts,
    )
