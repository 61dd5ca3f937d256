"""Find the table in a grid: its header, and its rows without titles, units rows and footnotes."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from sorbkit.chemistry.units import is_unit
from sorbkit.errors import InputError
from sorbkit.tables.files import Grid, check_size
from sorbkit.tables.findings import Finding
from sorbkit.tables.headers import meaning, recognised, tidy

_SUMMARY = re.compile(r"(mean|average|total|sum|sd|std|median|min|max|平均值?|合计|总计):?", re.IGNORECASE)
_NUMBER = re.compile(r"\s*[-+−<>~]?\s*[\d.,]*\d")


@dataclass(frozen=True)
class Sheet:
    """A table's cells as the user typed them, under unique headers and indexed by spreadsheet row number."""

    cells: pd.DataFrame
    sheet: str | None = None
    encoding: str | None = None
    findings: tuple[Finding, ...] = field(default=())


def _blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _numeric(cell: Any) -> bool:
    return isinstance(cell, int | float) or (isinstance(cell, str) and bool(_NUMBER.match(cell)))


def _text(cell: Any) -> str:
    return "" if _blank(cell) else str(cell).strip()


def _unique(headers: list[str]) -> list[str]:
    seen: list[str] = []
    for position, header in enumerate(headers):
        name = header or f"Unnamed {position + 1}"
        while name in seen:
            name += " "  # a trailing space keeps the meaning, so that the clash is noticed later
        seen.append(name)
    return seen


def header_merit(grid: Grid) -> tuple[bool, int]:
    """Whether the sheet has a measured uptake, and how many quantities its best row names."""
    top = grid.cells[:60]
    found = {known.quantity for row in top for cell in row if isinstance(cell, str) and (known := meaning(cell))}
    count = max(map(recognised, top), default=0)
    return count > 1 and bool(found & {"q", "ce", "removal"}), count


def _header_row(cells: list[list[Any]]) -> int:
    def merit(index: int) -> tuple[int, int]:
        row = [cell for cell in cells[index] if not _blank(cell)]
        numbers = sum(map(_numeric, row))
        return (recognised(row) if 2 * numbers < len(row) else 0), len({str(cell) for cell in row}) - 2 * numbers

    return max(range(min(len(cells), 60)), key=merit)


