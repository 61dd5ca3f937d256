"""Whose material each row to predict is: the model's table's, one that was assayed, or a new one.

The answer is written into the rows as their study, so `Experiments.match` finds it again with nothing more to go on.
"""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.experiments.derived import column_or_gaps, with_derived, with_descriptions
from sorbkit.experiments.findings import row_list
from sorbkit.experiments.grouping import label_key, label_keys
from sorbkit.experiments.materials import TELLING_NUMBERS, Match, foreign_origins
from sorbkit.experiments.notes import Code, Note
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.tables.options import Whose

# The study of a user's own material whose label the table has too. Bench sheets show it, and runs keep it.
OWN_STUDY = "My laboratory"
# A question names this many labels, and studies of each, so that it can still be read.
_MOST_NAMED = 5


def identified(frame: pd.DataFrame, known: Experiments, whose: Whose | None) -> tuple[pd.DataFrame, list[Note]]:
    """The rows with the study and the description of each known material, and with what follows from those.

    `known` is a model's table with its assays. `whose` is the user's answer for labels that come without a study.
    """
    table = known.without_assays
    frame = with_derived(table.with_all_inputs(frame))
    assays = _assays_meant(frame, known, whose)
    frame, as_assayed = _described_as(frame, assays, table)
    frame, own = _with_study(frame, column_or_gaps(assays, "study")), np.zeros(len(frame), bool)
    if table.count("study") > 1:
        own = _own_rows(frame, table, whose, assayed=_is_labelled(assays))
        frame = _with_study(frame, pd.Series(OWN_STUDY, frame.index).where(own))
    frame, as_trained = _described_as(frame, _namesakes(frame, table.frame, table.match(frame)), table)
    frame = with_descriptions(with_derived(frame))
    frame = _with_study(frame, column_or_gaps(_matched(frame, table.frame, table.match(frame)), "study"))

    notes = [Code.DESCRIBED_AS_TRAINED.on(as_assayed | as_trained), Code.OWN_MATERIAL.on(own)]
    # An input's new value is noted as unseen anyway.
    foreign = foreign_origins(frame, table.frame)
    return frame, notes + [Code.FOREIGN_ORIGIN.on(foreign[name], name=name) for name in table.other_origins]


def _is_labelled(rows: pd.DataFrame) -> np.ndarray:
    return column_or_gaps(rows, "material").notna().to_numpy()


def _lacks_study(rows: pd.DataFrame) -> np.ndarray:
    return column_or_gaps(rows, "study").isna().to_numpy()


