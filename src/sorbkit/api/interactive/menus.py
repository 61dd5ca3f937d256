"""What a form can offer: the names that sorbkit knows, and the inputs and biochars of a model."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from sorbkit.api.model import Model
from sorbkit.chemistry.catalogue import EQUATIONS
from sorbkit.chemistry.glossary import FLAGS, GLOSSARY, INPUT_ROLES, MATERIAL_ROLES, Quantity, is_log, label
from sorbkit.chemistry.units import unit_symbols
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.grouping import positions_by
from sorbkit.experiments.ranges import is_wide
from sorbkit.experiments.table import Experiments
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.planning.designs.kinds import KINDS
from sorbkit.planning.knobs import Setting
from sorbkit.system.display import capitalised
from sorbkit.system.errors import InputError
from sorbkit.tables.designed.choosing import Names
from sorbkit.tables.designed.reading import read_design
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.options import Options, TableLike
from sorbkit.tables.typed_inputs import read_value

# A material without a label goes by this much of its description.
_WORDS_IN_A_TITLE = 4
# As many as the workspace keeps open.
_MODELS_KEPT = 4


def quantities() -> list[Quantity]:
    """All that a column may mean."""
    return list(GLOSSARY.values())


def units_on_offer() -> dict[str, list[str]]:
    """For each quantity that has a unit, those that it may be given in."""
    return {name: unit_symbols(q.dimension) for name, q in GLOSSARY.items() if q.unit and q.dimension}


def usual_factors() -> list[str]:
    """What a designed experiment may vary, each with its unit."""
    is_set = ("condition", "preparation")
    return [label(name) for name, own in GLOSSARY.items() if own.role in is_set and name not in FLAGS.values()]


def equations() -> dict[str, str]:
    return {name: own.label for of_a_kind in EQUATIONS.values() for name, own in of_a_kind.items()}


def regressors() -> dict[str, str]:
    return {name: own.label for name, own in CATALOGUE.items()}


def designs() -> dict[str, str]:
    return {
        name: f"{capitalised(own.label)}, {own.factors[0]} to {own.factors[1]} factors" for name, own in KINDS.items()
    }


def designed_runs(table: TableLike, options: Options, factors: list[str], responses: list[str]) -> DesignedRuns:
    """The factors and responses that `surface` would find, for a form that asks about each."""
    return read_design(table, options, Names(factors, responses))


def typed_number(called: str, text: str) -> float:
    """A number without a unit, by the rules for a table's cell."""
    cell = parse_cell(text, None)
    if math.isnan(cell.value) or cell.is_limit or cell.unit not in (None, "", "%"):
        raise InputError("not_a_number", "{called}: '{text}' is not one plain number.", called=called, text=text)
    return cell.value


def typed_amount(model: Model, called: str, quantity: str, text: str) -> float:
    """In the glossary's unit. The text may have any other."""
    return read_value(called, quantity, text, model.predictor.train)


@dataclass(frozen=True)
class Input:
    """An input that the user gives, with its `levels` in the table, or else its range there and the `possible` one."""

    name: str
    label: str
    role: str
    varies: bool
    levels: list[str] | None = None
    low: float | None = None
    high: float | None = None
    log: bool = False
    possible: tuple[float, float] = (-math.inf, math.inf)


@lru_cache(maxsize=_MODELS_KEPT)
def inputs(model: Model) -> list[Input]:
    train, described = model.predictor.train, []
    for name in train.given(*INPUT_ROLES):
        values = train.frame[name].dropna()
        if is_log(name) and (values > 0).mean() > 0.5:  # a stray zero would rule out a logarithmic slider
            values = values[values > 0]
        plain = Input(name, label(name, train.basis), train.inputs[name], values.nunique() > 1)
        if train.is_text(name):
            described.append(replace(plain, levels=sorted(values.unique())))
            continue
        possible = (GLOSSARY[name].low, GLOSSARY[name].high) if name in GLOSSARY else plain.possible
        described.append(replace(plain, low=values.min(), high=values.max(), log=is_wide(values), possible=possible))
    return described


@dataclass(frozen=True)
class Biochar:
    """A material that a model knows, by its number, with the `values` of its most typical flask.

    `identity` has its study, its label, and any feedstock or modification that is no input. `description` names
    the values that say how it was made and what it is like, and are known.
    """

    index: int
    title: str
    identity: dict[str, str]
    values: dict[str, Setting]
    description: list[str]
    is_assayed: bool


def _ranks(flasks: pd.DataFrame, material: np.ndarray, required: list[str]) -> np.ndarray:
    """The lowest is the flask that shares most settings with the others of its material.

    The commonest value of each setting might never have been run. Among equals the longest flask comes first, which
    is nearest to equilibrium. One that could take up nothing comes last.
    """
    shared = sum(flasks.groupby([material, name], dropna=False)[name].transform("size") for name in flasks)
    is_flask = flasks[required].notna().all(axis=1) & flasks.filter(["c0", "ceiling", "time"]).ne(0).all(axis=1)
    time = column_or_gaps(flasks, "time").fillna(np.inf)
    return np.argsort(np.lexsort((-time, -np.asarray(shared), ~is_flask)))


def _title(identity: dict[str, str], described: list[Setting], known: Experiments) -> str:
    words = [own if isinstance(own, str) else f"{own:g}" for own in described[:_WORDS_IN_A_TITLE]]
    study = f" ({identity['study']})" if "study" in identity and known.count("study") > 1 else ""
    return (identity.get("material") or " / ".join(words) or "The biochar") + study


@lru_cache(maxsize=_MODELS_KEPT)
def biochars(model: Model) -> list[Biochar]:
    """Assayed ones first, then those with most rows."""
    known, train = model.predictor.known, model.predictor.train
    names = train.given(*INPUT_ROLES)
    required = [name for name in train.required() if name in names]
    needed = [name for name in names if name in required or name == "solute"]
    usual, found = known.frame[needed].mode().reindex([0]).iloc[0], []
    alike = Counter[str]()
    ranks = _ranks(known.frame[names], known.groups["material"], required)
    for index, positions in enumerate(positions_by(known.groups["material"])):
        rows, is_assayed = known.frame.iloc[positions], bool(known.is_assay[positions].any())
        flask = rows[names].iloc[ranks[positions].argmin()]
        labels = {name: column_or_gaps(rows, name)[flask.name] for name in ("study", "material", *known.other_origins)}
        identity = {name: own for name, own in labels.items() if isinstance(own, str)}
        values = {name: usual.get(name, own) if pd.isna(own) else own for name, own in flask.items()}
        order = not is_assayed, -rows[required].notna().all(axis=1).sum(), index
        description = [name for name in names if known.inputs[name] in MATERIAL_ROLES and pd.notna(values[name])]
        title = _title(identity, [values[name] for name in description], known)
        alike[title] += 1  # descriptions may differ only beyond what a title has room for
        title += f" #{alike[title]}" if alike[title] > 1 else ""
        found.append((order, Biochar(index, title, identity, values, description, is_assayed)))
    return [biochar for _, biochar in sorted(found, key=lambda own: own[0])]
