"""Remarks on predictions: a code and its values for some rows, worded only when shown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sorbkit.chemistry.glossary import in_words
from sorbkit.system.remedies import Values

# What to call an input: `str` keeps the program's name, for files that programs read, and `in_words` is for people.
Naming = Callable[[str], str]
# The values of a note that are names of inputs.
_INPUT_NAMES = ("name", "first", "second")


class Code(Enum):
    """Each kind of note: its heading, under which several are listed, and its template."""

    SIMULATED = "", "model of simulated data"
    BASIS = "", "amounts as {basis}"
    USUAL_DOSE = "", "dose {dose:g} g/L, as in every training row"
    DESCRIBED_AS_TRAINED = "", "material described as in the training table or its assays"
    OWN_MATERIAL = "", "your own material, not the table's"
    FOREIGN_ORIGIN = "a new material, as the table has no such ", "{name}"
    UNREADABLE_CELL = "", "unreadable cell: {name}"
    IMPOSSIBLE_VALUE = "", "impossible value: {name}"
    DETECTION_LIMIT = "", "detection limit: {name}"
    NOT_AN_INPUT = "", "not an input of this model: {name}"
    OUTSIDE_RANGE = "outside the training range: ", "{name} ({low:.4g} to {high:.4g}{unit})"
    UNSEEN = "unseen: ", "{name}"
    IMPUTED = "imputed: ", "{name}"
    UNTESTED_PAIR = "untested combination: ", "{first} with {second}"
    CALIBRATED = "", "calibrated on {count} {assays}"
    TOO_FEW_GROUPS = "", "interval not guaranteed: {needed} {groups} would do, the table has {count}"
    TOO_FEW_REHEARSALS = "", "interval not guaranteed: too few materials to rehearse assays on"
    NO_SKILL = "", "do not use: at this level the model has no skill on {solute}"
    UNIDENTIFIED = "the table cannot identify: ", "{constant} ({cause})"
    BORROWED = "not measured on this material, but borrowed from others: ", "{constant}"
    NO_PLATEAU = "", "capacity extrapolated: over twice the largest q measured"
    DOSE_UNSTATED = "", "capacity at the table's own doses, which it does not state"
    AT_ONE_TIME = "", "capacity after {time:g} min"
    USUAL_WATER = "as this material was most often run: ", "{name}"
    RATIO_ALONE = "", "the table has only C0/dose, so only their ratio counts"
    CO_SOLUTE = "in a mixture with: ", "{solute}"
    MIXTURE_MEASURED = "", "competition by theory, corrected on the table's mixtures"
    MIXTURE_REGRESSED = "", "competition as the regressor learned it from the table's mixtures"
    MIXTURE_THEORY = "", "competition by theory alone (IAST): no such mixture was measured, so no coverage is claimed"
    PRECIPITATES = "", "not adsorption alone: {share} of the solute would precipitate as {solid}{assumed}"
    BARELY_SATURATED = "", "barely saturated with {solid}{assumed}"
    SOLIDS_UNCHECKED = "", "precipitation not checked: {cause}"
    NEVER_RUN = "never run at ", "{setting}"

    def __init__(self, heading: str, template: str) -> None:
        self.heading, self.template = heading, template

    def on(self, rows: ArrayLike, /, **values: Any) -> "Note":
        """A note on the rows where a boolean mask holds."""
        return Note(self, np.asarray(rows, bool), values)


@dataclass(frozen=True, eq=False)
class Note:
    """`rows` is a mask over the predicted rows."""

    code: Code
    rows: np.ndarray
    values: Values

    def detail(self, naming: Naming) -> str:
        named = {key: naming(value) if key in _INPUT_NAMES else value for key, value in self.values.items()}
        return self.code.template.format_map(named)


@dataclass(frozen=True, eq=False)
class Notes:
    """The notes on `count` rows, in the order in which they are shown."""

    count: int
    entries: tuple[Note, ...] = ()

    def __iter__(self) -> Iterator[Note]:
        return (note for note in self.entries if note.rows.any())

    def adding(self, *notes: Note) -> "Notes":
        return Notes(self.count, (*self.entries, *notes))

    def of_row(self, position: int) -> "Notes":
        own = (note.code.on([True], **note.values) for note in self.entries if note.rows[position])
        return Notes(1, tuple(own))

    def only(self, *codes: Code) -> "Notes":
        return Notes(self.count, tuple(note for note in self.entries if note.code in codes))

    @property
    def codes(self) -> set[Code]:
        """Those that any row has."""
        return {note.code for note in self}

    def rows_with(self, *codes: Code) -> np.ndarray:
        """Which rows have one of these codes."""
        return np.any([np.zeros(self.count, bool), *(note.rows for note in self.only(*codes))], axis=0)

    def phrases(self, naming: Naming = in_words) -> list[str]:
        """The notes in words, whichever rows they are on."""
        phrases: list[str] = []
        for code, notes in groupby(self, key=lambda note: note.code):
            details = [note.detail(naming) for note in notes]
            phrases += [code.heading + ", ".join(details)] if code.heading else details
        return phrases

    def texts(self, naming: Naming = str) -> np.ndarray:
        """Each row's notes as one text. Most rows share theirs with many others, so each pattern is worded once."""
        patterns = np.packbits([np.zeros(self.count, bool), *(note.rows for note in self)], axis=0)
        _, first, pattern_of_row = np.unique(patterns, axis=1, return_index=True, return_inverse=True)
        worded = np.array(["; ".join(self.of_row(position).phrases(naming)) for position in first], object)
        return worded[pattern_of_row.ravel()]
