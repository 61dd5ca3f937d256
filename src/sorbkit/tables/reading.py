"""Read a table to learn from: translate it, audit it, and keep the usable rows."""

from dataclasses import replace

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, MATERIAL_ROLES
from sorbkit.chemistry.units import parse_unit
from sorbkit.experiments.audit.designs import designed
from sorbkit.experiments.audit.leaks import NOT_ADMITTED, find_outcomes
from sorbkit.experiments.audit.omissions import missing_ceiling, missing_solute, undescribed_differences
from sorbkit.experiments.audit.rules import MASS_BALANCE, NEGATIVE_Q, REMOVAL_ONLY, apply_rules
from sorbkit.experiments.audit.slips import explaining_factor
from sorbkit.experiments.audit.typed_values import IMPOSSIBLE_VALUE, contradicted_ratios
from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import (
    column_or_gaps,
    stated_removal,
    with_cycles,
    with_derived,
    with_descriptions,
    with_no_ion,
    with_uptake,
)
from sorbkit.experiments.findings import Finding, on_their_sheets
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import at_place
from sorbkit.system.remedies import Remedy
from sorbkit.tables.joining.gathering import gather
from sorbkit.tables.joining.joined import Joined, join
from sorbkit.tables.joining.lookups import NOT_LOOKED_UP
from sorbkit.tables.layout.cutting import HIDDEN_ROW, NOT_DATA
from sorbkit.tables.layout.ledger import BLOCKS_LEFT_OUT, BLOCKS_UNKNOWN, Kind
from sorbkit.tables.meaning.column_map import ColumnError
from sorbkit.tables.meaning.headers import name_and_unit
from sorbkit.tables.meaning.labels import mended_labels
from sorbkit.tables.meaning.translation import translate
from sorbkit.tables.meaning.vocabulary import says_of_values
from sorbkit.tables.options import Options, Tables, table_name

# Findings that say which of the user's numbers were not used. Every command that reads a table tells of these.
LEFT_OUT = (BLOCKS_LEFT_OUT, BLOCKS_UNKNOWN, HIDDEN_ROW, NOT_DATA, NOT_LOOKED_UP, NOT_ADMITTED)
# Up to this many impossible cells in a column are slips, even in a table so small that they are most of it.
_MOST_SLIPS = 2
# If over this share of the rows is above the ceiling, the fault lies in a column's unit and not in those rows.
_MOST_ABOVE_CEILING = 0.5


def read_experiments(tables: Tables, options: Options) -> Experiments:
    """The validated table, with the audit's findings."""
    with at_place(table_name(tables)):
        return audited(read_joined(tables, options), options)


def read_joined(tables: Tables, options: Options) -> Joined:
    """Every flask of the tables, translated; nothing is excluded yet."""
    return join(gather(tables, options), lambda sheet, bases: translate(sheet, options, bases), table_name(tables))


