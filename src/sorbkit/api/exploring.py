"""Predicted curves through one setting of the inputs, for live charts."""

from typing import Any

import numpy as np
import pandas as pd

from sorbkit.analysis.effects import is_wide
from sorbkit.api.model import Model
from sorbkit.chemistry.glossary import INPUT_ROLES, MATERIAL_ROLES, is_log, label
from sorbkit.errors import InputError
from sorbkit.tables.derived import column, follow, with_descriptions
from sorbkit.tables.queries import conform, required

_POINTS = 36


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


def curves_through(
    model: Model, material: int, values: dict[str, Any], axes: list[str], confidence: float = 0.9
) -> dict[str, Any]:
    """The prediction at `values`, and along each of `axes` the curve, its band and the material's measured points."""
    predictor, known = model.predictor, model.predictor.known
    measured = known.frame[known.groups["material"] == material]
    names = predictor.train.given(*INPUT_ROLES)
    if measured.empty or set(values) != set(names) or any(axis not in names or known.is_text(axis) for axis in axes):
        raise InputError("the request names a material or an input that this model does not have.")
    try:
        row = pd.DataFrame({name: pd.Series([values[name]], dtype=known.frame[name].dtype) for name in names})
    except (ValueError, TypeError) as error:
        raise InputError("a numeric input was given something that is not a number.") from error
    if not (row.select_dtypes("number").fillna(0).abs() < 1e9).all(axis=None) or (
        row.filter(["c0", "dose", "time", "ceiling"]) < 0
    ).any(axis=None):
        raise InputError("a value is not possible: amounts and times cannot be negative.")
    if lacking := [
        name
        for name in required(predictor.train)
        if pd.isna(row.at[0, name]) or (name == "dose" and not row.at[0, name])
    ]:
        raise InputError(f"a prediction needs {label(lacking[0])}.")

    def agrees(rows: pd.DataFrame, name: str) -> np.ndarray:
        same = (
            rows[name] == row.at[0, name] if known.is_text(name) else np.isclose(rows[name], row.at[0, name], rtol=0.02)
        )
        return np.asarray(same | rows[name].isna())

    # Unchanged, it is that very material; with its description changed, a new one made in the same way.
    unchanged = all(agrees(measured[:1], name)[0] for name in names if known.inputs[name] in MATERIAL_ROLES)
    inherited = [
        n
        for n in measured
        if n not in names
        and (
            n.startswith("has_")
            or (unchanged and (n in ("study", "material") or known.inputs.get(n) in MATERIAL_ROLES))
        )
    ]
    row = conform(
        with_descriptions(pd.concat([row, measured[inherited][:1].reset_index(drop=True)], axis=1)), predictor.train
    )
    grids = []
    for axis in axes:
        usual = known.frame[axis][known.frame[axis] > 0] if is_log(axis) and row.at[0, axis] else known.frame[axis]
        span = pd.Series(
            [*usual.quantile([0.01, 0.99]), *measured[axis][measured[axis] >= usual.min()], row.at[0, axis]], name=axis
        ).dropna()
        grids.append((np.geomspace if is_wide(span) else np.linspace)(span.min(), span.max(), _POINTS))
    rows = row.iloc[[0] * (1 + _POINTS * len(axes))].reset_index(drop=True)
    for at, (axis, grid) in enumerate(zip(axes, grids, strict=True)):
        rows.loc[1 + at * _POINTS : (at + 1) * _POINTS, axis] = grid
    rows = follow(rows)
    predicted, charts = predictor.predict(rows, confidence), []
    blind = predictor.blind.predict(rows, confidence) if "calibrated" in predicted.at[0, "notes"] else None
    measured = measured[agrees(measured, "solute")] if "solute" in names else measured
    measured = measured.dropna(subset=required(predictor.train))
    for at, (axis, grid) in enumerate(zip(axes, grids, strict=True)):
        part = slice(1 + at * _POINTS, 1 + (at + 1) * _POINTS)
        # Along a recipe's own input, the points on the curve are runs of other recipes.
        across = known.inputs[axis] in MATERIAL_ROLES
        points = (
            known.frame.dropna(subset=[name for name in names if pd.notna(row.at[0, name])]) if across else measured
        )
        others = (agrees(points, name) for name in names if name != axis)
        on_curve = np.all([np.full(len(points), unchanged or across), *others], axis=0)
        points, on_curve = (points[on_curve], on_curve[on_curve]) if across else (points, on_curve)
        charts.append(
            {
                "x": grid,
                "log": is_wide(pd.Series(grid, name=axis)),
                **predicted[part][["q_pred", "q_low", "q_high"]].to_dict("list"),
                "before": None if blind is None else blind[part][["q_low", "q_high"]].to_dict("list"),
                "measured": {"x": points[axis].tolist(), "q": points["q"].tolist(), "on_curve": on_curve},
            }
        )
    return {"point": predicted.iloc[0].to_dict(), "charts": charts}
