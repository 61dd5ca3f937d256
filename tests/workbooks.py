"""Workbooks for the tests of `tables`."""

import zipfile

import openpyxl

import sorbkit
from sorbkit.analysis.curves.fitted_series import fitted as with_fits
from sorbkit.experiments.series.finding import find_series


def saved(path, sheets):
    """A workbook of these sheets: each a list of rows, and stray cells by reference."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, (rows, strays) in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for reference, value in strays.items():
            sheet[reference] = value
    book.save(path)
    return path


def rewritten(source, target, part, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return target


def fitted(path):
    """By the name of each series, its Langmuir or second-order parameters."""
    fits = {series.name: with_fits(series).fits for series in find_series(sorbkit.read(path))}
    return {name: tuple((own.get("langmuir") or own["pseudo_second_order"]).values) for name, own in fits.items()}
