"""The calls to PHREEQC. Its input is made of numbers and of sorbkit's own names alone, never of a user's text."""

import importlib
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sorbkit.chemistry.speciation.components import CARBONATE, COMPONENTS, SODIUM
from sorbkit.chemistry.speciation.database import CARBON_DIOXIDE, HELD_PH, database
from sorbkit.chemistry.speciation.solids import Solid, solids_of

T = TypeVar("T")

# log10 of the pressure of CO2 in air (atm): 417 ppm.
AIR = -3.38
# The most carbonate (mmol/L) that a water takes from the air. Equilibrium passes this just above pH 9, and asks for
# 170 mmol/L at pH 10; but CO2 enters a shaken flask at a few mmol/L a day, and hard fresh waters hold no more either.
MOST_FROM_AIR = 10.0
# Above this pH equilibrium with air is beyond that limit at any temperature, and PHREEQC may fail to find it.
_SURELY_LIMITED = 10.0
# Ionic strength (mol/L). The database's activity models are rough above 0.5, and mean nothing above this.
_STRONGEST = 2.0
# With no redox couple left, a trace of oxygen (mmol/L) keeps the electron activity, which nothing reads, well defined.
_OXYGEN = 0.1
# The NaOH (mol/L) at hand to hold the pH: more than any water can need.
_BASE = 10.0
# PHREEQC finds the NaOH more surely with some sodium (mmol/L) to spare. The least that works is used.
_SPARE_SODIUM = (0.01, 0.1, 1.0, 10.0)
# Where PHREEQC starts its search for the carbonate (mmol/L) that the air gives.
_CARBONATE_GUESSES = (0.01, 0.3, 10.0)
# A pH that ends further from the one asked for was not held.
_SAME_PH = 0.01
# Where it does not converge, PHREEQC writes this file into the working folder, and no setting stops it.
_DUMP = Path("error.inp")
# More waters than a large table or a search holds, in a few tens of MB.
_REMEMBERED_WATERS = 2**15
_MMOL_PER_MOL = 1e3

# The app asks from several threads, and one PHREEQC can do one thing at a time. Each process loads its own.
_LOCK = threading.Lock()


class Solution(NamedTuple):
    """`totals` has the mmol/L of each component. One that `meets_air` takes its carbonate from there."""

    totals: tuple[tuple[str, float], ...]
    ph: float
    temperature: float
    meets_air: bool


@dataclass(frozen=True)
class Equilibrium:
    """Each possible solid's saturation index at first; then the mmol/L of those that form, and of what is left."""

    indices: Mapping[Solid, float]
    formed: Mapping[Solid, float]
    dissolved: Mapping[str, float]


class _UnsolvedError(Exception):
    """PHREEQC gave no answer, or none that can be trusted."""


@cache
def is_installed() -> bool:
    """Whether `phreeqc` can be imported. pyproject.toml leaves it out where it has no wheel."""
    try:
        importlib.import_module("phreeqc")
    except ImportError:
        return False
    return True


@cache
def _phreeqc() -> Any:
    from phreeqc import Phreeqc

    program = Phreeqc()
    if program.LoadDatabaseString(database().text):
        raise RuntimeError(f"PHREEQC cannot load its database: {program.GetErrorString()}")
    return program


def _run(lines: Iterable[str], wanted: list[str]) -> list[float]:
    """The `wanted` values, in PHREEQC's BASIC, after the last calculation of an input."""
    output = ["SELECTED_OUTPUT", "-reset false", "USER_PUNCH", f"10 PUNCH {', '.join(wanted)}", "END"]
    with _LOCK:
        program, had_dump = _phreeqc(), _DUMP.exists()
        # Errors are counted and not raised; and an element that it does not know costs only a warning.
        if program.RunString("\n".join([*lines, *output])) or "not find element" in program.GetWarningString():
            _phreeqc.cache_clear()  # whatever state it was left in must not reach the next water
            if not had_dump:
                with suppress(OSError):
                    _DUMP.unlink()
            raise _UnsolvedError
        last = program.GetSelectedOutputRowCount() - 1
        return [program.GetSelectedOutputValue(last, column) for column in range(len(wanted))]


