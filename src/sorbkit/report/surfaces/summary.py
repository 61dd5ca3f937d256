"""Every number of a response surface, for programs."""

from sorbkit.analysis.surfaces.contest import Contest, to_believe
from sorbkit.analysis.surfaces.responses import Fitted, Response
from sorbkit.analysis.surfaces.study import SurfaceStudy
from sorbkit.report.surfaces.cautions import cautions
from sorbkit.report.surfaces.sentences import lead
from sorbkit.report.surfaces.wording import actual_name
from sorbkit.system.remedies import Wording
from sorbkit.system.strict_json import JsonObject, as_object
from sorbkit.system.typeset import plain


def _fitted(fitted: Fitted) -> JsonObject:
    factors = fitted.fit.polynomial.factors
    return {
        "coefficients": fitted.coefficients,
        "standard_errors": dict(zip(fitted.coefficients, fitted.fit.standard_errors, strict=True)),
        "actual": [
            {
                "categories": own.categories,
                "coefficients": {actual_name(term, factors): value for term, value in own.coefficients.items()},
            }
            for own in fitted.equations
        ],
        "anova": [as_object(row) | {"mean_square": row.mean_square} for row in fitted.anova.rows],
        **as_object(fitted.quality),
        "predicted_r2_given_terms": fitted.as_usual.predicted_r2,
    }


def _response(study: SurfaceStudy, response: Response) -> JsonObject:
    factors, stationary, aliasing = study.runs.factors, study.stationary(response), response.aliasing
    return _fitted(response.chosen) | {
        "runs": len(response.runs),
        "is_reduced": response.is_reduced,
        **({"full": _fitted(response.full)} if response.is_reduced else {"reduced": _fitted(response.reduced)}),
        "aliases": {term.name(factors): [own.name(factors) for own in same] for term, same in aliasing.same.items()},
        "left_out": [term.name(factors) for term in aliasing.left_out],
        "stationary": stationary,
        "outliers": study.runs.values.index[response.runs[response.chosen.outliers]],
    }


def _optimum(study: SurfaceStudy) -> JsonObject | None:
    if (optimum := study.optimum) is None:
        return None
    return {
        "settings": optimum.settings,
        "coded": {own.letter: value for own, value in zip(study.runs.factors, optimum.coded, strict=True)},
        "predicted": optimum.predicted,
        "desirability": optimum.desirability,
        "on_edge": [own.header for own in optimum.edges],
        "reachable": not optimum.unmet,
        "goals": [as_object(goal) | {"variable": goal.variable.header} for goal in study.goals],
    }


def _contest(study: SurfaceStudy) -> JsonObject | None:
    if not (isinstance(contest := study.contest, Contest) and study.uptake):
        return None
    return {
        "response": study.uptake.variable.header,
        "rows": study.runs.values.index[study.uptake.runs[contest.runs]],
        "measured": contest.measured,
        "surface": {"predicted": contest.by_surface, "rmse": contest.rmse(contest.by_surface)},
        "isotherm": {
            "predicted": contest.by_isotherm,
            "rmse": contest.rmse(contest.by_isotherm),
            "at_optimum": contest.at_optimum,
        },
        "believe": to_believe(study.uptake, contest),
    }


def surface_summary(study: SurfaceStudy, wording: Wording) -> JsonObject:
    runs = study.runs
    return {
        "simulated": runs.simulated,
        "sentence": plain(" ".join(lead(study))),
        "remarks": [{"code": own.code, "message": plain(own.worded(wording))} for own in cautions(study)],
        "design": runs.kind,
        "runs": len(runs),
        "factors": {
            own.letter: {"name": own.header}
            | ({"categories": own.categories} if own.categories else {"low": own.low, "high": own.high})
            for own in runs.factors
        },
        "confidence": study.request.confidence,
        "responses": {header: _response(study, own) for header, own in study.responses.items()},
        "optimum": _optimum(study),
        "comparison": _contest(study),
        "constants": runs.constants,
        "unused": runs.unused,
    }
