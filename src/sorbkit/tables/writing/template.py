"""A blank workbook to start from, with a sheet for each usual experiment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sorbkit.tables.writing.spreadsheets import workbook

_C0, _MASS, _VOLUME = "C0 (mg/L)", "Mass (g)", "Volume (mL)"
_PH, _TEMPERATURE, _TIME = "pH", "Temperature (°C)", "Time (min)"
_CONDITIONS = ("Solute", _C0, _MASS, _VOLUME, _PH, _TEMPERATURE, _TIME)
_RESULTS = ("Ce 1 (mg/L)", "Ce 2 (mg/L)", "Ce 3 (mg/L)")
_PROPERTIES = (
    "Biochar", "Feedstock", "Modification", "Pyrolysis temperature (°C)", "Pyrolysis time (min)", "Surface area (m²/g)",
    "Pore volume (cm³/g)", "Ash (%)", "C (%)", "H (%)", "O (%)", "N (%)", "Biochar pH",
)  # fmt: skip
# Enough ruled rows to show where the values go; more can be added below.
_RULED_ROWS = 24
_WIDTH, _ADVICE_WIDTH = 21, 110
_ADVICE = (
    "Fill in the sheets that you need, and leave the others blank.",
    "On each sheet, type what stayed the same in the shaded cells at the top, and one row for each setting below.",
    "If something at the top did change, leave it blank there and add it as a column, under the same name.",
    "The three Ce columns are for replicates; the first is enough. sorbkit works out q and the removal.",
    "A biochar's name may be typed on its first row only. Use the same names on the sheet Biochars.",
    "If you read absorbances, rename the Ce columns to Absorbance 1, 2 and 3, and fill in the sheet Standards.",
    "On the sheet Coexisting ions, type None for the control.",
    "If you diluted the samples, add a column Dilution factor.",
    "To use another unit, change it in the header.",
    "Then run sorbkit check on this file to see how it is read, and sorbkit curves for its fits and figures.",
)


@dataclass(frozen=True)
class _Experiment:
    sheet: str
    varied: tuple[str, ...]
    afterwards: tuple[str, ...] = ()


_EXPERIMENTS = (
    _Experiment("pH", (_PH,)),
    _Experiment("Dose", (_MASS,)),
    _Experiment("Kinetics", (_TIME,)),
    _Experiment("Isotherms", (_TEMPERATURE, _C0)),
    _Experiment("Coexisting ions", ("Coexisting ion", "Coexisting ion concentration (mM)")),
    _Experiment("Reuse", ("Cycle",), ("Desorption (%)",)),
)


def _add_table(book: Any, name: str, headers: tuple[str, ...], constants: tuple[str, ...] = ()) -> None:
    sheet = book.add_worksheet(name)
    bold, head = book.add_format({"bold": True}), book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
    shaded = book.add_format({"bg_color": "#FFF8DC", "border": 1, "border_color": "#D0D0D0"})
    sheet.set_column(0, len(headers) - 1, _WIDTH)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for row, constant in enumerate(constants):
        sheet.write_string(row, 0, f"{constant}:", bold)
        sheet.write_blank(row, 1, None, shaded)
    top = len(constants) + 1 if constants else 0
    sheet.write_row(top, 0, headers, head)
    for row in range(top + 1, top + 1 + _RULED_ROWS):
        sheet.write_row(row, 0, [None] * len(headers), shaded)


def write_template(path: Path) -> None:
    with workbook(path) as book:
        advice = book.add_worksheet("Read me")
        advice.set_column(0, 0, _ADVICE_WIDTH)
        advice.fit_to_pages(1, 0)
        advice.write_column(0, 0, _ADVICE)
        _add_table(book, "Biochars", _PROPERTIES)
        for experiment in _EXPERIMENTS:
            constants = tuple(name for name in _CONDITIONS if name not in experiment.varied)
            _add_table(
                book, experiment.sheet, ("Biochar", *experiment.varied, *_RESULTS, *experiment.afterwards), constants
            )
        _add_table(book, "Standards", ("Concentration (mg/L)", "Absorbance"))
