"""One remark of the audit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Finding:
    """`rows` are the spreadsheet's row numbers; `names` are the quantities or headers whose cells are meant."""

    code: str
    rows: tuple[int, ...]
    message: str
    names: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "rows": list(self.rows), "message": self.message, "names": list(self.names)}


def flag(code: str, where: Any, message: str, *names: str) -> list[Finding]:
    """A finding on the rows where the boolean series holds, or none if it holds nowhere."""
    return [Finding(code, tuple(where.index[where].tolist()), message, names)] if where.any() else []


def row_list(rows: Iterable[int], most: int = 6) -> str:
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
