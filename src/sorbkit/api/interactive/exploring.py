"""Predicted curves through one setting of the inputs, for live charts."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.api.model import Model
from sorbkit.chemistry.glossary import FLAGS, INPUT_ROLES, MATERIAL_ROLES, is_log, label
from sorbkit.experiments.derived import column_or_gaps, with_derived, with_descriptions
from sorbkit.experiments.grouping import positions_by
from sorbkit.experiments.materials import agree
from sorbkit.experiments.notes import Code
from sorbkit.experiments.ranges import is_wide
from sorbkit.experiments.table import Experiments
from sorbkit.planning.knobs import Setting
from sorbkit.system.errors import InputError
from sorbkit.tables.typed_inputs import read_value

# Enough for a smooth curve, and few enough to follow a slider.
_POINTS = 36
_AMOUNTS = ("c0", "dose", "time", "ceiling")


@dataclass(frozen=True)
class Input:
    """An input that the user gives, with its `levels` in the table, or else its range."""

    name: str
    label: str
    role: str
    varies: bool
    levels: list[str] | None = None
    low: float | None = None
    high: float | None = None
    log: bool = False


@dataclass(frozen=True)
class StartingPoint:
    """A known material, by its number, with a usual value of every input."""

    index: int
    title: str
    values: dict[str, Setting]


@dataclass(frozen=True, eq=False)
class MeasuredPoints:
    """`on_curve` says which were measured at the curve's other settings."""

    x: np.ndarray
    q: np.ndarray
    on_curve: np.ndarray


@dataclass(frozen=True, eq=False)
class Band:
    q_low: np.ndarray
    q_high: np.ndarray


@dataclass(frozen=True, eq=False)
class Sweep(Band):
    """Predictions along one input. `before` is the interval without the material's assays, if it has any."""

    x: np.ndarray
    log: bool
    q_pred: np.ndarray
    before: Band | None
    measured: MeasuredPoints


@dataclass(frozen=True, eq=False)
class Explored:
    """The prediction at one setting, as a row of `predict`, and the sweeps through it."""

    point: dict[str, Setting]
    beyond_the_data: bool
    charts: list[Sweep]


def inputs(model: Model) -> list[Input]:
    train, described = model.predictor.train, []
    for name in train.given(*INPUT_ROLES):
        values = train.frame[name].dropna()
        if is_log(name) and (values > 0).mean() > 0.5:  # a stray zero would rule out a logarithmic slider
            values = values[values > 0]
        plain = Input(name, label(name, train.basis), train.inputs[name], values.nunique() > 1)
        if train.is_text(name):
            described.append(replace(plain, levels=sorted(values.unique())))
        else:
            described.append(replace(plain, low=values.min(), high=values.max(), log=is_wide(values)))
    return described


def material_labels(model: Model) -> list[str]:
    """Assayed materials first."""
    known = model.predictor.known
    return (
        column_or_gaps(known.frame, "material")
        .iloc[np.argsort(~known.is_assay, kind="stable")]
        .dropna()
        .unique()
        .tolist()
    )


def typed_number(model: Model, field: str, quantity: str, text: str) -> float:
    """A number from a form, by the rules for a table's cell. It may have a unit of the glossary's `quantity`."""
    return read_value(field, quantity, text, model.predictor.train)


def starting_points(model: Model) -> list[StartingPoint]:
    """Assayed materials first, then those with most rows."""
    known, names = model.predictor.known, model.predictor.train.given(*INPUT_ROLES)
    usual, found = known.frame[names].mode().iloc[0], []
    for index, positions in enumerate(positions_by(known.groups["material"])):
        rows, assayed = known.frame.iloc[positions], bool(known.is_assay[positions].any())
        values = (
            rows[names][: 1 if assayed else None]
            .mode()
            .reindex([0])
            .iloc[0]
            .fillna(usual[[n for n in names if known.inputs[n] not in MATERIAL_ROLES]])
        )
        description = [
            f"{values[n]:g}" if isinstance(values[n], float) else values[n]
            for n in names
            if known.inputs[n] in MATERIAL_ROLES and pd.notna(values[n])
        ]
        study, name = (column_or_gaps(rows, part).iloc[0] for part in ("study", "material"))
        title = (name if isinstance(name, str) else " / ".join(description[:4]) or "The material") + (
            f" ({study})" if isinstance(study, str) and known.count("study") > 1 else ""
        )
        order = not assayed, -rows[model.predictor.train.required()].notna().all(axis=1).sum(), index
        found.append((order, StartingPoint(index, title + " · calibrated" * assayed, values.to_dict())))
    return [point for _, point in sorted(found)]


