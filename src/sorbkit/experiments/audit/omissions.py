"""What a table leaves out that a model would use. These checks see the usable rows alone."""

import pandas as pd

from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.grouping import group_numbers, label_keys
from sorbkit.experiments.materials import material_numbers
from sorbkit.system.remedies import Remedy

SAME_DESCRIPTION = FindingKind(
    "same_description",
    "Some materials differ only in their labels. The default model gives each its own curve, but cannot learn why they "
    "differ, and a regressor gives them the same predictions. "
    "Add a column that says how they differ, such as Modification or a loading.",
    Severity.REMARK,
)
NO_CEILING = FindingKind(
    "no_ceiling",
    "Without C0 and the dose there is no ceiling. With it, predictions would keep to the mass balance and come with "
    "removal and Ce.",
    remedy=Remedy.STATE_CONSTANTS,
)
NO_SOLUTE = FindingKind(
    "no_solute",
    "No solute is named. With it, sorbkit would check its chemistry and notice rows of another solute.",
    remedy=Remedy.STATE_CONSTANTS,
)
BLANK_SOLUTE = FindingKind("no_solute_cell", "The solute is blank. The rows are kept, without descriptors.")


def undescribed_differences(frame: pd.DataFrame, descriptors: list[str]) -> list[Finding]:
    """Materials of one study that have the same description."""
    materials = pd.Series(material_numbers(frame, descriptors), frame.index)
    alike = materials.groupby([label_keys(frame, "study"), group_numbers(frame, descriptors)])
    return SAME_DESCRIPTION.where(alike.transform("nunique") > 1, "material")


def missing_ceiling(frame: pd.DataFrame) -> list[Finding]:
    if "ceiling" in frame:
        return []
    if "mass" in frame:
        return [NO_CEILING.at(constants={"volume": 0.05})]
    examples = {"c0": 50, "dose": 1}
    return [NO_CEILING.at(constants={name: examples[name] for name in examples if name not in frame} or examples)]


def missing_solute(frame: pd.DataFrame) -> list[Finding]:
    if "solute" in frame:
        return BLANK_SOLUTE.where(frame["solute"].isna(), "solute")
    return [NO_SOLUTE.at(constants={"solute": "phosphate"})]
