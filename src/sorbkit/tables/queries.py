"""Read rows to predict, or new measurements, in the terms of a model's own table."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, MATERIAL_ROLES, label
from sorbkit.chemistry.units import unit_between
from sorbkit.errors import InputError
from sorbkit.tables import derived
from sorbkit.tables.columns import Column
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.findings import Finding, row_list
from sorbkit.tables.headers import bracketed, key, measurement_headers
from sorbkit.tables.labels import keys
from sorbkit.tables.translation import Options, Table, Translation, cells_to_write, naming, open_sheet, translate

# Findings on the reading that a user who only predicts must hear of too.
_ANNOUNCED = ("not_data", "other_sheets", "ambiguous_solute", "solute_settled", "molar_mass")


@dataclass(frozen=True)
class Query:
    """`cells` as the user gave them and `frame` as the model reads them, row for row; `notes` are for each row."""

    cells: pd.DataFrame
    frame: pd.DataFrame
    notes: pd.Series
    findings: tuple[Finding, ...] = ()


def read_query(
    table: Table, like: Experiments, options: Options, *, measured: bool = False, partial: bool = False
) -> Query:
    """`measured` rows must give q; `partial` ones, which describe a material, need no conditions."""
    with naming(table):
        sheet = open_sheet(table, options)
        cells, factors = _own_inputs(sheet.cells, like)
        if not measured:  # an answer typed beside the question is not needed, so it cannot be a cause of refusal
            inputs = {column.header for column in like.columns if column.name in like.inputs}
            cells = cells.drop(columns=[header for header in measurement_headers(cells) if header not in inputs])
        if "volume" in like.source.constants and "volume" not in options.constants:  # the flask of the model's table
            options = replace(options, constants={"volume": like.source.constants["volume"], **options.constants})
        read = translate(replace(sheet, cells=cells), options, like, needs_q=measured)
        frame = read.frame.assign(**{name: read.frame[name] * factor for name, factor in factors.items()})
        if not set(frame) & {*like.inputs, "material"} - {"solute"}:
            raise InputError("none of its headers is an input of this model. If they look garbled, give --encoding.")
        frame, notes = _complete(frame, like)
        for finding in read.findings:
            if (
                finding.code in ("unreadable_cell", "impossible_value", "detection_limit")
                and finding.names[0] in like.inputs
            ):
                notes[list(finding.rows)] += f"{finding.code.replace('_', ' ')}: {finding.names[0]}; "
        if not partial:
            require(frame, like)
        if measured:
            frame = derived.with_uptake(frame)[0]
            if frame["q"].isna().all():
                raise InputError("no row has a measurement. Fill in Ce, removal or q.")
        unused = _unused(read, like)
        for column in unused:
            notes[read.frame[column.name].notna()] += f"not an input of this model: {column.name}; "
        names = ", ".join(repr(column.header) for column in unused)
        extra = [Finding("unused", (), f"The model has no input called {names}, so that has no effect.")] * bool(unused)
        kept = [finding for finding in read.findings if finding.code in _ANNOUNCED]
        return Query(cells_to_write(sheet, read.columns), frame, notes, (*kept, *extra))


def _unused(read: Translation, like: Experiments) -> list[Column]:
    """Columns that the user may take to matter, though the model's table had nothing like them."""
    used = {*like.inputs, *(column.name for column in like.columns if column.note != "empty")}
    used |= {"c0", "dose", "ceiling", "mass", "volume"} if "ceiling" in like.inputs else set()
    used |= {"molar_mass"} if any((unit := column.parsed_unit) and unit.molar for column in read.columns) else set()
    return [
        column
        for column in read.columns
        if column.role in ("", *INPUT_ROLES) and column.name not in used and column.name in read.frame
    ]


