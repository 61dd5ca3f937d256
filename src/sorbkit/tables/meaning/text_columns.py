"""What a column of text is, judged by its cells: units, solutes, papers, series, or free text."""

import re
from dataclasses import replace

import pandas as pd

from sorbkit.chemistry.compounds import parse_compound
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.experiments.series.series import FEWEST_POINTS
from sorbkit.system.messages import Message
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.cells import parse_labels
from sorbkit.tables.meaning.headers import is_bookkeeping, key, meaning, quantity_of
from sorbkit.tables.meaning.vocabulary import LIKE_BC500, mentions_coexisting, mentions_experiment, names_equation

# A column's texts are judged from its first rows, which bounds the time on a very long table.
_ROWS_JUDGED = 20000
# Categories repeat and are short. Text is free if it has more different values than both this count and this share of
# its rows, so that a model could learn nothing from them; or if it is typically as long as a sentence.
_FEW_CATEGORIES, _SHARE_DIFFERENT, _LONGEST_CATEGORY = 5, 0.5, 50
# Most of a column's labels must be of a kind, but not all: some papers go by a bare name, and not every dye is known.
_MOST_LABELS = 0.5
# Above this atomic weight (g/mol) come Cr and the heavy metals; Na, K, Mg and Ca, the usual competing ions, lie below.
HEAVY_METAL = 50
# No unit's spelling is longer.
_LONGEST_UNIT = 16
# Under these a column usually numbers the rows. Where its labels recur, they name the materials or the series.
_NAMES_MATERIAL = re.compile(r"(sample)?(id|code|label)|name|编号")
_NAMES_SERIES = re.compile(r"(run|exp|experiment|test)(no|id|number)?|fig.{0,6}|实验号")
_BY_CELLS = Message("by_cells", "by what its cells hold")
_SAYS_UNIT = re.compile(r"\bunit|\buom\b|单位|einheit|unidad", re.IGNORECASE)


def first_labels(column: Column, sheet: Sheet) -> pd.Series:
    return parse_labels(sheet.cells_of(column).iloc[:_ROWS_JUDGED], unify=False).dropna()


def is_free_text(labels: pd.Series) -> bool:
    seldom_repeats = labels.nunique() > max(_FEW_CATEGORIES, _SHARE_DIFFERENT * len(labels))
    return bool(seldom_repeats or labels.str.len().median() > _LONGEST_CATEGORY)


def look_like_citations(labels: pd.Series) -> bool:
    """`Source` names a paper in some tables and a series of runs in others."""
    cites = labels.str.contains(r"(?:19|20)\d\d|et al|^\[?\d+\]?$|10\.\d{4}|(?i:paper|study|ref)")
    return bool(cites.mean() > _MOST_LABELS)


def _is_solute(label: str) -> bool:
    ion = parse_solute(label)[0]
    # CS and PB may be biochars, and Zn what one was loaded with.
    is_plain_ion = ion and ion.atomic_weight > HEAVY_METAL and not (label.isalpha() and label.isupper())
    return bool(parse_compound(label) or is_plain_ion)


def _kind(column: Column, labels: pd.Series) -> str | None:
    distinct = pd.Series(labels.unique())
    if distinct.str.contains(r"\b10\.\d{4,9}/").mean() > _MOST_LABELS:
        return "study"
    if (
        distinct.str.contains(r"et al|[^\W\d]{2}.{0,3}\b(?:19|20)\d\d[a-z]?\)?$").mean() > _MOST_LABELS
        and column.role == UNDECIDED
    ):
        return "study"
    if is_free_text(labels):
        return None
    runs = (labels != labels.shift()).sum()
    is_grouped = len(distinct) > 1 and len(labels) >= FEWEST_POINTS * runs
    if is_grouped and _NAMES_SERIES.fullmatch(key(column.header)):
        return "series"
    like_biochars = column.role == UNDECIDED and distinct.str.fullmatch(LIKE_BC500).mean() > _MOST_LABELS
    if like_biochars or (
        len(distinct) > 1 and 2 * len(distinct) <= len(labels) and _NAMES_MATERIAL.fullmatch(key(column.header))
    ):
        return "material"
    is_other_role = mentions_coexisting(column.header) or re.search("(?i)dop|load|modif|impreg|second", column.header)
    if distinct.map(_is_solute).mean() >= _MOST_LABELS and not is_other_role and not is_bookkeeping(column.header):
        return "solute"
    topics = distinct.map(lambda text: mentions_experiment(text) or quantity_of(text) in ("c0", "dose", "ph", "time"))
    are_topics = topics.sum() > 1 and topics.mean() >= _MOST_LABELS
    is_source = quantity_of(column.header) == "study" and column.role == "ignored"
    return "series" if len(distinct) > 1 and (are_topics or is_source) else None


