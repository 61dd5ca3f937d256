"""Which rows shared a flask: by a label, by standing in one row of a sheet, or by words such as `binary`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.grouping import group_numbers, label_keys
from sorbkit.experiments.mixtures import is_mixed, with_co_solutes
from sorbkit.experiments.source import row_numbers
from sorbkit.system.display import counted
from sorbkit.system.messages import Message
from sorbkit.tables.layout.piece import Level, Piece
from sorbkit.tables.meaning.systems import says_mixed, says_single, solutes_said, system_in

MIXTURES = FindingKind(
    "mixtures",
    "These rows are read as {flasks} with several solutes, which compete. If each solute had a flask of its own, "
    "write 'single' in a column headed Flask, or give the constant flask=single.",
    Severity.REMARK,
)
KEPT_APART = FindingKind(
    "kept_apart",
    "{why}, so each solute is read as having had a flask of its own. If they shared flasks, give each flask a label "
    "such as M1 in a column headed Flask.",
)
# What all the rows of a flask share.
_OF_THE_VESSEL = ("study", "material", "pyrolysis_temperature", "dose", "mass", "time", "ph", "temperature", "cycle")
_AS_A_LABEL = Message("flask_kind", "it says which flasks held several solutes")


def _kind_column(frame: pd.DataFrame, columns: list[Column]) -> str | None:
    """A column of the user's own, such as `System`, whose every text says whether a flask was a mixture."""
    for name in (column.name for column in columns if not column.quantity and not column.is_described):
        if name in frame and not pd.api.types.is_numeric_dtype(frame[name]):
            texts = set(label_keys(frame, name)) - {""}
            if any(map(says_mixed, texts)) and all(says_mixed(text) or says_single(text) for text in texts):
                return name
    return None


def _from_layout(frame: pd.DataFrame, pieces: list[Piece], piece_of_row: np.ndarray) -> pd.Series:
    """The label that each row has from its block: its row of the sheet, or the words of a title or a series."""

    def of_piece(piece: Piece) -> str:
        """The nearest name that says so counts."""
        systems = (system_in(piece.names[level]).casefold() for level in Level if level in piece.names)
        system = next(filter(None, systems), "")
        return system and ("single" if says_single(system) else "mixed")

    said = pd.Series(np.array(list(map(of_piece, pieces)))[piece_of_row], frame.index, "str")
    series = label_keys(frame, "series")
    of_mixtures = series.isin([name for name in series.unique() if says_mixed(system_in(name))])
    said = said.mask(of_mixtures & (said == ""), "mixed, " + series)
    in_one_row = np.array([piece.shares_rows for piece in pieces])[piece_of_row] & (said != "single")
    in_one_row |= np.array([piece.is_beside_others for piece in pieces])[piece_of_row] & (said == "mixed")
    return said.mask(in_one_row, "row " + pd.Series(row_numbers(frame.index), frame.index).astype("str"))


@dataclass(frozen=True, eq=False)
class _Labelled:
    """For each row: its `label`, its `solute`, and the `vessel` that it may share, which is a label in one water."""

    label: pd.Series
    solute: pd.Series
    vessel: np.ndarray

    @property
    def is_shared(self) -> pd.Series:
        return (self.label != "") & (self.solute.groupby(self.vessel).transform("nunique") > 1)

    def in_turns(self) -> "_Labelled":
        """Under `binary`, with three solutes in all, each two that follow one another are a system of their own."""
        size = self.label.map({label: solutes_said(label) for label in self.label.unique()})
        has_more = (size > 0) & (self.solute.groupby(self.vessel).transform("nunique") > size)
        starts_run = self.solute != self.solute.groupby(self.vessel).shift()
        system = (starts_run.groupby(self.vessel).cumsum() - 1) // size.clip(lower=1)
        parts = pd.DataFrame({"vessel": self.vessel, "system": system.where(has_more, 0)})
        return replace(self, vessel=group_numbers(parts, list(parts)))

    def is_uneven(self) -> pd.Series:
        """Under a word for many flasks, rows are paired in their order. That needs as many of each solute."""
        count = self.solute.groupby([self.vessel, self.solute]).transform("size")
        is_word = self.label.isin([text for text in self.label.unique() if says_mixed(text)])
        return self.is_shared & is_word & (count.groupby(self.vessel).transform("nunique") > 1)

    def is_renumbered(self, subject: np.ndarray) -> pd.Series:
        """Labels that start again for each solute, further down the sheet, number separate experiments."""
        rows = pd.DataFrame({"label": self.label, "solute": self.solute, "vessel": self.vessel, "subject": subject})
        rows = rows.iloc[np.lexsort((row_numbers(rows.index), subject))]
        meets = (rows["vessel"] == rows["vessel"].shift()) & (rows["solute"] != rows["solute"].shift())
        is_apart = ~meets.groupby(rows["vessel"]).transform("any")
        first_labels = rows.groupby(["subject", "solute"])["label"].transform("first")
        starts_again = first_labels.groupby(rows["subject"]).transform("nunique") == 1
        of_mixtures = rows["label"].isin([own for own in rows["label"].unique() if says_mixed(own)])
        of_mixtures |= rows["label"].str.fullmatch(r"m ?\d+")
        return self.is_shared & (is_apart & starts_again & ~of_mixtures).reindex(self.label.index)