def _is_units_row(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    units = [cell for cell in filled if is_unit(cell) or re.fullmatch(r"[(\[].*[)\]]", tidy(cell))]
    return not any(map(_numeric, filled)) and 2 * len(units) >= len(filled) > 0


def _join(upper: str, lower: str) -> str:
    """Of two header rows, `Pyrolysis` over `Temperature` is one name; `Conditions` over `pH` is only a group."""
    if not upper or not lower or upper == lower:
        return lower or upper
    if is_unit(lower) and not (meaning(lower) and not meaning(upper)):
        return f"{upper} ({lower.strip('()[]')})"
    if re.search(r"pyroly|carboni[sz]|production|preparation|热解|制备", upper, re.IGNORECASE):
        found = meaning(lower)
        if found and found.quantity in ("time", "temperature") and meaning(f"Pyrolysis {lower}"):
            return f"Pyrolysis {lower}" if lower.isascii() or "°" in lower else lower
    return f"{upper} {lower}" if meaning(f"{upper} {lower}") and not is_unit(lower) else lower


def _headers(cells: list[list[Any]], width: int) -> tuple[list[str], int, int]:
    """The headers, the index of their main row, and that of the first row below them."""

    def row(index: int) -> list[str]:
        texts = [_text(cell) for cell in cells[index]] if 0 <= index < len(cells) else []
        return texts + [""] * (width - len(texts))

    at = _header_row(cells)
    headers, above, below = row(at), row(at - 1), row(at + 1)
    if len(set(above) - {""}) > 1 and not any(map(_numeric, above)):
        groups = pd.Series(above).replace("", None).ffill().fillna("")
        headers = [_join(group, own) if own else lone for group, lone, own in zip(groups, above, headers, strict=True)]
    bare = [cell if cell != header else "" for cell, header in zip(below, row(at), strict=True)]
    if _is_units_row(bare):
        units = [cell.strip("()[]（）") if tidy(cell) not in ("-", "–", "—", "/") else "" for cell in bare]
        return (
            [
                f"{h} ({u})" if h and u and u not in h[1:][-len(u) - 1 :] else h
                for h, u in zip(headers, units, strict=True)
            ],
            at,
            at + 2,
        )
    if recognised(bare) > 1 and not any(map(_numeric, below)) and any(map(_numeric, row(at + 2))):
        return [_join(upper, lower) for upper, lower in zip(headers, below, strict=True)], at, at + 2
    return headers, at, at + 1


def _check_lengths(rows: dict[int, list[Any]], expected: int) -> None:
    """In a text file, a row of another length has its cells under the wrong headers."""
    full = len(rows) > 1 and sum(len(row) < expected for row in rows.values()) == 1
    for number, row in rows.items():
        if not all(map(_blank, row[expected:])):
            raise InputError(
                f"row {number} has {len(row)} cells but the header has {expected}. A comma inside a number or a name "
                "splits it: put the value in quotes, or save the table as xlsx."
            )
        if full and len(row) < expected and number == max(rows):
            raise InputError(
                f"the last row, {number}, stops after {len(row)} of {expected} cells. "
                "The file looks truncated: save it again."
            )
        if any("\n" in cell and cell.count("\n") * (expected - 1) <= sum(map(cell.count, ",;\t")) > 3 for cell in row):
            raise InputError(f"row {number} has a quotation mark that is never closed. Remove it.")


def find_table(grid: Grid) -> Sheet:
    """The table in a grid. Rows that are not data are dropped, and named in a finding."""
    width = max(map(len, grid.cells), default=0)
    if not any(not _blank(cell) for row in grid.cells for cell in row):
        raise InputError("the sheet is empty. Choose another with --sheet, or save the table again.")
    headers, at, start = _headers(grid.cells, width)
    named = sum(map(bool, headers))
    rows, skipped = {}, []
    for number, row in enumerate(grid.cells[start:], start=start + 1):
        filled = [cell for cell in row if not _blank(cell)]
        if not filled:
            continue
        words = not any(map(_numeric, filled))
        note = words and named > 2 and len({str(cell) for cell in filled}) <= 2
        note |= named > 1 and len(set(map(str, filled))) == 1 and (words or len(str(filled[0]).split()) > 2)
        if note or row == grid.cells[at] or (isinstance(filled[0], str) and _SUMMARY.fullmatch(filled[0].strip())):
            skipped.append(number)
        else:
            rows[number] = row
    if not rows:
        raise InputError(f"there are no rows of data below the header in row {at + 1}. Add some, or give --sheet.")
    if grid.encoding:
        _check_lengths(rows, len(grid.cells[at]))
    table = pd.DataFrame([row + [""] * (width - len(row)) for row in rows.values()], index=list(rows), dtype=object)
    used = [i for i, header in enumerate(headers) if header or not table[i].map(_blank).all()]
    table = table.set_axis(_unique(headers), axis=1).iloc[:, used]
    message = "These rows hold a note, a repeated header or a summary, not an experiment. They were skipped."
    findings = (Finding("not_data", tuple(skipped), message),) if skipped else ()
    return Sheet(table, grid.sheet, grid.encoding, findings)


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    """A DataFrame as a sheet; its rows are numbered as in a spreadsheet with the header in row 1."""
    check_size(*frame.shape)
    if frame.empty:
        raise InputError("the table has no rows.")
    cells = frame.set_axis(_unique([str(header) for header in frame.columns]), axis=1)
    return Sheet(cells.set_axis(range(2, len(frame) + 2)))
