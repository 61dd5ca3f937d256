"""The blocks of a table of column runs."""

from sorbkit.tables.column_runs.headers import AXES, Header, header_of
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.plain_blocks import Dialect, PlainBlock
from sorbkit.tables.meaning.cells import parse_cell

Block = PlainBlock[Header]


def _goes_on(above: Block, below: Block) -> bool:
    """Whether a section is the same run as the one before it, after a note."""
    at = next((at for at, header in enumerate(above.headers) if header.role in AXES), None)
    if at is None:
        return False
    last, first = (
        parse_cell(text_of(cell).replace(",", "."), ".") for cell in (above.cells.iat[-1, at], below.cells.iat[0, at])
    )
    return not first.value < last.value


OF_COLUMNS = Dialect(header_of, lambda header: header.role in AXES, _goes_on)