def _only(rows: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    """The rows, with gaps in place of those that are not kept."""
    return rows[kept].reindex(rows.index)


def _matched(frame: pd.DataFrame, known: pd.DataFrame, match: Match) -> pd.DataFrame:
    """For each row, a known row of its material; gaps where none fits, or several do."""
    return _only(known.iloc[match.position].set_axis(frame.index), match.certain)


def _namesakes(frame: pd.DataFrame, known: pd.DataFrame, match: Match) -> pd.DataFrame:
    """The same, but only where the label is what they share."""
    theirs = _matched(frame, known, match)
    return _only(theirs, _is_labelled(frame) & _is_labelled(theirs))


def _with_study(frame: pd.DataFrame, study: pd.Series) -> pd.DataFrame:
    """A study that the user gave is kept."""
    if study.isna().all():
        return frame
    return frame.assign(study=column_or_gaps(frame, "study").astype("str").fillna(study))


def _described_as(frame: pd.DataFrame, theirs: pd.DataFrame, table: Experiments) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows with the gaps in their descriptions filled from `theirs`, and which rows that changed."""
    origins = [name for name in table.other_origins if name in theirs]  # which only an assay can have
    frame = frame.assign(**{name: column_or_gaps(frame, name).astype("str") for name in origins})
    descriptors = [name for name in table.named(*MATERIAL_ROLES) if name in theirs]
    typed = [column.name for column in table.columns if column.name in descriptors] + origins
    filled = (frame[typed].isna() & theirs[typed].notna()).any(axis=1)
    if filled.any():
        frame = frame.assign(**{name: frame[name].fillna(theirs[name].where(filled)) for name in descriptors + origins})
    return frame, filled.to_numpy(bool)


def _is_recognised(frame: pd.DataFrame, theirs: pd.DataFrame, table: Experiments) -> np.ndarray:
    """Whether each row's description bears its label out: it repeats all of `theirs`, or enough measured properties.

    Part of a recipe does not, since the label often says as much: RS500 is rice straw at 500 °C in every laboratory.
    """
    descriptors = table.given(*MATERIAL_ROLES)
    described = theirs.reindex(columns=descriptors).notna()
    repeated = described & frame[descriptors].notna()
    whole = described.any(axis=1) & (repeated == described).all(axis=1)
    return (whole | (repeated[table.given("property")].sum(axis=1) >= TELLING_NUMBERS)).to_numpy(bool)


def _assays_meant(frame: pd.DataFrame, known: Experiments, whose: Whose | None) -> pd.DataFrame:
    """For each row that has an assayed material's label, one of those assays; gaps for the others."""
    table, assays = known.without_assays, known.frame[known.is_assay]
    if whose == "own" and table.count("study") > 1:
        assays = assays[~label_keys(assays, "study").isin(set(label_keys(table.frame, "study")) - {""})]
    if assays.empty:
        return pd.DataFrame(index=frame.index)
    theirs = _namesakes(frame, assays, table.match(frame, among=assays))
    if whose == "own":
        return theirs
    match = table.match(frame)
    if whose == "table":
        return _only(theirs, ~(match.found & _lacks_study(frame)))
    as_in_table = _is_recognised(frame, _namesakes(frame, table.frame, match), table)
    return _only(theirs, ~as_in_table | _is_recognised(frame, theirs, table))


def _own_rows(frame: pd.DataFrame, table: Experiments, whose: Whose | None, assayed: np.ndarray) -> np.ndarray:
    """Which rows are the user's own, but could pass for those of a table of several studies. In doubt, it asks."""
    match, no_study = table.match(frame), _lacks_study(frame)
    labels = set(label_keys(table.frame, "material")) - {""}
    same_label = no_study & label_keys(frame, "material").isin(labels).to_numpy()
    if whose == "own":
        return same_label | (no_study & match.found)
    doubtful = same_label & match.found & ~assayed
    if whose == "table":
        if (shared := doubtful & match.ambiguous).any():
            raise InputError(
                "label_of_several_studies",
                "{rows}: several studies of the model's table have the label {labels}. "
                "Say which is meant, in a column headed Study.",
                rows=row_list(frame.index[shared]),
                labels=_with_their_studies(frame.loc[shared, "material"], table),
            )
    elif (bare := doubtful & ~_is_recognised(frame, _matched(frame, table.frame, match), table)).any():
        raise InputError(
            "ambiguous_label",
            "{rows}: is {labels} the material of the model's table, or your own of the same name? "
            "A column headed Study would tell.",
            Remedy.SAY_WHOSE_MATERIALS,
            rows=row_list(frame.index[bare]),
            labels=_with_their_studies(frame.loc[bare, "material"], table),
        )
    return same_label & ~match.found  # its description contradicts the table's


def _first_few(texts: list[str]) -> list[str]:
    rest = len(texts) - _MOST_NAMED
    return texts if rest <= 0 else [*texts[:_MOST_NAMED], f"or {rest} more"]


def _with_their_studies(labels: pd.Series, table: Experiments) -> list[str]:
    """Each label as in `'RS500' (Li 2019, Wu 2021)`."""
    studies = table.frame["study"].fillna("no study").groupby(label_keys(table.frame, "material")).unique()
    return _first_few(
        [f"'{label}' ({', '.join(_first_few(list(studies[label_key(label)])))})" for label in labels.unique()]
    )
