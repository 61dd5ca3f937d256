"""Values that are typed once for several rows. A blank is filled only where the rest of its row bears that out."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MATERIAL_ROLES, in_words
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.source import row_number

# With this share of blanks a value was typed once for each group. With fewer, the blanks may be true gaps.
_MOSTLY_BLANK = 0.5
# Studies are typed on every row if at most this share of them has blanks below it.
_SELDOM = 0.2
_LABELS = ("study", "material", "solute", "series")
_SETTINGS = ("c0", "dose", "mass", "time", "ph", "temperature", "ceiling")

FILLED_DOWN = FindingKind(
    "filled_down",
    "The {name} is given once for several rows, and was taken to hold for these too.",
    Severity.REMARK,
)
OWN_STUDY = FindingKind(
    "no_study",
    "These rows name no study, and are not of the one above them. They count as a study of their own.",
)


def _runs(values: pd.Series, tables: np.ndarray) -> np.ndarray:
    """A number for each typed value and the blanks below it."""
    return np.cumsum(values.notna().to_numpy() | (np.diff(tables, prepend=-1) != 0))


def _contradicts(frame: pd.DataFrame, runs: np.ndarray) -> pd.Series:
    """The rows from which on a run's description is not that of its first row."""
    described = frame[[name for name in frame if name in GLOSSARY and GLOSSARY[name].role in MATERIAL_ROLES]]
    first = described.groupby(runs).transform("first")
    return ((described != first) & described.notna()).any(axis=1).groupby(runs).cummax()


def _studies(frame: pd.DataFrame, tables: np.ndarray) -> pd.Series:
    """Where each row has its study typed, rows of another material without one are not of the study above."""
    study, runs = frame["study"], _runs(frame["study"], tables)
    repeats = study.notna() & (study == study.shift())
    typed_on_each = repeats.groupby(runs).transform("first")
    # Under the last study, blanks are the user's own rows if the studies above it have hardly any.
    run_sizes = np.bincount(runs)[1:-1]
    typed_on_each |= (runs == runs[-1]) & (len(run_sizes) > 0 and (run_sizes > 1).mean() <= _SELDOM)
    material = label_keys(frame, "material")
    is_other = (material != "") & (material != material.groupby(runs).transform("first"))
    is_other = (is_other | _contradicts(frame, runs)).groupby(runs).cummax()
    return study.groupby(runs).ffill().mask(study.isna() & typed_on_each & is_other)


def _labels(frame: pd.DataFrame, name: str, groups: np.ndarray) -> pd.Series:
    labels = frame[name]
    if labels.isna().mean() < _MOSTLY_BLANK and not (name == "solute" and labels.nunique() == 1):
        return labels
    runs = _runs(labels, groups)
    filled = labels.groupby(runs).ffill()
    return filled.mask(labels.isna() & _contradicts(frame, runs)) if name == "material" else filled


def _starts_series(frame: pd.DataFrame, name: str) -> pd.Series:
    """The rows at which a setting that every row has starts again, as C0 does at each isotherm."""
    starts = pd.Series(False, frame.index)
    for other in (own for own in _SETTINGS if own in frame and own != name and frame[own].notna().all()):
        steps = np.sign(frame[other].diff())
        starts |= (steps == -np.sign(steps.sum())) & (steps != 0)
    return starts


def _values(frame: pd.DataFrame, name: str, groups: np.ndarray) -> pd.Series | None:
    """A value holds for the rows below it if each that is typed starts a material, a series or a set of replicates."""
    values, typed = frame[name], frame[name].notna()
    if typed.mean() > _MOSTLY_BLANK or not typed.any():
        return None
    varied = [own for own in _SETTINGS if own in frame and (frame[own].nunique() > 1 or own == name)]
    has_settings = frame[varied].notna().any(axis=1) | (not varied)
    starts = (np.diff(groups, prepend=-1) != 0) | _starts_series(frame, name) | ~has_settings.shift(fill_value=True)
    starts |= ~has_settings.shift(-1, fill_value=True) & has_settings
    starts |= np.diff(row_number(frame.index), prepend=0) == 0  # replicates that were typed on one row
    return values.groupby(_runs(values, groups)).ffill() if starts[typed].all() else None


