"""Labels that would split one material into many: those that were dragged down, and those that name each flask.

And the label of a flask with no material at all.
"""

import re

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import column_or_gaps, stated_removal
from sorbkit.experiments.findings import Finding, FindingKind
from sorbkit.experiments.grouping import group_numbers, label_keys
from sorbkit.experiments.nominal import SLIGHT, are_round, with_nominal
from sorbkit.system.messages import Message
from sorbkit.tables.meaning.column_map import in_doubt
from sorbkit.tables.meaning.repeated_quantities import is_vague
from sorbkit.tables.meaning.vocabulary import is_blank

_CONDITIONS = ("c0", "dose", "time", "ph", "temperature")
# One step up, as from BC1 to BC2, is how any two materials may be named.
_FEWEST_STEPS = 2
# Fewer sets of conditions than this show no pattern.
_FEWEST_SETTINGS = 3
# A real series, such as BC1, BC2, BC3, is compared under the same conditions. A dragged material's conditions change
# in over this share of its steps.
_CONDITIONS_CHANGE = 0.5
# Another study has other materials. A dragged study keeps its material in over this share of its steps: not in all,
# since one study may have several.
_MATERIAL_STAYS = 0.6
# Labels name flasks if this share of them stands for one set of conditions, and there are at least this many.
_NEARLY_ALL, _FEWEST_FLASKS = 0.9, 4
# A flask's label stands on at most this many rows: its replicates, or its solutes.
_MOST_REPLICATES = 8
# A blank loses less than this (%) to the glass and the filter. One that loses more is the unmodified biochar.
_MOST_LOST_BY_BLANK = 10
_LAST_NUMBER = re.compile(r"^(.*?)(\d{1,15})(\D*)$")
# What a flask's label adds to its material's: up to three parts at the end, as in BC500-pH5-25-2, one at the start,
# or a number, as in A1.
_FLASK_PARTS = [
    *(re.compile(rf"(?:[-_ /]+[^-_ /]+){{{count}}}$") for count in (1, 2, 3)),
    re.compile(r"^[^-_ /]+[-_ /]+"),
    re.compile(r"\d{1,2}$"),
]

DRAGGED_LABEL = FindingKind(
    "dragged_label",
    "The {name} counts up from '{first}' to '{last}', as when a cell is dragged down in Excel. "
    "That would split one {name} across folds, so all are read as '{first}'.",
)
FLASK_LABELS = FindingKind(
    "flask_labels",
    "The labels, such as '{example}', name each flask rather than a material. Materials are told by {instead}.",
)


def _conditions(frame: pd.DataFrame) -> pd.DataFrame:
    # A pH such as 7.8 beside each label was measured, and says nothing of how the flasks were set up.
    names = [name for name in _CONDITIONS if name in frame and (name != "ph" or are_round(frame[name]))]
    return with_nominal(frame[names + (["ceiling"] if "ceiling" in frame and "c0" not in frame else [])], SLIGHT)


def _changed(conditions: pd.DataFrame) -> pd.DataFrame:
    return (conditions != conditions.shift()) & conditions.notna()


def _measured(frame: pd.DataFrame, descriptors: list[str]) -> pd.Series:
    """The rows with a measured property, which two materials would not share."""
    return (
        frame[[name for name in descriptors if name in GLOSSARY and GLOSSARY[name].role == "property"]]
        .notna()
        .any(axis=1)
    )


def _is_one_series(frame: pd.DataFrame, changed: pd.DataFrame, rows: pd.Index) -> bool:
    """Whether one condition alone changes along these steps, and the result follows it one way."""
    result = next((frame[name] for name in ("q", "ce", "removal") if name in frame), pd.Series(0.0, frame.index))
    steps = result.diff()[rows]
    is_steady = (steps >= 0).all() or (steps <= 0).all()
    return changed.loc[rows].any().sum() == 1 and bool(is_steady)


def _counting_up(frame: pd.DataFrame, name: str, trained: pd.DataFrame | None) -> list[pd.Index]:
    """The stretches of rows whose label is the one above plus one. A dragged label stands on one row only."""
    is_lone = ~frame[name].duplicated(keep=False)
    if trained is not None:
        is_lone &= ~label_keys(frame, name).isin(set(label_keys(trained, name)))
    parts = frame[name].where(is_lone | is_lone.shift(-1, fill_value=False)).dropna().str.extract(_LAST_NUMBER)
    parts = parts.reindex(frame.index)
    step = is_lone & (parts[1].astype(float).diff() == 1) & (parts[[0, 2]] == parts[[0, 2]].shift()).all(axis=1)
    return [own.index for _, own in step[step].groupby((~step).cumsum()) if len(own) >= _FEWEST_STEPS]


def _ask_if_dragged(columns: list[Column], name: str, first: str, last: str) -> None:
    """Under a vague header such labels name the flasks, and in the column map they are meant as they stand."""
    question = Message(
        "dragged_or_real",
        "it counts up from '{first}' to '{last}' along one series, as when a cell is dragged down. "
        "If that is one {name}, type one label; if they are several, say that this column is the {name}",
        first=first,
        last=last,
        name=name,
    )
    own = [column for column in columns if column.quantity == name]
    if not any(column.is_described or (name == "material" and is_vague(column.header)) for column in own):
        raise in_doubt([column.asking(question) if column in own else column for column in columns])


