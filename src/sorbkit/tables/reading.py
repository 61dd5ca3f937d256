"""Read a table to learn from: translate it, audit it, and keep the usable rows."""

from dataclasses import replace

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, MATERIAL_ROLES
from sorbkit.tables import audit, derived, labels
from sorbkit.tables.columns import Column, ColumnError
from sorbkit.tables.experiments import Experiments, Source
from sorbkit.tables.findings import Finding, flag
from sorbkit.tables.leaks import find_outcomes
from sorbkit.tables.translation import Options, Table, Translation, naming, open_sheet, table_name, translate


def read_experiments(table: Table, options: Options) -> Experiments:
    """The validated table, with the audit's findings."""
    with naming(table):
        return audited(translate(open_sheet(table, options), options), table_name(table), options)


def audited(read: Translation, name: str, options: Options) -> Experiments:
    """Derive what follows, apply the audit's rules, and leave out the rows that cannot be learned from."""
    findings = [*read.findings, *audit.ratios(read.frame)]
    frame, found = derived.with_uptake(derived.follow(read.frame))
    columns, leaks = find_outcomes(frame, read.columns)
    frame = frame.drop(columns=[c.name for c in columns if c.quantity is None and c.role == "outcome"], errors="ignore")
    frame, dragged = labels.undrag(frame, [c.name for c in columns if c.role in MATERIAL_ROLES and c.name in frame])
    columns = [replace(column, role=column.role or _own_role(frame, column.name)) for column in columns]
    frame = derived.with_descriptions(frame)
    findings += [*found, *leaks, *dragged, *(finding for rule in audit.RULES for finding in rule(frame))]
    _refuse_wrong_units(frame, columns, findings)
    excluded = {row for finding in findings if finding.code in audit.EXCLUDING for row in finding.rows}
    usable = frame[~frame.index.isin(excluded)].dropna(axis=1, how="all")
    if usable.empty:
        raise ColumnError(
            "no row has a usable q. Give a column such as 'q (mg/g)', or C0 and the dose with Ce or removal "
            "(a constant that the sheet leaves out: --set dose=1 --set c0=50).",
            columns,
        )
    usable = usable[
        [name for name in GLOSSARY if name in usable] + sorted(name for name in usable if name not in GLOSSARY)
    ]
    roles = {name: GLOSSARY[name].role for name in usable if name in GLOSSARY} | {
        c.name: c.role for c in columns if c.role != "ignored"
    }
    inputs = {name: roles[name] for name in usable if roles.get(name) in INPUT_ROLES}
    simulated = bool(labels.keys(usable, "study").str.fullmatch(r"simulated (study \d+|laboratory)").any())
    constants = {quantity: str(value) for quantity, value in options.constants.items()}
    source = Source(name, read.sheet.sheet, read.sheet.encoding, len(frame), simulated, constants)
    findings += [
        *_twins(usable, [name for name, role in inputs.items() if role in MATERIAL_ROLES]),
        *_what_is_missing(usable),
    ]
    return Experiments(usable, inputs, tuple(columns), tuple(findings), source)


def _own_role(frame: pd.DataFrame, name: str) -> str:
    """Preparation is the cautious reading: it keeps rows that share the value in one material."""
    if "material" not in frame:
        return "preparation"
    varies = frame[name].groupby([labels.keys(frame, "study"), frame["material"]]).nunique().gt(1).any()
    return "condition" if varies else "preparation"


def _refuse_wrong_units(frame: pd.DataFrame, columns: list[Column], findings: list[Finding]) -> None:
    headers = {column.name: f"'{column.header}' (read as {column.unit})" for column in columns}
    for finding in findings:
        name = finding.names[0] if finding.code == "impossible_value" else ""
        if name in ("q", "c0", "dose", "time", "temperature", "ph") and len(finding.rows) > max(2, frame[name].count()):
            raise ColumnError(
                f"most values of {headers.get(name, name)} are impossible, so its unit is probably wrong, "
                "often by a factor of 1000. "
                "Correct the header, or describe the column with --columns.",
                columns,
            )
    over = [row for finding in findings if finding.code == "mass_balance" for row in finding.rows]
    if len(over) > frame["q"].count() / 2:
        suspects = ", ".join(
            headers[name] for name in ("q", "dose", "mass", "volume", "c0", "ceiling") if name in headers
        )
        raise ColumnError(
            f"in {len(over)} of {len(frame)} rows q is above what the flask held (C0/dose), so a unit is wrong. "
            f"{audit.explaining_factor(frame.loc[over])} Check {suspects}; correct the header, or use --columns.",
            columns,
        )


def _twins(frame: pd.DataFrame, descriptors: list[str]) -> list[Finding]:
    materials = pd.Series(labels.material_codes(frame, descriptors), frame.index)
    twins = materials.groupby([labels.keys(frame, "study"), labels.codes(frame, descriptors)]).transform("nunique") > 1
    message = (
        "Some materials differ only in their labels, and a label is never an input, so they get the same predictions. "
        "Add a column that says how they differ, such as Modification or a loading."
    )
    return flag("same_description", twins, message, "material")


def _what_is_missing(frame: pd.DataFrame) -> list[Finding]:
    findings = []
    if "ceiling" not in frame:
        wanted = (
            "volume=0.05"
            if "mass" in frame
            else "dose=1"
            if "c0" in frame
            else "c0=50"
            if "dose" in frame
            else "c0=50 --set dose=1"
        )
        message = (
            f"Without C0 and the dose there is no ceiling. With your value, as in --set {wanted}, predictions "
            "would keep to the mass balance and come with removal and Ce."
        )
        findings.append(Finding("no_ceiling", (), message))
    if "solute" in frame:
        findings += flag(
            "no_solute_cell",
            frame["solute"].isna(),
            "The solute is blank. The rows are kept, without descriptors.",
            "solute",
        )
    else:
        message = (
            "No solute is named. With it, as in --set solute=phosphate, "
            "sorbkit would check its chemistry and notice rows of another solute."
        )
        findings.append(Finding("no_solute", (), message))
    return findings
