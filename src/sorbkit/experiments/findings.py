"""A remark on a table."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

import pandas as pd

from sorbkit.experiments.source import Source, row_number
from sorbkit.system.display import capitalised
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy, Values, Wording
from sorbkit.system.strict_json import JsonObject

# A message lists this many spans of rows and counts the rest, so that it stays about a line long.
_MOST_SPANS = 6


class Severity(Enum):
    EXCLUDED = "excluded"  # the rows stay out of training, and their cells are red in a marked copy
    DOUBTFUL = "doubtful"  # the rows are kept, and their cells are yellow
    REMARK = "remark"  # on whole blocks of good cells; colouring them would hide the faults


@dataclass(frozen=True)
class FindingKind:
    """A code, with its words and consequences. Define each beside the code that finds it.

    `template` names a finding's values in braces. Kinds with one code are equal, however they are worded.
    One that leaves rows out of a table has a `reason`: the few words under which those rows are counted.
    """

    code: str
    template: str = field(compare=False)
    severity: Severity = field(default=Severity.DOUBTFUL, compare=False)
    remedy: Remedy | None = field(default=None, compare=False)
    reason: str = field(default="", compare=False)

    def at(self, keys: Iterable[int] = (), /, *names: str, **values: Any) -> "Finding":
        """A finding on these rows of a frame, or on the whole table. `names` are the columns that are meant."""
        return Finding(self, tuple(map(int, keys)), names, values)

    def where(self, applies: pd.Series, /, *names: str, **values: Any) -> list["Finding"]:
        """A finding on the rows where the boolean series holds, or none if it holds nowhere."""
        return [self.at(applies.index[applies], *names, **values)] if applies.any() else []


@dataclass(frozen=True, repr=False)
class Finding:
    """A remark on a table.

    Attributes
    ----------
    code : str
        The kind of remark, for programs.
    rows : tuple of int
        The spreadsheet's row numbers; empty for a remark on the whole table.
    sheet : str or None
        The sheet that they are on. A remark on rows of several sheets is given once for each.
    place : str
        The file and the sheet in words, if the table has several.
    keys : tuple of int
        The same rows in the index of `Experiments.frame`.
    names : tuple of str
        The quantities or headers whose cells are meant.
    values : mapping
        What the message is made from.
    message : str
        The cause, and what was done.

    Examples
    --------
    >>> table = pd.DataFrame({"Solute": "Pb", "C0 (mg/L)": 50, "Dose (g/L)": 1, "q (mg/g)": [20, 30, -2]})
    >>> [(finding.code, finding.rows) for finding in sorbkit.read(table).findings]
    [('negative_q', (4,))]
    """

    kind: FindingKind
    keys: tuple[int, ...]
    names: tuple[str, ...]
    values: Values = field(hash=False)
    sheet: str | None = None
    place: str = ""

    @property
    def rows(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(map(row_number, self.keys)))

    def where(self, most: int = _MOST_SPANS) -> str:
        """`sheet 'Kinetics', rows 2–5`, with at most this many spans of rows."""
        return ", ".join(filter(None, (self.place, row_list(self.keys, most))))

    @property
    def code(self) -> str:
        return self.kind.code

    @property
    def excludes(self) -> bool:
        return self.kind.severity is Severity.EXCLUDED

    @property
    def message(self) -> str:
        return str(self.as_message())

    def as_message(self) -> Message:
        return Message(self.code, self.kind.template, self.kind.remedy, **self.values)

    def with_rows(self) -> Message:
        """The message behind its row numbers, for where no table shows them."""
        if not (where := self.where()):
            return self.as_message()
        return Message(self.code, "{rows}: {finding}", rows=capitalised(where), finding=self.as_message())

    def worded(self, wording: Wording) -> str:
        return self.as_message().worded(wording)

    def summary(self, wording: Wording) -> JsonObject:
        return {
            "code": self.code,
            "sheet": self.sheet,
            "place": self.place,
            "rows": list(self.rows),
            "message": self.worded(wording),
            "names": list(self.names),
        }

    def __repr__(self) -> str:
        return f"<Finding {self.code}: {self.with_rows()}>"


def on_their_sheets(findings: Iterable[Finding], source: Source) -> list[Finding]:
    """The findings, each with its sheet. One on rows of several sheets becomes one for each."""
    located = []
    for finding in findings:
        if not finding.keys:
            located.append(replace(finding, sheet=finding.sheet or source.sheet))
        for lane, keys in source.by_sheet(finding.keys).items():
            located.append(replace(finding, keys=tuple(keys), sheet=lane.sheet, place=source.place(lane)))
    return located


def row_list(keys: Iterable[int], most: int = _MOST_SPANS) -> str:
    """`rows 2–5, 9 and 14 more`."""
    spans: list[list[int]] = []
    for row in sorted(set(map(row_number, keys))):
        if spans and row == spans[-1][1] + 1:
            spans[-1][1] = row
        else:
            spans.append([row, row])
    if not spans:
        return ""
    shown = ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in spans[:most])
    rest = sum(last - first + 1 for first, last in spans[most:])
    single = len(spans) == 1 and spans[0][0] == spans[0][1]
    return f"{'row' if single else 'rows'} {shown}" + (f" and {rest} more" if rest else "")
