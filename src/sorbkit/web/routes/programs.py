"""The JSON endpoints: predictions for other programs, and the explorer's curves."""

from typing import Literal

import pandas as pd
from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import BaseModel, Field

from sorbkit import Options
from sorbkit.api.interactive.exploring import curves_through
from sorbkit.web.responses import Here, json_response

router = APIRouter(prefix="/api/runs/{name}")
Cell = float | str | None


class Rows(BaseModel, extra="forbid"):
    """Rows under any headers that a spreadsheet may have. `materials` says whose the labels without a study are."""

    rows: list[dict[str, Cell]] = Field(min_length=1)
    confidence: float = 0.9
    materials: Literal["table", "own"] | None = None


class Setting(BaseModel, extra="forbid"):
    biochar: int
    edits: dict[str, Cell]
    axes: list[str] = Field(max_length=4)


@router.post("/predict")
def predict(here: Here, name: str, body: Rows) -> Response:
    """Each row with q_pred, q_low and q_high (mg/g), its level and notes. A refusal is 400, with `detail`."""
    options = Options(materials=body.materials)
    predicted = here.model(name).predict(pd.DataFrame(body.rows), body.confidence, options=options)
    return json_response({"predictions": predicted.to_dict("records")})


@router.post("/curves", include_in_schema=False)
def curves(here: Here, name: str, body: Setting) -> Response:
    return json_response(curves_through(here.model(name), body.biochar, body.edits, body.axes))
