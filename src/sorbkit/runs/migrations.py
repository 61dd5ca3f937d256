"""Runs of earlier formats, in the terms of the present one.

What the user gave is carried over: the rows, the assays, how they were read, the settings and the tuned
hyperparameters. What was fitted from those is not, so the model is fitted again.
"""

import pandas as pd

from sorbkit.chemistry.ions import element_weight
from sorbkit.experiments.audit.omissions import missing_ceiling, missing_solute
from sorbkit.experiments.audit.typed_values import unusual_molar_masses
from sorbkit.experiments.columns import Column
from sorbkit.experiments.findings import Finding, FindingKind
from sorbkit.runs.tables import finding_json, frame_from
from sorbkit.system.remedies import Remedy
from sorbkit.system.strict_json import JsonObject

# The files of format 1 that are read, besides its manifest.
FORMAT_1_FILES = ("data.json", "recipe.json")
_EXCLUDING = ("mass_balance", "negative_q", "no_q", "no_adsorbent")
_REMARKS = ("filled_down", "derived_q", "unknown_solute", "dichromate", "basis_converted", "same_description")

OLD_CONVERSION = FindingKind(
    "old_conversion",
    "This run's table gave {solutes} in moles, which an earlier sorbkit converted with the atomic weight. "
    "For dichromate, "
    "or beside another stated molar mass, that was wrong, and so are this model's amounts: fit the table again.",
)


def _column(old: JsonObject, earlier: list[str]) -> JsonObject:
    """Format 1 told a repeated header by a trailing space, and an empty column by its note."""
    header, copy = old["header"], 1
    while header.endswith(" ") and header[:-1] in earlier:
        header, copy = header[:-1], copy + 1
    code = "empty" if old["note"] == "empty" else "note"
    reason = {"code": code, "text": old["note"], "remedy": None, "values": {}} if old["note"] else None
    return {"header": header, "copy": copy, "reason": reason} | {
        name: old[name] for name in ("quantity", "role", "unit")
    }


def _finding(old: JsonObject, frame: pd.DataFrame) -> JsonObject:
    """Format 1 kept words alone, with the command line's remedy in them."""
    code, text, remedy = old["code"], old["message"], None
    for renewed in (*missing_ceiling(frame), *missing_solute(frame)):
        if renewed.code == code:
            return finding_json(renewed) | {"rows": old["rows"]}
    if code == "other_sheets":
        text, remedy = text.replace(": choose with --sheet", ""), Remedy.CHOOSE_SHEET
    severity = "excluded" if code in _EXCLUDING else "remark" if code in _REMARKS else "doubtful"
    text = text.replace("--set ", "The constant ") if code == "unused" else text
    return {
        "code": code,
        "text": text,
        "remedy": remedy,
        "values": {},
        "severity": severity,
        "rows": old["rows"],
        "names": old["names"],
    }


def _doubtful_conversions(frame: pd.DataFrame, columns: list[JsonObject]) -> list[Finding]:
    """Format 1 does not say whether its Cr(VI) was dichromate, so the amounts cannot be put right here."""
    units = (Column(column["header"], column["quantity"], unit=column["unit"]).parsed_unit for column in columns)
    if "solute" not in frame or not any(unit and unit.molar for unit in units):
        return []
    overruled = frame.index.isin([row for finding in unusual_molar_masses(frame) for row in finding.keys])
    is_element = frame["solute"].map(element_weight, na_action="ignore").notna()
    doubtful = (frame["solute"] == "Cr(VI)") | (overruled & is_element)
    return OLD_CONVERSION.where(doubtful, "solute", solutes=frame["solute"][doubtful].unique().tolist())


def from_format_1(data: JsonObject, recipe: JsonObject) -> tuple[JsonObject, JsonObject]:
    """The contents of `data.json` and `spec.json`, from those of `data.json` and `recipe.json`."""
    headers, frame = [column["header"] for column in data["columns"]], frame_from(data["table"])
    renewed = {
        "columns": [_column(column, headers[:at]) for at, column in enumerate(data["columns"])],
        "findings": [
            *(_finding(finding, frame) for finding in data["findings"]),
            *map(finding_json, _doubtful_conversions(frame, data["columns"])),
        ],
    }
    old = recipe["recipe"]
    spec = {
        # Its neighbours were weighted by distance, and their number was tuned for that.
        "regressor": "weighted_knn" if old["regressor"] == "knn" else old["regressor"],
        "parameters": old["parameters"],
        "imputer": old["forest"],
        "seed": old["seed"],
    }
    return data | renewed, {"settings": recipe["settings"], "spec": spec}
