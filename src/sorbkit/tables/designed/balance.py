"""The results and the settings that follow from a design's own by the mass balance."""

from dataclasses import replace

import pandas as pd

from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.experiments.designs.variables import Variable
from sorbkit.tables.designed.columns import ReadColumn
from sorbkit.tables.designed.headers import Role

REMOVAL = Variable("Removal (%)", "Removal", "%", "removal")
UPTAKE = Variable("q (mg/g)", "q", "mg/g", "q")
DOSE, MASS = Variable("Dose (g/L)", "Dose", "g/L", "dose"), Variable("Mass (g)", "Mass", "g", "mass")
RESIDUAL = Variable("Ce (mg/L)", "Ce", "mg/L", "ce")


def _amounts(columns: list[ReadColumn]) -> dict[str, pd.Series]:
    """By quantity, in the glossary's units. One that several columns hold, or that is in moles, is left out."""
    found: dict[str, list[pd.Series]] = {}
    of_c0 = next((own.variable.known_unit for own in columns if own.variable.quantity == "c0"), None)
    for column in columns:
        unit, quantity = column.variable.known_unit, column.variable.quantity
        unit = of_c0 if quantity == "ce" and not column.variable.unit else unit
        if quantity and unit and not unit.molar and not column.is_text:
            found.setdefault(quantity, []).append(column.values * unit.factor)
    amounts = {quantity: own[0] for quantity, own in found.items() if len(own) == 1}
    if "dose" not in amounts and {"mass", "volume"} <= set(amounts):
        amounts["dose"] = amounts["mass"] / amounts["volume"]
    return amounts


def derived_settings(columns: list[ReadColumn]) -> list[ReadColumn]:
    """The dose where a mass is given, or the mass where a dose is, by the volume."""
    amounts, given = _amounts(columns), {own.variable.quantity: own for own in columns}
    if not {"dose", "volume"} <= set(amounts) or {"dose", "mass"} <= set(given):
        return []
    if "mass" in given:
        return [replace(given["mass"], variable=DOSE, values=amounts["dose"])]
    return [replace(given["dose"], variable=MASS, values=amounts["dose"] * amounts["volume"])]


def derived_results(columns: list[ReadColumn]) -> list[ReadColumn]:
    """Those of the removal, q and Ce that no column holds, and that the columns give."""
    columns = [own for own in columns if own.role in (Role.FACTOR, Role.CONSTANT, Role.RESPONSE, Role.COPY)]
    amounts, given = _amounts(columns), [own for own in columns if own.variable.quantity in MEASUREMENTS]
    c0, dose = (amounts[name].where(amounts[name] > 0) if name in amounts else None for name in ("c0", "dose"))
    source = next((own for name in ("ce", "removal", "q") for own in given if own.variable.quantity == name), None)
    if source is None or c0 is None:
        return []
    if "ce" in amounts:
        removed = c0 - amounts["ce"]
    elif "removal" in amounts:
        removed = c0 * amounts["removal"] / 100
    elif "q" in amounts and dose is not None:
        removed = amounts["q"] * dose
    else:
        return []
    results = {REMOVAL: 100 * removed / c0, RESIDUAL: c0 - removed} | ({} if dose is None else {UPTAKE: removed / dose})
    return [
        replace(source, variable=variable, values=values)
        for variable, values in results.items()
        if variable.quantity not in {own.variable.quantity for own in given}
    ]
