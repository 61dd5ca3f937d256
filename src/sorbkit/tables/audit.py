"""The chemistry audit. A rule takes the frame and returns findings; `RULES` lists them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.compounds import parse_compound
from sorbkit.chemistry.glossary import DESCRIPTORS, GLOSSARY
from sorbkit.chemistry.ions import IONS, may_be_organic, solubility
from sorbkit.chemistry.molar_mass import molar_mass, same_mass
from sorbkit.tables.derived import RATIOS, column, follow, stated_ce
from sorbkit.tables.findings import Finding, flag

# Rows with one of these findings stay out of training.
EXCLUDING = ("mass_balance", "negative_q", "no_q", "no_adsorbent")


@dataclass(frozen=True)
class _Slip:
    """A common reason for a q that is `factor` times too large, for one `solute` or for any.

    Any large enough factor brings q under the ceiling, so a row fits only if it then removes `least_removal` or more.
    """

    factor: float
    cause: str
    solute: str | None = None
    least_removal: float = 0.5


_SLIPS = (
    _Slip(1.288, "q as NH4 with C0 as N", "ammonium"),
    _Slip(3.066, "q as PO4 with C0 as P", "phosphate"),
    _Slip(4.427, "q as NO3 with C0 as N", "nitrate"),
    _Slip(10, "a slipped decimal point"),
    _Slip(1000, "µg taken for mg, or mg for g", least_removal=0.05),
)
# A factor is named only if it fits this share of the rows, and at least `_FEWEST_ROWS` of them.
_MOST_ROWS, _FEWEST_ROWS = 2 / 3, 3
# How closely a corrected q must agree with a stated Ce, given the rounding of both.
_AGREEMENT = 0.05


def without_impossible(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Values outside their quantity's possible range become gaps."""
    findings = []
    for name in (name for name in frame if name in GLOSSARY and GLOSSARY[name].dimension):
        quantity = GLOSSARY[name]
        wrong = (frame[name] < quantity.low) | (frame[name] > quantity.high)
        if wrong.any():
            message = (
                f"{quantity.label} is impossible, "
                f"for example {frame[name][wrong].iloc[0]:.4g} {quantity.unit or ''}".strip()
                + ": a slip in typing or digitising, or another unit. These cells are gaps."
            )
            findings += flag("impossible_value", wrong, message, name)
            frame = frame.assign(**{name: frame[name].mask(wrong)})
    return frame, findings


def ratios(frame: pd.DataFrame) -> list[Finding]:
    """Ratios in the table that its own elements contradict; run before they are recomputed."""
    computed = follow(frame)
    names = [name for name in RATIOS if name in frame]
    wrong = ((frame[names] - computed[names]).abs() > 0.1 * computed[names] + 0.01).any(axis=1)
    message = (
        "A ratio such as H/C disagrees with the elements, often a mass ratio. Atomic ratios from the elements are used."
    )
    return flag("ratio_mismatch", wrong, message, *names)


def stated_masses(frame: pd.DataFrame) -> list[Finding]:
    """Molar masses that differ from the solute's own; run while the solutes are as they were written."""
    if "solute" not in frame or "molar_mass" not in frame:
        return []
    findings = []
    for (solute, stated), rows in frame.groupby(["solute", "molar_mass"]):
        basis = next(iter(column(rows, "basis").dropna()), None)
        ours, used = molar_mass(solute, basis), molar_mass(solute, basis, stated)
        if ours and not same_mass(stated, ours):
            message = (
                f"The molar mass of {solute} is {stated:.5g} g/mol here, and {ours:.5g} by its name. "
                f"{used:.5g} is used."
            )
            findings.append(Finding("molar_mass", tuple(rows.index.tolist()), message, ("molar_mass",)))
    return findings


def _explains(slip: _Slip, frame: pd.DataFrame) -> bool:
    """Whether most rows are right once corrected, by their Ce or else by their removal, and none stays impossible."""
    q = frame["q"] / slip.factor
    agreement = q * column(frame, "dose") / (column(frame, "c0") - stated_ce(frame))
    removal = q / column(frame, "ceiling")
    if (np.isfinite(removal) & agreement.isna() & (removal > TOLERANCE)).any():
        return False
    fits = removal.between(slip.least_removal, TOLERANCE).where(agreement.isna(), (agreement - 1).abs() < _AGREEMENT)
    return bool(fits.sum() >= max(_FEWEST_ROWS, _MOST_ROWS * len(frame)))


