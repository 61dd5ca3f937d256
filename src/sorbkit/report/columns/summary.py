"""Column results as JSON. Programs rely on these keys; a dataclass is written under its fields' names."""

import pandas as pd

from sorbkit.analysis.columns.calibration import CalibratedBed
from sorbkit.analysis.columns.constants import NAMED, ColumnFit
from sorbkit.analysis.columns.service_time import ServiceTime
from sorbkit.analysis.columns.study import ColumnStudy, RunResult
from sorbkit.system.remedies import Wording
from sorbkit.system.strict_json import JsonObject, as_object

ONE_CURVE = (
    "Thomas, Yoon–Nelson and Bohart–Adams are one curve, written with different constants. They fit equally well, "
    "and must not be ranked against each other."
)


def _statistics(fit: ColumnFit) -> JsonObject:
    own = fit.curve.fit
    return {
        "aicc": fit.curve.aicc,
        "akaike_weight": fit.curve.weight,
        "r2": own.r2,
        "rmse": own.rmse,
        "chi_square": own.chi_square,
        "status": fit.status.value,
    }


def _calibration(found: CalibratedBed) -> JsonObject:
    return {
        "parameters": found.parameters,
        "isotherm": found.isotherm,
        "covariance": found.covariance,
        "rmse": found.rmse,
    }


def _run(result: RunResult, wording: Wording) -> JsonObject:
    run, found = result.run, result.performance
    return {
        "name": result.name,
        "capacity": result.capacity,
        "capacity_is_lower_bound": found.is_lower_bound,
        "breakthrough_time": result.breakthrough_time,
        "half_time": result.half_time,
        "exhaustion_time": result.exhaustion_time,
        "removal": found.removal,
        "adsorbed": found.adsorbed,
        "transfer_zone": found.transfer_zone,
        "contact_time": run.setup.contact_time,
        "bed_volumes": found.breakthrough and found.breakthrough.bed_volumes,
        "last_share": found.last_share,
        "at": {
            name: point and {key: value for key, value in as_object(point).items() if key != "x"}
            for name in ("breakthrough", "half", "exhaustion", "end")
            for point in [getattr(found, name)]
        },
        "solute": run.solute,
        "place": run.place,
        "points": len(run.x),
        "bed": run.setup,
        "c0_from_plateau": run.c0_is_plateau,
        "best_curve": result.best_curve,
        "fits": {
            name: {"parameters": fit.parameters, **_statistics(fit), "curve": NAMED[name].curve}
            for name, fit in result.fits.items()
        },
        "calibration": _calibration(result.calibration) if result.calibration else None,
        "remarks": [{"code": own.code, "message": own.worded(wording)} for own in result.remarks],
    }


def _service_time(result: ServiceTime) -> JsonObject:
    line = result.line
    return {
        "runs": result.names,
        "heights": line.x,
        "times": line.y,
        "slope": line.slope.times(1, "min/cm"),
        "intercept": line.intercept.times(1, "min"),
        "r2": line.r2,
        "n0": result.n0,
        "k": result.k,
        "critical_height": result.critical_height,
    }


def column_summary(study: ColumnStudy, wording: Wording) -> JsonObject:
    return {
        "simulated": study.source.simulated,
        "thresholds": study.thresholds,
        "runs": [_run(result, wording) for result in study.runs],
        "bed_depth_service_time": list(map(_service_time, study.service_times)),
        "note": ONE_CURVE,
        "remarks": [{"code": own.code, "message": own.worded(wording)} for own in study.source.remarks],
    }


def run_table(study: ColumnStudy) -> pd.DataFrame:
    """For programs: a row for each run."""
    return pd.DataFrame(
        {
            "name": result.name,
            "solute": result.run.solute,
            **as_object(result.run.setup),
            "breakthrough_time": result.breakthrough_time,
            "half_time": result.half_time,
            "exhaustion_time": result.exhaustion_time,
            "bed_volumes": found.breakthrough and found.breakthrough.bed_volumes,
            "capacity": result.capacity,
            "capacity_is_lower_bound": found.is_lower_bound,
            "removal": found.removal,
            "transfer_zone": found.transfer_zone,
        }
        for result in study.runs
        for found in [result.performance]
    )


def parameter_table(study: ColumnStudy) -> pd.DataFrame:
    """For programs: a row per run, equation and parameter; `low` and `high` bound the 95% confidence interval."""
    return pd.DataFrame(
        {"name": result.name, "model": model, "curve": NAMED[model].curve, "parameter": name}
        | as_object(parameter)
        | _statistics(fit)
        for result in study.runs
        for model, fit in result.fits.items()
        for name, parameter in fit.parameters.items()
    )
