"""The column map, in which users say what their columns mean."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from sorbkit.chemistry.glossary import FLAGS, GLOSSARY, INPUT_ROLES, ROLES, Quantity
from sorbkit.chemistry.units import parse_unit, unit_symbols
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.system.errors import InputError
from sorbkit.system.files import resolved
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.system.text import tidy
from sorbkit.tables.meaning.headers import bracketed, meaning, quantity_of, same_header, splits
from sorbkit.tables.options import ColumnMap


@dataclass(frozen=True)
class Map:
    """What the user says of `columns`, by header, and of `blocks`."""

    columns: ColumnMap
    blocks: list[object]


def load_map(source: str | Path | ColumnMap | None) -> Map:
    """A column map, from a mapping or from its TOML file."""
    entries = dict(source or {}) if source is None or isinstance(source, Mapping) else _from_file(source)
    blocks = entries.pop("blocks") if isinstance(entries.get("blocks"), list) else []
    is_nested = set(entries) == {"columns"} and isinstance(entries["columns"], Mapping)
    return Map(entries["columns"] if is_nested else entries, blocks)


def _from_file(source: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(resolved(source).read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(
            "unreadable_map",
            "the column map {source} cannot be read: {error}. It must be TOML, saved as UTF-8.",
            source=source,
            error=error,
        ) from error


def names_header(name: str, header: str) -> bool:
    """Whether a name of the map fits a header. It may leave out the group above it, or the unit below it."""
    return same_header(header, name) or header.startswith(f"{name} (") or header == f"Pyrolysis {name}"


def entry_for(header: str, stated: ColumnMap) -> object | None:
    return next((entry for name, entry in stated.items() if same_header(header, name)), None)


def check_headers(stated: ColumnMap, headers: list[str]) -> None:
    """Refuse a map that names a column which no block has."""
    for name in stated:
        if not any(names_header(re.sub(r" #\d+$", "", name), header) or name == header for header in set(headers)):
            raise InputError(
                "unknown_header",
                "the column map names '{name}', which is not a header. Correct or remove it.",
                name=name,
            )


def _refusal(column: Column, code: str, problem: str, /, **values: object) -> InputError:
    return InputError(code, "the column map's entry for '{column}' " + problem, column=column.label, **values)


def described(column: Column, entry: object) -> Column:
    """The column as an entry of the map describes it."""
    column = replace(column, is_described=True)
    if isinstance(entry, str):
        entry = {"role": entry} if entry in ("ignore", *ROLES) and entry not in GLOSSARY else {"quantity": entry}
    if (
        not isinstance(entry, Mapping)
        or set(entry) - {"quantity", "role", "unit"}
        or not all(isinstance(value, str) for value in entry.values())
    ):
        raise _refusal(column, "bad_entry", 'must be "ignore", a quantity, or a table of quantity, role and unit.')
    role, quantity, unit = entry.get("role"), entry.get("quantity"), entry.get("unit") or None
    if role in ("ignore", "ignored") or quantity == "ignore":
        return column.as_own("ignored", Message("as_mapped", "as the column map says"))
    if role is not None and role not in ROLES:
        raise _refusal(column, "unknown_role", "has the role '{role}'. Use one of: {roles}.", role=role, roles=ROLES)
    in_header = quantity_of(column.header)
    if quantity is None and in_header and role in (None, GLOSSARY[in_header].role):
        quantity = in_header
    quantity = quantity or ("q" if role == "target" else None)
    if quantity is None:
        if role == "identity":
            raise _refusal(column, "open_identity", 'must say which identity it is: quantity = "study" or "material".')
        return column.as_own(role or UNDECIDED).in_unit(unit)
    if quantity not in GLOSSARY:
        problem = "names '{quantity}', which is no quantity. Use one of: {quantities}."
        raise _refusal(column, "unknown_quantity", problem, quantity=quantity, quantities=list(GLOSSARY))
    column = column.holding(quantity, _unit(column, GLOSSARY[quantity], unit))
    return replace(column, role=str(role)) if column.role in INPUT_ROLES and role in INPUT_ROLES else column


def _unit(column: Column, quantity: Quantity, stated: str | None) -> str | None:
    """The unit that the entry states, else the header's, else the glossary's."""
    if quantity.dimension is None:
        return stated
    units = unit_symbols(quantity.dimension)
    if stated:
        if not parse_unit(stated, quantity.dimension):
            problem = "has the unit '{unit}'. For {quantity} use: {units}."
            raise _refusal(column, "unknown_unit", problem, unit=stated, quantity=quantity.name, units=units)
        return stated
    found = meaning(column.header)
    spelled = (parse_unit(spelling, quantity.dimension) for _, spelling in splits(column.header) if spelling)
    given = found.unit if found and found.quantity == quantity.name else next(filter(None, spelled), None)
    if given is None and "/" in bracketed(column.header)[1] and quantity.unit:
        raise _refusal(column, "unit_needed", "needs a unit, as the header's is not known. Use: {units}.", units=units)
    return given.symbol if given else quantity.unit


def map_entry(column: Column) -> str | dict[str, str]:
    """The entry that makes a column read the same way again."""
    if column.quantity is None:
        return "ignore" if column.role in ("ignored", UNDECIDED) else {"role": column.role}
    entry = {"quantity": column.quantity} | ({"unit": column.unit} if column.unit else {})
    return entry | ({"role": column.role} if column.role != GLOSSARY[column.quantity].role else {})


def _question_in_map(column: Column) -> str:
    """The question, and how an entry spells the quantities that it offers."""
    names = " or ".join(f'"{name}"' for name in column.choices)
    return f"{column.question} [quantity: {names}]" if names else column.question


def map_lines(columns: Iterable[Column]) -> str:
    """One line of TOML per column. An open question leaves a `?`, so that an unedited map is not accepted."""

    def quoted(text: str) -> str:
        return tomli_w.dumps({"v": text}).removeprefix("v = ").strip()

    lines = []
    for column in columns:
        entry = map_entry(column)
        if column.asks:
            entry = (
                {"quantity": "?"}
                if column.quantity and not GLOSSARY[column.quantity].unit
                else {"quantity": column.quantity or "?", "unit": "?"}
            )
        value = (
            quoted(entry)
            if isinstance(entry, str)
            else "{ " + ", ".join(f"{k} = {quoted(v)}" for k, v in entry.items()) + " }"
        )
        remark = tidy(_question_in_map(column) or column.note)
        lines.append(f"{quoted(column.label)} = {value}" + (f"  # {remark}" if remark else ""))
    return "\n".join(lines)


def column_map_text(columns: Iterable[Column], *, labels_name_flasks: bool = False) -> str:
    """A whole column map, ready to edit. Labels of flasks are a comment in it: an entry would make each a material."""
    lines = [
        ("# " if labels_name_flasks and column.quantity == "material" else "") + map_lines([column])
        for column in {column.label: column for column in columns}.values()
    ]
    entries = "\n".join(lines)
    return (
        '# Each header is "ignore", { quantity = "...", unit = "..." }, or, for an input of your own,\n'
        '# { role = "preparation" }, "property" or "condition". Give this file when the table is read.\n'
        f"# Quantities: {', '.join(name for name in GLOSSARY if name not in FLAGS.values())}\n\n"
        f"[columns]\n{entries}\n\n"
        "# A block that is not found, or is misread, can be described too:\n"
        '# [[blocks]]\n# sheet = "Sheet1"\n# range = "B4:C12"\n# headers = ["Time (min)", "Ce (mg/L)"]\n'
        '# constants = { c0 = "50 mg/L", dose = "2 g/L", material = "BC500" }\n'
    )


class ColumnError(InputError):
    """A refusal that describing some columns may cure. `columns` is how all were read, any questions included.

    `problem` is the message without those questions, for a front that asks them beside each column.
    """

    def __init__(
        self, columns: Iterable[Column], code: str, template: str, remedy: Remedy | None = None, /, **values: object
    ) -> None:
        self.columns = tuple(columns)
        self.problem = Message(code, template, remedy, **values)
        if asked := [column for column in self.columns if column.asks]:
            questions = {column.label: column.question for column in asked}
            super().__init__(
                code,
                "{problem}",
                Remedy.ANSWER_QUESTIONS,
                problem=self.problem,
                questions=questions,
                map_questions={column.label: _question_in_map(column) for column in asked},
                map_lines=map_lines(asked),
            )
        else:
            super().__init__(code, template, remedy, **values)


def in_doubt(columns: list[Column]) -> ColumnError:
    """The refusal that asks these columns' questions."""
    count = sum(column.asks is not None for column in columns)
    need = "columns need" if count > 1 else "column needs"
    return ColumnError(columns, "columns_in_doubt", "{count} {need} describing.", count=count, need=need)
