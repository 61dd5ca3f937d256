"""A list of assays as the user keeps it: flasks to run, and results as they were typed."""

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sorbkit.api.model import Model
from sorbkit.api.suggesting import bench_sheet
from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import MATERIAL_ROLES, is_label, label
from sorbkit.experiments.derived import column_or_gaps, final_concentrations, stated_ce
from sorbkit.experiments.grouping import label_key
from sorbkit.experiments.materials import agree
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.table import Experiments
from sorbkit.planning.knobs import Setting
from sorbkit.system.errors import InputError
from sorbkit.system.strict_json import to_json
from sorbkit.tables.options import Options, TableLike
from sorbkit.tables.typed_inputs import read_value
from sorbkit.uncertainty.calibrating import MOST_ASSAYS, check_solutes

# Heads each assay's key on a bench sheet, by which it is known again whatever else was corrected.
_CODE = "Sample code"
# A sheet in hours gives 1399.8 min for 1400.
_SETTABLE_DIGITS = 4
# This much of an upload's token tells its mixtures from another's.
_MARK = 4


def new_key() -> str:
    """It starts with a letter, or a spreadsheet might take it for a number."""
    return f"k{secrets.token_hex(3)}"


@dataclass(frozen=True)
class Assay:
    """One flask, in the glossary's names and units. Its `conditions` and its `result` are texts, as in a form.

    The result is the quantity that is `measured`: "ce" or "q". `was` has, by quantity, what the last upload replaced.
    Its biochar may still be called by one of its `former_names` on a sheet that was printed earlier.
    """

    biochar: dict[str, Setting]
    solute: dict[str, Setting]
    conditions: dict[str, str]
    measured: str
    result: str = ""
    was: dict[str, str] = field(default_factory=dict)
    former_names: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return str(self.biochar.get("material", "A biochar without a name"))

    @property
    def owner(self) -> tuple[str, ...]:
        """Tells biochars apart: by study and label, or else by description."""
        names = ("study", "material") if "material" in self.biochar else sorted(self.biochar)
        return tuple(label_key(str(self.biochar.get(name, ""))) for name in names)


def fingerprint(assays: Mapping[str, Assay]) -> str:
    """Differs whenever anything does that a calibration would use."""
    done = [replace(own, was={}, former_names=[]) for own in assays.values() if own.result]
    return hashlib.sha256(to_json(done).encode()).hexdigest()


def value_of(name: str, text: str, train: Experiments) -> Setting:
    """A condition or a result, or a refusal. An empty text is a gap."""
    if not text:
        return np.nan
    if text.startswith(("<", "≤", "＜")):
        raise InputError("detection_limit", "for a value below the detection limit, type half of that limit.")
    return text if is_label(name) or train.is_text(name) else read_value(name, name, text, train)


def description_value(name: str, text: str, model: Model) -> dict[str, Setting]:
    """One part of a description; or none, if its text is empty."""
    return {name: value_of(name, text, model.predictor.train)} if text else {}


def as_text(value: Setting) -> str:
    # Without an exponent or a separator of thousands, so that it reads back the same in any locale.
    return value if isinstance(value, str) else np.format_float_positional(value, 6, fractional=False, trim="-")


def assays_in(frame: pd.DataFrame, model: Model) -> list[Assay]:
    """Rows in a model's own terms. The result is Ce wherever that gives the row's q."""
    train, assays = model.predictor.train, []
    described = ["study", "material", *train.other_origins, *train.given(*MATERIAL_ROLES)]
    of_the_solute = dict.fromkeys(["solute", *train.given("solute"), "flask"])
    settable = dict.fromkeys(["c0", "dose", *train.given("condition"), *co_solute_columns(frame)])
    settable |= dict.fromkeys(model.predictor.model.isotherms.reader.heeded)
    c0, dose, q, ce = (*(column_or_gaps(frame, name) for name in ("c0", "dose", "q")), stated_ce(frame))
    is_flask = (c0.notna() & dose.notna()).to_numpy()
    by_ce = is_flask & (q.isna().to_numpy() | agree(balance.uptake(c0, ce, dose).to_numpy(), q.to_numpy()))
    for at, row in enumerate(frame.to_dict("records")):
        stated = {name: value for name, value in row.items() if pd.notna(value)}
        names = [name for name in settable if name in stated and not (is_flask[at] and name in ("ceiling", "ce"))]
        result = (ce if by_ce[at] else q).iloc[at]
        assays.append(
            Assay(
                biochar={name: stated[name] for name in described if name in stated},
                solute={name: stated[name] for name in of_the_solute if name in stated},
                conditions={name: as_text(stated[name]) for name in names if name not in of_the_solute},
                measured="ce" if by_ce[at] else "q",
                result="" if pd.isna(result) else as_text(result),
            )
        )
    return assays


def suggested(model: Model, known: Mapping[str, Setting], count: int) -> list[Assay]:
    """The flasks that would teach most about a biochar of the user's own, given what is `known` of it and the water."""
    if not 1 <= count <= MOST_ASSAYS:
        raise InputError("bad_count", "ask for 1 to {most} assays.", most=MOST_ASSAYS)
    options = Options(constants=known, materials="own")
    return planned(model, bench_sheet(model, None, count, "learn", {}, {}, options))


def planned(model: Model, sheet: TableLike) -> list[Assay]:
    """The flasks of a bench sheet that sorbkit wrote, which has the study of any biochar that is not the user's own."""
    frame = model.query(sheet, Options(materials="own")).frame
    times = frame.filter(["time", "pyrolysis_time"]).map(lambda value: float(f"{value:.{_SETTABLE_DIGITS}g}"))
    return assays_in(frame.assign(**times), model)


def uploaded(model: Model, table: TableLike, options: Options, mark: str) -> list[tuple[str, Assay]]:
    """The flasks of a filled sheet, each with any code that it has there. `mark` keeps its mixtures apart."""
    query = model.query(table, options, measured=True)
    frame, cells = query.frame, query.sheet.cells
    check_solutes(frame, model.predictor.train)
    assays = assays_in(frame.assign(flask=f"{mark[:_MARK]} " + frame["flask"]) if "flask" in frame else frame, model)
    codes = cells.loc[frame.index, cells.columns == _CODE].astype(str).agg("".join, axis=1).reindex(frame.index)
    return [(str(code).strip(), assay) for code, assay in zip(codes, assays, strict=True)]


def followed_by(model: Model) -> list[Assay]:
    """Those that a model was calibrated on. It keeps their q, from which Ce follows."""
    own = model.predictor.assays
    return assays_in(own.assign(ce=final_concentrations(own)), model) if len(own) else []


def as_bench_sheet(coded: Mapping[str, Assay], model: Model) -> pd.DataFrame:
    """With any results so far, to fill in and upload."""
    train, assays = model.predictor.train, list(coded.values())
    parts = [
        pd.DataFrame([own.biochar | own.solute for own in assays]),
        pd.DataFrame([own.conditions for own in assays]),
        pd.DataFrame([{own.measured: own.result} for own in assays]),
    ]

    def cell(name: str, text: object) -> object:
        try:
            return value_of(name, text, train) if isinstance(text, str) else text
        except InputError:  # a slip is handed back as it was typed
            return text

    parts[1:] = [part.apply(lambda own: own.map(lambda text: cell(own.name, text))) for part in parts[1:]]
    return pd.concat([pd.Series(list(coded), name=_CODE), *parts], axis=1).rename(
        columns=lambda name: label(name, train.basis)
    )
