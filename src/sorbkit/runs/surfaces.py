"""A response surface in its folder: the runs as they were read, and the terms of each response.

Least squares gives the same coefficients from those in any release, so they are not stored.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from sorbkit.analysis.surfaces.region import region_of
from sorbkit.analysis.surfaces.responses import response_with
from sorbkit.analysis.surfaces.study import Request, SurfaceStudy
from sorbkit.analysis.surfaces.terms import Polynomial, Term
from sorbkit.experiments.designs.runs import MAX_RUNS, DesignedRuns
from sorbkit.experiments.designs.variables import Factor, Variable
from sorbkit.runs.folder import SURFACE_FILE, recover
from sorbkit.system.errors import InputError
from sorbkit.system.strict_json import JsonObject, to_json

_FORMAT = 1


def is_surface(folder: Path) -> bool:
    recover(folder)
    return (folder / SURFACE_FILE).is_file()


def surface_text(study: SurfaceStudy) -> str:
    runs = study.runs
    terms = {
        header: {"full": own.full.fit.polynomial.terms, "reduced": own.reduced.fit.polynomial.terms}
        for header, own in study.responses.items()
    }
    saved = {"format": _FORMAT, "name": runs.name, "simulated": runs.simulated, "constants": runs.constants}
    saved |= {"factors": runs.factors, "responses": runs.responses, "rows": runs.values.index, "blocks": runs.blocks}
    saved |= {"values": runs.values.to_dict("list"), "terms": terms}
    return to_json(saved | {"is_reduced": study.request.reduce, "confidence": study.request.confidence})


def _study(saved: JsonObject) -> SurfaceStudy:
    factors = tuple(replace(Factor(**own), categories=tuple(own["categories"])) for own in saved["factors"])
    responses = tuple(Variable(**own) for own in saved["responses"])
    values = pd.DataFrame(saved["values"], saved["rows"]).astype({own.header: float for own in responses})
    runs = DesignedRuns(
        saved["name"],
        factors,
        responses,
        values,
        np.array(saved["blocks"], int),
        None,
        saved["constants"],
        simulated=saved["simulated"],
    )
    if len(runs) > MAX_RUNS or not np.isfinite(runs.coded).all():
        raise ValueError("not the runs of a design")

    def polynomial(terms: list[JsonObject]) -> Polynomial:
        return Polynomial(factors, tuple(Term(tuple(own["factors"]), own["is_curvature"]) for own in terms))

    request, fitted = Request(reduce=saved["is_reduced"], confidence=saved["confidence"]), {}
    for own in responses:
        full, reduced = (polynomial(saved["terms"][own.header][name]) for name in ("full", "reduced"))
        fitted[own.header] = response_with(runs, own, full, reduced, reducing=request.reduce)
        if not fitted[own.header].fit.layout.can_estimate(list(fitted[own.header].fit.polynomial.terms)):
            raise ValueError("not terms that the runs can estimate")
    return SurfaceStudy(runs, request, fitted, [], region_of(runs, {}, {}))


def load_surface(folder: Path) -> SurfaceStudy:
    """Its equations, to predict with. It has no goals."""
    try:
        saved = json.loads((folder / SURFACE_FILE).read_bytes())
        if saved["format"] > _FORMAT:
            template = "{run} is in format {format}, from a newer sorbkit. Upgrade sorbkit to open it."
            raise InputError("newer_format", template, run=folder, format=saved["format"])
        return _study(saved)
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        template = "{run}: {file} is damaged. Work the surface out again from its table."
        raise InputError("damaged_run", template, run=folder, file=SURFACE_FILE) from error