def by_their_cells(columns: list[Column], constants: list[Column], sheet: Sheet) -> list[Column]:
    """An unknown column of DOIs, of solutes or of experiments' names is that, if no other column is."""
    result, taken = [], {column.quantity for column in columns + constants}
    taken |= {"solute"} if any((found := meaning(column.header)) and found.solute for column in columns) else set()
    for column in columns:
        is_unknown = not (column.quantity or column.is_described or column.asks) and column.role != "outcome"
        may_name = is_unknown and (_NAMES_SERIES.fullmatch(key(column.header)) or sheet.numbers(column).mostly_text)
        if may_name and not (labels := first_labels(column, sheet)).empty:
            if column.role == UNDECIDED and labels.drop_duplicates().map(names_equation).all():
                column = column.as_own("outcome", Message("computed", "computed from the measurement"))
            elif (kind := _kind(column, labels)) and kind not in taken and not key(column.header).startswith("note"):
                column = column.holding(kind, reason=_BY_CELLS)
                taken.add(kind)
        result.append(column)
    return result


def _units_in(column: Column, sheet: Sheet) -> pd.Series | None:
    """A column's cells, if they are all units. A lone letter such as C or M is one only under a header that says so."""
    cells = sheet.cells_of(column)
    first = next((cell for cell in cells.iloc[:_ROWS_JUDGED] if isinstance(cell, str) and cell.strip()), "")
    if (
        not first
        or len(first) > _LONGEST_UNIT
        or first[0].isdigit()
        or not is_unit(first)
        or quantity_of(column.header)
    ):
        return None
    labels = parse_labels(cells, unify=False)
    distinct = labels.dropna().unique()
    is_plain = _SAYS_UNIT.search(column.header) or any(len(label) > 2 for label in distinct)
    return labels if len(distinct) and is_plain and all(map(is_unit, distinct)) else None


def with_cell_units(sheet: Sheet) -> tuple[Sheet, dict[str, Column]]:
    """The sheet, with each column of units given to the bare columns that it fits. Also those columns, by label."""
    given: dict[str, pd.Series] = {}
    of_units: dict[str, Column] = {}
    for at, column in enumerate(sheet.columns):
        if (labels := _units_in(column, sheet)) is None:
            continue
        fitting = [
            (abs(position - at + 0.5), own.label, found.quantity, {unit.molar for unit in units if unit})
            for position, own in enumerate(sheet.columns)
            if (found := meaning(own.header)) and not found.unit and GLOSSARY[found.quantity].unit
            if all(
                units := [
                    parse_unit(text, str(GLOSSARY[found.quantity].dimension)) for text in labels.dropna().unique()
                ]
            )
        ]
        if not fitting or len(min(fitting)[3]) > 1:
            question = "it holds units; move them to the header, or beside each number, and ignore it"
            is_in_headers = labels.nunique() == 1 and not fitting
            of_units[column.label] = (
                column.as_own("ignored") if is_in_headers else column.asking(Message("holds_units", question))
            )
            continue
        _, nearest, quantity, _ = min(fitting)
        partners = [label for _, label, its, _ in fitting if {its, quantity} == {"c0", "ce"} and label not in given]
        given |= dict.fromkeys([nearest, *partners], labels)
        of_units[column.label] = column.as_own(
            "ignored", Message("gives_units", "the units of '{other}'", other=nearest)
        )
    return (replace(sheet, cell_units=given) if given else sheet), of_units
