"""What other blocks add to the flasks: a table of properties, a sheet of constants, the only solute or material."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MATERIAL_ROLES, is_condition, is_label
from sorbkit.chemistry.ions import parse_solute
from sorbkit.experiments.columns import Said
from sorbkit.experiments.findings import FindingKind
from sorbkit.experiments.grouping import label_key
from sorbkit.system.display import listed
from sorbkit.system.text import tidy
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.captions import of_furnace, of_the_material
from sorbkit.tables.layout.ledger import Fate, Kind
from sorbkit.tables.layout.opening import Opened
from sorbkit.tables.layout.piece import Added, Piece, Site
from sorbkit.tables.meaning.cells import rough_numbers
from sorbkit.tables.meaning.headers import is_bookkeeping, key, quantity_of
from sorbkit.tables.meaning.statements import may_be_constant
from sorbkit.tables.meaning.unitless import COOLEST_FURNACE
from sorbkit.tables.meaning.vocabulary import mentions_characterisation, mentions_experiment, says_of_values

NOT_LOOKED_UP = FindingKind(
    "not_looked_up", "The table of properties ({place}) has no row for {labels}, so these rows lack what it gives."
)
# A finding quotes this many labels.
_MOST_QUOTED = 5
# From 10 to 69 °C, or from 280 to 339 K.
_LIKE_A_TEMPERATURE = re.compile(r"(?<!\d)([1-6]\d|2[89]\d|3[0-3]\d)(?!\d)")


def _compared(cells: pd.Series) -> pd.Series:
    """Labels as they are compared: `BC-300` is `bc 300`, and `Pb2+` is `Pb(II)`."""

    def one(cell: object) -> str:
        ion = parse_solute(text_of(cell))[0]
        return ion.name if ion else "".join(label_key(tidy(text_of(cell))).replace("-", "").replace("_", "").split())

    return cells.map({cell: one(cell) for cell in cells.unique()}).fillna("")


def known_materials(pieces: list[Piece]) -> set[str]:
    """The labels in the pieces' columns of materials, and in the first column of a table with no results."""
    columns = [piece.column("material") for piece in pieces if "material" in piece.positions]
    columns += [piece.cells.iloc[:, 0] for piece in pieces if not piece.has_results]
    return {label_key(tidy(cell)) for cells in columns for cell in cells.unique() if isinstance(cell, str)}


def _keys(table: Piece, flasks: Piece) -> tuple[int, int] | None:
    """The column of a table that names each of its rows, and the flasks' column that uses most of those names."""
    best, most = None, 0.0
    for at, (header, cells) in enumerate(table.cells.items()):
        quantity, labels = table.quantity_of(str(header)), _compared(cells)
        if (quantity and not is_label(quantity)) or labels[labels != ""].duplicated().any():
            continue
        are_words = np.isnan(rough_numbers(cells)).all()
        for own, (its_header, its_cells) in enumerate(flasks.cells.items()):
            its = flasks.quantity_of(str(its_header))
            if key(str(header)) == key(str(its_header)) or (is_label(its) and (its == quantity or are_words)):
                used = _compared(its_cells)
                share = used[used != ""].isin(set(labels)).mean()
                best, most = ((at, own), share) if share > most else (best, most)
    return best


def _of_material(header: str, table: Piece) -> str:
    """In a table that describes materials, the pH is the biochar's, and the temperature and time are the furnace's."""
    roles = {GLOSSARY[name].role for name in table.positions}
    heat = table.numbers("temperature") if "temperature" in table.positions else np.zeros(1)
    is_furnace = np.nanmax(heat, initial=0) >= COOLEST_FURNACE or "pyrolysis_temperature" in table.positions
    own = header
    if key(header) == "ph" and (is_furnace or roles & set(MATERIAL_ROLES)):
        own = "Biochar pH"
    elif is_furnace:
        own = of_furnace(header)
    # The column map's `pH` is this one, unless it has an entry for each.
    return header if table.mapped(header) is not None and table.mapped(own) is None else own


def _looked_up(table: Piece, flasks: Piece) -> Piece | None:
    if not (keys := _keys(table, flasks)):
        return None
    labels, typed = _compared(table.cells.iloc[:, keys[0]]), flasks.cells.iloc[:, keys[1]]
    wanted = _compared(typed)
    rows = wanted.map(dict(zip(labels, range(len(labels)), strict=True)) | {"": np.nan})
    found, piece = rows.notna().to_numpy(), flasks
    describes_materials = any(GLOSSARY[name].role in MATERIAL_ROLES for name in table.positions) or any(
        says_of_values(header) is Said.PROPERTY for header in table.cells.columns if not table.quantity_of(header)
    )
    for at, (header, cells) in enumerate(table.cells.items()):
        name = _of_material(str(header), table)
        quantity = table.quantity_of(name)
        # Beside a yield or an area, a mass is what was made and not what went into the flask.
        is_setting = is_condition(quantity) and describes_materials
        is_own = header not in table.added and not is_setting and (quantity or not is_bookkeeping(name))
        if at != keys[0] and is_own and flasks.lacks(name) and any(map(text_of, cells)):
            values = np.where(found, cells.to_numpy(object)[rows.fillna(0).astype(int)], "")
            piece = piece.with_column(name, values, Added(name, table.site))
    if piece is flasks:
        return None
    lacking = ~found & (wanted != "")
    quoted = [f"'{text_of(cell)}'" for cell in typed[lacking].unique()[:_MOST_QUOTED]]
    findings = NOT_LOOKED_UP.where(lacking, "material", place=str(table.site), labels=quoted)
    return replace(piece, findings=(*piece.findings, *findings))


