"""An engineer's question, as it is typed: names, and numbers with or without their units."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sorbkit.chemistry.compounds import parse_compound
from sorbkit.chemistry.glossary import GLOSSARY, is_condition
from sorbkit.chemistry.ions import IONS, parse_solute
from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.chemistry.speciation.substances import parse_substance
from sorbkit.chemistry.units import Unit, parse_unit
from sorbkit.experiments.column_runs import ColumnRuns
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.grouping import label_key
from sorbkit.experiments.mixtures import known_masses
from sorbkit.experiments.table import Experiments
from sorbkit.planning.treatment.question import UNNAMED, BedTerms, Prices, Question
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import is_usual_solute, key, name_and_unit, quantity_of, setting_meaning
from sorbkit.uncertainty.conformal import check_confidence

ML_MIN_PER_M3_DAY = 1e6 / 1440
# Each further solute slows every draw, and a laboratory seldom follows more.
_MOST_SOLUTES = 8
# An interval's ends are read from about a thousand draws, which cannot place rarer ones.
_MOST_CONFIDENCE = 0.99
_MOST_CYCLES = 100
# By term: its dimension, and the unit of a bare number, which is a plant's.
_BED_UNITS = {
    "contact_time": ("time", "min"),
    "height": ("length", "m"),
    "diameter": ("length", "m"),
    "mass": ("mass", "kg"),
    "density": ("dose", "kg/m³"),
    "porosity": ("none", "-"),
    "half_time": ("time", "min"),
}
_UNIT_EXAMPLES = {"flow": "m3/d, m3/h, L/s or L/min", "concentration": "mg/L, µg/L or mM", "length": "m, cm or mm"}
_OTHER_NAMES = {"ebct": "contact_time", "depth": "height", "length": "height", "bulkdensity": "density"}
# The kg in what a price may be quoted for.
_PRICED_BY = {"": 1, "kg": 1, "t": 1e3, "tonne": 1e3, "g": 1e-3}
_OF_THE_FLASK = ("dose", "mass", "volume", "ceiling", "cycle")


def _number_and_unit(typed: object, dimension: str, bare: str) -> tuple[float, Unit]:
    cell = parse_cell(str(typed), None)
    unit = parse_unit(cell.unit or bare, dimension)
    if unit is None and cell.unit and dimension in _UNIT_EXAMPLES:
        template = "'{unit}' is no unit that is known here. Use one such as {examples}."
        raise InputError("unknown_unit", template, unit=cell.unit, examples=_UNIT_EXAMPLES[dimension])
    if unit is None or cell.is_limit or math.isnan(cell.value):
        example = "0.4" if dimension == "none" else f"2 {bare}"
        raise InputError(
            "unreadable_value", "give one number, with its unit if it has one, such as {example}.", example=example
        )
    return cell.value * unit.factor, unit


def _positive(name: str, typed: object, dimension: str, bare: str) -> float:
    """In the dimension's first unit."""
    with at_place(f"{name}={typed}"):
        if (value := _number_and_unit(typed, dimension, bare)[0]) <= 0:
            raise InputError("not_positive", "the {what} must be above zero.", what=name.replace("_", " "))
    return value


@dataclass(frozen=True)
class _Solute:
    """A solute under the `name` that a model knows it by, and the `basis` that the user's own name for it states."""

    name: str
    basis: str | None
    is_measured: bool


def _solute(text: str, known: Experiments) -> _Solute | None:
    """None for a name that is no solute of the table, and no ion."""
    measured = column_or_gaps(known.frame, "solute").dropna().unique().tolist()
    ion, basis = parse_solute(text)
    if not ion and quantity_of(text) == "c0":
        if len(measured) > 1:
            template = "the model has several solutes, so name one, as in {example}=20."
            raise InputError("solute_needed", template, example=measured[0])
        return _Solute(measured[0] if measured else UNNAMED, None, True)
    if ion and not basis:
        basis = next(
            (
                own
                for own in ion.bases
                if text.upper().startswith(own) and len(text) <= len(own) + 2 and (len(own) > 1 or len(text) == 1)
            ),
            None,
        )
    for name in measured:
        is_compound = parse_compound(text) is not None and parse_compound(text) is parse_compound(name)
        if label_key(name) == label_key(text) or (ion and ion.name == name) or is_compound:
            return _Solute(name, basis, True)
    return _Solute(ion.name, basis, False) if ion else None


def _table_basis(name: str, known: Experiments) -> str | None:
    own = column_or_gaps(known.frame, "basis")[column_or_gaps(known.frame, "solute") == name]
    return next(iter(own.dropna()), None)


