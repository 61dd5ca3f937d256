"""Calibrate a Predictor on assays, and point out those that make no sense."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind, Severity, row_list
from sorbkit.experiments.grouping import group_numbers
from sorbkit.system.errors import InputError
from sorbkit.uncertainty.assays import MOST_ASSAYS
from sorbkit.uncertainty.predictor import Predictor

EMPTY_ASSAY = FindingKind("no_q", "No measurement is filled in, so the assay is skipped.", Severity.EXCLUDED)
IMPOSSIBLE_ASSAY = FindingKind(
    "absurd_assay", "q is negative or above what the flask held (C0/dose), so the assay is left out.", Severity.EXCLUDED
)
REPEATED_ASSAY = FindingKind(
    "repeated_assay", "The model already follows this very assay, so it is skipped.", Severity.EXCLUDED
)
NAMELESS_ASSAY = FindingKind(
    "nameless_assay",
    "No material is named or described, so only rows without either will follow this assay. "
    "Name it in a column headed Material.",
)
SURPRISING_ASSAY = FindingKind(
    "absurd_assay",
    "This assay is far {side} what the model and the other assays expect. "
    "It is used, and widens the intervals: check it, then repeat or delete it.",
)
# An assay is pointed out only if it is both unlikely, in SDs, and off by a factor that matters. Lower limits
# would catch more slips, but also blame good assays of a material that is merely unusual.
_SURPRISING_SDS, _SURPRISING_FACTOR = 3.5, 2.5
# Assays that agree to this many decimals are the same: finer than any measurement, and coarser than rounding error.
_SAME_DECIMALS = 6


def _already_held(measured: pd.DataFrame, assays: pd.DataFrame) -> pd.Series:
    """A growing sheet is given again and again. A second replicate with the very same result is still new."""
    both = pd.concat([assays, measured], ignore_index=True).round(_SAME_DECIMALS)
    same = group_numbers(both, list(both))
    copies_held = np.bincount(same[: len(assays)], minlength=len(both))
    given = pd.Series(same[len(assays) :], measured.index)
    return given.groupby(given).cumcount() < copies_held[given]


def _surprises(calibrated: Predictor, new_rows: pd.Index) -> list[Finding]:
    """For each material, the assay that fits the others worst, if it is absurd and among the last ones added."""
    assayed, earlier = calibrated.assayed, len(calibrated.assays) - len(new_rows)
    findings = []
    for own in (np.flatnonzero(assayed.material == number) for number in np.unique(assayed.material)):
        if len(own) > MOST_ASSAYS:
            raise InputError(
                "too_many_assays",
                "{count} assays of one material are over the limit of {limit}. "
                "Add them to the training table, and fit again.",
                count=len(own),
                limit=MOST_ASSAYS,
            )
        misses, deviations = calibrated.assay_process.surprises(assayed.points[own], assayed.errors[own])
        worst = int(np.abs(deviations).argmax())
        is_absurd = abs(deviations[worst]) > _SURPRISING_SDS and abs(misses[worst]) > np.log(_SURPRISING_FACTOR)
        if is_absurd and own[worst] >= earlier:
            side = "above" if misses[worst] > 0 else "below"
            findings.append(SURPRISING_ASSAY.at([new_rows[own[worst] - earlier]], side=side))
    return findings


def calibrate(predictor: Predictor, measured: pd.DataFrame) -> tuple[Predictor, list[Finding]]:
    """A new Predictor that follows the measured rows. Nothing is refitted."""
    q, train = measured["q"], predictor.train
    impossible = (q < 0) | (q > TOLERANCE * column_or_gaps(measured, "ceiling"))
    kept = [name for name in ("study", "material", *train.inputs, "q") if name in measured]
    repeated = _already_held(measured[kept], predictor.assays)
    findings = EMPTY_ASSAY.where(q.isna()) + IMPOSSIBLE_ASSAY.where(impossible) + REPEATED_ASSAY.where(repeated)
    rows = measured[q.notna() & ~impossible & ~repeated]
    if rows.empty and repeated.any():
        return predictor, findings
    if rows.empty:
        raise InputError(
            "impossible_assays",
            "{rows}: q is negative or above what the flask held. Check Ce, q and their units.",
            rows=row_list(measured.index[impossible]),
        )
    described = [name for name in ("material", *train.given(*MATERIAL_ROLES)) if name in rows]
    nameless = rows[described].isna().all(axis=1) & (train.count("material") > 1)
    findings += NAMELESS_ASSAY.where(nameless)
    calibrated = replace(predictor, assays=pd.concat([predictor.assays, rows[kept]], ignore_index=True))
    return calibrated, findings + _surprises(calibrated, rows.index)