def _own_inputs(cells: pd.DataFrame, like: Experiments) -> tuple[pd.DataFrame, dict[str, float]]:
    """The user's own inputs under the headers that the model knows, with the factor from any other unit."""
    renamed, factors = {}, {}
    for column in (c for c in like.columns if c.quantity is None and c.name in like.inputs and c.header not in cells):
        name, unit = bracketed(column.header)
        others = {c.header for c in like.columns}
        matches = [
            h for h in cells if h not in others and (key(h) == key(column.header) or key(bracketed(h)[0]) == key(name))
        ]
        if len(matches) > 1:
            raise InputError(f"'{matches[0]}' and '{matches[1]}' both read as '{column.header}'. Remove one.")
        for header in matches:
            conversion = unit_between(bracketed(header)[1] or unit, unit)
            if conversion is None:
                raise InputError(f"'{header}' is in another unit than the model's '{column.header}'. Convert it.")
            renamed[header], factors[column.name] = column.header, conversion.factor
    return cells.rename(columns=renamed), {name: factor for name, factor in factors.items() if factor != 1}


def _complete(frame: pd.DataFrame, like: Experiments) -> tuple[pd.DataFrame, pd.Series]:
    """Add what the model's table already says: a known material's description, and a dose that never varied."""
    notes, train = pd.Series("", frame.index, dtype=object), like.frame
    if "dose" in train and train["dose"].nunique() == 1 and not {"dose", "mass", "ceiling"} & set(frame):
        frame = frame.assign(dose=train["dose"].dropna().iloc[0])
        notes += f"dose {frame['dose'].iloc[0]:g} g/L, as in every training row; "
    names = like.named(*MATERIAL_ROLES)
    frame, typed = conform(frame, like), [column.name for column in like.columns if column.name in names]
    if "material" in frame and "material" in train and frame[typed].isna().any(axis=None):
        first = train.groupby(like.groups["material"]).head(1)
        by = ["study", "material"] if "study" in frame and "study" in train else ["material"]
        first = first.set_axis(pd.MultiIndex.from_arrays([keys(first, name) for name in by]))
        first = first[~first.index.duplicated(keep=False) & first["material"].notna()]
        found = first.reindex(pd.MultiIndex.from_arrays([keys(frame, name) for name in by])).set_axis(frame.index)
        known = found["material"].notna()
        for name in typed:  # a contradiction means the same label on another material
            same = (
                keys(frame, name) == keys(found, name)
                if like.is_text(name)
                else np.isclose(frame[name], found[name], rtol=0.01)
            )
            known &= same | frame[name].isna() | found[name].isna()
        known &= (frame[typed].isna() & found[typed].notna()).any(axis=1)
        if known.any():
            frame = frame.assign(**{name: frame[name].fillna(found[name].where(known)) for name in names})
            notes[known] += "material described as in the training table; "
    return derived.with_descriptions(derived.follow(frame)), notes


def conform(frame: pd.DataFrame, like: Experiments) -> pd.DataFrame:
    """The frame with a column, of gaps if need be, for each of the model's inputs."""
    gaps = {name: pd.Series(np.nan, frame.index, like.frame[name].dtype) for name in like.inputs if name not in frame}
    return frame.assign(**gaps)


def required(like: Experiments) -> list[str]:
    """Inputs without which a prediction would be a guess."""
    usual = [name for name in ("c0", "dose", "ceiling") if derived.column(like.frame, name).notna().mean() > 0.5]
    usual = usual[:2] if len(usual) == 3 else usual
    return usual + (["solute"] if like.count("ion") > 1 and like.frame["solute"].nunique() > 1 else [])


def require(frame: pd.DataFrame, like: Experiments) -> None:
    """Refuse rows that cannot be predicted."""
    for name in required(like):
        if (missing := frame[name].isna()).any():
            what = "C0 and the dose, or C0/dose" if name == "ceiling" else f"{name} ({label(name)})"
            where = "the table lacks" if missing.all() else f"{row_list(frame.index[missing])}: no usable value of"
            hint = f" or give --set {name}=VALUE" if name in GLOSSARY else ""
            raise InputError(f"{where} {what}, which a prediction needs. Fill it in{hint}.")
    if (blank := derived.column(frame, "dose") == 0).any():
        raise InputError(
            f"{row_list(frame.index[blank])}: the dose is zero, so there is no uptake to predict. Remove the row."
        )