def _changes(frame: pd.DataFrame, tables: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    """A number for each stretch of rows under one header that has the same labels."""
    changed = np.diff(tables, prepend=-1) != 0
    for keys in (label_keys(frame, name) for name in names if name in frame):
        changed |= (keys != keys.shift()).to_numpy()
    return np.cumsum(changed)


def _centred(labels: pd.Series, groups: np.ndarray) -> pd.Series | None:
    """Labels that stand in the middle or at the end of their groups hold for those; None if they stand at the start.

    Then the first row is blank, and filling down would give each group's first rows the label of the one before.
    """
    is_start = np.diff(groups, prepend=-1) != 0
    if labels.notna().iloc[0] or is_start[labels.notna()].all() or labels.isna().mean() < _MOSTLY_BLANK:
        return None
    by_group = labels.groupby(groups)
    return by_group.transform("first") if by_group.count().max() == 1 else labels


def _with_labels(frame: pd.DataFrame, tables: np.ndarray, gaps: list[str]) -> pd.DataFrame:
    series = np.cumsum(_starts_series(frame, "").to_numpy()) + _changes(frame, tables, ())
    filled = frame
    for name in (name for name in _LABELS if name in gaps):
        by_material = name == "study" and "material" in frame and "material" not in gaps
        labels = _centred(frame[name], _changes(frame, tables, ("material",)) if by_material else series)
        if labels is None:
            studies = _changes(filled, tables, ("study",))
            labels = _studies(frame, tables) if name == "study" else _labels(frame, name, studies)
        filled = filled.assign(**{name: labels})
    if (
        "competing_ion" in gaps and "competing_concentration" in frame and "study" not in frame
    ):  # a concentration is of the ion named last
        named = frame["competing_ion"].groupby(tables).ffill()
        filled = filled.assign(competing_ion=named.where(frame["competing_concentration"] > 0, frame["competing_ion"]))
    return filled


def _with_values(frame: pd.DataFrame, tables: np.ndarray, blanks: dict[str, pd.Series]) -> pd.DataFrame:
    materials, series = _changes(frame, tables, ("study", "material")), _changes(frame, tables, _LABELS)
    filled = {}
    for name, is_blank in blanks.items():
        role = GLOSSARY[name].role if name in GLOSSARY else "condition"
        if role == "condition":
            # One value at the very top is of all materials, unless others have their own.
            is_only_one = "study" not in frame and frame[name].groupby(tables).nunique().max() == 1
            attempts = [*([tables] if is_only_one else []), materials, series]
        else:
            attempts = [materials] if role in MATERIAL_ROLES and "material" in frame else []
        for groups in attempts:
            if (values := _values(frame, name, groups)) is not None:
                filled[name] = values.where(is_blank, frame[name])
                break
    return frame.assign(**filled)


def fill_down(
    frame: pd.DataFrame, tables: np.ndarray, blanks: dict[str, pd.Series], trained: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Labels, conditions and descriptions for the rows below them.

    `tables` numbers the header of each row, and `blanks` has the empty cells of each column with gaps. A study of a
    model's `trained` table does not take in other materials, such as the user's own on the next row.
    """
    if not blanks:
        return frame, []
    filled, findings = _with_values(_with_labels(frame, tables, list(blanks)), tables, blanks), []
    if "study" in blanks:
        findings += OWN_STUDY.where(filled["study"].isna() & frame["study"].groupby(tables).ffill().notna(), "study")
        if trained is not None:
            filled = filled.assign(study=filled["study"].mask(_strangers(filled, frame["study"].notna(), trained)))
    for name in blanks:
        findings += FILLED_DOWN.where(filled[name].notna() & frame[name].isna(), name, name=in_words(name))
    return filled, findings


def _strangers(frame: pd.DataFrame, study_typed: pd.Series, trained: pd.DataFrame) -> pd.Series:
    """The rows under a `trained` study with a label that neither it has, nor a row on which it was typed."""

    def materials(rows: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([label_keys(rows, "study"), label_keys(rows, "material")])

    belongs = materials(frame).isin(materials(trained).append(materials(frame[study_typed])))
    is_trained = label_keys(frame, "study").isin(set(label_keys(trained, "study")))
    return is_trained & (label_keys(frame, "material") != "") & ~belongs
