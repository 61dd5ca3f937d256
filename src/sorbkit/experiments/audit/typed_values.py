"""Checks of values as they were typed. They run while a table is read, before those values are changed."""

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, is_label
from sorbkit.chemistry.molar_mass import molar_mass, same_mass
from sorbkit.experiments.derived import RATIOS, column_or_gaps, with_derived
from sorbkit.experiments.findings import Finding, FindingKind

IMPOSSIBLE_VALUE = FindingKind(
    "impossible_value",
    "{quantity} is impossible, for example {example:.4g}{unit}: a slip in typing or digitising, or another unit. "
    "These cells are gaps.",
)
RATIO_MISMATCH = FindingKind(
    "ratio_mismatch",
    "A ratio such as H/C disagrees with the elements, often a mass ratio. Atomic ratios from the elements are used.",
)
OTHER_MOLAR_MASS = FindingKind(
    "molar_mass",
    "The molar mass of {solute} is {stated:.5g} g/mol here, and {by_name:.5g} by its name. {used:.5g} is used.",
)
# A ratio from elements that were rounded for print may be off by this share, and by its own last digit.
_RATIO_SHARE, _RATIO_DIGIT = 0.1, 0.01


def without_impossible(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Values outside their quantity's possible range become gaps."""
    findings = []
    for name in (name for name in frame if name in GLOSSARY and not is_label(name)):
        quantity = GLOSSARY[name]
        wrong = (frame[name] < quantity.low) | (frame[name] > quantity.high)
        if wrong.any():
            example, unit = frame[name][wrong].iloc[0], f" {quantity.unit}" if quantity.unit else ""
            findings += IMPOSSIBLE_VALUE.where(wrong, name, quantity=quantity.label, example=example, unit=unit)
            frame = frame.assign(**{name: frame[name].mask(wrong)})
    return frame, findings


def contradicted_ratios(frame: pd.DataFrame) -> list[Finding]:
    """Ratios in the table that its own elements contradict; run before they are recomputed."""
    names = [name for name in RATIOS if name in frame]
    computed = with_derived(frame)[names]
    wrong = ((frame[names] - computed).abs() > _RATIO_SHARE * computed + _RATIO_DIGIT).any(axis=1)
    return RATIO_MISMATCH.where(wrong, *names)


def unusual_molar_masses(frame: pd.DataFrame) -> list[Finding]:
    """Molar masses that differ from the solute's own; run while the solutes are as they were written."""
    if "solute" not in frame or "molar_mass" not in frame:
        return []
    findings = []
    for (solute, stated), rows in frame.groupby(["solute", "molar_mass"]):
        basis = next(iter(column_or_gaps(rows, "basis").dropna()), None)
        by_name, used = molar_mass(solute, basis), molar_mass(solute, basis, stated)
        if by_name and not same_mass(stated, by_name):
            findings.append(
                OTHER_MOLAR_MASS.at(rows.index, "molar_mass", solute=solute, stated=stated, by_name=by_name, used=used)
            )
    return findings
