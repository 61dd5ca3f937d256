"""Studies and materials: labels given once, labels dragged down, and the groups that they define."""

import re

import numpy as np
import pandas as pd

from sorbkit.tables.cells import label_key
from sorbkit.tables.findings import Finding, flag


def codes(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    """One integer per distinct combination of the columns; gaps equal each other."""
    combined = np.zeros(len(frame), dtype=np.int64)
    for name in names:
        own, distinct = pd.factorize(frame[name].array)
        combined = pd.factorize(combined * (len(distinct) + 1) + own + 1)[0]
    return combined


def distinct_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows, and which of them each row is. Comparing bytes is much faster than `np.unique(axis=0)`."""
    _, first, copies = np.unique(
        pd.factorize(np.array([row.tobytes() for row in matrix], object))[0], return_index=True, return_inverse=True
    )
    return matrix[first], copies


def positions_by(groups: np.ndarray) -> list[np.ndarray]:
    """The positions of each group's rows; groups are numbered from zero."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def keys(frame: pd.DataFrame, name: str) -> pd.Series:
    """Labels as they are compared, with an empty one for a gap."""
    if name not in frame:
        return pd.Series("", frame.index, dtype="str")
    own, distinct = pd.factorize(frame[name].array)
    return pd.Series(pd.array([*map(label_key, distinct), ""], dtype="str").take(own), frame.index)


def material_codes(frame: pd.DataFrame, descriptors: list[str]) -> np.ndarray:
    """A material is its study plus its label; without a label, the rows that share the descriptors."""
    label = keys(frame, "material")
    unlabelled = np.where(label == "", codes(frame, descriptors), -1)
    return codes(pd.DataFrame({"s": keys(frame, "study"), "m": label, "d": unlabelled}), ["s", "m", "d"])


def fill_down(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """A study holds for the rows below it; so does a material or solute in a column that is mostly blank."""
    findings = []
    for name in ("study", "material", "solute"):
        if name in frame and (
            name == "study" or frame[name].isna().mean() >= 0.5 or (name == "solute" and frame[name].nunique() == 1)
        ):
            filled = frame[name].ffill() if name == "study" else frame[name].groupby(keys(frame, "study")).ffill()
            message = f"The {name} is given on its first row only, and was taken to hold for the rows below."
            findings += flag("filled_down", filled.notna() & frame[name].isna(), message, name)
            frame = frame.assign(**{name: filled})
    return frame, findings


def undrag(frame: pd.DataFrame, descriptors: list[str]) -> tuple[pd.DataFrame, list[Finding]]:
    """Rejoin labels whose last number counts up row by row while the material stays the same."""
    findings = []
    same = pd.Series(codes(frame, descriptors), frame.index).diff() == 0
    conditions = [name for name in ("c0", "dose", "time", "ph", "temperature", "ceiling") if name in frame]
    varied = pd.Series(codes(frame, conditions), frame.index).diff() != 0
    for name in ("material", "study"):
        if name not in frame:
            continue
        parts = frame[name].str.extract(re.compile(r"^(.*?)(\d{1,15})(\D*)$"))
        step = (parts[1].astype(float).diff() == 1) & (parts[0] == parts[0].shift()) & (parts[2] == parts[2].shift())
        labels = frame[name].copy()
        for _, block in step[step].groupby((~step).cumsum()):
            rows = block.index
            if len(rows) < 2:
                continue
            if name == "material":  # a real series, such as BC1, BC2, BC3, is compared under the same conditions
                dragged = same[rows].all() and varied[rows].mean() > 0.5
            else:
                dragged = (same & (keys(frame, "material") == keys(frame, "material").shift()))[rows].mean() > 0.6
            # A dragged label stands on one row only.
            if dragged and frame[name].isin(frame[name][rows]).sum() == len(rows):
                first, last = frame[name].shift()[rows[0]], frame[name][rows[-1]]
                labels[rows] = first
                message = (
                    f"The {name} counts up from '{first}' to '{last}', as when a cell is dragged down in Excel. "
                    f"That would split one {name} across folds, so all are read as '{first}'."
                )
                findings.append(Finding("dragged_label", tuple(rows.tolist()), message, (name,)))
        frame = frame.assign(**{name: labels})
    return frame, findings