def _as_constants(table: Piece, flasks: Piece) -> Piece | None:
    """A table of one row describes them all, if it is about other things than they are."""
    own = {table.quantity_of(header) for header in table.cells.columns if header not in table.added} - {"solute"}
    if len(table.cells) > 1 or (table.site.sheet != flasks.site.sheet and len(own & set(flasks.positions)) > 1):
        return None
    if {"material"} <= own & set(flasks.positions):
        return None
    typed = table.cells.drop(columns=list(table.added), errors="ignore")
    stated = {_of_material(str(header), table): text_of(cells.iloc[0]) for header, cells in typed.items()}
    piece = flasks.with_constants({h: v for h, v in stated.items() if v and may_be_constant(h)}, table.site)
    return piece if piece.added != flasks.added else None


def with_lookups(flasks: list[Piece], tables: list[Piece], opened: Opened) -> tuple[list[Piece], list[Piece]]:
    """The flasks with what the tables say of them, and the tables that had nothing to say.

    A table serves the flasks of its own file, or all if it is in a file that has none.
    """
    idle = []
    for table in tables:
        same_file = any(piece.site.file == table.site.file for piece in flasks)
        served = [
            _looked_up(table, piece) or _as_constants(table, piece)
            if piece.site.file == table.site.file or not same_file
            else None
            for piece in flasks
        ]
        headers = [h for new, old in zip(served, flasks, strict=True) if new for h in new.added if h not in old.added]
        if headers:
            remark = f"Gives the flasks their {listed(dict.fromkeys(headers))}."
            opened.ledger.record(table.site, Fate(Kind.PROPERTIES, len(table.cells), remark, used=True))
        else:
            idle.append(table)
        flasks = [new or old for new, old in zip(served, flasks, strict=True)]
    return flasks, idle


def general_constants(flasks: list[Piece], opened: Opened, own_inputs: frozenset[str]) -> dict[Site, dict[str, str]]:
    """The named values on each sheet with no flasks, such as one of conditions."""
    sheets = {(piece.site.file, piece.site.sheet) for piece in opened.pieces if piece.has_results or piece.has_fits}
    sheets |= {(piece.site.file, piece.site.sheet) for piece in flasks}
    general = {}
    for site, caption in opened.captions.items():
        if (site.file, site.sheet) not in sheets:
            known = caption.general_constants
            known = of_the_material(known) if mentions_characterisation(site.sheet or "") else known
            general[site] = known | caption.own_constants(own_inputs)
    return {site: constants for site, constants in general.items() if constants}


def _is_about(constants: dict[str, str], piece: Piece) -> bool:
    """A list that names another material or solute than a block's says nothing of that block."""
    labels = {quantity_of(header): value for header, value in constants.items()}
    return all(
        _compared(pd.Series([labels[name]]))[0] in set(_compared(piece.column(name)))
        for name in ("material", "solute")
        if name in labels and name in piece.positions
    )


def _may_name_temperatures(flasks: list[Piece]) -> set[str]:
    """The names of series such as `Iso 15` and `Iso 35`, which were hardly all at the workbook's usual temperature."""
    alike: dict[str, set[str]] = {}
    for name in filter(None, (piece.series for piece in flasks)):
        stem, count = _LIKE_A_TEMPERATURE.subn(" ", name)
        if count == 1 and mentions_experiment(stem):
            alike.setdefault(stem, set()).add(name)
    return {name for names in alike.values() if len(names) > 1 for name in names}


def with_general_constants(flasks: list[Piece], general: dict[Site, dict[str, str]]) -> list[Piece]:
    """General constants hold for the flasks of their file, or for all if it has none; but not where they disagree."""
    files, in_doubt = {piece.site.file for piece in flasks}, _may_name_temperatures(flasks)

    def served(piece: Piece) -> Piece:
        lists = {
            site: own
            for site, own in general.items()
            if (site.file == piece.site.file or site.file not in files) and _is_about(own, piece)
        }
        values: dict[str, set[str]] = {}
        for header, value in (item for own in lists.values() for item in own.items()):
            values.setdefault(quantity_of(header) or header, set()).add(value)
        if piece.series in in_doubt:
            values["temperature"] = set()
        for site, own in lists.items():
            piece = piece.with_constants({h: v for h, v in own.items() if len(values[quantity_of(h) or h]) == 1}, site)
        return piece

    return list(map(served, flasks))


def with_only_labels(flasks: list[Piece], given: set[str | None]) -> list[Piece]:
    """Where a file names one solute, or one material, its blocks that name none have that one.

    `given` are the quantities for which the user has stated a constant.
    """
    for quantity in {"solute", "material"} - given:
        for file in {piece.site.file for piece in flasks}:
            named = [piece for piece in flasks if piece.site.file == file and quantity in piece.positions]
            cells = pd.concat([piece.column(quantity) for piece in named]).drop_duplicates() if named else pd.Series()
            labels = {own: text_of(cell) for own, cell in zip(_compared(cells), cells, strict=True) if own}
            # The same experiment in a second block is more likely of another material.
            done = {piece.experiment for piece in named} if quantity == "material" else set()
            flasks = [
                piece.with_constants({GLOSSARY[quantity].label: next(iter(labels.values()))}, "the other blocks")
                if len(labels) == 1 and piece.site.file == file and piece.experiment not in done and _names_none(piece)
                else piece
                for piece in flasks
            ]
    return flasks


def _names_none(piece: Piece) -> bool:
    return piece.is_one_material and not piece.has_solute_in_headers