def _first_solved(attempt: Callable[[float], T], starts: tuple[float, ...]) -> T:
    """Now and then PHREEQC does not converge on an ordinary water, and does from another start."""
    for start in starts[:-1]:
        with suppress(_UnsolvedError):
            return attempt(start)
    return attempt(starts[-1])


def _described(solution: Solution, totals: Mapping[str, float]) -> list[str]:
    """A litre is taken to hold a kilogram of water."""
    lines = ["SOLUTION 1", "units mmol/kgw", f"pH {solution.ph:.12g}", f"temp {solution.temperature:.12g}"]
    return lines + [f"{COMPONENTS[name].element} {amount:.12g}" for name, amount in totals.items()]


def _total(name: str) -> str:
    return f'TOTMOLE("{COMPONENTS[name].element}") * {_MMOL_PER_MOL}'


@dataclass(frozen=True)
class _Mixed:
    """A water before any solid forms: its carbonate (mmol/L), its excess of cations (meq/L), and its indices."""

    carbonate: float
    charge: float
    indices: dict[Solid, float]


def _mixed(solution: Solution, solids: tuple[Solid, ...]) -> _Mixed:
    totals = dict(solution.totals)
    wanted = ["MU", _total(CARBONATE), f"CHARGE_BALANCE * {_MMOL_PER_MOL}", *(f'SI("{own.phase}")' for own in solids)]
    found = None
    if solution.meets_air and solution.ph < _SURELY_LIMITED:
        lines = _described(solution, totals)
        found = _first_solved(
            lambda guess: _run([*lines, f"C {guess} {CARBON_DIOXIDE} {AIR}"], wanted), _CARBONATE_GUESSES
        )
    if found is None or found[1] > MOST_FROM_AIR:
        found = _run(_described(solution, totals | ({CARBONATE: MOST_FROM_AIR} if solution.meets_air else {})), wanted)
    strength, carbonate, charge, *indices = found
    if strength > _STRONGEST:
        raise _UnsolvedError
    return _Mixed(carbonate, charge, dict(zip(solids, indices, strict=True)))


def _settled(solution: Solution, mixed: _Mixed, spare_sodium: float) -> Equilibrium:
    """Let the solids form, with the pH held by adding or taking NaOH."""
    totals = dict(solution.totals) | {CARBONATE: mixed.carbonate}
    # Where a solid forms from anions, as from aluminate, NaOH must be taken, so their sodium has to be there.
    totals[SODIUM] = totals.get(SODIUM, 0) + max(-mixed.charge, 0) + spare_sodium
    lines = [*_described(solution, totals), f"O(0) {_OXYGEN}", "EQUILIBRIUM_PHASES 1"]
    lines += [f"{HELD_PH} {-solution.ph:.12g} NaOH {_BASE}", *(f"{solid.phase} 0 0" for solid in mixed.indices)]
    if solution.meets_air:
        lines.append(f"{CARBON_DIOXIDE} {AIR} {max(MOST_FROM_AIR - mixed.carbonate, 0) / _MMOL_PER_MOL:.12g}")
    names = [name for name, _ in solution.totals]
    of_solids = [f'EQUI("{solid.phase}") * {_MMOL_PER_MOL}' for solid in mixed.indices]
    ph, *amounts = _run(lines, ['-LA("H+")', *map(_total, names), *of_solids])
    if abs(ph - solution.ph) > _SAME_PH:
        raise _UnsolvedError
    formed = {solid: amount for solid, amount in zip(mixed.indices, amounts[len(names) :], strict=True) if amount > 0}
    return Equilibrium(mixed.indices, formed, dict(zip(names, amounts[: len(names)], strict=True)))


def possible_solids(solution: Solution) -> tuple[Solid, ...]:
    """Those whose components the solution has. This needs no PHREEQC."""
    return solids_of(frozenset([*dict(solution.totals), *([CARBONATE] if solution.meets_air else [])]))


@lru_cache(maxsize=_REMEMBERED_WATERS)
def solve(solution: Solution) -> Equilibrium | None:
    """A solution's equilibrium, or None if none is found. Each is a run of its own, and so fails alone."""
    try:
        mixed = _mixed(solution, possible_solids(solution))
        if all(index <= 0 for index in mixed.indices.values()):
            return Equilibrium(mixed.indices, {}, dict(solution.totals))
        return _first_solved(partial(_settled, solution, mixed), _SPARE_SODIUM)
    except _UnsolvedError:
        return None