def explaining_factor(frame: pd.DataFrame) -> str:
    """The factor by which these rows' q seems too large, where one fits most of them."""
    # Where no solute is named it is most often phosphate, whose two bases are mixed up most.
    solutes = set(column(frame, "solute").dropna()) or {"phosphate"}
    slip = next((slip for slip in _SLIPS if slip.solute in (None, *solutes) and _explains(slip, frame)), None)
    return f"A factor of {slip.factor:g} would explain it ({slip.cause})." if slip else ""


def _mass_balance(frame: pd.DataFrame) -> list[Finding]:
    over = frame["q"] > TOLERANCE * column(frame, "ceiling")
    studies = column(frame, "study").astype(object).fillna("")
    findings = []
    for study in studies[over].unique():
        rows = over & (studies == study)
        excess = (frame["q"] / frame["ceiling"])[rows].median()
        size = f"{'typically ' * bool(rows.sum() > 1)}{excess:.3g} times" if np.isfinite(excess) else "above"
        cause = explaining_factor(frame[rows]) or "Check C0, the dose and their units; Ce may have been typed as C0."
        message = (
            f"{f'In {study}, ' if study else ''}q is {size} what the flask held (C0/dose). "
            f"{cause} Left out of training."
        )
        findings += flag("mass_balance", rows, message, "q")
    return findings


def _unusable(frame: pd.DataFrame) -> list[Finding]:
    blank = column(frame, "dose") == 0
    return [
        *flag(
            "negative_q",
            frame["q"] < 0,
            "q is negative: the biochar released the solute. That is no typing error, "
            "but release is not modelled, so these rows are left out of training.",
            "q",
        ),
        *flag("no_adsorbent", blank, "The dose is zero: a blank, which has no uptake. Left out of training.", "dose"),
        *flag(
            "no_q",
            frame["q"].isna() & ~blank,
            "There is no q, and none follows from Ce or removal. Left out of training.",
            "q",
        ),
    ]


def _q_against_ce(frame: pd.DataFrame) -> list[Finding]:
    c0 = column(frame, "c0")
    taken, claimed = c0 - stated_ce(frame), frame["q"] * column(frame, "dose")
    wrong = (claimed - taken).abs() > 0.05 * taken.abs() + 0.01 * c0
    cause = explaining_factor(frame[wrong]) if wrong.any() else ""
    message = (
        f"q disagrees with (C0 − Ce)/dose. {cause or 'One of them may come from another series.'} q is used as given."
    )
    return flag("q_ce_mismatch", wrong, message, "q", "ce", "removal")


def _duplicates(frame: pd.DataFrame) -> list[Finding]:
    message = (
        "These rows repeat an earlier row exactly, q included: pasted twice? They are kept, on one side of every split."
    )
    return flag("duplicate", frame.duplicated() & frame["q"].notna(), message, "q")


def _composition(frame: pd.DataFrame) -> list[Finding]:
    names = [name for name in ("carbon", "hydrogen", "oxygen", "nitrogen") if name in frame]
    message = "C, H, O and N add up to over 105%; they may be on different bases. They are kept."
    return flag("composition", frame[names].sum(axis=1) > 105, message, *names)


def _ions(frame: pd.DataFrame) -> list[Finding]:
    findings = []
    for solute, rows in frame.groupby("solute") if "solute" in frame else ():
        ion = IONS.get(str(solute))
        if may_be_organic(str(solute)):
            continue  # it was settled or asked about as the table was read
        if ion is None:
            compound = parse_compound(str(solute))
            message = f"'{solute}' is not in the ion table, so it is a category without descriptors. " + (
                f"Unless you state another, its molar mass is {compound.molar_mass:g} g/mol ({compound.formula})."
                if compound
                else "If it is a metal, give its oxidation state, as in Cr(VI)."
            )
            findings.append(Finding("unknown_solute", tuple(rows.index.tolist()), message, ("solute",)))
            continue
        for name in DESCRIPTORS:
            if (ours := getattr(ion, name)) is not None and (
                wrong := (column(rows, name) - ours).abs() > 0.03 * abs(ours)
            ).any():
                message = (
                    f"{GLOSSARY[name].label} of {solute} is {rows[name][wrong].iloc[0]:.4g} here and {ours:g} in the "
                    "ion table: another scale, or a slip. The ion table's value is used."
                )
                findings += flag("ion_descriptor", wrong, message, name)
        limit = column(rows, "ph").map(lambda ph, ion=ion: solubility(ion, ph))
        message = (
            f"At this pH and C0, {solute} can precipitate as {ion.solid}, so q may include more than adsorption. "
            "The rows are kept."
        )
        findings += flag("precipitation", column(rows, "c0") > limit, message, "ph", "c0")
    return findings


RULES: list[Callable[[pd.DataFrame], list[Finding]]] = [
    _mass_balance,
    _unusable,
    _q_against_ce,
    _duplicates,
    _composition,
    _ions,
]
