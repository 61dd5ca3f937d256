"""Find the table in a grid: its header, and its rows without titles, units rows and footnotes."""

import datetime
import re
from collections import Counter
from functools import reduce
from typing import Any

import pandas as pd

from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.chemistry.units import is_unit
from sorbkit.experiments.findings import FindingKind, row_list
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.system.text import tidy
from sorbkit.tables.files.grid import HEADER_ROWS, Grid, check_size
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.headers import (
    is_bookkeeping,
    is_outcome,
    meaning,
    measurement_headers,
    quantity_of,
    recognised,
)

_SUMMARY = re.compile(
    r"(mean( value)?|average|total|sum|sd|std\.?( ?dev\.?)?|standard deviation|median|min(imum)?|max(imum)?|"
    r"平均值?|合计|总计|最[大小]值|标准差):?",
    re.IGNORECASE,
)
_READABLE = (int, float, datetime.time, datetime.timedelta)
_NUMBER = re.compile(r"\s*[-+−<>~]?\s*[\d.,]*\d")

NOT_DATA = FindingKind(
    "not_data", "These rows hold a note, a repeated header or a summary, not an experiment. They were skipped."
)


def _blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _numeric(cell: Any) -> bool:
    return isinstance(cell, int | float | datetime.timedelta) or (isinstance(cell, str) and bool(_NUMBER.match(cell)))


def _text(cell: Any) -> str:
    return "" if _blank(cell) else str(cell).strip()


def _named(headers: list[str]) -> list[str]:
    return [header or f"Unnamed {position}" for position, header in enumerate(headers, 1)]


def header_merit(grid: Grid, needs_q: bool) -> tuple[bool, int]:
    """Whether the sheet holds flasks, and how many quantities its best row names.

    A measurement shows that it does. Among rows to predict, which need none, so does C0.
    """
    first_rows = grid.cells[:HEADER_ROWS]
    named = {quantity_of(cell) for row in first_rows for cell in row if isinstance(cell, str)}
    signs = MEASUREMENTS if needs_q else (*MEASUREMENTS, "c0", "ceiling")
    count = max(map(recognised, first_rows), default=0)
    return count > 1 and not named.isdisjoint(signs), count


def _header_row(cells: list[list[Any]]) -> int:
    def merit(index: int) -> tuple[int, int]:
        row = [cell for cell in cells[index] if not _blank(cell)]
        numbers = sum(map(_numeric, row))
        return (recognised(row) if 2 * numbers < len(row) else 0), len({str(cell) for cell in row}) - 2 * numbers

    return max(range(min(len(cells), HEADER_ROWS)), key=merit)