def _concentration(text: str, typed: object, solute: _Solute, known: Experiments, of_feed: str | None = None) -> float:
    """In mg/L, as the table weighs the solute; or, where it does not say, on the basis `of_feed`."""
    with at_place(f"{text}={typed}"):
        value, unit = _number_and_unit(typed, "concentration", "mg/L")
        basis, theirs = unit.basis or solute.basis, _table_basis(solute.name, known) or of_feed
        bases = IONS[solute.name].bases if solute.name in IONS else {}
        if unit.molar:
            mass = bases.get(str(theirs)) or known_masses(known.frame).get(solute.name) or molar_mass(solute.name)
            if not mass:
                raise InputError("molar_mass_needed", "the model does not know what a mole of it weighs. Give mg/L.")
            value *= mass
        elif basis in bases and theirs in bases:
            value *= bases[str(theirs)] / bases[str(basis)]
        if not 0 <= value <= GLOSSARY["c0"].high:
            raise InputError("impossible_setting", "that is not a possible concentration.")
    return value


def _background(text: str, typed: object, known: Experiments) -> float:
    """In mg/L."""
    if (substance := parse_substance(text)) is None:
        solutes = column_or_gaps(known.frame, "solute").dropna().unique().tolist()
        raise InputError(
            "unknown_in_water",
            "'{name}' is no solute of the model ({solutes}), no ion or salt such as Ca or NaCl, and no condition "
            "such as pH.",
            name=text,
            solutes=solutes or "its table names none, so write C0",
        )
    with at_place(f"{text}={typed}"):
        value, unit = _number_and_unit(typed, "concentration", "mg/L")
    return value * substance.molar_mass if unit.molar else value


def _is_condition(text: str, known: Experiments) -> bool:
    own = {key(name_and_unit(name)[0]) for name in known.named("condition") if name not in GLOSSARY}
    found = setting_meaning(text)
    return key(name_and_unit(text)[0]) in own or bool(found and is_condition(found.quantity))


def _limited(limit: object, known: Experiments) -> dict[str, tuple[str, object, _Solute]]:
    """The limits that name their solutes: by the solute, what was typed for it."""
    limited = {}
    for text, typed in limit.items() if isinstance(limit, Mapping) else ():
        if (solute := _solute(text, known)) is None:
            raise InputError("unknown_limit", "there is a limit for '{name}', which is no solute.", name=text)
        limited[solute.name] = text, typed, solute
    return limited


def _check_solutes(solutes: Mapping[str, _Solute], limited: list[str], known: Experiments) -> None:
    measured = column_or_gaps(known.frame, "solute").dropna().unique().tolist()
    if strange := [name for name, own in solutes.items() if not own.is_measured and known.count("ion") < 2]:
        if not measured:
            template = "the model's table does not name its solute, which may not be {name}. If it is, write C0 for it."
            raise InputError(
                "run_without_solute",
                template,
                Remedy.FIT_WITH_CONSTANTS,
                name=strange[0],
                constants={"solute": strange[0]},
            )
        template = (
            "the model knows only {measured}, and so can say nothing of {name}. To leave that untreated, give a limit "
            "for {measured} alone, by name."
        )
        raise InputError("other_solute", template, measured=measured, name=strange[0])
    if not solutes:
        template = (
            "the water holds nothing that the model knows ({measured}). Give a concentration, as in {example}=20."
        )
        raise InputError("no_solute", template, measured=measured or UNNAMED, example=next(iter(measured), "C0"))
    if absent := [name for name in limited if name not in solutes]:
        raise InputError("limit_without_feed", "there is a limit for {name}, but the water has none.", name=absent[0])
    if len(solutes) > _MOST_SOLUTES:
        template = "{count} solutes are over the limit of {most}."
        raise InputError("too_many_solutes", template, count=len(solutes), most=_MOST_SOLUTES)


def _on_bases(solutes: Mapping[str, _Solute], known: Experiments) -> tuple[Message, ...]:
    def remark(name: str) -> Message:
        (element, lighter), (species, heavier) = IONS[name].bases.items()
        if basis := _table_basis(name, known):
            return Message("basis", "Amounts of {solute} are shown in mg of {basis}.", solute=name, basis=basis)
        return Message(
            "unknown_basis",
            "The model's table does not say whether its mg of {solute} are of {element} or of {species}, which differ "
            "{factor:.1f}-fold. They were taken to be the same as your water's.",
            solute=name,
            element=element,
            species=species,
            factor=heavier / lighter,
        )

    return tuple(remark(name) for name in solutes if name in IONS and IONS[name].bases)


def _term(text: str, names: tuple[str, ...], what: str) -> str:
    spelled = {key(name): name for name in names} | _OTHER_NAMES
    if (name := spelled.get(key(text))) not in names:
        raise InputError(
            "unknown_term", "{what} has no '{name}'. Choose from: {names}.", what=what, name=text, names=names
        )
    return str(name)


