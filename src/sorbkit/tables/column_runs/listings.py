"""Small tables that say what each run's bed was, and lists of constants under a header."""

from dataclasses import dataclass
from pathlib import PurePath

from sorbkit.tables.column_runs.blocks import Block
from sorbkit.tables.column_runs.facts import FACTS, Stated, typed_amount
from sorbkit.tables.column_runs.headers import Role
from sorbkit.tables.column_runs.statements import stated_in
from sorbkit.tables.files import TEXT_TYPES, WORKBOOK_TYPES
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import key
from sorbkit.tables.meaning.vocabulary import numbered

# A list of constants is no longer than this.
_LONGEST_LIST = 60


@dataclass(frozen=True)
class Entry:
    """The facts of the runs that are called `name`; or, without a name, of every run."""

    name: str
    stated: Stated

    def is_of(self, names: list[str]) -> bool:
        """A file is known with or without its ending, and `Run 2` also as `2`."""
        own = _spelled(self.name)
        numbers = {
            str(found[1]) for name in names if (found := numbered(name)) and name[-1].isdigit() and "." not in name
        }
        return own in map(_spelled, names) or own in numbers


def _spelled(name: str) -> str:
    path = PurePath(name.replace("\\", "/"))
    return "".join((path.stem if path.suffix.lower() in TEXT_TYPES + WORKBOOK_TYPES else name).casefold().split())


def _by_row(block: Block) -> list[Entry]:
    """A row for each run, under headers such as `Flow (mL/min)`."""
    facts = {at: header for at, header in enumerate(block.headers) if header.role is Role.FACT}
    roles = [header.role for header in block.headers]
    names = roles.index(Role.LABEL) if Role.LABEL in roles else None if 0 in facts else 0
    if not facts or (names is None and len(block.cells) > 1):
        return []
    entries = []
    for cells in block.cells.itertuples(index=False):
        amounts = {
            own.fact: typed_amount(cells[at], FACTS[own.fact.split()[0]].dimension, own.unit)
            for at, own in facts.items()
        }
        name = "" if names is None else text_of(cells[names])
        if name or names is None:
            entries.append(Entry(name, {fact: amount for fact, amount in amounts.items() if amount}))
    return entries


def _by_column(block: Block) -> list[Entry]:
    """Names down the side: a column of values for each run, or one for all."""
    if len(block.cells) > _LONGEST_LIST:
        return []
    rows = [list(map(text_of, row)) for row in block.cells.itertuples(index=False)]
    headers = [header.text for header in block.headers]
    units = next((at for at, header in enumerate(headers) if key(header) in ("unit", "units", "单位")), None)
    values = [at for at in range(1, len(headers)) if any(parse_cell(row[at], ".").value >= 0 for row in rows)]
    entries = []
    for at in values:
        texts = (f"{row[0]} = {row[at]} {row[units] if units else ''}" for row in rows if not row[0][:1].isdigit())
        if stated := {name: amount for text in texts for name, amount in stated_in(text)[0].items()}:
            entries.append(Entry(headers[at] if len(values) > 1 else "", stated))
    return entries


def entries_of(block: Block) -> list[Entry]:
    """What a block that holds no run says of beds."""
    return [entry for entry in _by_row(block) or _by_column(block) if entry.stated]
