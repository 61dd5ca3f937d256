"""Results that disagree with each other throughout a table. Only the user knows which is right."""

import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.units import Unit, parse_unit
from sorbkit.experiments.audit.slips import balance_factor, explaining_factor
from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import ceilings, column_or_gaps, with_derived
from sorbkit.system.messages import Message
from sorbkit.tables.meaning.column_map import in_doubt
from sorbkit.tables.meaning.solutes import molar_masses
from sorbkit.tables.meaning.unitless import is_unit_open

# q may disagree with Ce by this share throughout, as when a nominal mass was used for it.
_NEARLY_ONE = 0.08
_FEWEST_ROWS = 3
_SWAPPED = Message(
    "swapped", "it and Ce balance only if they change places. Which is this: q or Ce?", quantities=("q", "ce")
)
_NOT_BY_FLASK = Message(
    "one_q", "it is the same in every flask while Ce is not, like a fitted capacity. If it is one, ignore it"
)
_APPLIED = Message(
    "dilution_applied",
    "is Ce still to be multiplied by it? If so it is the dilution factor; if not, ignore it",
    quantities=("dilution",),
)


def _is_off(factor: float | None) -> bool:
    return factor is not None and abs(factor - 1) > _NEARLY_ONE


def _about_q(frame: pd.DataFrame, columns: list[Column], unit: str | None) -> Message | None:
    factor = balance_factor(frame)
    if factor is None:
        swapped = balance_factor(frame.assign(q=frame["ce"], ce=frame["q"])) if "ce" in frame else None
        if swapped is not None and not _is_off(swapped):
            return _SWAPPED
        taken = (column_or_gaps(frame, "c0") - column_or_gaps(frame, "ce")) / column_or_gaps(frame, "dose")
        is_fixed = frame["q"].nunique() == 1 and taken.count() >= _FEWEST_ROWS and taken.max() > 2 * taken.min() > 0
        return _NOT_BY_FLASK if is_fixed and frame["c0"].nunique() > 1 else None
    if not _is_off(factor):
        return None
    in_moles = not _is_off(factor * molar_masses(frame).fillna(0).median())
    cause = "In mmol/g it would agree." if in_moles else explaining_factor(with_derived(frame))
    return Message(
        "one_factor",
        "in {unit}, it is {factor:.4g} times (C0 − Ce)/dose throughout. {cause}Which unit is it in, unless that of "
        "one of {others} is wrong? To work q out from those, ignore it",
        unit=unit,
        factor=factor,
        cause=f"{cause} " if cause else "",
        others=[
            f"'{own.label}'" for own in columns if own.quantity in ("c0", "ce", "removal", "dose", "mass", "volume")
        ],
    )


def _about_ce(frame: pd.DataFrame) -> Message | None:
    """What the removal leaves of C0 is Ce, which is a balance of the same form as q's."""
    left = pd.DataFrame({"q": frame["ce"], "dose": 1.0, "c0": column_or_gaps(frame, "c0")})
    factor = balance_factor(left.assign(removal=100 - column_or_gaps(frame, "removal")))
    question = "it is {factor:.4g} times what the removal leaves of C0, throughout. Which unit is it in? Or ignore it"
    return Message("one_factor", question, factor=factor) if _is_off(factor) else None


def _ask(columns: list[Column], quantity: str, question: Message | None) -> None:
    if question and not any(column.is_described for column in columns if column.quantity == quantity):
        raise in_doubt([column.asking(question) if column.quantity == quantity else column for column in columns])


def ask_about_disagreement(frame: pd.DataFrame, columns: list[Column]) -> None:
    """Refuse with a question, unless the user has described the column in doubt."""
    units = {column.quantity: column.unit for column in columns}
    if "ce" in units:
        _ask(columns, "ce", _about_ce(frame))
    if "q" in units:
        _ask(columns, "q", _about_q(frame, columns, units["q"]))


def _is_surely_in_milligrams(frame: pd.DataFrame, molar: Unit) -> bool:
    """Whether the mass balance holds with q in mg/g, or the flasks held too little for a q in the `molar` unit."""
    ceiling = ceilings(with_derived(frame))
    left = column_or_gaps(frame, "ce") / column_or_gaps(frame, "c0")
    removed = (1 - left).fillna(column_or_gaps(frame, "removal") / 100)
    if abs((frame["q"] / (removed * ceiling)).median() - 1) <= _NEARLY_ONE:
        return True
    return bool((frame["q"] * molar.factor * molar_masses(frame) / ceiling).median() > TOLERANCE)


def ask_about_bare_q(frame: pd.DataFrame, columns: list[Column], constants: list[Column]) -> None:
    """Beside molar concentrations, a q without a unit is as likely to be molar too, so mg/g is not assumed."""
    units = (column.parsed_unit for column in columns + constants if column.quantity in ("c0", "ce"))
    concentration = next((unit for unit in units if unit and unit.molar), None)
    is_bare = any(column.quantity == "q" and is_unit_open(column) for column in columns)
    if not (concentration and is_bare and frame["q"].notna().any()):
        return
    molar = parse_unit("mmol/g" if concentration.factor >= 1 else "µmol/g", "uptake")
    assert molar
    if not _is_surely_in_milligrams(frame, molar):
        question = "the concentrations are molar: is it in {unit} or {other}?"
        _ask(columns, "q", Message("which_unit", question, unit=molar.symbol, other="mg/g"))


def with_dilution(frame: pd.DataFrame, columns: list[Column]) -> pd.DataFrame:
    """A dilution factor beside Ce alone may be applied already, or not. It is if Ce times it would exceed C0."""
    given = {column.quantity: column for column in columns}
    if not {"ce", "dilution"} <= set(given) or {"q", "removal", "absorbance"} & set(given):
        return frame
    factor = frame["dilution"].fillna(1)
    undiluted = frame["ce"] * factor
    if undiluted.equals(frame["ce"]) or (undiluted > TOLERANCE * column_or_gaps(frame, "c0")).any():
        return frame
    _ask(columns, "dilution", _APPLIED)
    return frame.assign(**{name: frame[name] * factor for name in ("ce", "ce_sd") if name in frame})
