"""Blocks that the column map describes, for a layout that nothing guesses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from sorbkit.system.errors import InputError
from sorbkit.tables.files.excel import place_of
from sorbkit.tables.files.grid import MAX_COLUMNS, MAX_ROWS
from sorbkit.tables.layout.canvas import NUMBER, Area, Canvas
from sorbkit.tables.layout.regions import Region
from sorbkit.tables.layout.rows import Section
from sorbkit.tables.meaning.headers import meaning, measurement_headers

_RANGE = re.compile(r"([A-Z]{1,3}[1-9]\d{0,6})(?::([A-Z]{1,3}[1-9]\d{0,6}))?")
_TYPES = {
    "file": str,
    "sheet": str,
    "range": str,
    "name": str,
    "headers": list,
    "header_rows": int,
    "values": str,
    "across": str,
    "constants": Mapping,
    "transposed": bool,
    "ignore": bool,
}


@dataclass(frozen=True, eq=False)
class Described:
    """An entry of the map's `blocks`; `docs/workbooks.md` says what each key means. Without an `area` it is a sheet."""

    area: Area | None
    file: str | None = None
    sheet: str | None = None
    name: str | None = None
    headers: list[str] = field(default_factory=list)
    header_rows: int | None = None
    values: str | None = None
    across: str | None = None
    constants: dict[str, str] = field(default_factory=dict)
    transposed: bool = False
    ignore: bool = False

    def is_on(self, file: str, sheet: str | None) -> bool:
        pairs = ((self.file, file), (self.sheet, sheet))
        return all(wanted is None or wanted.casefold() == (given or "").casefold() for wanted, given in pairs)

    def region(self, canvas: Canvas) -> Region:
        """The table in its area. Unless the map says, its header is the rows above the first that has a number."""
        assert self.area is not None
        rows, columns = range(self.area.rows.start, min(self.area.rows.stop, len(canvas))), self.area.columns
        along, across = (columns, rows) if self.transposed else (rows, columns)

        def pattern(at: int) -> str:
            return "".join(canvas.kind(row, at) for row in across) if self.transposed else canvas.pattern(at, across)

        filled = [at for at in along if pattern(at).strip()]
        count = self.header_rows
        if count is None:
            before = next((number for number, at in enumerate(filled) if NUMBER in pattern(at)), 1)
            count = before if self.headers else max(before, 1)
        if len(filled) <= count:
            raise refusal("empty_block", "the block {range} has no rows of data.", range=str(self.area))
        if self.headers and len(self.headers) != len(across):
            problem = "the block {range} has {columns} columns, but {headers} headers."
            raise refusal(
                "wrong_headers", problem, range=str(self.area), columns=len(across), headers=len(self.headers)
            )
        hidden = [] if self.transposed else [at for at in filled[count:] if at in canvas.grid.hidden_rows]
        body = Section([at for at in filled[count:] if at not in hidden], hidden=hidden)
        return Region(filled[:count], list(across), [body], self.transposed)


def refusal(code: str, problem: str, /, **values: object) -> InputError:
    return InputError(code, "in the column map, " + problem, **values)


def _area(text: str) -> Area:
    if match := _RANGE.fullmatch(text.replace("$", "").replace(" ", "").upper()):
        (top, left), (bottom, right) = place_of(match[1]), place_of(match[2] or match[1])
        if top <= bottom <= MAX_ROWS and left <= right < MAX_COLUMNS:
            return Area(range(top, bottom + 1), range(left, right + 1))
    raise refusal("bad_range", "'{range}' is no range of cells. Write it as in A2:D14.", range=text)


def described_block(entry: object) -> Described:
    if not isinstance(entry, Mapping) or not all(isinstance(entry[key], _TYPES.get(key, ())) for key in entry):
        raise refusal(
            "bad_block", "a block has a key that is unknown or of the wrong type. Use: {keys}.", keys=[*_TYPES]
        )
    values = dict(entry)
    area = _area(values.pop("range")) if "range" in values else None
    if not area and (set(values) & {"headers", "header_rows", "transposed"} or not set(values) & {"sheet", "file"}):
        raise refusal("range_needed", 'a block needs its range, as in range = "A2:D14".')
    if "values" in values and not measurement_headers([values["values"]]):
        raise refusal(
            "bad_values", "values = '{text}' must be q, Ce or removal, as in 'q (mg/g)'.", text=values["values"]
        )
    for name in (*values.get("constants", ()), *filter(None, [values.get("across")])):
        if not meaning(name):
            raise refusal("unknown_quantity", "a block names '{name}', which is no quantity.", name=name)
    constants = {name: str(value) for name, value in values.pop("constants", {}).items()}
    return Described(area, headers=list(map(str, values.pop("headers", ()))), constants=constants, **values)
