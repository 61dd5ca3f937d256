"""The form that says how an uploaded table is to be read."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from sorbkit import Options
from sorbkit.api import InputError, JsonObject
from sorbkit.api.reading import Checked, check, column_labels

CONSTANTS = {
    "solute": "Solute",
    "dose": "Dose (g/L)",
    "c0": "C0 (mg/L)",
    "volume": "Volume (L)",
    "basis": "Basis, such as P or PO4",
    "molar_mass": "Molar mass (g/mol)",
}
OWN = {
    "ignore": "Ignore",
    "preparation": "My own input: preparation",
    "property": "My own input: property",
    "condition": "My own input: condition",
    "outcome": "An outcome (never an input)",
}


def choice(quantity: str | None, role: str) -> str:
    """The entry of the menu of meanings that stands for a column."""
    return quantity or (role if role in OWN else "ignore" if role else "preparation")


def _menus(fields: dict[str, str]) -> dict[str, tuple[str, str, bool]]:
    """By header: the meaning and the unit that its menus show, and whether the user changed them."""
    menus = {}
    for index in (name.removeprefix("header") for name in fields if name.startswith("header")):
        meaning, unit = fields.get(f"choice{index}", ""), fields.get(f"unit{index}", "")
        # A header travels encoded, since a form would change its line breaks and outer spaces.
        menus[unquote(fields[f"header{index}"])] = meaning, unit, fields.get(f"was{index}") != f"{meaning}|{unit}"
    return menus


def _described(stored: Options, fields: dict[str, str]) -> JsonObject:
    """The column map that the page was drawn with, which after Back is not the stored one, and its changed menus."""
    if "reset" in fields:
        return {}
    try:
        columns = dict(json.loads(fields.get("described") or json.dumps(stored.columns or {})))
    except (ValueError, TypeError) as error:
        raise InputError("damaged_form", "the form is damaged. Reload the page.") from error
    for header, (meaning, unit, changed) in _menus(fields).items():
        if meaning and changed:
            columns[header] = {"role": meaning} if meaning in OWN else {"quantity": meaning, "unit": unit}
    return columns


def form_options(table: Path, stored: Options, fields: dict[str, str]) -> Options:
    """How the form says to read the table. What it has no field for stays as `stored`."""
    sheet, encoding = (fields.get(name, getattr(stored, name)) or None for name in ("sheet", "encoding"))
    constants = {name: value for name in CONSTANTS if (value := fields.get(name, stored.constants.get(name)))}
    columns = _described(stored, fields)
    options = Options(sheet, encoding, constants, columns)
    if columns and (sheet, encoding) != (stored.sheet, stored.encoding):
        with suppress(InputError):  # the page will say what is wrong
            headers = column_labels(table, options)
            return replace(options, columns={header: columns[header] for header in columns if header in headers})
    return options


def as_shown(table: Path, options: Options, fields: dict[str, str]) -> Checked | None:
    """The table, if every column reads as its menus showed. One change can alter how another column is understood."""
    try:
        checked = check(table, options)
    except InputError:
        return None
    shown = {header: (meaning, unit) for header, (meaning, unit, _) in _menus(fields).items()}
    read = {
        column.label: (choice(column.quantity, column.role), column.unit or "")
        for column in checked.experiments.columns
    }
    return checked if not shown or shown == read else None