def _prices(price: object) -> Prices | None:
    if price is None or price == {}:
        return None
    found = {}
    for text, typed in (price if isinstance(price, Mapping) else {"biochar": price}).items():
        number, _, per = str(typed).partition("/")
        cell = parse_cell(number.strip(" $€£¥"), None)
        if not cell.value >= 0 or cell.is_limit or per.strip() not in _PRICED_BY:
            template = "{name}={typed}: give a price for a kg, such as 0.8, or for a tonne, such as 800/t."
            raise InputError("unreadable_price", template, name=text, typed=typed)
        found[_term(text, tuple(vars(Prices())), "a list of prices")] = cell.value / _PRICED_BY[per.strip()]
    return Prices(**found)


def _bed_terms(bed: Mapping[str, object]) -> BedTerms:
    named = {_term(text, tuple(_BED_UNITS), "a bed"): typed for text, typed in bed.items()}
    return BedTerms(**{name: _positive(name, typed, *_BED_UNITS[name]) for name, typed in named.items()})


def _check_numbers(cycles: int | None, loss: float | None, confidence: float) -> None:
    check_confidence(confidence)
    if confidence > _MOST_CONFIDENCE:
        raise InputError("bad_confidence", "a treatment's confidence can be {most} at most.", most=_MOST_CONFIDENCE)
    if cycles is not None and cycles not in range(1, _MOST_CYCLES + 1):
        template = "the cycles count the uses of each batch, from 1 to {most}."
        raise InputError("impossible_cycles", template, most=_MOST_CYCLES)
    if loss is not None and not 0 <= loss < 100:
        raise InputError("impossible_loss", "the loss is in % of the capacity for each cycle, from 0 to under 100.")
    if loss is not None and cycles is None:
        raise InputError("loss_without_cycles", "a loss for each cycle needs the number of cycles too.")


def typed_question(
    known: Experiments,
    water: Mapping[str, object],
    limit: object,
    *,
    constants: Mapping[str, object],
    flow: object = None,
    price: object = None,
    cycles: int | None = None,
    loss: float | None = None,
    bed: Mapping[str, object] | None = None,
    column: ColumnRuns | None = None,
    confidence: float = 0.9,
) -> Question:
    """For a model whose table and assays are `known`. A `limit` that names no solute holds for each of the table's,
    and for any heavy ion or phosphate.

    An ion that the table lacks is a solute if it has a limit, and else belongs to the background.
    """
    _check_numbers(cycles, loss, confidence)
    limited, constants = _limited(limit, known), dict(constants)
    solutes: dict[str, _Solute] = {}
    feed, background = {}, {}
    for text, typed in water.items():
        solute = _solute(text, known)
        has_limit = solute and (solute.name in limited if isinstance(limit, Mapping) else is_usual_solute(text))
        if solute and (solute.is_measured or has_limit or len(water) == 1):
            if solute.name in solutes:
                raise InputError("solute_twice", "the water names {solute} twice.", solute=solute.name)
            with at_place(f"{text}={typed}"):
                solute = replace(
                    solute, basis=_number_and_unit(typed, "concentration", "mg/L")[1].basis or solute.basis
                )
            solutes[solute.name], feed[solute.name] = solute, _concentration(text, typed, solute, known, solute.basis)
            if not isinstance(limit, Mapping):
                limited[solute.name] = "limit", limit, solute
        elif not solute and _is_condition(text, known):
            constants[text] = typed
        else:
            background[text] = _background(text, typed, known)
    _check_solutes(solutes, list(limited), known)
    if found := [text for text in constants if quantity_of(text) in (*_OF_THE_FLASK, "c0", "solute")]:
        template = "{name} cannot be set: the water gives the solutes, and the dose is the answer."
        raise InputError("not_a_setting", template, name=found[0])
    limits = {name: _concentration(*typed, known, solutes[name].basis) for name, typed in limited.items()}
    if not limits or min(limits.values()) <= 0:
        raise InputError("impossible_limit", "give a limit above zero: no dose removes the last trace.")
    return Question(
        feed={name: value for name, value in feed.items() if value > 0},
        limits={name: value for name, value in limits.items() if feed[name] > 0},
        background=background,
        constants=constants,
        flow=None if flow is None else _positive("flow", flow, "flow", "m³/d") / ML_MIN_PER_M3_DAY,
        prices=_prices(price),
        cycles=cycles,
        loss=loss,
        bed=_bed_terms(bed or {}),
        column=column,
        confidence=confidence,
        remarks=_on_bases(solutes, known),
    )
