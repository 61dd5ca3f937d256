"""The chemistry audit. A rule takes the frame and returns findings; `RULES` lists them."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.glossary import DESCRIPTORS, GLOSSARY
from sorbkit.chemistry.ions import IONS, solubility
from sorbkit.tables.derived import RATIOS, column, follow, stated_ce
from sorbkit.tables.findings import Finding, flag

# Rows with one of these findings stay out of training.
EXCLUDING = ("mass_balance", "negative_q", "no_q", "no_adsorbent")
_FACTORS = {
    3.066: "q as PO4 with C0 as P",
    4.427: "q as NO3 with C0 as N",
    1.288: "q as NH4 with C0 as N",
    10.0: "a slipped decimal point",
    1000.0: "µg taken for mg, or mg for g",
}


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


def explaining_factor(frame: pd.DataFrame) -> str:
    """The factor by which these rows' q seems too large, where one explains it."""
    share = (frame["q"] / frame["ceiling"]).replace(np.inf, np.nan).dropna()
    exact = (frame["q"] * column(frame, "dose") / (column(frame, "c0") - stated_ce(frame))).dropna()
    of_solute = {3.066: "phosphate", 4.427: "nitrate", 1.288: "ammonium"}
    for factor, cause in sorted(_FACTORS.items()):
        if factor in of_solute and "solute" in frame and not frame["solute"].eq(of_solute[factor]).any():
            continue
        if len(exact) >= 3:
            explains = abs(exact.median() / factor - 1) < 0.03
        else:
            reach = 0.05 if factor == 1000 else 0.6
            explains = (
                len(share) >= 3
                and reach * factor < share.max() <= TOLERANCE * factor
                and (factor in (3.066, 1000) or "solute" in frame)
            )
        if explains:
            return f"A factor of {factor:g} would explain it ({cause})."
    return ""


def _mass_balance(frame: pd.DataFrame) -> list[Finding]:
    over = frame["q"] > TOLERANCE * column(frame, "ceiling")
    studies = column(frame, "study").astype(object).fillna("")
    findings = []
    for study in studies[over].unique():
        rows = over & (studies == study)
        worst = (frame["q"] / frame["ceiling"])[rows].max()
        size = f"up to {worst:.3g} times" if np.isfinite(worst) else "above"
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
        if ion is None:
            message = (
                f"'{solute}' is not in the ion table, so it is a category without descriptors. "
                "If it is a metal, give its oxidation state, as in Cr(VI)."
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
