"""A laboratory's results as JSON. Programs rely on these keys; a dataclass is written under its fields' names."""

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.least_squares import CurveFit
from sorbkit.analysis.curves.linearised import LinearFit, linearised
from sorbkit.analysis.curves.stages import Stage
from sorbkit.analysis.curves.thermodynamics import Activation, Thermodynamics
from sorbkit.analysis.factors.comparisons import Compared
from sorbkit.analysis.factors.standing import Standing
from sorbkit.analysis.factors.warmth import ONE_C0
from sorbkit.analysis.laboratory import Laboratory
from sorbkit.analysis.mixtures.competition import Competition
from sorbkit.experiments.series.families import Family
from sorbkit.experiments.series.series import Series
from sorbkit.experiments.source import row_numbers
from sorbkit.system.remedies import Wording
from sorbkit.system.strict_json import JsonObject, as_object


def _fit(fit: CurveFit) -> JsonObject:
    return {
        "parameters": fit.parameters,
        "aicc": fit.aicc,
        "akaike_weight": fit.weight,
        "r2": fit.r2,
        "rmse": fit.rmse,
        "chi_square": fit.chi_square,
        "status": fit.status,
    }


def _linear(fit: LinearFit) -> JsonObject:
    return {"parameters": fit.parameters, "differences": fit.differences, "r2": fit.line.r2, "rmse": fit.rmse}


def _stage(stage: Stage) -> JsonObject:
    return {"start": stage.start, "end": stage.end, "kid": stage.kid, "c": stage.c, "r2": stage.line.r2}


def _facts(series: Series) -> JsonObject:
    return {
        "name": series.name,
        "kind": series.kind,
        **series.labels,
        "varied": series.varied,
        "conditions": series.held,
        "rows": row_numbers(series.rows.index),
        "means": {"x": series.levels} | as_object(series.means(series.response)),
    }


def series_summary(series: FittedSeries, *, linear: bool = False) -> JsonObject:
    summary = _facts(series) | {
        "points": (series.x > 0).sum(),
        "best": series.best,
        "fits": {name: _fit(fit) for name, fit in series.fits.items()},
    }
    if series.separation_factors:
        summary["separation_factor"] = series.separation_factors
    if series.kind == "kinetics":
        summary["stages"] = list(map(_stage, series.stages))
    if linear:
        summary["linearised"] = {name: _linear(fit) for name, fit in linearised(series).items()}
    return summary


def _factor(series: Series, wording: Wording) -> JsonObject:
    """With the keys of a fitted series, and no fits."""
    return _facts(series) | {
        "points": len(series.x),
        "best": None,
        "fits": {},
        "response": series.response,
        "x": series.x,
        "y": series.values(series.response).to_numpy(),
        "note": ONE_C0.worded(wording) if series.varied == "temperature" else None,
    }


def _of(family: Family[FittedSeries]) -> JsonObject:
    first, *others = family.members
    shared = {name: own for name, own in first.labels.items() if all(one.labels.get(name) == own for one in others)}
    return shared | {"series": [one.name for one in family.members]}


def _own(result: object, *names: str) -> JsonObject:
    return {name: getattr(result, name) for name in names}


def _thermodynamics(result: Thermodynamics, wording: Wording) -> JsonObject:
    values = _own(result, "delta_h", "delta_s", "delta_g", "standard_state", "molar_mass")
    return _of(result.family) | values | {"r2": result.line.r2, "note": result.note and result.note.worded(wording)}


def _activation(result: Activation) -> JsonObject:
    return _of(result.family) | _own(result, "equation", "energy") | {"r2": result.line.r2}


def _compared(result: Compared, quantity: str, series: Series) -> JsonObject:
    letters = result.letters or [""] * len(result.names)
    groups = zip(result.names, result.estimates, letters, strict=True)
    return {
        "quantity": quantity,
        "conditions": series.held,
        "groups": [{"name": name, **as_object(estimate), "letters": own or None} for name, estimate, own in groups],
    }


def _standing(result: Standing) -> JsonObject:
    facts = {"solute": result.series.subject.solute, "conditions": result.series.held}
    return facts | _own(result, "places", "simulated") | {"peers": result.peers.to_dict("records")}


def _competition(result: Competition) -> JsonObject:
    fit = result.extended.fit if result.extended else None
    return _own(result, "material", "conditions", "solutes", "selectivities", "theories") | {
        "extended_langmuir": fit
        and {
            "r2": fit.r2,
            "parameters": {
                solute: {name: fit.parameters[f"{name} {solute}"] for name in ("qmax", "kl")}
                for solute in result.solutes
            },
        },
        "flasks": result.means.to_dict("records"),
    }


def laboratory_summary(lab: Laboratory, wording: Wording, *, linear: bool) -> JsonObject:
    return {
        "simulated": lab.experiments.source.simulated,
        "series": [
            *(series_summary(one, linear=linear) for one in lab.series),
            *(_factor(one, wording) for one in lab.factors),
        ],
        "thermodynamics": [_thermodynamics(own, wording) for own in lab.thermodynamics],
        "activation": list(map(_activation, lab.activation)),
        "warmth": [{"series": own.series.name, "apparent_enthalpy": own.apparent_enthalpy} for own in lab.warmth],
        "ions": [
            {"series": own.series.name, "effects": [as_object(each) | {"real": each.is_real} for each in own.effects]}
            for own in lab.ions
        ],
        "reuse": [
            {"series": own.series.name} | _own(own, "retained", "last", "desorption", "loss", "capacity_loss")
            for own in lab.reuse
        ],
        "comparisons": [
            *(
                {**own.series.labels, "series": [own.series.name]} | _compared(own, own.series.response, own.series)
                for own in (*lab.materials, *lab.categories)
            ),
            *(_of(own.family) | _compared(own, "qmax", own.family.members[0]) for own in lab.capacities),
        ],
        "mixtures": list(map(_competition, lab.mixtures)),
        "standings": list(map(_standing, lab.standings)),
        "not_compared": [message.worded(wording) for message in lab.not_compared],
    }
