"""The rules of the chemistry audit. To add one, put its FindingKind and a function marked `@rule` at the end.

A rule takes every row of the table, in the glossary's names and units, and returns its findings. Any column but `q`
may be absent, so ask for one with `column_or_gaps`. A kind's `where` takes a mask of rows, and gives a list of one
finding or none; its `at` takes row numbers, and gives a finding.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.compounds import Compound, parse_compound
from sorbkit.chemistry.glossary import DESCRIPTORS, GLOSSARY, in_words
from sorbkit.chemistry.ions import IONS, may_be_organic
from sorbkit.experiments.audit.contradictions import contradicting_series
from sorbkit.experiments.audit.slips import explaining_factor
from sorbkit.experiments.derived import column_or_gaps, removals, stated_ce, stated_removal
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.precipitation import Extent, precipitation_in, share_in_words
from sorbkit.experiments.source import LANE
from sorbkit.system.display import listed
from sorbkit.system.remedies import Remedy

Rule = Callable[[pd.DataFrame], list[Finding]]
_RULES: list[Rule] = []


def rule(function: Rule) -> Rule:
    """Marks a function as one that the audit runs on every table."""
    _RULES.append(function)
    return function


def apply_rules(frame: pd.DataFrame) -> list[Finding]:
    """The findings of every rule, in the order of this file."""
    return [finding for each in _RULES for finding in each(frame)]


MASS_BALANCE = FindingKind(
    "mass_balance",
    "{place}q is {size} what the flask held (C0/dose). {cause} These rows are left out.",
    Severity.EXCLUDED,
    reason="q is more than the flask held",
)


@rule
def above_the_ceiling(frame: pd.DataFrame) -> list[Finding]:
    """q (mg/g) above C0/dose by more than measurement error. A finding for each study, since each has its own cause."""
    over = frame["q"] > TOLERANCE * column_or_gaps(frame, "ceiling")
    studies = column_or_gaps(frame, "study").astype(object).fillna("")
    findings = []
    for study in studies[over].unique():
        rows = over & (studies == study)
        excess = (frame["q"] / frame["ceiling"])[rows].median()
        typically = "typically " if rows.sum() > 1 else ""
        findings += MASS_BALANCE.where(
            rows,
            "q",
            study=study,
            excess=excess,
            place=f"In {study}, " if study else "",
            size=f"{typically}{excess:.3g} times" if np.isfinite(excess) else "above",
            cause=explaining_factor(frame[rows]) or "Check C0, the dose and their units; Ce may have been typed as C0.",
        )
    return findings


NEGATIVE_Q = FindingKind(
    "negative_q",
    "q is negative: the biochar released the solute. That is no typing error, "
    "but release is not modelled, so these rows are left out of training.",
    Severity.EXCLUDED,
    reason="q is negative",
)


@rule
def release(frame: pd.DataFrame) -> list[Finding]:
    return NEGATIVE_Q.where(frame["q"] < 0, "q")


NO_ADSORBENT = FindingKind(
    "no_adsorbent",
    "The dose is zero: a blank, which has no uptake. It is left out.",
    Severity.EXCLUDED,
    reason="Blanks, without biochar",
)
NO_Q = FindingKind(
    "no_q",
    "There is no q, and none follows from Ce or removal. Such a flask is left out.",
    Severity.EXCLUDED,
    reason="No result",
)
REMOVAL_ONLY = FindingKind(
    "removal_only",
    "These rows give a removal, but not the {lacking} that q needs. The removal is their response: they are drawn "
    "as series, but left out of training.",
    Severity.EXCLUDED,
    Remedy.STATE_CONSTANTS,
    reason="A removal, but no q",
)


@rule
def no_uptake(frame: pd.DataFrame) -> list[Finding]:
    blank = column_or_gaps(frame, "dose") == 0
    lacks_q = frame["q"].isna() & ~blank
    has_removal = lacks_q & stated_removal(frame).notna()
    examples: dict[str, float] = {"c0": 50, "dose": 1}
    lacking = [name for name in examples if column_or_gaps(frame, name)[has_removal].isna().any()]
    if "dose" in lacking and column_or_gaps(frame, "mass")[has_removal].notna().all():
        lacking[-1], examples["volume"] = "volume", 0.05
    words, constants = listed(map(in_words, lacking or ["dose"])), {name: examples[name] for name in lacking}
    return [
        *NO_ADSORBENT.where(blank, "dose"),
        *NO_Q.where(lacks_q & ~has_removal, "q"),
        *REMOVAL_ONLY.where(has_removal, "removal", lacking=words, constants=constants),
    ]


Q_CE_MISMATCH = FindingKind("q_ce_mismatch", "q disagrees with (C0 − Ce)/dose. {cause} q is used as given.")
# Rounding explains this share of what was taken up, and this share of C0, from which Ce was subtracted.
_ROUNDING_OF_UPTAKE, _ROUNDING_OF_C0 = 0.05, 0.01


@rule
def q_against_ce(frame: pd.DataFrame) -> list[Finding]:
    """Rows that break the mass balance, q·dose = C0 − Ce (mg/L), by more than rounding explains."""
    c0 = column_or_gaps(frame, "c0")
    taken, claimed = c0 - stated_ce(frame), frame["q"] * column_or_gaps(frame, "dose")
    wrong = (claimed - taken).abs() > _ROUNDING_OF_UPTAKE * taken.abs() + _ROUNDING_OF_C0 * c0
    if not wrong.any():
        return []
    cause = explaining_factor(frame[wrong]) or "One of them may come from another series."
    return Q_CE_MISMATCH.where(wrong, "q", "ce", "removal", cause=cause)


DUPLICATE = FindingKind(
    "duplicate",
    "These rows repeat an earlier row exactly, q included: pasted twice? They are kept, on one side of every split.",
)


@rule
def duplicates(frame: pd.DataFrame) -> list[Finding]:
    return DUPLICATE.where(frame.drop(columns="series", errors="ignore").duplicated() & frame["q"].notna(), "q")


COMPOSITION = FindingKind(
    "composition", "C, H, O and N add up to over {limit}%; they may be on different bases. They are kept."
)
# Elemental analyses are good to a few percent in all.
_MOST_PERCENT = 105


@rule
def composition(frame: pd.DataFrame) -> list[Finding]:
    names = [name for name in ("carbon", "hydrogen", "oxygen", "nitrogen") if name in frame]
    return COMPOSITION.where(frame[names].sum(axis=1) > _MOST_PERCENT, *names, limit=_MOST_PERCENT)


_NO_ION = "{solutes} is not in the ion table, so it is a category without descriptors. "
_NO_IONS = "{solutes} are not in the ion table, so they are categories without descriptors. "
KNOWN_COMPOUND = FindingKind(
    "unknown_solute", _NO_ION + "Unless you state another, its molar mass is {masses}.", Severity.REMARK
)
KNOWN_COMPOUNDS = FindingKind(
    "unknown_solute", _NO_IONS + "Unless you state others, their molar masses are {masses}.", Severity.REMARK
)
UNKNOWN_SOLUTE = FindingKind(
    "unknown_solute", _NO_ION + "If it is a metal, give its oxidation state, as in Cr(VI).", Severity.REMARK
)
UNKNOWN_SOLUTES = FindingKind(
    "unknown_solute", _NO_IONS + "If one is a metal, give its oxidation state, as in Cr(VI).", Severity.REMARK
)


def _by_solute(frame: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return list(frame.groupby("solute")) if "solute" in frame else []


def _no_ions(frame: pd.DataFrame, solutes: dict[str, Compound | None]) -> Finding:
    """One finding on these solutes, of which either all or none are known compounds."""
    masses = [f"{own.molar_mass:g} g/mol ({own.formula})" for own in solutes.values() if own]
    one, several = (KNOWN_COMPOUND, KNOWN_COMPOUNDS) if masses else (UNKNOWN_SOLUTE, UNKNOWN_SOLUTES)
    keys, names = frame.index[frame["solute"].isin(solutes)], listed(f"'{solute}'" for solute in solutes)
    values = {"masses": listed(masses)} if masses else {}
    return (one if len(solutes) == 1 else several).at(keys, "solute", solutes=names, **values)


@rule
def solutes_that_are_no_ions(frame: pd.DataFrame) -> list[Finding]:
    """A name that may be a metal or a dye was settled, or asked about, as the table was read.

    Solutes share a finding only if they share their lanes, so that it names none that its sheet does not have.
    """
    alike: dict[tuple[frozenset[int], bool], dict[str, Compound | None]] = {}
    for solute, rows in _by_solute(frame):
        if solute not in IONS and not may_be_organic(solute):
            compound, lanes = parse_compound(solute), frozenset(rows.index // LANE)
            alike.setdefault((lanes, compound is None), {})[solute] = compound
    return [_no_ions(frame, solutes) for solutes in alike.values()]


ION_DESCRIPTOR = FindingKind(
    "ion_descriptor",
    "{descriptor} of {solute} is {typed:.4g} here and {listed:g} in the ion table: another scale, or a slip. "
    "The ion table's value is used.",
)
# Handbooks that use one scale differ by less than this share.
_SAME_SCALE = 0.03


@rule
def ion_descriptors(frame: pd.DataFrame) -> list[Finding]:
    findings = []
    for solute, rows in _by_solute(frame):
        for name in DESCRIPTORS:
            in_table = getattr(IONS.get(solute), name, None)
            if in_table is None:
                continue
            wrong = (column_or_gaps(rows, name) - in_table).abs() > _SAME_SCALE * abs(in_table)
            if wrong.any():
                descriptor, typed = GLOSSARY[name].label, rows[name][wrong].iloc[0]
                findings += ION_DESCRIPTOR.where(
                    wrong, name, descriptor=descriptor, solute=solute, typed=typed, listed=in_table
                )
    return findings


_PRECIPITATES = "At {water}, {share} of the {solute} can precipitate as {solid}{assumed}"
PRECIPITATION = FindingKind(
    "precipitation", _PRECIPITATES + ", so q may include more than adsorption. The rows are kept."
)
PRECIPITATION_ALONE = FindingKind(
    "precipitation", _PRECIPITATES + ". That alone could explain the removal, with no adsorption. The rows are kept."
)
BARELY_SATURATED = FindingKind(
    "barely_saturated",
    "At {water}, the water is barely saturated with {solid}{assumed}: {share} of the {solute} can precipitate.",
    Severity.REMARK,
)
PRECIPITATION_UNCHECKED = FindingKind(
    "precipitation_unchecked", "Whether the solute can precipitate was not checked, as {cause}.", Severity.REMARK
)
# A solid explains a removal if it could make up this share of it. The rest is within the error of the two.
_EXPLAINED = 0.9


@rule
def precipitation(frame: pd.DataFrame) -> list[Finding]:
    """Rows in whose water a solid would form, told apart by how much of the measured removal that could be."""
    found, findings, is_final = precipitation_in(frame), [], np.zeros(len(frame), bool)
    if "ph_afterwards" in frame:  # a biochar's alkali often raises the pH far above the one that was set
        is_final = precipitation_in(frame.assign(ph=frame["ph_afterwards"])).share > found.share
        found = precipitation_in(frame.assign(ph=frame["ph_afterwards"].where(is_final, frame["ph"])))
    moments = [
        ("ph", "this pH and concentration", ~is_final),
        ("ph_afterwards", "this concentration and the final pH", is_final),
    ]
    removed = removals(frame).to_numpy() / 100
    explains = (removed > 0) & (found.share >= _EXPLAINED * removed)
    is_clear = found.extent == Extent.CLEAR
    kinds = [
        (PRECIPITATION_ALONE, explains),
        (PRECIPITATION, ~explains & is_clear),
        (BARELY_SATURATED, ~explains & ~is_clear),
    ]
    for deposit, (kind, applies), (column, water, then) in product(found.deposits(), kinds, moments):
        if (rows := deposit.rows & applies & then).any():
            values = {"solute": deposit.solute, "solid": deposit.solid, "assumed": deposit.assumed, "water": water}
            findings.append(kind.at(frame.index[rows], column, "c0", share=share_in_words(found.share[rows]), **values))
    return findings + [PRECIPITATION_UNCHECKED.at(frame.index[rows], cause=cause) for rows, cause in found.unchecked()]


rule(contradicting_series)