def audited(read: Joined, options: Options) -> Experiments:
    """Derive what follows, apply the audit's rules, and leave out the rows that cannot be learned from."""
    findings = [*read.findings, *contradicted_ratios(read.frame)]
    frame, found = with_uptake(with_derived(with_no_ion(with_cycles(read.frame, read.findings))))
    descriptors = [column.name for column in read.columns if column.role in MATERIAL_ROLES and column.name in frame]
    frame, dragged = mended_labels(frame, descriptors, read.columns)
    said = {column.name: says_of_values(column.header) for column in read.columns if not column.quantity}
    columns, leaks = find_outcomes(frame, read.columns, said)
    unused = {column.name for column in read.columns} - {column.name for column in columns if column.is_used}
    frame = frame.drop(columns=list(unused), errors="ignore")
    columns = [replace(column, role=column.role or _own_role(frame, column.name, read)) for column in columns]
    frame = with_descriptions(frame)
    findings += [*found, *leaks, *dragged, *apply_rules(frame)]
    _refuse_wrong_units(frame, columns, findings)
    excluded = {row for finding in findings if finding.excludes for row in finding.keys}
    usable = frame[~frame.index.isin(excluded)].dropna(axis=1, how="all")
    removal_only = [key for finding in findings if finding.kind == REMOVAL_ONLY for key in finding.keys]
    removals = frame.assign(removal=stated_removal(frame)).loc[removal_only].dropna(axis=1, how="all")
    faulty = {row for finding in findings if finding.excludes and finding.kind != NEGATIVE_Q for row in finding.keys}
    releases = frame[frame.index.isin(excluded - faulty)].dropna(axis=1, how="all")
    if usable.empty and removals.empty:
        raise ColumnError(
            columns,
            "no_usable_rows",
            "no row has a usable q. It needs a column such as 'q (mg/g)', or C0 and the dose with Ce or removal.",
            Remedy.STATE_CONSTANTS,
            constants={"dose": 1, "c0": 50},
        )
    usable = _in_order(usable if len(usable) else removals[:0].assign(q=0.0))
    roles = {name: GLOSSARY[name].role for name in frame if name in GLOSSARY} | {
        c.name: c.role for c in columns if c.role != "ignored"
    }
    roles |= dict.fromkeys(co_solute_columns(frame), "condition")
    inputs = {name: roles[name] for name in usable if roles.get(name) in INPUT_ROLES}
    simulated = bool(label_keys(frame, "study").str.fullmatch(r"simulated (study \d+|laboratory)").any())
    constants = {quantity: str(value) for quantity, value in options.constants.items()}
    source = replace(read.source, simulated=simulated, constants=constants)
    if len(usable):
        findings += undescribed_differences(usable, [name for name, role in inputs.items() if role in MATERIAL_ROLES])
        findings += missing_ceiling(usable)
    findings += missing_solute(usable if len(usable) else removals)
    typed = [own.name for own in columns if own.role in ("condition", "preparation")]
    findings += designed((usable if len(usable) else removals).filter(dict.fromkeys(typed)))
    located = tuple(on_their_sheets(findings, source))
    return Experiments(usable, inputs, tuple(columns), located, source, removals=_in_order(removals), releases=releases)


def _in_order(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[[name for name in GLOSSARY if name in frame] + sorted(name for name in frame if name not in GLOSSARY)]


def _own_role(frame: pd.DataFrame, name: str, read: Joined) -> str:
    """Preparation is the cautious reading: it keeps rows that share the value in one material.

    Without labels, a concentration is a condition, and so is a column that only some blocks have.
    """
    if "material" not in frame:
        blocks = sum(block.kind == Kind.FLASKS.value for block in read.source.blocks)
        is_dissolved = parse_unit(name_and_unit(name)[1], "concentration") and "ppm" not in name
        return "condition" if is_dissolved or (blocks > 1 and frame[name].isna().any()) else "preparation"
    varies = frame[name].groupby([label_keys(frame, "study"), frame["material"]]).nunique().gt(1).any()
    return "condition" if varies else "preparation"


def _refuse_wrong_units(frame: pd.DataFrame, columns: list[Column], findings: list[Finding]) -> None:
    """Refuse a table in which most rows are impossible: leaving them out would hide a wrong unit."""
    headers = {column.name: f"'{column.label}' (read as {column.unit})" for column in columns}
    for finding in findings:
        name = finding.names[0] if finding.kind == IMPOSSIBLE_VALUE else ""
        is_essential = name in ("q", "c0", "dose", "time", "temperature", "ph")
        # The impossible cells are gaps by now, so the column's count is that of the possible ones.
        if is_essential and len(finding.keys) > max(_MOST_SLIPS, frame[name].count()):
            raise ColumnError(
                columns,
                "mostly_impossible",
                "most values of {column} are impossible, so its unit is probably wrong, often by a factor of 1000.",
                Remedy.DESCRIBE_COLUMN,
                column=headers.get(name, name),
            )
    if frame["q"].count() > _MOST_SLIPS and "ce" in frame and (frame["ce"] > column_or_gaps(frame, "c0")).all():
        template = "{ce} is above {c0} in every row, so a unit is wrong or the two are swapped."
        values = {name: headers.get(name, name) for name in ("c0", "ce")}
        raise ColumnError(columns, "ce_above_c0", template, Remedy.DESCRIBE_COLUMN, **values)
    over = [row for finding in findings if finding.kind == MASS_BALANCE for row in finding.keys]
    if len(over) > _MOST_ABOVE_CEILING * frame["q"].count():
        raise ColumnError(
            columns,
            "mostly_above_ceiling",
            "in {count} of {total} rows q is above what the flask held (C0/dose), so a unit is wrong. "
            "{cause} Check {suspects}.",
            Remedy.DESCRIBE_COLUMN,
            count=len(over),
            total=len(frame),
            cause=explaining_factor(frame.loc[over]),
            suspects=[headers[name] for name in ("q", "dose", "mass", "volume", "c0", "ceiling") if name in headers],
        )