def _is_units_row(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    units = [cell for cell in filled if is_unit(cell) or re.fullmatch(r"[(\[].*[)\]]", tidy(cell))]
    return (
        not any(map(_numeric, filled))
        and len(filled) > 0
        and (2 * len(units) >= len(filled) or all("/" in cell for cell in filled))
    )


def _join(upper: str, lower: str) -> str:
    """Of two header rows, `Pyrolysis` over `Temperature` is one name; `Conditions` over `pH` is only a group."""
    if not upper or not lower or upper == lower:
        return lower or upper
    if is_unit(lower) and not (meaning(lower) and not meaning(upper)):
        return f"{upper} ({lower.strip('()[]')})"
    if re.search(r"pyroly|carboni[sz]|production|preparation|热解|制备", upper, re.IGNORECASE):
        found = meaning(lower)
        joined = [text for text in (f"Pyrolysis {lower}", f"热解{lower}") if meaning(text)]
        if found and found.quantity in ("time", "temperature") and joined:
            return joined[0]
    if lower.casefold() == "ph" and re.search(
        r"(biochar|material|adsorbent).*(propert|charact)|生物炭(理化)?性质", upper, re.IGNORECASE
    ):
        return "Biochar pH"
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


def _check_lengths(rows: dict[int, list[Any]], headers: list[str]) -> None:
    """In a text file, a row of another length has its cells under the wrong headers."""
    expected = len(headers)
    full = len(rows) > 1 and sum(len(row) < expected for row in rows.values()) == 1
    for number, row in rows.items():
        if not all(map(_blank, row[expected:])):
            raise InputError(
                "row_too_long",
                "row {number} has {cells} cells but the header has {expected}. "
                "A comma inside a number or a name splits it: put the value in quotes, or save the table as xlsx.",
                number=number,
                cells=len(row),
                expected=expected,
            )
        if full and number == max(rows) and not all(map(is_bookkeeping, headers[len(row) :])):
            raise InputError(
                "truncated",
                "the last row, {number}, stops after {cells} of {expected} cells. "
                "The file looks truncated: save it again.",
                number=number,
                cells=len(row),
                expected=expected,
            )


def _refuse_section_labels(
    cells: list[list[Any]], skipped: list[int], rows: dict[int, Any], headers: list[str]
) -> None:
    """A name alone on a row above each block says what the block is about; dropping it would merge the blocks."""
    above = [n for n in skipped if n + 1 in rows and len({_text(cell) for cell in cells[n - 1]} - {""}) == 1]
    labelled = any(quantity_of(header) in ("study", "material") for header in headers)
    if len(above) > 1 and above[0] < min(rows) and not labelled:
        raise InputError(
            "section_labels",
            "{rows} seem to name the rows below them. Put those names in a column headed Material or Study.",
            rows=row_list(above),
        )


def _take_summaries(rows: dict[int, list[Any]]) -> list[int]:
    """Remove the means and extremes below the data. `SD` on several rows is sawdust."""
    firsts = {number: next(str(cell).strip() for cell in row if not _blank(cell)) for number, row in rows.items()}
    counts, taken = Counter(firsts.values()), []
    closing = True
    for number in reversed(firsts):
        text = firsts[number]
        closing = closing and counts[text] == 1 and bool(_SUMMARY.fullmatch(text))
        if closing or (len(text) > 3 and _SUMMARY.fullmatch(text)):
            taken.append(number)
    for number in taken:
        del rows[number]
    return taken


def _refuse_uncalculated(grid: Grid, rows: dict[int, list[Any]], headers: list[str]) -> None:
    """Formulas without a result would be gaps. That is harmless only in a column which is not needed."""
    first_row = {headers[column]: row + 1 for row, column in reversed(grid.uncalculated) if row + 1 in rows}
    measurements = set(measurement_headers(headers))
    spare = measurements if measurements - set(first_row) else set()
    for header, number in first_row.items():
        if not (header in spare or is_bookkeeping(header) or is_outcome(header)):
            raise InputError(
                "uncalculated",
                "the formulas under '{header}', from row {number}, were never calculated, so they have no values. "
                "Open the workbook, recalculate all of it (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and "
                "save it.",
                header=header,
                number=number,
            )


def _table(rows: dict[int, list[Any]], headers: list[str]) -> pd.DataFrame:
    """The columns that have a header or a cell."""
    unnamed = {i for i, header in enumerate(headers) if not header}
    filled = {i for row in rows.values() for i in unnamed.intersection(range(len(row))) if not _blank(row[i])}
    used, names = [i for i in range(len(headers)) if i in filled or i not in unnamed], _named(headers)
    cells = [[row[i] if i < len(row) else "" for i in used] for row in rows.values()]
    return pd.DataFrame(cells, index=list(rows), columns=[names[i] for i in used], dtype=object)


def find_table(grid: Grid, needs_q: bool) -> Sheet:
    """The table in a grid. Rows that are not data are dropped, and named in a finding."""
    if grid.refusal:
        raise grid.refusal
    width = max(map(len, grid.cells), default=0)
    if not any(not _blank(cell) for row in grid.cells for cell in row):
        raise InputError(
            "empty_sheet", "the sheet is empty. If it should not be, save the table again.", Remedy.CHOOSE_SHEET
        )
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
        if note or row == grid.cells[at]:
            skipped.append(number)
        elif words and recognised(row) >= max(2, recognised(headers) / 2):
            raise InputError(
                "second_header",
                "row {number} is another header, so a second table starts there. "
                "Put each table on its own sheet, or join them under one header.",
                number=number,
            )
        else:
            rows[number] = row
    _refuse_section_labels(grid.cells, skipped, rows, headers)
    if needs_q or measurement_headers(headers):  # with no results to sum up, `Average` is a material's name
        skipped = sorted(skipped + _take_summaries(rows))
    if not rows:
        raise InputError(
            "no_rows",
            "there are no rows of data below the header in row {row}. Add some, unless they are on another sheet.",
            Remedy.CHOOSE_SHEET if grid.sheet else None,
            row=at + 1,
        )
    if grid.encoding:
        _check_lengths(rows, headers[: len(grid.cells[at])])
    _refuse_uncalculated(grid, rows, headers)
    findings = (NOT_DATA.at(skipped),) if skipped else ()
    return Sheet(_table(rows, headers), grid.sheet, grid.encoding, grid.delimiter, findings)


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    """A DataFrame as a sheet; its rows are numbered as in a spreadsheet with the header in row 1."""
    check_size(*frame.shape)
    if frame.empty:
        raise InputError("no_rows", "the table has no rows.")
    if meaning(str(frame.index.name)) and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    headers = [
        reduce(_join, map(str, header)) if isinstance(header, tuple) else str(header) for header in frame.columns
    ]
    cells = frame.set_axis(_named(headers), axis=1)
    for at, (_, column) in enumerate(cells.items()):
        if pd.api.types.infer_dtype(column) in ("mixed", "bytes", "interval", "period", "categorical"):
            readable = column.astype(object).map(
                lambda cell: cell if cell is None or isinstance(cell, _READABLE) else str(cell)
            )
            cells.isetitem(at, readable)
    return Sheet(cells.set_axis(range(2, len(frame) + 2)))
