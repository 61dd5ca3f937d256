"""A remark on a table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import pandas as pd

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
    """

    code: str
    template: str = field(compare=False)
    severity: Severity = field(default=Severity.DOUBTFUL, compare=False)
    remedy: Remedy | None = field(default=None, compare=False)

    def at(self, rows: Iterable[int] = (), /, *names: str, **values: Any) -> "Finding":
        """A finding on these spreadsheet rows, or on the whole table. `names` are the columns that are meant."""
        return Finding(self, tuple(map(int, rows)), names, values)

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
    rows: tuple[int, ...]
    names: tuple[str, ...]
    values: Values = field(hash=False)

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
        if not self.rows:
            return self.as_message()
        return Message(self.code, "{rows}: {finding}", rows=row_list(self.rows).capitalize(), finding=self.as_message())

    def worded(self, wording: Wording) -> str:
        return self.as_message().worded(wording)

    def summary(self, wording: Wording) -> JsonObject:
        return {"code": self.code, "rows": list(self.rows), "message": self.worded(wording), "names": list(self.names)}

    def __repr__(self) -> str:
        return f"<Finding {self.code}: {self.with_rows()}>"


def row_list(rows: Iterable[int], most: int = _MOST_SPANS) -> str:
    """`rows 2–5, 9 and 14 more`."""
    spans: list[list[int]] = []
    for row in sorted(rows):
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
