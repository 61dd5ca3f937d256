"""Add assays to a Predictor, and point out those that make no sense."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.errors import InputError
from sorbkit.learning.assays import MOST_ASSAYS
from sorbkit.learning.predictor import Predictor
from sorbkit.tables.derived import column
from sorbkit.tables.findings import Finding, flag, row_list
from sorbkit.tables.labels import codes


def _already_held(measured: pd.DataFrame, assays: pd.DataFrame) -> pd.Series:
    """A growing sheet is given again and again. A second replicate with the very same result is still new."""
    both = pd.concat([assays, measured], ignore_index=True).round(6)
    same = codes(both, list(both))
    held, given = np.bincount(same[: len(assays)], minlength=len(both)), pd.Series(same[len(assays) :], measured.index)
    return given.groupby(given).cumcount() < held[given]


def with_assays(predictor: Predictor, measured: pd.DataFrame) -> tuple[Predictor, list[Finding]]:
    """A new Predictor that follows the measured rows. Nothing is refitted."""
    q = measured["q"]
    impossible = (q < 0) | (q > TOLERANCE * column(measured, "ceiling"))
    findings = flag("no_q", q.isna(), "No measurement is filled in, so the assay is skipped.")
    findings += flag(
        "absurd_assay", impossible, "q is negative or above what the flask held (C0/dose), so the assay is left out."
    )
    kept = [name for name in ("study", "material", *predictor.train.inputs, "q") if name in measured]
    repeated = _already_held(measured[kept], predictor.assays)
    findings += flag("repeated_assay", repeated, "The model already follows this very assay, so it is skipped.")
    rows = measured[q.notna() & ~impossible & ~repeated]
    if rows.empty and repeated.any():
        return predictor, findings
    if rows.empty:
        raise InputError(
            f"{row_list(measured.index[impossible])}: q is negative or above what the flask held. Check Ce, "
            "q and their units."
        )
    described = [name for name in ("material", *predictor.train.given(*MATERIAL_ROLES)) if name in rows]
    nameless = rows[described].isna().all(axis=1) & (predictor.train.count("material") > 1)
    findings += flag(
        "nameless_assay",
        nameless,
        "No material is named or described, so only rows without either will follow this assay. "
        "Name it with --set material=NAME.",
    )
    updated = replace(predictor, assays=pd.concat([predictor.assays, rows[kept]], ignore_index=True))
    material, points, errors = updated.assayed
    numbers = np.concatenate([np.zeros(len(predictor.assays), int), rows.index])
    for own in (material == index for index in np.unique(material)):
        if own.sum() > MOST_ASSAYS:
            raise InputError(
                f"{own.sum()} assays of one material are over the limit of {MOST_ASSAYS}. "
                "Add them to the training table, and fit again."
            )
        misses, deviations = predictor.correlation.surprises(points[own], errors[own])
        worst = int(np.abs(deviations).argmax())
        if abs(deviations[worst]) > 3.5 and abs(misses[worst]) > np.log(2.5) and numbers[own][worst]:
            message = (
                f"This assay is far {'above' if misses[worst] > 0 else 'below'} what the model and the other "
                "assays expect. "
                "It is used, and widens the intervals: check it, then repeat or delete it."
            )
            findings.append(Finding("absurd_assay", (int(numbers[own][worst]),), message))
    return updated, findings