def with_mixtures(
    frame: pd.DataFrame, columns: list[Column], pieces: list[Piece], piece_of_row: np.ndarray
) -> tuple[pd.DataFrame, list[Column], list[Finding]]:
    """The rows with their co-solutes. `flask` is left only in a table that has mixtures, and then numbers them."""
    typed, frame = label_keys(frame, "flask"), frame.drop(columns="flask", errors="ignore")
    if column_or_gaps(frame, "solute").nunique() < 2:
        return frame, columns, []
    of_layout = _from_layout(frame, pieces, piece_of_row)
    label = typed.mask(typed == "", of_layout)
    if kind := _kind_column(frame, columns):
        kinds = label_keys(frame, kind)
        is_single = kinds.isin([text for text in kinds.unique() if says_single(text)])
        label = kinds.where(is_single | (label == ""), kinds + " " + label).mask(kinds == "", label)
        frame = frame.drop(columns=kind)
        columns = [own.as_own("ignored", _AS_A_LABEL) if own.name == kind else own for own in columns]
    label = label.mask(label.isin([text for text in label.unique() if says_single(text)]), "")
    if (label == "").all():
        return frame, columns, []

    sheet = pd.factorize(pd.Series([(piece.site.file, piece.site.sheet) for piece in pieces]))[0][piece_of_row]
    subject = group_numbers(frame, frame.columns.intersection(["study", "material"]), sheet)
    vessel = group_numbers(frame.assign(flask=label), ["flask", *frame.columns.intersection(_OF_THE_VESSEL)], subject)
    labelled = _Labelled(label, frame["solute"], vessel).in_turns()
    uneven, renumbered, vessel = labelled.is_uneven(), labelled.is_renumbered(subject), labelled.vessel
    # Beside separate experiments in one row, a running number counts the rows of the sheet.
    side_by_side = np.array([piece.is_beside_others for piece in pieces])[piece_of_row] & (of_layout == "")
    counts_rows = labelled.is_shared & side_by_side & label.str.fullmatch(r"[\d.]+")
    findings = KEPT_APART.where(uneven, why="These mixtures have more rows of one solute than of another")
    findings += KEPT_APART.where(renumbered, why="The flasks' labels start again for each solute")
    findings += KEPT_APART.where(counts_rows, why="The flasks' numbers may only count the rows")
    # A label that comes again with the same solute is that of a replicate, or of the next flask under one word.
    turn = frame["solute"].groupby([vessel, frame["solute"]], dropna=False).cumcount().to_numpy()
    is_alone = (~labelled.is_shared | uneven | renumbered | counts_rows).to_numpy()
    flask = pd.factorize(np.where(is_alone, -1 - np.arange(len(frame)), vessel * (turn.max() + 1) + turn))[0]
    frame = with_co_solutes(frame, flask)
    if "flask" in frame:
        findings += MIXTURES.where(
            pd.Series(is_mixed(frame), frame.index), flasks=counted(frame["flask"].nunique(), "flask")
        )
    return frame, columns, findings