def _setting(values: dict[str, Setting], known: Experiments) -> pd.DataFrame:
    """The values as one row, or a refusal."""
    try:
        row = pd.DataFrame({name: pd.array([value], known.frame[name].dtype) for name, value in values.items()})
    except (ValueError, TypeError) as error:
        raise InputError("not_a_number", "a numeric input was given something that is not a number.") from error
    numbers = {name: row.at[0, name] for name in values if not known.is_text(name)}
    if any(abs(value) >= 1e9 or (value < 0 and name in _AMOUNTS) for name, value in numbers.items()):
        raise InputError("impossible_setting", "a value is not possible: amounts and times cannot be negative.")
    for name in (name for name in known.required() if name in values):
        if pd.isna(row.at[0, name]) or (name == "dose" and not row.at[0, name]):
            raise InputError("value_lacking", "a prediction needs {quantity}.", quantity=label(name))
    return row


def _agreement(row: pd.DataFrame, known: Experiments) -> dict[str, np.ndarray]:
    """For each input, which known rows have the row's value, or none."""
    agrees = {}
    for name, value in row.iloc[0].items():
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


def curves_through(model: Model, material: int, values: dict[str, Setting], axes: list[str]) -> Explored:
    """The prediction at `values`, and along each of `axes` the curve, its band and the material's measured points."""
    predictor, known = model.predictor, model.predictor.known
    frame, own, names = known.frame, known.groups["material"] == material, predictor.train.given(*INPUT_ROLES)
    if not own.any() or set(values) != set(names) or any(axis not in names or known.is_text(axis) for axis in axes):
        raise InputError("unknown_input", "the request names a material or an input that this model does not have.")
    row = _setting(values, predictor.train)
    agrees, descriptors = _agreement(row, known), known.named(*MATERIAL_ROLES)
    start = frame.iloc[[own.argmax()]].reset_index(drop=True)
    identity = ["study", "material", *known.other_origins, *descriptors]
    identity = [name for name in identity if name in frame and name not in names]
    # Unchanged, it is that very material; with its description changed or cleared, a new one made in the same way.
    cleared = any(row[name].isna().item() and start[name].notna().item() for name in descriptors if name in names)
    unchanged = not cleared and known.match(pd.concat([row, start[identity]], axis=1), among=start).found[0]
    inherited = [name for name in identity if unchanged or name in FLAGS.values()]
    row = predictor.train.with_all_inputs(with_descriptions(pd.concat([row, start[inherited]], axis=1)))

    grids = [_grid(frame[axis], own, row.at[0, axis]) for axis in axes]
    parts = [slice(1 + at * _POINTS, 1 + (at + 1) * _POINTS) for at in range(len(axes))]
    swept = {axis: np.full(1 + _POINTS * len(axes), row.at[0, axis]) for axis in axes}
    for axis, part, grid in zip(axes, parts, grids, strict=True):
        swept[axis][part] = grid
    rows = with_derived(row.iloc[[0] * (1 + _POINTS * len(axes))].reset_index(drop=True).assign(**swept))
    predicted, charts = predictor.predict(rows, noted=1), []
    notes = predicted.notes.of_row(0)
    blind = predictor.blind.predict(rows, noted=0) if Code.CALIBRATED in notes.codes else None
    own = own & agrees.get("solute", True) & frame[predictor.train.required()].notna().all(axis=1).to_numpy()
    for axis, part, grid in zip(axes, parts, grids, strict=True):
        on_curve = np.all([np.ones(len(frame), bool), *(agrees[name] for name in names if name != axis)], axis=0)
        if axis in descriptors:  # along a recipe's own input, the points on the curve are runs of other recipes
            shown = on_curve & frame[[n for n in names if pd.notna(row.at[0, n])]].notna().all(axis=1).to_numpy()
        else:
            shown, on_curve = own, on_curve & unchanged
        charts.append(
            Sweep(
                x=grid,
                log=is_wide(pd.Series(grid, name=axis)),
                q_pred=predicted.q[part],
                q_low=predicted.low[part],
                q_high=predicted.high[part],
                before=None if blind is None else Band(blind.low[part], blind.high[part]),
                measured=MeasuredPoints(frame[axis].to_numpy()[shown], known.q[shown], on_curve[shown]),
            )
        )
    beyond_the_data = bool(notes.codes & {Code.OUTSIDE_RANGE, Code.UNTESTED_PAIR})
    return Explored(predicted.table().iloc[0].to_dict(), beyond_the_data, charts)
