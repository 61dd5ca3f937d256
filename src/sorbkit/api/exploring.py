"""Predicted curves through one setting of the inputs, for live charts."""

from typing import Any

import numpy as np
import pandas as pd

from sorbkit.analysis.effects import is_wide
from sorbkit.api.model import Model
from sorbkit.chemistry.glossary import INPUT_ROLES, MATERIAL_ROLES, is_log, label
from sorbkit.errors import InputError
from sorbkit.tables.derived import column, follow, with_descriptions
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.queries import conform, required

_POINTS = 36
_AMOUNTS = ("c0", "dose", "time", "ceiling")


def inputs(model: Model) -> list[dict[str, Any]]:
    """Each input that the user gives: its label and role, and its range or levels in the table."""
    train, described = model.predictor.train, []
    for name in train.given(*INPUT_ROLES):
        values = train.frame[name].dropna()
        if is_log(name) and (values > 0).mean() > 0.5:  # a stray zero would rule out a logarithmic slider
            values = values[values > 0]
        span = (
            {"levels": sorted(values.unique())}
            if train.is_text(name)
            else {"low": values.min(), "high": values.max(), "log": is_wide(values)}
        )
        described.append(
            {
                "name": name,
                "label": label(name, train.basis),
                "role": train.inputs[name],
                "varies": values.nunique() > 1,
                **span,
            }
        )
    return described


def materials(model: Model) -> list[dict[str, Any]]:
    """Each known material with a usual setting of every input; assayed ones first, then those with most rows."""
    known, names = model.predictor.known, model.predictor.train.given(*INPUT_ROLES)
    usual, found = known.frame[names].mode().iloc[0], []
    for index, positions in pd.Series(known.groups["material"]).groupby(known.groups["material"]).indices.items():
        rows, assayed = known.frame.iloc[positions], bool(positions[-1] >= len(model.predictor.train))
        values = (
            rows[names][: 1 if assayed else None]
            .mode()
            .reindex([0])
            .iloc[0]
            .fillna(usual[[n for n in names if known.inputs[n] not in MATERIAL_ROLES]])
        )
        made = [
            f"{values[n]:g}" if isinstance(values[n], float) else values[n]
            for n in names
            if known.inputs[n] in MATERIAL_ROLES and pd.notna(values[n])
        ]
        study, name = (column(rows, part).iloc[0] for part in ("study", "material"))
        title = (name if isinstance(name, str) else " / ".join(made[:4]) or "The material") + (
            f" ({study})" if isinstance(study, str) and known.count("study") > 1 else ""
        )
        found.append(
            {
                "index": index,
                "title": title + " · calibrated" * assayed,
                "values": values.to_dict(),
                "order": (not assayed, -rows[required(model.predictor.train)].notna().all(axis=1).sum()),
            }
        )
    return sorted(found, key=lambda material: material.pop("order"))


def _setting(values: dict[str, Any], known: Experiments) -> pd.DataFrame:
    """The values as one row, or a refusal."""
    try:
        row = pd.DataFrame({name: pd.array([value], known.frame[name].dtype) for name, value in values.items()})
    except (ValueError, TypeError) as error:
        raise InputError("a numeric input was given something that is not a number.") from error
    numbers = {name: row.at[0, name] for name in values if not known.is_text(name)}
    if any(abs(value) >= 1e9 or (value < 0 and name in _AMOUNTS) for name, value in numbers.items()):
        raise InputError("a value is not possible: amounts and times cannot be negative.")
    for name in (name for name in required(known) if name in values):
        if pd.isna(row.at[0, name]) or (name == "dose" and not row.at[0, name]):
            raise InputError(f"a prediction needs {label(name)}.")
    return row


def _agreement(row: pd.DataFrame, known: Experiments) -> dict[str, np.ndarray]:
    """For each input, which known rows have the row's value, or none."""
    agrees = {}
    for name, value in row.iloc[0].items():
        measured = known.frame[name].to_numpy()
        same = measured == value if known.is_text(name) else np.isclose(measured, value, rtol=0.02)
        agrees[name] = same | pd.isna(measured)
    return agrees


def _grid(values: pd.Series, own: np.ndarray, setting: float) -> np.ndarray:
    """Over the usual range of an input, the material's `own` rows, and the setting."""
    usual = values[values > 0] if is_log(str(values.name)) and setting else values
    ends = [*usual.quantile([0.01, 0.99]), *values[own & (values >= usual.min())], setting]
    span = pd.Series(ends, name=values.name).dropna()
    return (np.geomspace if is_wide(span) else np.linspace)(span.min(), span.max(), _POINTS)


def curves_through(model: Model, material: int, values: dict[str, Any], axes: list[str]) -> dict[str, Any]:
    """The prediction at `values`, and along each of `axes` the curve, its band and the material's measured points."""
    predictor, known = model.predictor, model.predictor.known
    frame, own, names = known.frame, known.groups["material"] == material, predictor.train.given(*INPUT_ROLES)
    if not own.any() or set(values) != set(names) or any(axis not in names or known.is_text(axis) for axis in axes):
        raise InputError("the request names a material or an input that this model does not have.")
    row = _setting(values, predictor.train)
    agrees, first, made = _agreement(row, known), own.argmax(), known.named(*MATERIAL_ROLES)
    # Unchanged, it is that very material; with its description changed, a new one made in the same way.
    unchanged = all(agrees[name][first] for name in names if name in made)
    inherited = [n for n in frame if n.startswith("has_") or (unchanged and n in ("study", "material", *made))]
    rest = frame[[name for name in inherited if name not in names]].iloc[[first]].reset_index(drop=True)
    row = conform(with_descriptions(pd.concat([row, rest], axis=1)), predictor.train)

    grids = [_grid(frame[axis], own, row.at[0, axis]) for axis in axes]
    parts = [slice(1 + at * _POINTS, 1 + (at + 1) * _POINTS) for at in range(len(axes))]
    swept = {axis: np.full(1 + _POINTS * len(axes), row.at[0, axis]) for axis in axes}
    for axis, part, grid in zip(axes, parts, grids, strict=True):
        swept[axis][part] = grid
    rows = follow(row.iloc[[0] * (1 + _POINTS * len(axes))].reset_index(drop=True).assign(**swept))
    predicted, charts = predictor.predict(rows), []
    blind = predictor.blind.predict(rows) if "calibrated" in predicted.at[0, "notes"] else None
    own = own & agrees.get("solute", True) & frame[required(predictor.train)].notna().all(axis=1).to_numpy()
    for axis, part, grid in zip(axes, parts, grids, strict=True):
        on_curve = np.all([np.ones(len(frame), bool), *(agrees[name] for name in names if name != axis)], axis=0)
        if axis in made:  # along a recipe's own input, the points on the curve are runs of other recipes
            shown = on_curve & frame[[n for n in names if pd.notna(row.at[0, n])]].notna().all(axis=1).to_numpy()
        else:
            shown, on_curve = own, on_curve & unchanged
        charts.append(
            {
                "x": grid,
                "log": is_wide(pd.Series(grid, name=axis)),
                **{name: predicted[name].to_numpy()[part] for name in ("q_pred", "q_low", "q_high")},
                "before": None if blind is None else blind[part][["q_low", "q_high"]].to_dict("list"),
                "measured": {"x": frame[axis].to_numpy()[shown], "q": known.q[shown], "on_curve": on_curve[shown]},
            }
        )
    return {"point": predicted.iloc[0].to_dict(), "charts": charts}
