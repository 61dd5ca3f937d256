"""Read a table to learn from: translate it, audit it, and keep the usable rows."""

from dataclasses import replace

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, MATERIAL_ROLES
from sorbkit.experiments.audit.leaks import find_outcomes
from sorbkit.experiments.audit.omissions import missing_ceiling, missing_solute, undescribed_differences
from sorbkit.experiments.audit.rules import MASS_BALANCE, apply_rules
from sorbkit.experiments.audit.slips import explaining_factor
from sorbkit.experiments.audit.typed_values import IMPOSSIBLE_VALUE, contradicted_ratios
from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import with_derived, with_descriptions, with_uptake
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.table import Experiments, Source
from sorbkit.system.errors import at_place
from sorbkit.system.remedies import Remedy
from sorbkit.tables.layout.opening import open_sheet
from sorbkit.tables.meaning.column_map import ColumnError
from sorbkit.tables.meaning.labels import undrag
from sorbkit.tables.meaning.translation import Translation, translate
from sorbkit.tables.options import Options, TableLike, table_name

# Up to this many impossible cells in a column are slips, even in a table so small that they are most of it.
_MOST_SLIPS = 2
# If over this share of the rows is above the ceiling, the fault lies in a column's unit and not in those rows.
_MOST_ABOVE_CEILING = 0.5


def read_experiments(table: TableLike, options: Options) -> Experiments:
    """The validated table, with the audit's findings."""
    with at_place(table_name(table)):
        return audited(translate(open_sheet(table, options), options), table_name(table), options)


def audited(read: Translation, name: str, options: Options) -> Experiments:
    """Derive what follows, apply the audit's rules, and leave out the rows that cannot be learned from."""
    findings = [*read.findings, *contradicted_ratios(read.frame)]
    frame, found = with_uptake(with_derived(read.frame))
    columns, leaks = find_outcomes(frame, read.columns)
    frame = frame.drop(columns=[c.name for c in columns if c.quantity is None and c.role == "outcome"], errors="ignore")
    frame, dragged = undrag(frame, [c.name for c in columns if c.role in MATERIAL_ROLES and c.name in frame])
    columns = [replace(column, role=column.role or _own_role(frame, column.name)) for column in columns]
    frame = with_descriptions(frame)
    findings += [*found, *leaks, *dragged, *apply_rules(frame)]
    _refuse_wrong_units(frame, columns, findings)
    excluded = {row for finding in findings if finding.excludes for row in finding.rows}
    usable = frame[~frame.index.isin(excluded)].dropna(axis=1, how="all")
    if usable.empty:
        raise ColumnError(
            columns,
            "no_usable_rows",
            "no row has a usable q. It needs a column such as 'q (mg/g)', or C0 and the dose with Ce or removal.",
            Remedy.STATE_CONSTANTS,
            constants={"dose": 1, "c0": 50},
        )
    usable = usable[
        [name for name in GLOSSARY if name in usable] + sorted(name for name in usable if name not in GLOSSARY)
    ]
    roles = {name: GLOSSARY[name].role for name in usable if name in GLOSSARY} | {
        c.name: c.role for c in columns if c.role != "ignored"
    }
    inputs = {name: roles[name] for name in usable if roles.get(name) in INPUT_ROLES}
    simulated = bool(label_keys(usable, "study").str.fullmatch(r"simulated (study \d+|laboratory)").any())
    constants = {quantity: str(value) for quantity, value in options.constants.items()}
    source = Source(name, read.sheet.sheet, read.sheet.encoding, len(frame), simulated, constants)
    findings += [
        *undescribed_differences(usable, [name for name, role in inputs.items() if role in MATERIAL_ROLES]),
        *missing_ceiling(usable),
        *missing_solute(usable),
    ]
    return Experiments(usable, inputs, tuple(columns), tuple(findings), source)


def _own_role(frame: pd.DataFrame, name: str) -> str:
    """Preparation is the cautious reading: it keeps rows that share the value in one material."""
    if "material" not in frame:
        return "preparation"
    varies = frame[name].groupby([label_keys(frame, "study"), frame["material"]]).nunique().gt(1).any()
    return "condition" if varies else "preparation"


def _refuse_wrong_units(frame: pd.DataFrame, columns: list[Column], findings: list[Finding]) -> None:
    """Refuse a table in which most rows are impossible: leaving them out would hide a wrong unit."""
    headers = {column.name: f"'{column.label}' (read as {column.unit})" for column in columns}
    for finding in findings:
        name = finding.names[0] if finding.kind == IMPOSSIBLE_VALUE else ""
        is_essential = name in ("q", "c0", "dose", "time", "temperature", "ph")
        # The impossible cells are gaps by now, so the column's count is that of the possible ones.
        if is_essential and len(finding.rows) > max(_MOST_SLIPS, frame[name].count()):
            raise ColumnError(
                columns,
                "mostly_impossible",
                "most values of {column} are impossible, so its unit is probably wrong, often by a factor of 1000.",
                Remedy.DESCRIBE_COLUMN,
                column=headers.get(name, name),
            )
    over = [row for finding in findings if finding.kind == MASS_BALANCE for row in finding.rows]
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