def _undragged(
    frame: pd.DataFrame, descriptors: list[str], columns: list[Column], trained: pd.DataFrame | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Rejoin labels whose last number counts up row by row, where the rows share their measured properties.

    Rows that are only one series are asked about, unless they are assays: those are of one new material. The labels
    of a model's `trained` table are real.
    """
    findings: list[Finding] = []
    for name in ("material", "study"):
        stretches = _counting_up(frame, name, trained) if name in frame else []
        if not stretches:
            continue
        same_description = pd.Series(group_numbers(frame, descriptors), frame.index).diff() == 0
        changed, measured = _changed(_conditions(frame)), _measured(frame, descriptors)
        labels, before, materials = frame[name].copy(), frame[name].shift(), label_keys(frame, "material")
        same_material = same_description & (materials == materials.shift())
        for rows in stretches:
            if name == "material":
                dragged = same_description[rows].all() and changed.loc[rows].any(axis=1).mean() > _CONDITIONS_CHANGE
            else:
                dragged = same_material[rows].mean() > _MATERIAL_STAYS
            first, last = before[rows[0]], frame[name][rows[-1]]
            is_series = dragged and _is_one_series(frame, changed, rows)
            if (dragged and measured[rows].all()) or (is_series and trained is not None):
                labels[rows] = first
                findings.append(DRAGGED_LABEL.at(rows, name, name=name, first=first, last=last))
            elif is_series:
                _ask_if_dragged(columns, name, first, last)
        frame = frame.assign(**{name: labels})
    return frame, findings


def _one_flask_each(labels: pd.Series, flasks: np.ndarray) -> bool:
    counts = pd.Series(flasks, labels.index).groupby(labels).nunique()
    return len(counts) >= _FEWEST_FLASKS and (counts == 1).mean() >= _NEARLY_ALL


def _quote_a_condition(labels: pd.Series, conditions: pd.DataFrame) -> bool:
    """Whether the labels hold the value of a condition that varies, as `BC-A-25` does its C0."""
    numbers = labels.fillna("").str.findall(r"\d+(?:\.\d+)?").map(lambda found: np.array(found, float))
    return any(
        np.mean([np.isclose(own, value, rtol=0.05).any() for own, value in zip(numbers, values, strict=True)])
        >= _NEARLY_ALL
        for _, values in conditions.items()
        if values.nunique() >= _FEWEST_SETTINGS
    )


def _stems(labels: pd.Series, flasks: np.ndarray, descriptions: np.ndarray) -> pd.Series | None:
    """The labels without the part that names the flask: what is left recurs, and goes with one description."""
    for part in _FLASK_PARTS:
        stems = labels.str.replace(part, "", regex=True)
        counts = pd.DataFrame({"flasks": flasks, "descriptions": descriptions}, labels.index).groupby(stems).nunique()
        if (counts["flasks"] > 1).all() and (counts["descriptions"] == 1).all() and "" not in counts.index:
            return stems
    return None


def _without_flask_labels(
    frame: pd.DataFrame, descriptors: list[str], *, under_vague_header: bool
) -> tuple[pd.DataFrame, list[Finding]]:
    """Labels that name each flask give way to their shared start, or to the description. `Sample` is a vague header.

    A table of one row for each material has labels that do not recur either. So it takes evidence: labels that share
    their measured properties, that quote a condition, or that count along one series under a vague header.
    """
    labels = frame["material"]
    if labels.nunique() * _MOST_REPLICATES < labels.count():
        return frame, []
    conditions = _conditions(frame)
    flasks = group_numbers(conditions, list(conditions))
    if flasks.max() + 1 < _FEWEST_SETTINGS or not _one_flask_each(label_keys(frame, "study") + labels, flasks):
        return frame, []
    descriptions = group_numbers(frame, [*descriptors, *(["study"] if "study" in frame else [])])
    if 2 * (descriptions.max() + 1) > labels.nunique():
        return frame, []
    steps = _changed(conditions).sum(axis=1).iloc[1:]
    counts_along = (
        under_vague_header
        and labels.str.contains(r"\d[a-c]?$").all()
        and (steps[steps > 0] == 1).mean() > _CONDITIONS_CHANGE
    )
    stems = _stems(labels, flasks, descriptions)
    has_stems = under_vague_header and stems is not None and stems.nunique() > 1
    if not (_measured(frame, descriptors).all() or counts_along or has_stems or _quote_a_condition(labels, conditions)):
        return frame, []
    instead = "their description" if stems is None else f"what their labels share, as in '{stems.dropna().iloc[0]}'"
    finding = FLASK_LABELS.at((), "material", example=labels.dropna().iloc[0], instead=instead)
    return frame.drop(columns="material") if stems is None else frame.assign(material=stems), [finding]


def with_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    """A flask that is called a blank, and lost next to nothing, had no adsorbent, whatever dose its table has."""
    labels = column_or_gaps(frame, "material")
    is_called = labels.isin([label for label in labels.dropna().unique() if is_blank(label)])
    if not is_called.any():
        return frame
    blank = is_called & (stated_removal(frame) < _MOST_LOST_BY_BLANK)
    return frame.assign(dose=column_or_gaps(frame, "dose").mask(blank, 0.0)) if blank.any() else frame


def mended_labels(
    frame: pd.DataFrame, descriptors: list[str], columns: list[Column], trained: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[Finding]]:
    """The frame without dragged labels or those of flasks. What the column map calls the material stands."""
    frame, findings = _undragged(frame, descriptors, columns, trained)
    own = [column for column in columns if column.quantity == "material"]
    if not own or "material" not in frame or frame["material"].isna().all():
        return frame, findings
    if trained is None and any(column.is_described for column in own):
        return frame, findings
    if trained is not None and label_keys(frame, "material").isin(set(label_keys(trained, "material")) - {""}).any():
        return frame, findings
    frame, renamed = _without_flask_labels(frame, descriptors, under_vague_header=is_vague(own[0].header))
    return frame, findings + renamed
