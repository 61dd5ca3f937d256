"""How a column is understood, and the column map in which users correct that."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, ROLES
from sorbkit.chemistry.units import Unit, parse_unit, unit_symbols
from sorbkit.errors import InputError
from sorbkit.tables.headers import bracketed, meaning, splits, tidy
from sorbkit.tables.outputs import real

ColumnMap = Mapping[str, str | Mapping[str, str]]


@dataclass(frozen=True)
class Column:
    """`quantity` is None for a column of the user's own. `question` is what only the user can settle."""

    header: str
    quantity: str | None
    role: str
    unit: str | None = None
    note: str = ""
    question: str = ""

    @property
    def name(self) -> str:
        """The column's name in `Experiments.frame`."""
        own = tidy(self.header)
        return self.quantity or (f"{own} (own)" if own in GLOSSARY else own)

    @property
    def parsed_unit(self) -> Unit | None:
        dimension = GLOSSARY[self.quantity].dimension if self.quantity else None
        return parse_unit(self.unit, dimension) if self.unit and dimension else None


def known(header: str, quantity: str, unit: str | None = None, note: str = "", question: str = "") -> Column:
    """A column that holds one of the glossary's quantities."""
    return Column(header, quantity, GLOSSARY[quantity].role, unit, note, question)


def load_column_map(source: str | Path | ColumnMap | None) -> ColumnMap:
    """A column map from its TOML file."""
    if source is None or isinstance(source, Mapping):
        return source or {}
    try:
        entries = tomllib.loads(real(source).read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(
            f"the column map {source} cannot be read: {error}. It must be TOML, saved as UTF-8."
        ) from error
    return entries.get("columns", entries)


def described(header: str, entry: Any) -> Column:
    """The column that an entry of the map describes. Its role is empty if the values are to decide."""
    if isinstance(entry, str):
        entry = {"role": entry} if entry in ("ignore", *ROLES) and entry not in GLOSSARY else {"quantity": entry}
    where = f"the column map's entry for '{header}'"
    if (
        not isinstance(entry, Mapping)
        or set(entry) - {"quantity", "role", "unit"}
        or not all(isinstance(v, str) for v in entry.values())
    ):
        raise InputError(f'{where} must be "ignore", a quantity, or a table of quantity, role and unit.')
    role, quantity, unit = entry.get("role"), entry.get("quantity"), entry.get("unit") or None
    if role in ("ignore", "ignored") or quantity == "ignore":
        return Column(header, None, "ignored", note="as the column map says")
    if role is not None and role not in ROLES:
        raise InputError(f"{where} has the role '{role}'. Use one of: {', '.join(ROLES)}.")
    stated = meaning(header)
    if quantity is None and stated and (role is None or role == GLOSSARY[stated.quantity].role):
        quantity = stated.quantity
    quantity = quantity or ("q" if role == "target" else None)
    if quantity is None:
        if role == "identity":
            raise InputError(f'{where} must say which identity it is: quantity = "study" or "material".')
        return Column(header, None, role or "", unit)
    if quantity not in GLOSSARY:
        raise InputError(f"{where} names '{quantity}', which is no quantity. Use one of: {', '.join(GLOSSARY)}.")
    dimension = GLOSSARY[quantity].dimension
    if unit and dimension and not parse_unit(unit, dimension):
        raise InputError(f"{where} has the unit '{unit}'. For {quantity} use: {', '.join(unit_symbols(dimension))}.")
    if unit is None and dimension:
        units = (parse_unit(spelling, dimension) for _, spelling in splits(header) if spelling)
        given = stated.unit if stated and stated.quantity == quantity else next(filter(None, units), None)
        if given is None and "/" in bracketed(header)[1] and GLOSSARY[quantity].unit:
            raise InputError(
                f"{where} needs a unit, as the header's is not known. Use: {', '.join(unit_symbols(dimension))}."
            )
        unit = given.symbol if given else GLOSSARY[quantity].unit
    movable = GLOSSARY[quantity].role in INPUT_ROLES and role in INPUT_ROLES
    return Column(header, quantity, str(role) if movable else GLOSSARY[quantity].role, unit)


def map_entry(column: Column) -> str | dict[str, str]:
    """The entry that makes a column read the same way again."""
    if column.quantity is None:
        return "ignore" if column.role in ("ignored", "") else {"role": column.role}
    entry = {"quantity": column.quantity} | ({"unit": column.unit} if column.unit else {})
    return entry | ({"role": column.role} if column.role != GLOSSARY[column.quantity].role else {})


def map_lines(columns: Iterable[Column]) -> str:
    """One line of TOML per column. An open question leaves a `?`, so that an unedited map is not accepted."""

    def quoted(text: str) -> str:
        return tomli_w.dumps({"v": text})[4:].strip()

    lines = []
    for column in columns:
        entry = map_entry(column)
        if column.question:
            entry = {"quantity": column.quantity or "?", "unit": "?"}
        value = (
            quoted(entry)
            if isinstance(entry, str)
            else "{ " + ", ".join(f"{k} = {quoted(v)}" for k, v in entry.items()) + " }"
        )
        remark = tidy(column.question or column.note)
        lines.append(f"{quoted(column.header)} = {value}" + (f"  # {remark}" if remark else ""))
    return "\n".join(lines)


def column_map_text(columns: Iterable[Column]) -> str:
    """A whole column map, ready to edit."""
    return (
        '# Each header is "ignore", { quantity = "...", unit = "..." }, or, for an input of your own,\n'
        '# { role = "preparation" }, "property" or "condition". Pass this file with --columns.\n'
        f"# Quantities: {', '.join(name for name in GLOSSARY if not name.startswith('has_'))}\n\n"
        f"[columns]\n{map_lines(columns)}\n"
    )


class ColumnError(InputError):
    """A refusal that describing some columns may cure. `columns` is how all were read, any questions included."""

    def __init__(self, problem: str, columns: Iterable[Column] = ()) -> None:
        self.problem, self.columns = problem, tuple(columns)
        if lines := map_lines(column for column in self.columns if column.question):
            problem += (
                " Put the unit in the header, or save these lines as columns.toml, replace each ?, and add --columns "
                f"columns.toml (`sorbkit check --write-columns columns.toml` writes the whole map):\n{lines}"
            )
        super().__init__(problem)
