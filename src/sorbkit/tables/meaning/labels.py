"""Labels that are given once, or were dragged down."""

import re

import pandas as pd

from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.grouping import group_numbers, label_keys

# With this share of blanks a label was typed once for each block. With fewer, the blanks may be true gaps.
_MOSTLY_BLANK = 0.5
# One step up, as from BC1 to BC2, is how any two materials may be named.
_FEWEST_STEPS = 2
# A real series, such as BC1, BC2, BC3, is compared under the same conditions. A dragged material's conditions change
# in over this share of its steps.
_CONDITIONS_CHANGE = 0.5
# Another study has other materials. A dragged study keeps its material in over this share of its steps: not in all,
# since one study may have several.
_MATERIAL_STAYS = 0.6

FILLED_DOWN = FindingKind(
    "filled_down",
    "The {name} is given on its first row only, and was taken to hold for the rows below.",
    Severity.REMARK,
)
DRAGGED_LABEL = FindingKind(
    "dragged_label",
    "The {name} counts up from '{first}' to '{last}', as when a cell is dragged down in Excel. "
    "That would split one {name} across folds, so all are read as '{first}'.",
)


def fill_down(frame: pd.DataFrame, trained: pd.DataFrame | None = None) -> tuple[pd.DataFrame, list[Finding]]:
    """A study holds for the rows below it; so does a material or solute in a column that is mostly blank.

    A study of a model's `trained` table does not take in other materials, such as the user's own on the next row.
    """
    filled = frame.assign(study=frame["study"].ffill()) if "study" in frame else frame
    for name in ("material", "solute"):
        if name in frame and (
            frame[name].isna().mean() >= _MOSTLY_BLANK or (name == "solute" and frame[name].nunique() == 1)
        ):
            filled = filled.assign(**{name: frame[name].groupby(label_keys(filled, "study")).ffill()})
    if trained is not None and "study" in frame:
        filled = filled.assign(study=filled["study"].mask(_strangers(filled, frame["study"].notna(), trained)))
    findings = []
    for name in ("study", "material", "solute"):
        if name in frame:
            findings += FILLED_DOWN.where(filled[name].notna() & frame[name].isna(), name, name=name)
    return filled, findings


def _strangers(frame: pd.DataFrame, study_typed: pd.Series, trained: pd.DataFrame) -> pd.Series:
    """The rows under a `trained` study with a label that neither it has, nor a row on which it was typed."""

    def materials(rows: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([label_keys(rows, "study"), label_keys(rows, "material")])

    belongs = materials(frame).isin(materials(trained).append(materials(frame[study_typed])))
    is_trained = label_keys(frame, "study").isin(set(label_keys(trained, "study")))
    return is_trained & (label_keys(frame, "material") != "") & ~belongs


def undrag(
    frame: pd.DataFrame, descriptors: list[str], trained: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Rejoin labels whose last number counts up row by row while the material stays the same.

    Those of a model's `trained` table are real.
    """
    findings = []
    same_description = pd.Series(group_numbers(frame, descriptors), frame.index).diff() == 0
    conditions = [name for name in ("c0", "dose", "time", "ph", "temperature", "ceiling") if name in frame]
    varied = pd.Series(group_numbers(frame, conditions), frame.index).diff() != 0
    for name in ("material", "study"):
        if name not in frame:
            continue
        parts = frame[name].str.extract(re.compile(r"^(.*?)(\d{1,15})(\D*)$"))
        before, number, after = parts[0], parts[1].astype(float), parts[2]
        step = (number.diff() == 1) & (before == before.shift()) & (after == after.shift())
        labels = frame[name].copy()
        real = label_keys(frame, name).isin(set() if trained is None else set(label_keys(trained, name)))
        for _, block in step[step].groupby((~step).cumsum()):
            rows = block.index
            if len(rows) < _FEWEST_STEPS or real[rows].any():
                continue
            if name == "material":
                dragged = same_description[rows].all() and varied[rows].mean() > _CONDITIONS_CHANGE
            else:
                materials = label_keys(frame, "material")
                same_material = same_description & (materials == materials.shift())
                dragged = same_material[rows].mean() > _MATERIAL_STAYS
            # A dragged label stands on one row only.
            if dragged and frame[name].isin(frame[name][rows]).sum() == len(rows):
                first, last = frame[name].shift()[rows[0]], frame[name][rows[-1]]
                labels[rows] = first
                findings.append(DRAGGED_LABEL.at(rows, name, name=name, first=first, last=last))
        frame = frame.assign(**{name: labels})
    return frame, findings
